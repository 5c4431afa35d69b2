//! Types, as far as labels need them. Whatever is not certain is [`Type::Unknown`].

use std::rc::Rc;

use crate::{Language, Scalar};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Type {
    #[default]
    Unknown,
    /// A scalar has width 1.
    Vector(Scalar, u8),
    Pointer(Rc<Object>),
    Array(Rc<Type>),
    /// Its position among the source's structs.
    Struct(usize),
    Matrix(Matrix),
}

/// A type with the qualifiers of the place where a value of it lies.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    pub ty: Type,
    pub space: Space,
    pub read_only: bool,
}

/// An OpenCL address space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Space {
    #[default]
    Unknown,
    /// That of a pointee with no qualifier: private or generic, by the language's version.
    Unnamed,
    Private,
    Global,
    Local,
    Constant,
}

/// The parameters of a `coopmat`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Matrix {
    pub scalar: Scalar,
    pub scope: u32,
    pub rows: u32,
    pub columns: u32,
    /// The position of its use in [`Matrix::USES`].
    pub usage: u32,
}

impl Matrix {
    pub const USES: [&str; 3] = ["gl_MatrixUseA", "gl_MatrixUseB", "gl_MatrixUseAccumulator"];
    pub const WORKGROUP: u32 = 2;
    pub const SUBGROUP: u32 = 3;
}

impl Space {
    pub const NAMED: [Space; 4] = [Space::Global, Space::Local, Space::Constant, Space::Private];

    pub fn named(word: &str) -> Option<Space> {
        Space::NAMED.into_iter().find(|space| space.qualifier() == word.trim_start_matches("__"))
    }

    pub fn qualifier(self) -> &'static str {
        match self {
            Space::Unknown | Space::Unnamed => "",
            Space::Private => "private",
            Space::Global => "global",
            Space::Local => "local",
            Space::Constant => "constant",
        }
    }
}

impl Object {
    pub fn value(ty: Type) -> Object {
        Object { ty, ..Object::default() }
    }

    /// What a pointer points at, or an array's element.
    pub fn element(&self) -> Option<Object> {
        match &self.ty {
            Type::Pointer(pointee) => Some(Object::clone(pointee)),
            Type::Array(element) => Some(Object { ty: Type::clone(element), ..*self }),
            _ => None,
        }
    }
}

impl Type {
    /// The component type and width of a scalar or vector.
    pub fn vector(&self) -> Option<(Scalar, u8)> {
        if let Type::Vector(scalar, width) = *self { Some((scalar, width)) } else { None }
    }
}

/// The name of a scalar or vector type.
pub fn spell(language: Language, scalar: Scalar, width: u8) -> String {
    (language.facts().type_name)(scalar, width, 1)
}

/// The widths that vectors have.
pub fn widths(language: Language) -> &'static [u8] {
    language.facts().widths
}

/// The position in `letters` of each letter of `name`.
pub fn positions(letters: &str, name: &str) -> Option<Vec<u8>> {
    name.chars().map(|letter| letters.find(letter).map(|at| at as u8)).collect()
}

/// The components that a swizzle selects from a vector, unless no version of the language has it.
pub fn swizzle(language: Language, width: u8, name: &str) -> Option<Vec<u8>> {
    let lanes = (language.grammar().components)(width, name)?;
    let is_width =
        lanes.len() == 1 || widths(language).iter().any(|&known| usize::from(known) == lanes.len());
    // The halves of a 3-vector reach its fourth, undefined component.
    let end = if matches!(name, "hi" | "odd") { width.next_power_of_two() } else { width };
    (is_width && lanes.iter().all(|&lane| lane < end)).then_some(lanes)
}
