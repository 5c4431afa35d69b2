//! Conversions of numbers and of addresses (PTX ISA 9.7.9.19 to 9.7.9.22).

use super::float::Finish;
use super::{Opcode, Operation, Spread};
use crate::address::Space;
use crate::float::{Format, Number, Rounding};
use crate::types::Type;
use crate::value::ones;

const TO_INTEGRAL: [(&str, Rounding); 4] =
    [("rni", Rounding::Nearest), ("rzi", Rounding::Zero), ("rmi", Rounding::Down), ("rpi", Rounding::Up)];

pub(super) fn decode(opcode: &mut Opcode) -> Option<Operation> {
    if opcode.take("pack") {
        return pack(opcode);
    }
    let [to, from] = opcode.types().filter(|[_, from]| from.lanes == 1)?;
    match (to.format(), from.format()) {
        (Some(format), _) => to_float(opcode, to, format, from),
        _ if to.lanes > 1 => None,
        (None, Some(format)) => float_to_integer(opcode, to, format),
        _ if opcode.take("sat") => {
            Some(Operation::total(1, move |[a, ..]| to.saturate(from.integer(a)) as u64))
        }
        _ => {
            Some(Operation::total(1, move |[a, ..]| to.extend(from.extend(a))).spreading(Spread::Bitwise(1)))
        }
    }
}

fn to_float(opcode: &mut Opcode, to: Type, format: Format, from: Type) -> Option<Operation> {
    let (finish, integral) = (Finish::take(opcode, format), opcode.take_from(&TO_INTEGRAL));
    let stays_finite = opcode.take("satfinite");
    // `ftz` applies only to single precision.
    let flushes_input = finish.ftz && from.format() == Some(Format::SINGLE);
    let finish = Finish { ftz: finish.ftz && format == Format::SINGLE, ..finish };
    let convert = move |a: u64| {
        let number = match from.format() {
            Some(source) => source.unpack(source.flush(a, flushes_input)),
            None => Number::of_integer(from.integer(a)),
        };
        let bits = finish.apply(integral.map_or(number, |rounding| number.integral(rounding)))?;
        Some(bits - u64::from(stays_finite && format.magnitude(bits) == format.infinity()))
    };
    match to.lanes {
        1 => Some(Operation::partial(1, move |[a, ..]| convert(a))),
        2 => Some(Operation::partial(2, move |[a, b, ..]| Some(convert(a)? << to.width | convert(b)?))),
        _ => None,
    }
}

fn float_to_integer(opcode: &mut Opcode, to: Type, format: Format) -> Option<Operation> {
    let (rounding, ftz) = (opcode.take_from(&TO_INTEGRAL)?, opcode.take("ftz"));
    // The result saturates with or without it.
    opcode.take("sat");
    let of_nan = if format == Format::DOUBLE || to.width == 64 { to.extend(1 << (to.width - 1)) } else { 0 };
    Some(Operation::total(1, move |[a, ..]| {
        let number = format.unpack(format.flush(a, ftz));
        let magnitude = match number {
            Number::Nan => return of_nan,
            Number::Finite(finite) if finite.exponent <= 64 => finite.in_units_of(0, rounding) as i128,
            _ => i128::MAX,
        };
        to.saturate(if number.is_negative() { -magnitude } else { magnitude }) as u64
    }))
}

fn pack(opcode: &mut Opcode) -> Option<Operation> {
    let (&to, &from) = (opcode.types.first()?, opcode.types.get(1)?);
    (opcode.take("sat") && matches!(to.width, 8 | 16)).then(|| {
        let narrow = move |bits| to.saturate(from.integer(bits)) as u64 & ones(to.width);
        let inputs = if to.width == 8 { 3 } else { 2 };
        Operation::total(inputs, move |[a, b, c, _]| (c << to.width | narrow(a)) << to.width | narrow(b))
    })
}

pub(super) fn address(opcode: &mut Opcode) -> Option<Operation> {
    let space = opcode.take_with(Space::named)?;
    let window = space.window();
    let name = opcode.name;
    match name {
        "isspacep" => Some(Operation::total(1, move |[a, ..]| u64::from(Space::of_generic(a) == space))),
        _ if opcode.take("to") => Some(Operation::total(1, move |[a, ..]| a.wrapping_sub(window))),
        _ if opcode.types::<1>()?[0].width != 64 => None,
        _ => Some(Operation::total(1, move |[a, ..]| a.wrapping_add(window))),
    }
}
