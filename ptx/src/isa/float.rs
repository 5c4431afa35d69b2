//! Floating-point arithmetic in every format (PTX ISA 9.7.3 to 9.7.5).
//!
//! Where the ISA says only that a result is NaN, it is the canonical one. An `add` and a `mul` with no
//! rounding modifier may be fused by ptxas, and here they are not, which is as permitted.

use super::{Opcode, Operation};
use crate::float::{Format, Number, Rounding};

/// How an exact result becomes bits.
#[derive(Clone, Copy)]
pub(super) struct Finish {
    pub format: Format,
    pub rounding: Rounding,
    pub ftz: bool,
    pub saturate: bool,
    pub relu: bool,
}

impl Finish {
    pub fn take(opcode: &mut Opcode, format: Format) -> Finish {
        let rounding = opcode.take_rounding().unwrap_or(Rounding::Nearest);
        Finish {
            format,
            rounding,
            ftz: opcode.take("ftz"),
            saturate: opcode.take("sat"),
            relu: opcode.take("relu"),
        }
    }

    pub fn apply(self, exact: Number) -> Option<u64> {
        let format = self.format;
        let rounded = format.round(exact, self.rounding);
        // The ISA does not say whether a result is flushed before or after it is rounded.
        if self.ftz
            && !format.is_subnormal(rounded)
            && format.is_subnormal(format.round(exact, Rounding::Zero))
        {
            return None;
        }
        let bits = format.flush(rounded, self.ftz);
        match bits {
            _ if self.saturate && (format.is_nan(bits) || format.is_negative(bits)) => Some(0),
            _ if self.saturate => Some(bits.min(format.one())),
            // Nor whether -0 is negative.
            _ if self.relu && format.is_negative(bits) => (bits != format.sign()).then_some(0),
            _ => Some(bits),
        }
    }
}

pub(super) fn decode(opcode: &mut Opcode) -> Option<Operation> {
    let ty = *opcode.types.first()?;
    let format = ty.format()?;
    if opcode.take("approx") || opcode.take("full") {
        opcode.take("ftz");
        return Some(Operation::partial(if opcode.name == "div" { 2 } else { 1 }, |_| None));
    }
    let operation = match opcode.name {
        "abs" | "neg" => {
            let (ftz, negates) = (opcode.take("ftz"), opcode.name == "neg");
            Operation::total(1, move |[a, ..]| match format.flush(a, ftz) {
                a if negates => a ^ format.sign(),
                a => format.magnitude(a),
            })
        }
        "copysign" => Operation::total(2, move |[a, b, ..]| a & format.sign() | format.magnitude(b))
            .spreading(super::Spread::Bitwise(2)),
        "min" | "max" => extreme(opcode, format),
        _ => arithmetic(opcode, format)?,
    };
    Some(operation.in_lanes(ty))
}

fn arithmetic(opcode: &mut Opcode, format: Format) -> Option<Operation> {
    // In mixed precision, all operands but the last have the second type.
    let narrow = opcode.types.last()?.format()?;
    let finish = Finish::take(opcode, format);
    let Finish { rounding, ftz, .. } = finish;
    let leading = move |bits| narrow.unpack(narrow.flush(bits, ftz));
    let last = move |bits| format.unpack(format.flush(bits, ftz));
    Some(match opcode.name {
        "add" => Operation::partial(2, move |[a, b, ..]| finish.apply(leading(a).sum(last(b), rounding))),
        "sub" => Operation::partial(2, move |[a, b, ..]| {
            finish.apply(leading(a).sum(last(b ^ format.sign()), rounding))
        }),
        "fma" | "mad" => Operation::partial(3, move |[a, b, c, _]| {
            finish.apply(leading(a).product(leading(b)).sum(last(c), rounding))
        }),
        _ if narrow != format => return None,
        "mul" => Operation::partial(2, move |[a, b, ..]| finish.apply(last(a).product(last(b)))),
        "div" => Operation::partial(2, move |[a, b, ..]| finish.apply(last(a).quotient(last(b)))),
        "rcp" => Operation::partial(1, move |[a, ..]| finish.apply(Number::of_integer(1).quotient(last(a)))),
        "sqrt" => Operation::partial(1, move |[a, ..]| finish.apply(last(a).square_root())),
        _ => return None,
    })
}

fn extreme(opcode: &mut Opcode, format: Format) -> Operation {
    let (greatest, ftz, keeps_nan) = (opcode.name == "max", opcode.take("ftz"), opcode.take("NaN"));
    let xorsign = opcode.take("xorsign") && opcode.take("abs");
    // -0 is below +0.
    let key = move |bits| format.magnitude(bits) as i64 ^ -i64::from(format.is_negative(bits));
    Operation::total(2, move |[a, b, ..]| {
        let (sign, kept) = if xorsign { ((a ^ b) & format.sign(), !format.sign()) } else { (0, u64::MAX) };
        let (a, b) = (format.flush(a, ftz) & kept, format.flush(b, ftz) & kept);
        match (format.is_nan(a), format.is_nan(b)) {
            (false, false) => sign | if (key(a) > key(b)) == greatest { a } else { b },
            (true, false) if !keeps_nan => sign | b,
            (false, true) if !keeps_nan => sign | a,
            _ => format.nan(),
        }
    })
}
