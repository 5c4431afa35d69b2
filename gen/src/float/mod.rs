//! Floats as intervals: all that the specification allows on a device under some options.

use std::collections::BTreeSet;

use crate::case::Expected;
use crate::ir::Options;
use crate::{Feature, Language, Scalar};

/// The features that make bounds tighter. A program assumes those that its device has.
pub const ASSUMABLE: [Feature; 5] = [
    Feature::FullProfile,
    Feature::HalfDenormals,
    Feature::FloatDenormals,
    Feature::HalfIeee,
    Feature::FloatIeee,
];

/// What the language, the device and the build options allow.
#[derive(Clone, Debug)]
pub struct Mode {}

impl Mode {
    pub fn new(_language: Language, _assumes: &BTreeSet<Feature>, _options: &Options) -> Mode {
        Mode {}
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    value: f64,
}

impl Interval {
    pub fn of_bits(scalar: Scalar, bits: u64) -> Interval {
        Interval { value: scalar.float(bits) }
    }

    pub fn expected(self, scalar: Scalar, _mode: &Mode) -> Expected {
        if self.value.is_nan() { Expected::Nan } else { Expected::Bits(scalar.float_bits(self.value)) }
    }

    pub fn is_tight(self, _scalar: Scalar, _mode: &Mode) -> bool {
        true
    }
}
