//! `outline`: moves integer arithmetic into a function of its own.

use itertools::Itertools;

use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::source::syntax::types::spell;
use crate::source::syntax::{Kind, Node};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "outline",
    summary: "Moves integer arithmetic into a function of its own",
    weight: 3,
    propose,
};

/// Well below the 127 that C99 5.2.4.1 promises.
const MOST_PARAMETERS: usize = 24;

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let (node, _) = dice.choose(parent.integer_values())?;
    let operands = operands(parent, node);
    let has_effects =
        node.subtree().any(|part| matches!(part.kind(), Kind::Assignment | Kind::Update | Kind::Call));
    let is_movable = operands.len() <= MOST_PARAMETERS && operands.iter().all(|operand| operand.is_whole());
    let operands = if is_movable && !has_effects { operands } else { vec![node] };
    if parent.has_directive(node.span()) {
        return None;
    }

    let type_of =
        |node| parent.integer_type(node).map(|(scalar, width)| spell(parent.language, scalar, width));
    let (mut parameters, mut body, mut next) = (Vec::new(), Vec::new(), node.token_range().start);
    let text = |tokens: std::ops::Range<usize>| {
        parent.tree.tokens()[tokens].iter().map(|token| token.str().to_string())
    };
    for (at, operand) in operands.iter().enumerate() {
        let name = parent.fresh(&format!("a{at}"));
        parameters.push(format!("{} {name}", type_of(*operand)?));
        body.extend(text(next..operand.token_range().start).chain([name]));
        next = operand.token_range().end;
    }
    body.extend(text(next..node.token_range().end));

    let name = parent.fresh("part");
    let function = format!(
        "{}{} {name}({}) {{ return {}; }} ",
        parent.vocabulary().function,
        type_of(node)?,
        parameters.join(", "),
        body.join(" ")
    );
    let arguments = operands.iter().map(|&operand| parent.text(operand)).collect_vec().join(&b", "[..]);
    let call = [b"(", name.as_bytes(), b"(", &arguments, b"))"].concat();
    Some(
        Mutation::new(rule::SAME_RESULTS, Claim::SameResults)
            .replace(node.span(), call)
            .insert(parent.before_item(node)?, function),
    )
}

/// What is left of an integer expression, in order, without its operators and literals.
fn operands<'t>(parent: &Parent, expression: Node<'t>) -> Vec<Node<'t>> {
    let (mut operands, mut pending) = (Vec::new(), vec![expression]);
    while let Some(node) = pending.pop() {
        let is_arithmetic = matches!(node.kind(), Kind::Binary | Kind::Unary | Kind::Parenthesised)
            && node.children().all(|child| parent.integer_type(child).is_some());
        if is_arithmetic {
            pending.extend(node.children().collect_vec().into_iter().rev());
        } else if node.kind() != Kind::Literal {
            operands.push(node);
        }
    }
    operands
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::mutate::testing::{makes, opencl};

    #[test]
    fn loads_and_variables_become_parameters() {
        makes(
            &opencl("int f(global short *p, int i) { return (p[i] + 3) * -i; }"),
            &MUTATOR,
            &[
                "MustAccept same-results: int ws1_part(short ws1_a0, int ws1_a1) { return ( ws1_a0 + 3 ) * - ws1_a1; } \
               int f(global short *p, int i) { return (ws1_part(p[i], i)); }",
            ],
        );
    }

    #[test]
    fn an_expression_with_calls_is_passed_whole() {
        makes(
            &opencl("int g(int i) { return 1; } int f(int i) { return g(i) + i; }"),
            &MUTATOR,
            &["{ return (ws1_part(g(i) + i)); }"],
        );
    }
}
