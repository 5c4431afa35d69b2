//! CUDA's specifiers of functions.

use crate::source::mutate::add_attribute::on_variable;
use crate::source::mutate::{Claim, Dice, Mutation, Parent, rule};
use crate::source::syntax::{Kind, Node};

/// Those that only some versions or architectures have.
const RECENT: [&str; 4] =
    ["__maxnreg__(32)", "__cluster_dims__(1, 1, 1)", "__block_size__((32, 1, 1))", "__attribute__((hot))"];

const MALFORMED: [&str; 5] = [
    "__launch_bounds__(32; 1)",
    "__launch_bounds__(1.5f)",
    "__attribute__(noinline)",
    "__device__",
    "__shared__",
];

pub fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    match dice.below(6) {
        0 => on_variable(parent, dice),
        1 => on_function(parent, dice),
        _ => on_kernel(parent, dice),
    }
}

fn specifier<'p>(parent: &'p Parent, name: &str, dice: &mut Dice) -> Option<Node<'p>> {
    dice.choose(
        parent.all(Kind::Qualifier).filter(|word| word.word() == name && word.is_child_of(Kind::Function)),
    )
}

fn on_function(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let word = specifier(parent, "__device__", dice)?;
    let is_free = !word.parent()?.tokens().iter().any(|token| token.str().contains("inline"));
    let hint = is_free.then(|| dice.pick(&[" __noinline__", " __forceinline__"]))?;
    Some(Mutation::new(rule::VALID_ATTRIBUTE, Claim::SameResults).insert(word.span().end, hint))
}

fn on_kernel(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let word = specifier(parent, "__global__", dice)?;
    let (rule, claim, text) = match dice.below(8) {
        0..=3 => {
            // It binds the launch, so it must leave room for the launch's own block.
            let (local, is_bound) = (&parent.case.launch.local, parent.mentions("__launch_bounds__"));
            let threads = local.iter().try_fold(1_u32, |threads, &size| threads.checked_mul(size));
            let threads = threads.filter(|&threads| !local.is_empty() && threads <= 1024 && !is_bound)?;
            let bounds = format!("{}{}", dice.pick(&[threads, 1024]), dice.pick(&["", ", 1"]));
            (rule::VALID_ATTRIBUTE, Claim::SameResults, format!("__launch_bounds__({bounds})"))
        }
        4 => (rule::UNKNOWN_ATTRIBUTE, Claim::Open, dice.pick(&RECENT).into()),
        _ => (rule::UNKNOWN_ATTRIBUTE, Claim::Invalid, dice.pick(&MALFORMED).into()),
    };
    Some(Mutation::new(rule, claim).insert(word.span().end, format!(" {text}")))
}
