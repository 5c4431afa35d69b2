//! What the instructions that only compute do (PTX ISA 9.7). An opcode with its modifiers is decoded
//! once, into a function of up to four operands.
//!
//! Such a function gets whole registers and cuts them to its own types. It returns its result
//! extended to 64 bits wherever the destination may be wider than the type, and none where the ISA
//! leaves the result open.

mod atomic;
mod bits;
mod compare;
mod convert;
mod float;
mod integer;
mod opcode;
mod video;

pub(crate) use atomic::atomic;
pub(crate) use opcode::Opcode;
pub(crate) use video::{is_video, video};

use crate::types::Type;
use crate::value::{Value, ones};

type Compute = dyn Fn(u64, u64, u64, u64) -> Option<u64> + Send + Sync;

pub(crate) struct Operation {
    pub inputs: usize,
    spread: Spread,
    compute: Box<Compute>,
}

/// Which bits of a result are unknown when some of an operand's are.
#[derive(Clone, Copy)]
enum Spread {
    Everywhere,
    /// The lowest unknown bit and all above it, as in a sum.
    Upward,
    /// Each bit of the result depends on at most one bit of each of this many leading operands.
    Bitwise(usize),
}

/// An instruction's results, and its dealings with the carry flag.
#[derive(Clone, Copy)]
pub(crate) struct Semantics<O = Operation> {
    pub first: O,
    /// The carry, or else the operand after a `|`.
    pub second: Option<O>,
    /// The flag is then its last input.
    pub reads_carry: bool,
    pub writes_carry: bool,
}

/// None if the opcode is not one that only computes, or has a form that is not known here.
pub(crate) fn decode(mut opcode: Opcode) -> Option<Semantics> {
    let is_float = opcode.types.first().is_some_and(|ty| ty.format().is_some());
    let semantics = match opcode.name {
        "set" | "setp" | "selp" | "slct" | "testp" => compare::decode(&mut opcode)?,
        "cvt" => convert::decode(&mut opcode)?.into(),
        "cvta" | "isspacep" => convert::address(&mut opcode)?.into(),
        _ if is_float => float::decode(&mut opcode)?.into(),
        "addc" | "subc" | "madc" => integer::with_carry(&mut opcode)?,
        "add" | "sub" | "mad" if opcode.has("cc") => integer::with_carry(&mut opcode)?,
        _ => integer::decode(&mut opcode).or_else(|| bits::decode(&mut opcode))?.into(),
    };
    opcode.is_spent().then_some(semantics)
}

impl From<Operation> for Semantics {
    fn from(first: Operation) -> Semantics {
        Semantics { first, second: None, reads_carry: false, writes_carry: false }
    }
}

impl Operation {
    fn partial(inputs: usize, f: impl Fn([u64; 4]) -> Option<u64> + Send + Sync + 'static) -> Operation {
        Operation { inputs, spread: Spread::Everywhere, compute: Box::new(move |a, b, c, d| f([a, b, c, d])) }
    }

    fn total(inputs: usize, f: impl Fn([u64; 4]) -> u64 + Send + Sync + 'static) -> Operation {
        Operation::partial(inputs, move |operands| Some(f(operands)))
    }

    fn spreading(self, spread: Spread) -> Operation {
        Operation { spread, ..self }
    }

    /// The same in each lane of a packed type.
    fn in_lanes(self, ty: Type) -> Operation {
        if ty.lanes == 1 {
            return self;
        }
        Operation::partial(self.inputs, move |[a, b, c, _]| {
            (0..ty.lanes).map(|lane| lane * ty.width).try_fold(0, |packed, at| {
                let [a, b, c] = [a, b, c].map(|operand| operand >> at & ones(ty.width));
                Some(packed | ((self.compute)(a, b, c, 0)? & ones(ty.width)) << at)
            })
        })
    }

    /// The result of the operands in `[a, b, c, d]`, of which the unused ones are known.
    #[inline(always)]
    pub fn apply(&self, [a, b, c, d]: [Value; 4]) -> Value {
        if a.unknown | b.unknown | c.unknown | d.unknown == 0 {
            (self.compute)(a.bits, b.bits, c.bits, d.bits).into()
        } else {
            self.apply_to_unknown([a, b, c, d])
        }
    }

    #[inline(never)]
    fn apply_to_unknown(&self, operands: [Value; 4]) -> Value {
        // The result when each operand's unknown bits are all set or all clear, as its bit of `choice` says.
        let with = |choice: usize| {
            let [a, b, c, d] = std::array::from_fn(|at| {
                let Value { bits, unknown } = operands[at];
                if choice >> at & 1 == 1 { bits | unknown } else { bits & !unknown }
            });
            (self.compute)(a, b, c, d)
        };
        let unknown_from = |at: usize| operands[at..].iter().fold(0, |all, operand| all | operand.unknown);
        let spread = || match self.spread {
            Spread::Upward => {
                Some(Value { bits: with(0)?, unknown: u64::MAX << unknown_from(0).trailing_zeros() })
            }
            Spread::Bitwise(data) if unknown_from(data) == 0 => {
                let bits = with(0)?;
                let unknown = (1..1 << data).try_fold(0, |all, choice| Some(all | (with(choice)? ^ bits)))?;
                Some(Value { bits, unknown })
            }
            _ => None,
        };
        spread().unwrap_or(Value::UNKNOWN)
    }
}

/// `mov` from a vector of `count` parts, each `width` bits wide.
pub(crate) fn pack(count: usize, width: u32) -> Operation {
    Operation::total(count, move |parts| {
        (0..count).fold(0, |whole, at| whole | (parts[at] & ones(width)) << (at as u32 * width))
    })
    .spreading(Spread::Bitwise(count))
}
