//! What CUDA keeps in headers: using it without its header, and mixing the fragments of `mma.h`.

use super::super::fragments::{fragment, shapes};
use crate::ir::Cooperative;
use crate::source::mutate::{Claim, Dice, Mutation, Parent, rule};
use crate::source::syntax::Kind;
use crate::{Feature, MatrixShape, Scalar};

/// A name that only a header declares, and a use of it on the float `$`.
const USES: [(&str, &str); 4] = [
    ("__float2half", "$ = __float2half($);"),
    ("__float2bfloat16", "$ = __float2bfloat16($);"),
    ("nvcuda", "nvcuda::wmma::layout_t layout = nvcuda::wmma::mem_row_major;"),
    ("cooperative_groups", "$ = cooperative_groups::this_thread_block().size();"),
];

pub fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    if dice.one_in(4) {
        let offset = parent.before_item(dice.choose(parent.all(Kind::Function))?)?;
        let line =
            parent.line(offset, dice.pick(&["#include <cuda_fp1.h>", "#include <wmma.h>", "#include cuda"]));
        return Some(Mutation::new(rule::MISSING_EXTENSION, Claim::Invalid).insert(offset, line));
    }
    let (_, statement) = dice.choose(USES.into_iter().filter(|(name, _)| !parent.mentions(name)))?;
    let (place, name) = (parent.place(dice)?, parent.fresh("value"));
    let statements =
        format!("{} {}", parent.declare(place, (Scalar::F32, 1), &name, dice), statement.replace('$', &name));
    Some(place.graft(rule::MISSING_EXTENSION, Claim::Invalid, &statements))
}

/// A product of fragments, of which one may have another shape, type or use.
pub fn mix_fragments(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    // The header is written for a source that has taken none of its names.
    let is_clean = parent.tree.directives().iter().all(|line| line.name() == "pragma")
        && !parent.case.launch.options.contains("-D")
        && !parent.mentions_any(|word| word.contains("half") || matches!(word, "nv" | "nvcuda"));
    let (place, shape) = (parent.place(dice).filter(|_| is_clean)?, dice.pick(&shapes()));
    let mut types = shape.types();
    let is_valid = dice.one_in(3);
    if !is_valid {
        let at = dice.below(3);
        types[at] = unlike(shape, at, dice)?;
    }
    let names = ["a", "b", "c", "d"].map(|stem| parent.fresh(stem));
    let declare = |(matrix, name): (&Cooperative, &String)| {
        format!("{} {name}; wmma::fill_fragment({name}, 1); ", fragment(*matrix))
    };
    let declarations: String = types.iter().zip(&names).map(declare).collect();
    let [a, b, c, d] = &names;
    let statements =
        format!("namespace wmma = nvcuda::wmma; {declarations}wmma::mma_sync({d}, {a}, {b}, {c});");
    let mutation = match is_valid {
        true => place.graft(rule::VALID_COOPMAT, Claim::Builds, &statements).need(Feature::CooperativeMatrix),
        false => place.graft(rule::COOPMAT_MISMATCH, Claim::Invalid, &statements),
    };
    let start = parent.before_item(parent.tree.root())?;
    Some(mutation.insert(start, parent.line(start, "#include <mma.h>")))
}

/// A fragment that no overload takes at this position beside the others. An addend of the other float
/// type would do.
fn unlike(shape: MatrixShape, at: usize, dice: &mut Dice) -> Option<Cooperative> {
    let own = shape.types()[at];
    let would_do = |other: &Cooperative| {
        *other == own
            || other.scalar.is_float()
                && own.scalar.is_float()
                && Cooperative { scalar: own.scalar, ..*other } == own
    };
    dice.choose(shapes().into_iter().flat_map(MatrixShape::types).filter(|other| !would_do(other)))
}
