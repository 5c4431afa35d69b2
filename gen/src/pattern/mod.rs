//! The operations, types and values that set off a known fault.
//!
//! Triage finds a [`Pattern`] by experiments on [`Formula`]s. It then looks for it in the [`Trace`]
//! of each wrong output, and the generator steps around it.

mod avoid;
mod edges;
mod experiment;
mod formula;
mod names;
mod simplify;
#[cfg(test)]
mod tests;
mod trace;
mod vary;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

pub(crate) use self::avoid::step_around;
pub use self::edges::{EDGES, Values, edge, edge_number, scrambled, translate};
pub use self::experiment::{Experiment, Setting};
pub use self::formula::{Formula, Head, number};
pub use self::trace::Trace;
use crate::ir::{Expr, each_expr};
use crate::ops::Operation;
use crate::{Construct, Program, Scalar};

/// The kind of the [`Construct`] that carries a pattern.
const KIND: &str = "pattern";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pattern {
    pub shape: Shape,
    /// What the program must also have, such as a loop.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub needs: BTreeSet<Construct>,
    /// The build options that it must have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
}

/// What a node of a trace must be like. Changes of signedness are seen through.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    /// Any value of these kinds. Those with one number are the same value.
    Value(usize, Values),
    Constant(Values),
    /// The result of any operation.
    Computed,
    Choose(Vec<Shape>),
    Apply(Operations, Vec<Shape>),
}

/// A set of operations. An empty field allows all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Operations {
    /// As [`Operation::stem`] gives it.
    pub stem: String,
    /// The pairs of type parameters.
    pub types: BTreeSet<(Scalar, Scalar)>,
    pub widths: BTreeSet<u8>,
}

impl Operations {
    /// An operation at any type.
    pub fn like(operation: Operation) -> Operations {
        Operations { stem: operation.stem().into(), ..Operations::default() }
    }

    pub fn contains(&self, operation: Operation) -> bool {
        let instance = operation.instance;
        (self.stem.is_empty() || self.stem == operation.stem())
            && (self.types.is_empty() || self.types.contains(&(instance.t, instance.u)))
            && (self.widths.is_empty() || self.widths.contains(&instance.n))
    }
}

impl Pattern {
    pub fn new(shape: Shape) -> Pattern {
        Pattern { shape, needs: BTreeSet::new(), flags: Vec::new() }
    }

    /// The patterns among some constructs.
    pub fn among<'a>(constructs: impl IntoIterator<Item = &'a Construct>) -> Vec<Pattern> {
        let carriers = constructs.into_iter().filter(|construct| construct.kind() == KIND);
        carriers.filter_map(|construct| serde_json::from_str(construct.name()).ok()).collect()
    }

    /// The form in which it goes into [`Config::avoid`](crate::Config).
    pub fn to_construct(&self) -> Construct {
        Construct::new(KIND, &serde_json::json!(self).to_string())
    }

    /// Whether a program has all the operations, which needs no evaluation.
    pub fn has_operations_in(&self, program: &Program) -> bool {
        let has = |wanted: &Operations| {
            let mut found = false;
            for block in program.blocks() {
                each_expr(block, &mut |expr| {
                    found |= matches!(expr, Expr::Apply(operation, _) if wanted.contains(*operation));
                });
            }
            found
        };
        self.shape
            .parts()
            .into_iter()
            .all(|part| if let Shape::Apply(wanted, _) = part { has(wanted) } else { true })
    }

    /// Whether a program has the options and the constructs around the operations.
    pub fn has_setting_in(&self, program: &Program) -> bool {
        let is_set = |flag: &String| {
            (program.language.facts().flags)(&program.options).split(' ').any(|given| given == flag)
        };
        self.flags.iter().all(is_set)
            && (self.needs.is_empty() || self.needs.is_subset(&program.constructs()))
    }

    /// The nodes at which a work-item computed the pattern, on values that set the fault off.
    pub fn matches<'a>(&'a self, trace: &'a Trace) -> impl Iterator<Item = usize> + 'a {
        trace.operations().filter(|&at| self.shape.fits(trace, at, &mut BTreeMap::new()))
    }

    /// The same operations on any values.
    pub fn on_any_values(&self) -> Pattern {
        Pattern { shape: self.shape.on_any_values(), ..self.clone() }
    }
}

impl Shape {
    /// Itself and all within it, each before its operands.
    pub fn parts(&self) -> Vec<&Shape> {
        let operands = match self {
            Shape::Choose(operands) | Shape::Apply(_, operands) => &operands[..],
            _ => &[],
        };
        std::iter::once(self).chain(operands.iter().flat_map(Shape::parts)).collect()
    }

    /// Whether most values set the fault off.
    pub fn takes_most_values(&self) -> bool {
        self.parts().into_iter().all(|part| match part {
            Shape::Value(_, values) | Shape::Constant(values) => values.count() * 2 > EDGES,
            _ => true,
        })
    }

    fn on_any_values(&self) -> Shape {
        let all = |operands: &[Shape]| operands.iter().map(Shape::on_any_values).collect();
        match self {
            Shape::Value(number, _) => Shape::Value(*number, Values::ALL),
            Shape::Constant(_) => Shape::Constant(Values::ALL),
            Shape::Computed => Shape::Computed,
            Shape::Choose(operands) => Shape::Choose(all(operands)),
            Shape::Apply(operations, operands) => Shape::Apply(operations.clone(), all(operands)),
        }
    }

    /// `bound` holds the node that each numbered value has turned out to be.
    fn fits(&self, trace: &Trace, at: usize, bound: &mut BTreeMap<usize, usize>) -> bool {
        let node = trace.node(at);
        let is_among = |values: &Values| {
            node.bits.as_ref().is_none_or(|bits| values.meets(Values::of(node.ty.scalar, bits)))
        };
        let mut all_fit = |shapes: &[Shape], nodes: &[usize]| {
            let mut tried = bound.clone();
            let fit = shapes.len() == nodes.len()
                && shapes.iter().zip(nodes).all(|(shape, &at)| shape.fits(trace, at, &mut tried));
            *bound = if fit { tried } else { std::mem::take(bound) };
            fit
        };
        match (self, &node.head, &node.operands[..]) {
            (Shape::Apply(wanted, shapes), Head::Apply(operation), nodes) if wanted.contains(*operation) => {
                all_fit(shapes, nodes) || operation.is_commutative() && all_fit(shapes, &[nodes[1], nodes[0]])
            }
            (_, Head::Apply(operation), &[inner]) if operation.is_reinterpretation() => {
                self.fits(trace, inner, bound)
            }
            (Shape::Apply(wanted, shapes), Head::Choose, &[condition, then, otherwise]) => {
                let scalar = node.ty.scalar;
                wanted.stem == "select"
                    && (wanted.types.is_empty() || wanted.types.iter().any(|(t, _)| *t == scalar))
                    && all_fit(shapes, &[otherwise, then, condition])
            }
            (Shape::Choose(shapes), Head::Choose, nodes) => all_fit(shapes, nodes),
            (Shape::Value(number, values), ..) => {
                is_among(values) && *bound.entry(*number).or_insert(at) == at
            }
            (Shape::Constant(values), ..) => is_among(values) && is_folded(trace, at, 4),
            (Shape::Computed, _, nodes) => !nodes.is_empty(),
            _ => false,
        }
    }
}

/// Whether a node is made of constants by operations that are at most `depth` deep.
fn is_folded(trace: &Trace, at: usize, depth: usize) -> bool {
    let node = trace.node(at);
    match node.head {
        Head::Constant(_) => true,
        Head::Input(..) => false,
        _ => depth > 0 && node.operands.iter().all(|&operand| is_folded(trace, operand, depth - 1)),
    }
}
