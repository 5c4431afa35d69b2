//! The types that a row of the table takes and gives, in terms of its type parameters.

use serde::{Deserialize, Serialize};

use crate::facts::VectorTruth;
use crate::ir::Numeric;
use crate::{Language, Scalar};

/// A choice of a row's type parameters: two component types and up to three dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Instance {
    pub t: Scalar,
    pub u: Scalar,
    pub n: u8,
    pub m: u8,
    pub k: u8,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    element: Element,
    width: Dimension,
    columns: Dimension,
}

#[derive(Clone, Copy, Debug)]
enum Element {
    T,
    U,
    Fixed(Scalar),
    UnsignedT,
    Truth,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dimension {
    N,
    M,
    K,
    Exactly(u8),
}

const fn vector(element: Element) -> Shape {
    Shape { element, width: Dimension::N, columns: Dimension::Exactly(1) }
}

/// N components of the first type parameter.
pub const T: Shape = vector(Element::T);
/// N components of the second.
pub const U: Shape = vector(Element::U);
/// N unsigned integers of T's size.
pub const UNSIGNED_T: Shape = vector(Element::UnsignedT);
/// What comparing two `T` gives: `bool`s in GLSL; in OpenCL C an `int`, or signed integers of T's size.
pub const TRUTH: Shape = vector(Element::Truth);

/// N components of one type.
pub const fn fixed(scalar: Scalar) -> Shape {
    vector(Element::Fixed(scalar))
}

impl Shape {
    /// One component, whatever N is.
    pub const fn one(self) -> Shape {
        self.wide(Dimension::Exactly(1))
    }

    pub const fn wide(self, width: Dimension) -> Shape {
        Shape { width, ..self }
    }

    pub const fn matrix(self, columns: Dimension, rows: Dimension) -> Shape {
        Shape { width: rows, columns, ..self }
    }

    pub(super) fn mentions(self, dimension: Dimension) -> bool {
        self.width == dimension || self.columns == dimension
    }

    pub(super) fn resolve(self, instance: Instance, language: Language) -> Numeric {
        let size = |dimension| match dimension {
            Dimension::N => instance.n,
            Dimension::M => instance.m,
            Dimension::K => instance.k,
            Dimension::Exactly(size) => size,
        };
        let width = size(self.width);
        let scalar = match self.element {
            Element::T => instance.t,
            Element::U => instance.u,
            Element::Fixed(scalar) => scalar,
            Element::Truth if width == 1 || language.facts().vector_truth == VectorTruth::Bool => {
                language.facts().condition
            }
            Element::Truth => instance.t.signed(),
            Element::UnsignedT => instance.t.unsigned(),
        };
        Numeric { scalar, width, columns: size(self.columns) }
    }
}

pub const INTEGERS: &[Scalar] = Scalar::ALL.split_at(1).1.split_at(8).0;
pub const SIGNED: &[Scalar] = &[Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64];
pub const WORDS: &[Scalar] = &[Scalar::I32, Scalar::U32];
pub const FLOATS: &[Scalar] = &[Scalar::F16, Scalar::F32, Scalar::F64];

pub const ANY_WIDTH: &[u8] = &[1, 2, 3, 4, 8, 16];
pub const VECTORS: &[u8] = &[2, 3, 4, 8, 16];
