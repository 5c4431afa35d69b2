//! What each language writes in its own way.

use super::buffers::Buffer;
use super::{Code, Writer};
use crate::ir::{
    Cooperative, Expr, Fold, Function, Id, Numeric, Place, Space, Stmt, SubgroupOp, Type, Unroll, Update,
    VariableId,
};
use crate::ops::Operation;
use crate::{Launch, MatrixShape, Scalar};

/// A language's emitter. The generator makes only what a language's facts allow, so a method for a
/// part that it lacks is never called.
pub trait Dialect: Sync {
    /// The whole source. It also sets the language's own keys of the launch.
    fn file(&self, writer: &mut Writer, launch: &mut Launch) -> String;

    fn function_qualifier(&self, _function: &Function) -> &'static str {
        ""
    }

    fn numeric_name(&self, writer: &mut Writer, ty: Numeric) -> String {
        ty.name(writer.program.language)
    }

    /// What a pointer's pointee is declared with.
    fn space_qualifier(&self, _space: Space) -> &'static str {
        ""
    }

    fn declare_variable(&self, writer: &mut Writer, variable: VariableId, name: &str) -> String;

    /// A literal that has exactly this type and value.
    fn literal(&self, scalar: Scalar, bits: u64) -> String;

    /// A vector or matrix from the literals of its components, or of one that fills it.
    fn vector_literal(&self, writer: &mut Writer, ty: Numeric, components: &[String]) -> Code;

    /// An [`Expr::Construct`] or [`Expr::Union`].
    fn construct(&self, writer: &mut Writer, ty: &Type, whole: &Expr) -> Code;

    /// An expression where a brace-enclosed list may stand.
    fn initialiser(&self, writer: &mut Writer, value: &Expr) -> String {
        writer.text(value)
    }

    fn swizzle(&self, writer: &mut Writer, vector: Code, ty: Numeric, components: &[u8]) -> Code;

    fn vector_load(&self, _writer: &mut Writer, _ty: Numeric, _operands: &[Expr; 2]) -> Code {
        unreachable!("the language has no loads of vectors from arrays")
    }

    /// An operation, on each element if `matrix` is the result's type.
    fn apply(
        &self,
        writer: &mut Writer,
        operation: Operation,
        operands: &[Expr],
        matrix: Option<Cooperative>,
    ) -> Code {
        writer.apply(operation, operands, matrix)
    }

    /// Without its semicolon.
    fn assignment(&self, writer: &mut Writer, place: &Place, value: &Expr) -> String {
        writer.assignment(place, value)
    }

    /// A work-item function, of any unsigned type, as a postfix expression.
    fn id(&self, writer: &mut Writer, id: Id) -> String;

    /// The same as a `uint`.
    fn id_as_word(&self, writer: &mut Writer, id: Id) -> Code {
        super::Binding::Postfix.of(self.id(writer, id))
    }

    /// The line before a loop.
    fn unroll_hint(&self, writer: &mut Writer, unroll: Unroll) -> String;

    fn barrier(&self, global: bool) -> &'static str;

    fn atomic(
        &self,
        writer: &mut Writer,
        fold: Fold,
        place: &Place,
        value: &Expr,
        per_subgroup: bool,
    ) -> String;

    /// An atomic as an expression, from the text of its place and of its operands.
    fn update(&self, update: Update, _place: &str, _operands: &str) -> String {
        unreachable!("the language has no {update:?}")
    }

    /// Reads a texel as the type of the image's variable. `at` is the text of its two coordinates.
    fn load_texel(&self, _writer: &mut Writer, image: &Buffer, _at: &str) -> String {
        unreachable!("the language has no images such as {}", image.name)
    }

    /// Without its semicolon.
    fn store_texel(&self, _writer: &mut Writer, image: &Buffer, _at: &str, _value: &Expr) -> String {
        unreachable!("the language has no images such as {}", image.name)
    }

    /// A kernel's parameter for an image.
    fn image_parameter(&self, image: &Buffer, _name: &str) -> String {
        unreachable!("the language has no images such as {}", image.name)
    }

    fn subgroup(&self, _writer: &mut Writer, op: SubgroupOp, _operand: &Expr) -> Code {
        unreachable!("the language has no {op:?}")
    }

    fn matrix_name(&self, _writer: &mut Writer, matrix: Cooperative) -> String {
        unreachable!("the language has no {matrix:?}")
    }

    /// Whether a matrix must be loaded by columns, where its layout is part of its type.
    fn column_major(&self, _matrix: Cooperative) -> Option<bool> {
        None
    }

    fn mul_add(&self, _writer: &mut Writer, shape: MatrixShape, _operands: &[Expr; 3]) -> Code {
        unreachable!("the language has no matrices of {shape}")
    }

    /// The last line of a statement that only some languages have: on vectors in memory, on
    /// cooperative matrices, a group's copy or `printf`.
    fn own_stmt(&self, writer: &mut Writer, stmt: &Stmt) -> String;
}
