//! What the lab needs to know of a language. Each folder under `lang` fills in one [`Facts`].

use std::collections::BTreeSet;

use crate::construct::Part;
use crate::dice::Dice;
use crate::float::{Format, Rules};
use crate::options::{Options, Packing, Standard};
use crate::{Capabilities, Config, Feature, Profile, Scalar};

#[non_exhaustive]
pub struct Facts {
    // What people call it.
    pub name: &'static str,
    /// As flags and stored files spell it.
    pub key: &'static str,
    /// The name of a source in a repro folder.
    pub file_name: &'static str,
    /// Of its files, without the dot.
    pub extension: &'static str,
    /// What a source is called: a kernel or a shader.
    pub noun: &'static str,
    /// The API that runs it.
    pub api: &'static str,
    /// What the API calls the step after compiling, for a report: "a crash while ...".
    pub linking: &'static str,
    /// The tag of a Markdown code block.
    pub markdown: &'static str,

    // How it is built and launched.
    /// Those keys of a launch file that not every language has.
    pub launch_keys: &'static [&'static str],
    /// The key without which it cannot run.
    pub size_key: &'static str,
    /// Buffers are blocks with a member for each variable, and nothing else is an argument.
    /// Otherwise they are pointer parameters, and values may be passed too.
    pub buffer_blocks: bool,
    /// The layout of buffers, unless a program chooses it.
    pub packing: Option<Packing>,
    /// Whether the lab has a target that finds all of a kernel's undefined behaviour.
    pub audited: bool,
    /// The most work-items in a group that every compiler takes, whatever the device.
    pub max_group_size: u32,
    /// The most items in a kernel of the sweep.
    pub(crate) sweep_items: u64,
    /// What a partial front end lacks, where there are such.
    pub complete: Option<Feature>,
    pub(crate) typical: fn() -> Capabilities,
    /// Draws a program's options. The flag says whether it depends on full subgroups.
    pub(crate) choose_options: fn(&Config, Profile, bool, &mut Dice) -> Options,
    /// The build options that they become.
    pub flags: fn(&Options) -> String,

    // Its types and statements.
    /// What it has beyond [`COMMON_PARTS`].
    pub(crate) parts: &'static [Part],
    /// From a component type, a width and a number of columns.
    pub(crate) type_name: fn(Scalar, u8, u8) -> String,
    /// Of vectors, in ascending order.
    pub widths: &'static [u8],
    /// What a scalar comparison gives. Unless that is `bool`, any integer is a condition.
    pub condition: Scalar,
    pub vector_truth: VectorTruth,
    /// Whether `v[i]` selects a component.
    pub indexes_vectors: bool,
    /// Arrays and structs start from C's lists, which may leave zeros out, and an array is not a value.
    pub initialiser_lists: bool,
    /// Whether a `switch` takes more than 32-bit integers.
    pub switches_on_any_integer: bool,
    /// The most loop rounds that a program may take in all.
    pub max_rounds: Option<usize>,
    /// The first version in which one pointer may point into any memory.
    pub generic_pointers_since: Standard,

    // Its integers.
    pub promotion: Promotion,
    pub signed_overflow_wraps: bool,
    /// Whether `%` is defined for negative operands.
    pub negative_remainders: bool,
    /// Otherwise a count that is negative or too wide is undefined.
    pub masks_shift_counts: bool,
    /// The spelling of the rows that plainly convert between types.
    pub(crate) conversion: &'static str,

    // Its floats.
    /// From a type, what is assumed of the device, and the options.
    pub(crate) float_rules: fn(Scalar, &BTreeSet<Feature>, &Options) -> Rules,
    /// Nothing is promised of a computed float unless it lands in a `precise` variable.
    pub needs_precise: bool,
    /// Nothing is promised of infinities and NaNs.
    pub finite_floats: bool,
    /// Whether every float has a constant expression.
    pub float_tables: bool,
    /// Whether it can convert a float of any value to an integer.
    pub saturating_conversions: bool,

    // Its subgroups.
    /// Whether a program can count on full subgroups of a known size.
    pub full_subgroups: bool,
    pub subgroups_since: Standard,
    /// Whether subgroups reduce by `and`, `or` and `xor`.
    pub bitwise_reductions: bool,
    /// Set where its cooperative matrices are fragments.
    pub(crate) fragments: Option<Fragments>,
}

/// The limits of cooperative matrices as CUDA has them. Only an accumulator can be stored, none can be
/// converted, and a tile lies in an array of its own components, with no overlap between rows.
#[derive(Clone, Copy)]
pub(crate) struct Fragments {
    /// In bytes, of each row of a tile.
    pub alignment: u32,
}

/// What a true component of a vector comparison is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorTruth {
    Bool,
    /// -1 in a signed integer of the operands' size. A component is true if its top bit is set.
    AllOnes,
    /// 1 in such an integer. A component is true if it is not zero.
    One,
}

/// Which integers narrower than `int` are computed as `int`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Promotion {
    None,
    Scalars,
    /// Those in vectors too.
    Components,
}

/// What every language has.
const COMMON_PARTS: &[Part] = &[
    Part::If,
    Part::Loop,
    Part::Switch,
    Part::Break,
    Part::Continue,
    Part::Barrier,
    Part::Atomic,
    Part::Ternary,
    Part::ShortCircuit,
    Part::Call,
    Part::Swizzle,
    Part::Subgroup,
    Part::Vector,
    Part::Array,
    Part::Struct,
    Part::LocalMemory,
    Part::Table,
];

impl Facts {
    pub fn has(&self, part: Part) -> bool {
        self.all_parts().any(|own| own == part)
    }

    pub(crate) fn all_parts(&self) -> impl Iterator<Item = Part> {
        COMMON_PARTS.iter().chain(self.parts).copied()
    }

    /// Whether a `double` is promised more than the precision of a `float`.
    pub fn has_precise_doubles(&self) -> bool {
        (self.float_rules)(Scalar::F64, &BTreeSet::new(), &Options::default()).precision == Format::DOUBLE
    }

    /// Whether an operator computes a scalar or vector of this type as `int`.
    pub fn promotes(&self, scalar: Scalar, width: u8) -> bool {
        let applies = match self.promotion {
            Promotion::None => false,
            Promotion::Scalars => width == 1,
            Promotion::Components => true,
        };
        applies && scalar.is_integer() && scalar.bits() < 32
    }
}
