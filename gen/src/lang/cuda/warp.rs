//! What a warp does together. The generator puts it only where the whole block is converged, so every
//! thread in a mask arrives.

use itertools::Itertools;

use super::vectors::{call, component, make, name_of, word};
use crate::Scalar;
use crate::emit::{Binding, Code, Writer};
use crate::ir::{Expr, Fold, Id, Numeric, SubgroupOp};

pub const SIZE: u32 = 32;
const ALL: &str = "0xffffffffu";

/// The threads of a thread's own warp. The last warp of a block may not be full.
pub fn members(writer: &mut Writer) -> String {
    let size = writer.program.grid.group_size() as u32;
    let last = format!("{:#x}u", (1_u32 << (size % SIZE)) - 1);
    match size {
        _ if size.is_multiple_of(SIZE) => ALL.into(),
        ..SIZE => last,
        _ => format!("{} < {}u ? {ALL} : {last}", writer.id(Id::Index), size - size % SIZE),
    }
}

/// Only `min` and `max` need the sign, and the bitwise forms have no signed overload.
pub fn reduction(fold: Fold, scalar: Scalar, mask: &str, value: &str) -> String {
    match fold {
        Fold::And | Fold::Or | Fold::Xor if scalar.is_signed() => {
            format!("(int)__reduce_{}_sync({mask}, (unsigned)({value}))", fold.name())
        }
        _ => format!("__reduce_{}_sync({mask}, {value})", fold.name()),
    }
}

pub fn operation(writer: &mut Writer, op: SubgroupOp, operand: &Expr) -> Code {
    let (ty, value) = (writer.program.numeric_of(operand), writer.text(operand));
    let code = on(writer, op, ty, &value);
    if matches!(op, SubgroupOp::All | SubgroupOp::Any) { writer.unpromoted(code, Some(ty)) } else { code }
}

fn on(writer: &mut Writer, op: SubgroupOp, ty: Numeric, value: &str) -> Code {
    let name = name_of(ty);
    if !ty.is_scalar() {
        let spelt = format!("{op:?}").to_lowercase().replace('(', "_").replace(')', "");
        let helper = format!("warp_{spelt}_{}", word(ty));
        return call(writer, (&name, &helper, std::slice::from_ref(&name)), value, |writer| {
            // Arguments are evaluated in no fixed order, but in the same one by every thread.
            let each = (0..ty.width).map(|at| on(writer, op, ty.scalar.into(), &component("a", ty, at)).text);
            let all = make(ty, &each.collect_vec()).text;
            writer.line(format!("return {all};"));
        });
    }
    match op {
        SubgroupOp::Reduce(fold) => Binding::Cast.of(reduction(fold, ty.scalar, ALL, value)),
        SubgroupOp::Inclusive(fold) => scan(writer, fold, ty.scalar, true, value),
        SubgroupOp::Exclusive(fold) => scan(writer, fold, ty.scalar, false, value),
        SubgroupOp::All => Binding::Operator.of(format!("__all_sync({ALL}, {value}) != 0")),
        SubgroupOp::Any => Binding::Operator.of(format!("__any_sync({ALL}, {value}) != 0")),
        SubgroupOp::AllEqual => {
            call(writer, ("int", &format!("warp_all_equal_{}", word(ty)), &[name]), value, |writer| {
                writer.line("int equal;");
                writer.line(format!("__match_all_sync({ALL}, a, &equal);"));
                writer.line("return equal != 0;");
            })
        }
        SubgroupOp::Ballot => Binding::Postfix.of(format!("__ballot_sync({ALL}, {value})")),
        SubgroupOp::Broadcast(lane) => Binding::Postfix.of(format!("__shfl_sync({ALL}, {value}, {lane})")),
        SubgroupOp::ShuffleXor(mask) => {
            Binding::Postfix.of(format!("__shfl_xor_sync({ALL}, {value}, {mask})"))
        }
    }
}

fn scan(writer: &mut Writer, fold: Fold, scalar: Scalar, is_inclusive: bool, value: &str) -> Code {
    let (ty, kind) = (scalar.cuda_name(), if is_inclusive { "inclusive" } else { "exclusive" });
    let (combined, identity) = match fold {
        Fold::Add => ("(unsigned)a + (unsigned)below", 0),
        Fold::Min => ("min(a, below)", scalar.greatest()),
        Fold::Max => ("max(a, below)", scalar.least()),
        Fold::And => ("a & below", -1),
        Fold::Or => ("a | below", 0),
        Fold::Xor => ("a ^ below", 0),
    };
    let name = format!("warp_{kind}_{}_{}", fold.name(), word(scalar.into()));
    call(writer, (ty, &name, &[ty.into()]), value, |writer| {
        let (lane, identity) = (writer.id(Id::Lane), writer.text(&Expr::integer(scalar, identity)));
        writer.line(format!("for (unsigned step = 1; step < {SIZE}; step *= 2) {{"));
        writer.indented(|writer| {
            writer.line(format!("{ty} below = __shfl_up_sync({ALL}, a, step);"));
            writer.line(format!("if ({lane} >= step) a = {combined};"));
        });
        writer.line("}");
        if !is_inclusive {
            writer.line(format!("a = __shfl_up_sync({ALL}, a, 1);"));
            writer.line(format!("if ({lane} == 0) a = {identity};"));
        }
        writer.line("return a;");
    })
}
