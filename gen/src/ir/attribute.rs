//! Attributes say how something is passed, laid out or launched. They are statements, so that a
//! reducer which removes one is left with the plain form.

use serde::{Deserialize, Serialize};

use super::{Place, RecordId};
use crate::Part;

/// It counts only at the top level of a body, or for [`Attribute::Kernel`] of a function.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Attribute {
    /// An input or output is not in a plain buffer.
    Passed(Place, Passing),
    /// The matrices of an input or output lie row by row.
    RowMajor(Place),
    Alignment(RecordId, Alignment),
    /// The function is a kernel too.
    Kernel,
    /// The first global id on each axis.
    GlobalOffset([u32; 3]),
    /// The last group lacks this many work-items.
    PartialGroup(u32),
    /// The group's width is a specialization constant.
    SpecializedGroupSize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passing {
    ByValue,
    PushConstant,
    UniformBlock,
    /// In a buffer whose address is a push constant.
    Reference,
    /// Each copy is a texel, in the format that holds its type exactly.
    Image,
    /// The same, reached through a function that takes the image.
    ImageParameter,
    /// It stands for the text of the `printf` calls that name it, and holds nothing.
    Printed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Alignment {
    Packed,
    AtLeast(u32),
}

impl Attribute {
    pub fn part(&self) -> Part {
        match self {
            Attribute::Passed(_, passing) => passing.part(),
            Attribute::RowMajor(_) => Part::RowMajor,
            Attribute::Alignment(_, Alignment::Packed) => Part::PackedStruct,
            Attribute::Alignment(_, Alignment::AtLeast(_)) => Part::AlignedStruct,
            Attribute::Kernel => Part::KernelCall,
            Attribute::GlobalOffset(_) => Part::GlobalOffset,
            Attribute::PartialGroup(_) => Part::PartialGroup,
            Attribute::SpecializedGroupSize => Part::SpecializedGroupSize,
        }
    }
}

impl Passing {
    pub fn part(self) -> Part {
        match self {
            Passing::ByValue => Part::ByValue,
            Passing::PushConstant => Part::PushConstant,
            Passing::UniformBlock => Part::UniformBlock,
            Passing::Reference => Part::BufferReference,
            Passing::Image => Part::Image,
            Passing::ImageParameter => Part::ImageParameter,
            Passing::Printed => Part::Print,
        }
    }

    pub fn is_image(self) -> bool {
        matches!(self, Passing::Image | Passing::ImageParameter)
    }
}
