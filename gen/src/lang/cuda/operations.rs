//! Operations. One on scalars is written in place. A helper stands for one on vectors, for inline
//! PTX, and for one whose spelling repeats an operand.

use itertools::Itertools;

use super::vectors::{PARAMETERS, call, component, make, name_of, stem, word};
use crate::Scalar;
use crate::emit::{Binding, Code, Writer};
use crate::ir::Numeric;
use crate::ops::{Instance, Operation};

/// `operand` writes the operand at a position.
pub fn apply(
    writer: &mut Writer,
    operation: Operation,
    operand: &mut dyn FnMut(&mut Writer, usize) -> Code,
) -> Code {
    let (result, types) = (operation.result(), operation.parameters().collect_vec());
    let by_component = !result.is_scalar() && !operation.has_vector_spelling();
    if !by_component && !operation.repeats_an_operand() && operation.assembly().is_none() {
        return writer.spell(operation, None, &mut |writer, at| operand(writer, at));
    }

    let arguments = (0..types.len()).map(|at| operand(writer, at).text).join(", ");
    let parameters = types.iter().copied().map(name_of).collect_vec();
    call(writer, (&name_of(result), &helper_name(operation), &parameters), &arguments, |writer| {
        let value = match operation.assembly() {
            _ if by_component => {
                let scalar = Operation { instance: Instance { n: 1, ..operation.instance }, ..operation };
                let of = |writer: &mut Writer, lane| {
                    let mut operand =
                        |_: &mut Writer, at: usize| named(component(PARAMETERS[at], types[at], lane));
                    apply(writer, scalar, &mut operand).text
                };
                make(result, &(0..result.width).map(|lane| of(writer, lane)).collect_vec()).text
            }
            Some(instructions) => assemble(writer, instructions, result.scalar, &types),
            None => writer.spell(operation, None, &mut |_, at| named(PARAMETERS[at].into())).text,
        };
        writer.line(format!("return {value};"));
    })
}

pub fn named(name: String) -> Code {
    Binding::Postfix.of(name)
}

/// Such as `add_sat_short2`, and `convert_int_uchar` where there are two types.
pub fn helper_name(operation: Operation) -> String {
    let Instance { t, u, n, .. } = operation.instance;
    let second = if u == t { String::new() } else { format!("_{}", stem(u)) };
    let name = operation.name().replace(".float", "").replace(['.', '-'], "_");
    format!("{name}_{}{second}", word(Numeric::vector(t, n)))
}

/// The type in which a value goes to or from PTX, which has no 8-bit registers, and its constraint.
fn register(scalar: Scalar) -> (Scalar, char) {
    match (scalar, scalar.bits()) {
        (Scalar::F32, _) => (scalar, 'f'),
        (Scalar::F64, _) => (scalar, 'd'),
        (_, 8) => (Scalar::I32, 'r'),
        (_, 16) => (scalar, 'h'),
        (_, 32) => (scalar, 'r'),
        _ => (scalar, 'l'),
    }
}

/// Writes the `asm` statement, and returns its result.
fn assemble(writer: &mut Writer, instructions: &str, result: Scalar, operands: &[Numeric]) -> String {
    let input = |(ty, name): (&Numeric, &str)| match register(ty.scalar) {
        (held, constraint) if held == ty.scalar => format!("\"{constraint}\"({name})"),
        (held, constraint) => format!("\"{constraint}\"(({}){name})", held.cuda_name()),
    };
    let ((held, constraint), inputs) =
        (register(result), operands.iter().zip(PARAMETERS).map(input).join(", "));
    writer.line(format!("{} result;", held.cuda_name()));
    writer.line(format!("asm(\"{instructions}\" : \"={constraint}\"(result) : {inputs});"));
    "result".into()
}
