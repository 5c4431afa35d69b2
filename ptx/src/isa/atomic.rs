//! What `atom`, `red` and `redux` make of two values (PTX ISA 9.7.13.5).

use super::{Opcode, Operation, bits, float, integer};
use crate::float::Format;

const NAMES: [&str; 10] = ["and", "or", "xor", "add", "min", "max", "inc", "dec", "exch", "cas"];

/// The operation's first input is the old value.
pub(crate) fn atomic(opcode: &mut Opcode) -> Option<Operation> {
    let [ty] = opcode.types()?;
    opcode.name = opcode.take_with(|word| NAMES.into_iter().find(|name| *name == word))?;
    Some(match opcode.name {
        "exch" => Operation::total(2, |[_, b, ..]| b).spreading(super::Spread::Bitwise(2)),
        "cas" => {
            Operation::total(3, move |[old, b, c, _]| if ty.extend(old) == ty.extend(b) { c } else { old })
        }
        "inc" => Operation::total(2, move |[old, b, ..]| if old >= ty.extend(b) { 0 } else { old + 1 }),
        "dec" => {
            Operation::total(2, move |[old, b, ..]| if old == 0 || old > ty.extend(b) { b } else { old - 1 })
        }
        // Whether it flushes subnormal numbers depends on the space and on the implementation.
        "add" if ty.format() == Some(Format::SINGLE) => {
            let add = float::decode(opcode)?;
            Operation::partial(2, move |[old, b, ..]| {
                let sum = (add.compute)(old, b, 0, 0)?;
                [old, b, sum].iter().all(|&bits| !Format::SINGLE.is_subnormal(bits)).then_some(sum)
            })
        }
        _ if ty.format().is_some() => {
            opcode.take("noftz");
            float::decode(opcode)?
        }
        _ => integer::decode(opcode).or_else(|| bits::decode(opcode))?,
    })
}
