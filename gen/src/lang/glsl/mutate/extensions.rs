//! Doing without GLSL's extensions, and asking for ones that do not exist.

use itertools::Itertools;

use crate::source::mutate::{Claim, Dice, Mutation, Parent, rule};
use crate::source::syntax::Directive;

/// Something that core GLSL lacks.
struct Extra {
    word: &'static str,
    /// A statement that uses it.
    example: &'static str,
    /// Parts of the names of all extensions that provide it.
    providers: &'static [&'static str],
}

const EXTRAS: [Extra; 8] = [
    Extra { word: "coopmat", example: "coopmat<float, 3, 16, 16, 2>(1.0);", providers: &["cooperative"] },
    Extra { word: "subgroupAdd", example: "subgroupAdd(1u);", providers: &["subgroup_arithmetic"] },
    Extra { word: "subgroupAny", example: "subgroupAny(true);", providers: &["subgroup_vote"] },
    Extra { word: "subgroupBallot", example: "subgroupBallot(true);", providers: &["subgroup_ballot"] },
    Extra {
        word: "subgroupShuffleXor",
        example: "subgroupShuffleXor(1u, 1u);",
        providers: &["subgroup_shuffle"],
    },
    Extra {
        word: "float16_t",
        example: "float16_t(1.0);",
        providers: &["arithmetic_types", "16", "half", "gpu_shader5"],
    },
    Extra { word: "uint8_t", example: "uint8_t(1u);", providers: &["arithmetic_types", "8", "gpu_shader5"] },
    Extra {
        word: "uint64_t",
        example: "uint64_t(1u);",
        providers: &["arithmetic_types", "64", "gpu_shader5", "reference"],
    },
];

pub fn propose(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    if dice.below(8) < 2 { ask_for_unknown(parent, dice) } else { do_without(parent, dice) }
}

fn do_without(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let extensions =
        parent.tree.directives().iter().filter(|directive| directive.name() == "extension").collect_vec();
    let provides = |extra: &Extra, directive: &Directive| {
        directive.word(1) == "all" || extra.providers.iter().any(|part| directive.word(1).contains(part))
    };
    let use_of = |extra: &Extra| parent.tree.tokens().iter().find(|token| token.is(extra.word));
    let extras = || EXTRAS.iter().filter(|extra| !parent.redefines(extra.word));

    let Some(extra) =
        dice.choose(extras().filter(|extra| use_of(extra).is_some())).filter(|_| !dice.one_in(4))
    else {
        let extra = dice.choose(
            extras().filter(|extra| !extensions.iter().any(|directive| provides(extra, directive))),
        )?;
        let claim =
            if parent.is_certain(0..parent.case.source.len()) { Claim::Invalid } else { Claim::Unsure };
        return Some(parent.place(dice)?.graft(rule::MISSING_EXTENSION, claim, extra.example));
    };
    // The empty edit puts the label on the line of the use.
    let mut mutation =
        Mutation::new(rule::MISSING_EXTENSION, Claim::Invalid).insert(use_of(extra)?.span.start, "");
    for directive in extensions.into_iter().filter(|directive| provides(extra, directive)) {
        mutation = mutation.replace(directive.span.clone(), "");
    }
    (mutation.edits.len() > 1).then_some(mutation)
}

/// `require` makes an unsupported extension an error, and `enable` and `warn` only a warning.
fn ask_for_unknown(parent: &Parent, dice: &mut Dice) -> Option<Mutation> {
    let (behaviour, claim) = dice.pick(&[
        ("require", Claim::Invalid),
        ("require", Claim::Invalid),
        ("enable", Claim::SameResults),
    ]);
    let name = dice.pick(&[
        "GL_KHR_no_such_extension",
        "GL_EXT_shader_explicit_arithmetic_type",
        "GL_KHR_shader_subgroups",
    ]);
    let offset = parent.version()?.span.end;
    Some(
        Mutation::new(rule::MISSING_EXTENSION, claim)
            .insert(offset, parent.line(offset, &format!("#extension {name} : {behaviour}"))),
    )
}
