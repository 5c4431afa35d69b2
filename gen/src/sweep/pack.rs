//! Joins items into one kernel.
//!
//! Loads cost a compiler as much as operations do, so items share inputs that have the same values.
//! But two items never compute one expression from the same input: the compiler would compute it
//! once, and would then skip the many rewrites that apply only to a value with one use.

use std::collections::HashMap;

use super::body::{Draft, Setting};
use super::tree::Tree;
use crate::Capabilities;
use crate::generate::{Use, fits, with_a_body};
use crate::ir::{Program, Root, Storage, Type, VariableId, each_place_mut};

pub struct Pack {
    frame: Program,
    program: Program,
    width: u8,
    seed: u64,
    /// Each input by its type, its values, and the set of inputs that it belongs to.
    inputs: HashMap<(Type, Vec<u64>, usize), VariableId>,
    /// For each expression, the first set of inputs that it has not been computed from.
    free_sets: HashMap<Tree, usize>,
}

impl Pack {
    pub fn new(frame: Program, width: u8, seed: u64) -> Pack {
        Pack { program: frame.clone(), frame, width, seed, inputs: HashMap::new(), free_sets: HashMap::new() }
    }

    /// Adds a body, unless the item is never defined.
    pub fn add(&mut self, tree: Tree, setting: Setting) {
        let Some(tree) = tree.storable(self.frame.language) else { return };
        let purpose = Use::within(&self.frame, false);
        let mut draft = Draft::new(&self.frame, &tree, setting, purpose.finite);
        if draft.fill(&tree, setting, self.width.into(), purpose, self.seed).is_none() {
            return;
        }
        let set = self.set_for(&tree);
        let first = self.program.append(draft.program);
        for (id, _) in draft.inputs {
            self.share(VariableId(first.0 + id.0), set);
        }
    }

    fn set_for(&mut self, tree: &Tree) -> usize {
        let computed: Vec<_> = tree.nodes().into_iter().filter(|node| !node.operands().is_empty()).collect();
        let set = computed.iter().filter_map(|&node| self.free_sets.get(node)).max().copied().unwrap_or(0);
        self.free_sets.extend(computed.into_iter().map(|node| (node.clone(), set + 1)));
        set
    }

    /// Replaces an input of the last body by an earlier one that is the same, if there is one.
    fn share(&mut self, input: VariableId, set: usize) {
        let variable = &self.program[input];
        let Storage::Input(_, values) = &variable.storage else { return };
        let first = *self.inputs.entry((variable.ty.clone(), values.clone(), set)).or_insert(input);
        if let Some(body) = self.program.bodies.last_mut().filter(|_| first != input) {
            each_place_mut(body, &mut |place| {
                if place.variable() == Some(input) {
                    place.root = Root::Variable(first);
                }
            });
            self.program.variables.remove(&input);
        }
    }

    /// A device with very few buffers gets as many of the bodies as fit.
    pub fn finish(mut self, capabilities: &Capabilities) -> Program {
        while !fits(&self.program, capabilities) && self.program.bodies.pop().is_some() {
            self.program.prune();
        }
        self.program.options.standard = self.program.least_standard();
        with_a_body(self.program)
    }
}
