//! The detail that release 0.1 gave a reduced program, from which a finding's former id is made.

use itertools::Itertools;
use warpsmith_gen::ops::Operation;
use warpsmith_gen::{Part, Program};

use super::outline::{CARRIERS, constructs_of, operations_of};
use super::structures;

const EVERYDAY: &str = "add subtract multiply divide remainder and or xor complement negate shift-left shift-right compare not min max";

pub fn detail(program: &Program) -> String {
    let (constructs, mut operations) = (constructs_of(program), operations_of(program));
    let all = structures::among(&constructs).collect_vec();
    let is_everyday = |operation: &Operation| EVERYDAY.split(' ').contains(&operation.family());
    let is_carrier = |operation: &Operation| CARRIERS.contains(&operation.family());
    let is_rare = |operation: &Operation| !is_everyday(operation) && !is_carrier(operation);
    let is_transfer = |part| matches!(part, Part::CoopmatLoad | Part::CoopmatStore);
    let computes_matrices =
        all.iter().any(|it| it.part.name().starts_with("coopmat") && !is_transfer(it.part));
    let is_incidental = |part| match part {
        Part::Swizzle => !operations.is_empty() || all.len() > 1,
        _ => is_transfer(part) && (computes_matrices || constructs.contains(&Part::SpecializedSize.into())),
    };
    let mut named = all.iter().filter(|it| !is_incidental(it.part)).take(2).collect_vec();
    if !computes_matrices && operations.iter().any(is_rare) {
        operations.retain(is_rare);
        named.retain(|structure| !structure.is_control_flow());
    } else if !named.is_empty() {
        operations.clear();
    } else if !operations.iter().all(is_carrier) {
        operations.retain(|operation| !is_carrier(operation));
    }
    let size = |it: &Operation| {
        (is_everyday(it) && it.instance.t.is_integer()).then(|| it.instance.t.bits().max(16))
    };
    let parts = operations.iter().map(|it| it.family()).chain(named.iter().map(|it| it.part.name()));
    match (operations.iter().map(size).all_equal_value(), parts.sorted().dedup().join(" + ")) {
        (Ok(Some(16)), _) => "operators on narrow integers".into(),
        (Ok(Some(64)), _) => "operators on wide integers".into(),
        (_, parts) if parts.is_empty() => "assignment".into(),
        (_, parts) => parts,
    }
}
