//! Cooperative matrices, as the fragments of `nvcuda::wmma` (Programming Guide, "Warp Matrix Functions").

use itertools::Itertools;

use super::operations::{self, helper_name, named};
use super::vectors::{PARAMETERS, call, stem};
use crate::emit::{Binding, Code, Writer};
use crate::facts::Fragments;
use crate::ir::{Cooperative, Expr, Place, Role, Step, Tile, Type, VariableId};
use crate::ops::Operation;
use crate::{MatrixShape, Scalar};

/// The guide asks 32 bytes of the pointer, and the PTX ISA asks as much of every row.
pub const RULES: Fragments = Fragments { alignment: 32 };

const K: u32 = 16;

pub fn shapes() -> Vec<MatrixShape> {
    use Scalar::*;
    let types = [(F16, F16, false), (F16, F32, false), (I8, I32, false), (U8, I32, false), (I8, I32, true)];
    itertools::iproduct!([(16, 16), (32, 8), (8, 32)], types)
        .map(|((m, n), (a, c, saturating))| MatrixShape { m, n, k: K, a, b: a, c, result: c, saturating })
        .collect()
}

/// The M and N of the product that a matrix takes part in.
fn product(matrix: Cooperative) -> (u32, u32) {
    let m = if matrix.role == Role::B { 256 / matrix.columns } else { matrix.rows };
    (m, 256 / m)
}

/// Each pair of layouts is some shape's.
pub fn column_major(matrix: Cooperative) -> Option<bool> {
    let m = product(matrix).0;
    match matrix.role {
        Role::A => Some(m == 8 || matrix.scalar == Scalar::U8),
        Role::B => Some(m != 32 && matrix.scalar != Scalar::U8),
        Role::Accumulator => None,
    }
}

fn order(column_major: bool) -> &'static str {
    if column_major { "col_major" } else { "row_major" }
}

pub fn fragment(matrix: Cooperative) -> String {
    let role = match matrix.role {
        Role::A => "matrix_a",
        Role::B => "matrix_b",
        Role::Accumulator => "accumulator",
    };
    let layout = column_major(matrix).map(|by_column| format!(", wmma::{}", order(by_column)));
    let ((m, n), scalar, layout) = (product(matrix), matrix.scalar.cuda_name(), layout.unwrap_or_default());
    format!("wmma::fragment<wmma::{role}, {m}, {n}, {K}, {scalar}{layout}>")
}

/// A name for the type, such as `a_32x16_half`, which is declared at its first use.
pub fn type_name(writer: &mut Writer, matrix: Cooperative) -> String {
    let letter = match matrix.role {
        Role::A => 'a',
        Role::B => 'b',
        Role::Accumulator => 'c',
    };
    let name = format!("{letter}_{}x{}_{}", matrix.rows, matrix.columns, stem(matrix.scalar));
    writer.helper_line(format!("typedef {} {name};", fragment(matrix)));
    name
}

/// Calls a helper whose statements compute `result`.
fn computed(
    writer: &mut Writer,
    name: &str,
    matrix: Cooperative,
    operands: &[Expr],
    statement: impl FnOnce(&mut Writer) -> String,
) -> Code {
    let (ty, arguments) = (type_name(writer, matrix), writer.list(operands));
    let types =
        operands.iter().map(|operand| writer.type_name(&writer.program.type_of(operand))).collect_vec();
    call(writer, (&ty, &format!("{name}_{ty}"), &types), &arguments, |writer| {
        writer.line(format!("{ty} result;"));
        let statement = statement(writer);
        writer.line(statement);
        writer.line("return result;");
    })
}

pub fn filled(writer: &mut Writer, matrix: Cooperative, value: &[Expr]) -> Code {
    computed(writer, "fill", matrix, value, |_| "wmma::fill_fragment(result, a);".into())
}

pub fn mul_add(writer: &mut Writer, shape: MatrixShape, operands: &[Expr]) -> Code {
    let (name, saturation) = if shape.saturating { ("mma_sat", ", true") } else { ("mma", "") };
    let name = format!("{name}_{}", stem(shape.a));
    computed(writer, &name, shape.types()[3], operands, |_| {
        format!("wmma::mma_sync(result, a, b, c{saturation});")
    })
}

fn each_element(fragment: &str, statements: &str) -> String {
    format!("for (int at = 0; at < {fragment}.num_elements; at++) {{ {statements} }}")
}

/// Which element is where is not said, but it is the same in all fragments of one type.
pub fn element_wise(
    writer: &mut Writer,
    operation: Operation,
    matrix: Cooperative,
    operands: &[Expr],
) -> Code {
    let is_fragment = |operand| matches!(writer.program.type_of(operand), Type::Cooperative(_));
    let are_fragments = operands.iter().map(is_fragment).collect_vec();
    computed(writer, &helper_name(operation), matrix, operands, |writer| {
        let mut element = |_: &mut Writer, at: usize| {
            named(format!("{}{}", PARAMETERS[at], if are_fragments[at] { ".x[at]" } else { "" }))
        };
        let value = operations::apply(writer, operation, &mut element).text;
        each_element("result", &format!("result.x[at] = {value};"))
    })
}

pub fn map(writer: &mut Writer, matrix: &Place, element: VariableId, value: &Expr) -> String {
    let matrix = writer.place(matrix).at_least(Binding::Postfix);
    let (element, value) = (writer.declare_variable(element), writer.text(value));
    each_element(&matrix, &format!("{element} = {matrix}.x[at]; {matrix}.x[at] = {value};"))
}

/// The address of a tile, and the arguments that follow it.
fn tile(writer: &mut Writer, matrix: &Type, tile: &Tile) -> (String, String) {
    let first = tile.array.clone().then(Step::Index(tile.offset.clone()));
    let (first, stride) = (writer.place(&first).text, writer.text(&tile.stride));
    let layout = match matrix {
        Type::Cooperative(Cooperative { role: Role::Accumulator, .. }) => {
            format!(", wmma::mem_{}", order(tile.column_major))
        }
        _ => String::new(),
    };
    (format!("&{first}"), stride + &layout)
}

pub fn load(writer: &mut Writer, variable: VariableId, from: &Tile) -> String {
    let declaration = writer.declare_variable(variable);
    writer.line(format!("{declaration};"));
    let (address, rest) = tile(writer, &writer.program[variable].ty, from);
    format!("wmma::load_matrix_sync({}, {address}, {rest});", writer.names.variable(variable))
}

pub fn store(writer: &mut Writer, value: &Expr, to: &Tile) -> String {
    let (address, rest) = tile(writer, &writer.program.type_of(value), to);
    format!("wmma::store_matrix_sync({address}, {}, {rest});", writer.text(value))
}
