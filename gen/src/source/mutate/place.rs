//! Places between statements and between items where new code can go, and values to build it from.

use super::mutation::{Claim, Mutation};
use super::parent::Parent;
use super::rule::Rule;
use crate::Scalar;
use crate::dice::Dice;
use crate::source::syntax::types::{Type, spell, widths};
use crate::source::syntax::{Entity, Kind, Node, Symbol};

/// The types that every target has.
pub(crate) const CORE_SCALARS: [Scalar; 3] = [Scalar::F32, Scalar::I32, Scalar::U32];

/// A point in a block: just after its `{`, or after one of its statements.
#[derive(Clone, Copy)]
pub(crate) struct Place<'t> {
    pub block: Node<'t>,
    pub previous: Option<Node<'t>>,
    pub offset: usize,
    /// The position of the next token.
    position: usize,
}

impl Place<'_> {
    /// Adds `statements` in a block of their own, on the same line.
    pub fn graft(self, rule: Rule, claim: Claim, statements: &str) -> Mutation {
        Mutation::new(rule, claim).insert(self.offset, format!(" {{ {statements} }}"))
    }
}

/// The function, or other top-level item, that `node` is or lies in.
pub(crate) fn item_of(node: Node) -> Node {
    node.ancestors().find(|item| item.is_child_of(Kind::Root)).unwrap_or(node)
}

impl Parent<'_> {
    pub(crate) fn places(&self) -> impl Iterator<Item = Place<'_>> {
        let blocks = self.tree.nodes().filter(|node| node.kind() == Kind::Block);
        let blocks =
            blocks.filter(|block| !block.is_child_of(Kind::Switch) && !block.is_child_of(Kind::Root));
        blocks.flat_map(move |block| {
            let goes_on = |statement: &Node| {
                statement.kind().is_statement() && !matches!(statement.kind(), Kind::Return | Kind::Jump)
            };
            let previous = std::iter::once(None).chain(block.children().filter(goes_on).map(Some));
            previous.filter_map(move |previous| self.place_after(block, previous))
        })
    }

    fn place_after<'t>(&self, block: Node<'t>, previous: Option<Node<'t>>) -> Option<Place<'t>> {
        let position =
            previous.map_or(block.token_range().start + 1, |statement| statement.token_range().end);
        let (before, after) = (&self.tree.tokens()[position - 1], self.tree.tokens().get(position)?);
        // Some pragmas must come first in their block.
        let before_pragma = previous.is_none()
            && (after.is("_Pragma") || self.has_directive(before.span.end..after.span.start));
        (before.span.end <= after.span.start && !before_pragma).then_some(Place {
            block,
            previous,
            offset: before.span.end,
            position,
        })
    }

    pub(crate) fn place(&self, dice: &mut Dice) -> Option<Place<'_>> {
        dice.choose(self.places())
    }

    /// The offset in front of the item that holds `node`, and of that item's attributes.
    pub(crate) fn before_item(&self, node: Node) -> Option<usize> {
        let earlier =
            self.tree.root().children().take_while(|item| item.token_range().end <= node.token_range().start);
        let position = earlier.last().map_or(0, |item| item.token_range().end);
        let offset = self.tree.tokens().get(position)?.span.start;
        self.tree.tokens()[..position].last().is_none_or(|before| before.span.end <= offset).then_some(offset)
    }

    /// The variables that can be named at `place`.
    pub(crate) fn variables(&self, place: Place) -> Vec<&Symbol> {
        let mut visible = self.meaning.visible(place.position);
        visible.retain(|symbol| {
            matches!(symbol.entity, Entity::Local | Entity::Global) && !self.is_macro(&symbol.name)
        });
        visible
    }

    /// An expression of a scalar or vector type, made from a variable in scope where there is one.
    pub(crate) fn value(&self, place: Place, (scalar, width): (Scalar, u8), dice: &mut Dice) -> String {
        let is_plain = |symbol: &&Symbol| matches!(symbol.object.ty, Type::Vector(from, 1) if CORE_SCALARS.contains(&from));
        let source = dice
            .choose(self.variables(place).into_iter().filter(is_plain))
            .map_or("1", |symbol| &symbol.name);
        self.construct((scalar, width), source)
    }

    /// A conversion, vector literal or constructor.
    pub(crate) fn construct(&self, (scalar, width): (Scalar, u8), arguments: &str) -> String {
        (self.vocabulary().construct)(&spell(self.language, scalar, width), width, arguments)
    }

    /// The declaration of a new variable with a value.
    pub(crate) fn declare(&self, place: Place, ty: (Scalar, u8), name: &str, dice: &mut Dice) -> String {
        format!("{} {name} = {};", spell(self.language, ty.0, ty.1), self.value(place, ty, dice))
    }

    /// Adds an option that defines a new macro as `value`, a single token, and gives its name.
    pub(crate) fn through_option(
        &self,
        mutation: Mutation,
        value: &str,
        dice: &mut Dice,
    ) -> (Mutation, String) {
        // An option comes before every `#extension`, and a literal is checked where its macro is defined.
        let literals = &self.vocabulary().literals;
        if !literals.need_extension.is_empty() && needs_extension(value) {
            return (mutation, value.into());
        }
        let name = self.fresh("value").to_uppercase();
        (mutation.option(&format!("{}{name}={value}", dice.pick(&["-D ", "-D"]))), name)
    }

    /// Gives `value` itself, or now and then a macro for it.
    pub(crate) fn maybe_through_option(
        &self,
        mutation: Mutation,
        value: &str,
        dice: &mut Dice,
    ) -> (Mutation, String) {
        if dice.one_in(3) && !value.contains(' ') {
            self.through_option(mutation, value, dice)
        } else {
            (mutation, value.into())
        }
    }

    /// A vector type that every target has.
    pub(crate) fn any_vector(&self, dice: &mut Dice) -> (Scalar, u8) {
        let widths = widths(self.language);
        (dice.pick(&CORE_SCALARS), widths[dice.below(widths.len())])
    }
}

/// Whether a number has the suffix of a 16- or 64-bit integer or of a half, or is a float in hex.
fn needs_extension(literal: &str) -> bool {
    let literal = literal.to_ascii_lowercase();
    literal.starts_with(|first: char| first.is_ascii_digit() || first == '.')
        && (["l", "s", "hf"].iter().any(|suffix| literal.ends_with(suffix)) || literal.contains('p'))
}
