//! A kernel's arguments.

use super::{Expected, Mismatch};
use crate::Scalar;

#[derive(Clone, Debug, PartialEq)]
pub enum Arg {
    /// `global` or `constant` memory; in GLSL, a storage or uniform buffer.
    Buffer(Buffer),
    /// OpenCL: passed by value.
    Value { ty: ArgType, bytes: Vec<u8> },
    /// OpenCL: a `local` pointer to `len` elements.
    Local { ty: ArgType, len: usize },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    /// What the source calls it, for messages.
    pub name: Option<String>,
    pub ty: ArgType,
    /// The contents before the run: a whole number of elements.
    pub bytes: Vec<u8>,
    /// One for each leading scalar, counting through vectors and structs.
    pub expect: Vec<Expected>,
}

/// The type of one element.
#[derive(Clone, Debug, PartialEq)]
pub enum ArgType {
    /// A scalar has width 1. Width 3 takes the room of 4.
    Vector { scalar: Scalar, width: u8 },
    /// Nested members are flattened.
    Struct { fields: Vec<Field>, size: usize },
}

/// A scalar at a byte offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub scalar: Scalar,
    pub offset: usize,
}

impl Arg {
    pub fn buffer(&self) -> Option<&Buffer> {
        match self {
            Arg::Buffer(buffer) => Some(buffer),
            Arg::Value { .. } | Arg::Local { .. } => None,
        }
    }
}

impl ArgType {
    pub const fn scalar(scalar: Scalar) -> ArgType {
        ArgType::Vector { scalar, width: 1 }
    }

    /// Bytes from one element to the next.
    pub fn size(&self) -> usize {
        match self {
            ArgType::Vector { scalar, width } => scalar.size() * usize::from(width.next_power_of_two()),
            ArgType::Struct { size, .. } => *size,
        }
    }

    /// How many scalars one element holds.
    pub fn scalars(&self) -> usize {
        match self {
            ArgType::Vector { width, .. } => usize::from(*width),
            ArgType::Struct { fields, .. } => fields.len(),
        }
    }

    /// Where the scalar numbered `index` lies in an array of this type.
    pub fn field(&self, index: usize) -> Field {
        let (start, within) = (index / self.scalars() * self.size(), index % self.scalars());
        match self {
            ArgType::Vector { scalar, .. } => {
                Field { scalar: *scalar, offset: start + within * scalar.size() }
            }
            ArgType::Struct { fields, .. } => {
                Field { offset: start + fields[within].offset, ..fields[within] }
            }
        }
    }
}

impl Buffer {
    pub(super) fn mismatches<'a>(
        &'a self,
        arg: usize,
        after: &'a [u8],
    ) -> impl Iterator<Item = Mismatch> + 'a {
        self.expect.iter().enumerate().filter_map(move |(index, &expected)| {
            let Field { scalar, offset } = self.ty.field(index);
            let actual = scalar.read(after.get(offset..offset + scalar.size())?);
            (!expected.allows(scalar, actual)).then_some(Mismatch { arg, index, scalar, expected, actual })
        })
    }
}
