//! `dead-code`: adds code behind a condition that the launch's inputs make false.

use super::place::item_of;
use super::{Claim, Dice, Mutation, Mutator, Parent, rule};
use crate::source::syntax::types::Space;
use crate::source::syntax::{Entity, Kind, Node, Role};

pub(crate) const MUTATOR: Mutator = Mutator {
    name: "dead-code",
    summary: "Adds code behind a condition that the inputs make false",
    weight: 4,
    propose,
};

fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let place = parent.place(dice)?;
    let mut body: Vec<Vec<u8>> = Vec::new();
    if let Some(previous) = place.previous.filter(|&statement| can_repeat(parent, statement)) {
        body.push(parent.text(previous).into());
    }
    let writable = parent.variables(place).into_iter().filter_map(|symbol| {
        let object = &symbol.object;
        let is_own = symbol.entity == Entity::Local && !object.read_only && object.space == Space::Private;
        Some((&symbol.name, object.ty.vector().filter(|&(scalar, _)| is_own && scalar.bits() == 32)?))
    });
    if let Some((name, ty)) = dice.choose(writable) {
        body.push(format!("{name} = {};", parent.value(place, ty, dice)).into());
    }

    let returns_nothing =
        item_of(place.block).child(Role::Type)?.word() == "void" && !returns_pointer(place.block);
    let in_loop = place.block.ancestors().any(|node| node.kind() == Kind::Loop);
    let exits =
        [("return;", returns_nothing), ("break;", in_loop), ("continue;", in_loop), ("", !body.is_empty())];
    body.push(dice.choose(exits.into_iter().filter(|&(_, is_allowed)| is_allowed))?.0.into());

    let text = [
        format!(" if ({}) {{ ", parent.never(place, dice)).as_bytes(),
        body.join(&b' ').trim_ascii_end(),
        b" }",
    ]
    .concat();
    Some(Mutation::new(rule::SAME_RESULTS, Claim::SameResults).insert(place.offset, text))
}

fn returns_pointer(block: Node) -> bool {
    item_of(block)
        .child(Role::Declarator)
        .is_some_and(|declarator| declarator.kind() != Kind::FunctionDeclarator)
}

/// Whether a copy of `statement` means the same just after it.
fn can_repeat(parent: &Parent, statement: Node) -> bool {
    statement.is_whole()
        && !matches!(statement.kind(), Kind::Declaration | Kind::Typedef)
        && !parent.has_directive(statement.span())
        && !statement.subtree().any(|node| matches!(node.kind(), Kind::Labelled | Kind::Case))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Launch;
    use crate::source::mutate::testing::{glsl, makes, opencl, outcomes};

    fn launch(args: &str) -> Launch {
        let json =
            format!(r#"{{"args": {args}, "label": {{"rule": "valid-kernel", "demands": "must-accept"}}}}"#);
        Launch::from_json(json.as_bytes(), |_| unreachable!()).unwrap()
    }

    #[test]
    fn a_statement_is_repeated_behind_an_input() {
        let mut case = opencl("kernel void k(global const uint *in, global uint *out) { out[0] = in[1]; }");
        case.launch = launch(r#"[{"type": "uint", "values": [7, 8]}, {"type": "uint", "len": 1}]"#);
        makes(&case, &MUTATOR, &["{ out[0] = in[1]; if (in[0] != 7u) { out[0] = in[1]; return; } }"]);

        let mut case = glsl(
            "layout(binding = 1) readonly buffer A { int a[]; }; layout(binding = 0) buffer B { int b[]; }; void main() {}",
        );
        case.launch = launch(r#"[{"type": "int", "values": [1]}, {"type": "int", "values": [-2]}]"#);
        makes(&case, &MUTATOR, &["void main() { if (a[0] != -2) { return; }}"]);
    }

    #[test]
    fn an_input_that_may_change_is_not_relied_on() {
        let mut case =
            opencl("kernel void k(global const int *moved, global int *written, int n) { moved++; n--; }");
        case.launch =
            launch(r#"[{"type": "int", "len": 2}, {"type": "int", "len": 1}, {"type": "int", "value": 3}]"#);
        let made = outcomes(&case, &MUTATOR);
        assert!(!made.is_empty() && made.iter().all(|outcome| outcome.contains("if (get_")), "{made:?}");
    }
}
