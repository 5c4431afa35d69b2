//! What the language, the device and the build options allow a compiler to do with floats.

use std::collections::BTreeSet;

use super::{Format, Interval, Real, Rounding};
use crate::options::Options;
use crate::{Feature, Language, Scalar};

/// The features that make bounds tighter. A program assumes those that its device has.
pub const ASSUMABLE: [Feature; 5] = [
    Feature::FullProfile,
    Feature::HalfDenormals,
    Feature::FloatDenormals,
    Feature::HalfIeee,
    Feature::FloatIeee,
];

/// The rules for each float type.
#[derive(Clone, Debug)]
pub struct Mode([Rules; 3]);

impl Mode {
    pub fn new(language: Language, assumes: &BTreeSet<Feature>, options: &Options) -> Mode {
        Mode(
            [Scalar::F16, Scalar::F32, Scalar::F64]
                .map(|scalar| (language.facts().float_rules)(scalar, assumes, options)),
        )
    }

    pub fn rules(&self, scalar: Scalar) -> Rules {
        match scalar {
            Scalar::F16 => self.0[0],
            Scalar::F32 => self.0[1],
            _ => self.0[2],
        }
    }
}

/// Which table of accuracies holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// OpenCL C's, with the results that "Edge Case Behavior" prescribes.
    OpenCl,
    /// OpenCL C's for unsafe math optimizations.
    Relaxed,
    /// Relaxed math before OpenCL C 2.0, and on half and double, for which nothing is promised.
    None,
    Vulkan,
    /// The CUDA Programming Guide's, with the results that the Math API prescribes.
    Cuda,
    /// No error at all: an enclosure of the infinitely precise result.
    Ideal,
}

/// What is allowed for one float type.
#[derive(Clone, Copy, Debug)]
pub struct Rules {
    pub format: Format,
    /// The format whose last place measures errors.
    pub precision: Format,
    pub table: Table,
    pub embedded: bool,
    /// How "correctly rounded" rounds. `None` allows either neighbour.
    pub rounding: Option<Rounding>,
    /// Denormal operands and results may become zeros of either sign.
    pub flushes: bool,
    /// A compiler may ignore the sign of zero, and assume that there is no infinity or NaN.
    pub lax: bool,
    /// Operators may do anything with an infinity or a NaN, though functions may not.
    pub finite_operators: bool,
    /// `a * b + c` may become a `mad` that has no bound.
    pub unbounded_mad: bool,
}

impl Rules {
    pub const IDEAL: Rules = Rules {
        format: Format::DOUBLE,
        precision: Format::DOUBLE,
        table: Table::Ideal,
        embedded: false,
        rounding: None,
        flushes: false,
        lax: false,
        finite_operators: false,
        unbounded_mad: false,
    };

    pub fn flushing(self) -> Rules {
        Rules { flushes: true, ..self }
    }

    /// What may come of a value that is only copied.
    pub fn moved(self, x: Interval) -> Interval {
        match self.lax {
            true if !x.is_finite() => Interval::ANY,
            true => x.with_either_zero(),
            // Under `--ftz`, NVVM makes a `min.ftz` of a choice such as `x < 1 ? x : 1`.
            false if self.table == Table::Cuda => self.flushed(x),
            false => x,
        }
    }

    /// With both zeros, if it has a denormal that may be flushed.
    fn flushed(self, x: Interval) -> Interval {
        let normal = self.format.least_normal();
        let denormal = x.low < normal && x.high > -normal && x.magnitude() > 0.0;
        if self.flushes && denormal { x.hull(Interval::ZEROS) } else { x }
    }

    /// What may come of a value on its way into or out of an operation (OpenCL C, "Edge Case
    /// Behavior in Flush to Zero Mode"; Vulkan, "Precision and Operation of SPIR-V Instructions").
    pub fn admit(self, x: Interval) -> Interval {
        if self.table == Table::None {
            return Interval::ANY;
        }
        self.moved(self.flushed(x))
    }

    /// A value as a function sees it.
    pub fn argument(self, x: Interval) -> Interval {
        // NVIDIA inlines its library, and may then fuse a product with the function's first sum.
        let may_fuse = self.table == Table::Cuda && x.notes.product;
        self.admit(if may_fuse { x.unrounded(self.format) } else { x.stored() })
    }

    /// A value as an operator sees it. C99 6.5p8 lets an expression omit the roundings inside it, and
    /// OpenCL C lets half be computed in float.
    pub fn operand(self, x: Interval) -> Interval {
        if self.finite_operators && !x.is_finite() {
            Interval::ANY
        } else {
            self.admit(x.unrounded(self.format))
        }
    }

    /// The correctly rounded results.
    pub fn round(self, x: Real) -> Interval {
        if x.near.is_nan() {
            return Interval::NAN;
        }
        let rounded = |rounding| self.precision.round(x, rounding);
        let mut result = match self.rounding {
            Some(rounding) => Interval::of(rounded(rounding)),
            None => Interval::between(rounded(Rounding::Down), rounded(Rounding::Up)),
        };
        result.notes.rounded_up = x.compare(result.low).is_lt();
        result.notes.rounded_down = x.compare(result.high).is_gt();
        // A result counts as denormal if it is one before rounding.
        let normal = self.format.least_normal();
        let denormal = x.compare(normal).is_lt() && x.compare(-normal).is_gt() && x.compare(0.0).is_ne();
        if self.flushes && denormal { result.hull(Interval::ZEROS) } else { result }
    }
}
