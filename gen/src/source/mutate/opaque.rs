//! Conditions that are false at run time, alike for all work-items, though no compiler can tell.

use super::parent::Parent;
use super::place::{Place, item_of};
use crate::Scalar;
use crate::case::Arg;
use crate::dice::Dice;
use crate::source::syntax::arithmetic::integer;
use crate::source::syntax::types::{Space, Type};
use crate::source::syntax::{Kind, Node, Role, Symbol};

/// The type of a 32-bit integer, or of the elements of an array of them.
fn input_type(symbol: &Symbol) -> Option<Scalar> {
    match symbol.object.element().as_ref().unwrap_or(&symbol.object).ty {
        Type::Vector(scalar @ (Scalar::I32 | Scalar::U32), 1) => Some(scalar),
        _ => None,
    }
}

impl Parent<'_> {
    /// Compares an input with the value that the launch gives it, or else asks about the launch.
    pub(crate) fn never(&self, place: Place, dice: &mut Dice) -> String {
        let is_input = |symbol: &&Symbol| {
            let declarator = self.tree.node(symbol.declarator);
            input_type(symbol).is_some()
                && (declarator.is_child_of(Kind::Parameter) || declarator.is_child_of(Kind::Member))
        };
        let inputs = Vec::from_iter(self.variables(place).into_iter().filter(is_input));
        let known = (0..dice.below(4)).find_map(|_| self.differs_from_input(dice.choose(&inputs)?, place));
        known.unwrap_or_else(|| dice.pick(self.vocabulary().never).into())
    }

    fn differs_from_input(&self, symbol: &Symbol, place: Place) -> Option<String> {
        let element = symbol.object.element();
        let object = element.as_ref().unwrap_or(&symbol.object);
        let scalar = input_type(symbol)?;
        let owner = self.tree.node(symbol.declarator).parent()?;
        let position = if self.language.facts().buffer_blocks {
            self.binding(owner)?
        } else {
            self.kernel_parameter(owner, symbol, place)?
        };

        let is_fixed = object.read_only || object.space == Space::Constant;
        let bytes = match self.case.launch.args.get(position)? {
            Arg::Buffer(buffer) if is_fixed && (element.is_some() || self.language.facts().buffer_blocks) => {
                &buffer.bytes
            }
            Arg::Value { bytes, .. } if element.is_none() => bytes,
            _ => return None,
        };
        let value = scalar.integer(scalar.read(bytes.get(..4)?));
        let (index, suffix) =
            (if element.is_some() { "[0]" } else { "" }, if scalar.is_signed() { "" } else { "u" });
        (value > i32::MIN.into()).then(|| format!("{}{index} != {value}{suffix}", symbol.name))
    }

    /// The position of a parameter of the launched kernel that keeps its value, as does what it points at.
    fn kernel_parameter(&self, parameter: Node, symbol: &Symbol, place: Place) -> Option<usize> {
        let kernel = item_of(place.block);
        let function = self.meaning.symbol(kernel.child(Role::Declarator)?)?;
        let is_kernel = |item: &Node| {
            item.children()
                .any(|word| word.kind() == Kind::Qualifier && word.word().ends_with(self.grammar().kernel))
        };
        let is_launched = match &self.case.launch.entry {
            Some(entry) => *entry == function.name,
            None => is_kernel(&kernel),
        };
        let is_called = || self.tree.tokens().iter().filter(|token| token.is(&function.name)).count() > 1;
        let is_only_read = |name: Node| match name.parent().map(Node::kind) {
            Some(Kind::Subscript) if name.role() == Role::Operand => {
                !name.ancestors().any(|node| node.kind() == Kind::Unary && node.operator() == "&")
            }
            Some(Kind::Subscript | Kind::Binary) => symbol.object.element().is_none(),
            _ => false,
        };
        let position = parameter
            .parent()
            .filter(|list| list.kind() == Kind::Parameters)?
            .children()
            .position(|child| child == parameter);
        position.filter(|_| is_launched && !is_called() && self.uses(symbol).all(is_only_read))
    }

    /// The position among the args of the block that starts with `member`, where bindings count from 0.
    fn binding(&self, member: Node) -> Option<usize> {
        let members = member
            .parent()
            .filter(|list| list.children().next() == Some(member) && member.children().count() == 2)?;
        let bindings = |node: Node| -> Vec<_> {
            let values = node
                .tokens()
                .windows(4)
                .filter(|words| words[0].is("binding") && (words[3].is(",") || words[3].is(")")));
            values.filter_map(|words| Some(integer(words[2].str())?.0 as usize)).collect()
        };
        let mut all = bindings(self.tree.root());
        all.sort_unstable();
        let is_simple = all.into_iter().eq(0..self.case.launch.args.len()) && !self.mentions("offset");
        bindings(members.parent()?).first().copied().filter(|_| is_simple)
    }
}
