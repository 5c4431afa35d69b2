//! OpenCL C's attributes.

use crate::source::mutate::add_attribute::on_variable;
use crate::source::mutate::{Claim, Dice, Mutation, Parent, rule};
use crate::source::syntax::Kind;

const VENDORS: [&str; 7] = [
    "intel_reqd_sub_group_size(16)",
    "amdgpu_waves_per_eu(2, 4)",
    "amdgpu_flat_work_group_size(1, 256)",
    "num_simd_work_items(4)",
    "max_work_group_size(64, 1, 1)",
    "xcl_dataflow",
    "noinline",
];

const MALFORMED: [&str; 4] = [
    "__attribute__(vec_type_hint(int))",
    "__attribute__((8))",
    "__attribute__",
    "__attribute__((work_group_size_hint(8; 1; 1)))",
];

pub fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    if dice.below(4) == 0 { on_variable(parent, dice) } else { on_kernel(parent, dice) }
}

fn on_kernel(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let qualifier = dice.choose(
        parent
            .all(Kind::Qualifier)
            .filter(|word| word.word().ends_with("kernel") && word.is_child_of(Kind::Function)),
    )?;
    let standard = |name: &str, arguments: &str| {
        let attribute = format!("__attribute__(({name}({arguments})))");
        (!parent.mentions(name)).then_some((rule::VALID_ATTRIBUTE, Claim::SameResults, attribute))
    };
    let (rule, claim, attribute) = match dice.below(10) {
        0 | 1 => standard("vec_type_hint", dice.pick(&["float4", "int", "uchar16", "float3"]))?,
        2 | 3 => standard("work_group_size_hint", dice.pick(&["1, 1, 1", "64, 1, 1", "4, 4, 2"]))?,
        4 | 5 => {
            // It binds the launch, so it must be the launch's own size.
            let size = |at: usize| parent.case.launch.local.get(at).unwrap_or(&1);
            parent.case.launch.local.first()?;
            standard("reqd_work_group_size", &format!("{}, {}, {}", size(0), size(1), size(2)))?
        }
        6 => (rule::UNKNOWN_ATTRIBUTE, Claim::Open, format!("__attribute__(({}))", dice.pick(&VENDORS))),
        _ => (rule::UNKNOWN_ATTRIBUTE, Claim::Invalid, dice.pick(&MALFORMED).into()),
    };
    Some(Mutation::new(rule, claim).insert(qualifier.span().end, format!(" {attribute}")))
}
