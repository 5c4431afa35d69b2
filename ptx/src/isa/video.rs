//! The scalar and SIMD video instructions (PTX ISA 9.7.18), whose operands select parts of registers.

use super::bits::limited;
use super::compare::Relations;
use super::{Opcode, Operation};
use crate::types::{Kind, Type};
use crate::value::ones;

/// What follows a register's name, such as `b0` or `h10`. Empty if nothing does.
type Selector<'a> = &'a str;

#[derive(Clone, Copy)]
enum Primary {
    Add,
    Subtract,
    Average,
    Difference,
    Min,
    Max,
    Compare(Relations),
    Shift { left: bool, clamps: bool },
}

impl Primary {
    /// None if it does not fit the ISA's 34-bit intermediate result.
    fn apply(self, a: i128, b: i128) -> Option<i128> {
        let result = match self {
            Primary::Add => a + b,
            Primary::Subtract => a - b,
            Primary::Average => (a + b + i128::from(a + b >= 0)) >> 1,
            Primary::Difference => (a - b).abs(),
            Primary::Min => a.min(b),
            Primary::Max => a.max(b),
            Primary::Compare(relations) => relations.include(Some(a.cmp(&b))).into(),
            Primary::Shift { left: true, clamps } => a << limited(b as u64, clamps),
            Primary::Shift { left: false, clamps } => a >> limited(b as u64, clamps),
        };
        (-(1 << 33)..1 << 33).contains(&result).then_some(result)
    }
}

pub(crate) fn is_video(name: &str) -> bool {
    name.starts_with('v') && name != "vote"
}

/// `selectors` are those of d, a and b.
pub(crate) fn video(mut opcode: Opcode, selectors: [Selector; 3]) -> Option<Operation> {
    let name = opcode.name.trim_end_matches(['2', '4']);
    let types = match name {
        "vset" => opcode.types().map(|[a, b]| [Type { kind: Kind::Unsigned, ..a }, a, b])?,
        _ => opcode.types()?,
    };
    if types.iter().any(|ty| ty.width != 32) {
        return None;
    }
    let operation = match &opcode.name[name.len()..] {
        "" if name == "vmad" => multiply_add(&mut opcode, types, selectors)?,
        "" => scalar(primary(name, &mut opcode)?, &mut opcode, types, selectors)?,
        "2" => simd(primary(name, &mut opcode)?, &mut opcode, 2, types, selectors)?,
        "4" => simd(primary(name, &mut opcode)?, &mut opcode, 4, types, selectors)?,
        _ => return None,
    };
    opcode.is_spent().then_some(operation)
}

fn primary(name: &str, opcode: &mut Opcode) -> Option<Primary> {
    Some(match name {
        "vadd" => Primary::Add,
        "vsub" => Primary::Subtract,
        "vavrg" => Primary::Average,
        "vabsdiff" => Primary::Difference,
        "vmin" => Primary::Min,
        "vmax" => Primary::Max,
        "vset" => Primary::Compare(opcode.take_with(Relations::named)?),
        "vshl" | "vshr" => Primary::Shift { left: name == "vshl", clamps: opcode.take_clamp()? },
        _ => return None,
    })
}

/// The type of the part that a scalar instruction selects, and its position.
fn part(ty: Type, selector: Selector) -> Option<(Type, u32)> {
    let (width, index) = match selector.as_bytes() {
        [] => (32, 0),
        [b'b', digit @ b'0'..=b'3'] => (8, digit - b'0'),
        [b'h', digit @ b'0'..=b'1'] => (16, digit - b'0'),
        _ => return None,
    };
    Some((ty.with_width(width), width * u32::from(index)))
}

fn read((ty, at): (Type, u32), bits: u64) -> i128 {
    ty.integer(bits >> at)
}

fn scalar(
    primary: Primary,
    opcode: &mut Opcode,
    [d, a, b]: [Type; 3],
    selectors: [Selector; 3],
) -> Option<Operation> {
    let ((to, at), left, right) = (part(d, selectors[0])?, part(a, selectors[1])?, part(b, selectors[2])?);
    let saturates = opcode.take("sat");
    let secondary = opcode.take_from(&[("add", Primary::Add), ("min", Primary::Min), ("max", Primary::Max)]);
    let inputs = if secondary.is_some() || to.width < 32 { 3 } else { 2 };
    let only_low_bits_matter = !saturates && matches!(secondary, None | Some(Primary::Add));
    Some(Operation::partial(inputs, move |[a, b, c, _]| {
        let (a, b) = (read(left, a), read(right, b));
        let result = match primary {
            Primary::Shift { left: true, clamps } if only_low_bits_matter => a << limited(b as u64, clamps),
            _ => primary.apply(a, b)?,
        };
        let result = if saturates { to.saturate(result) } else { result };
        Some(match secondary {
            None => c & !(ones(to.width) << at) | (result as u64 & ones(to.width)) << at,
            Some(Primary::Add) => c.wrapping_add(result as u64),
            // The ISA does not say what the comparison sees of a result outside the destination's range.
            Some(_) if d.saturate(result) != result => return None,
            Some(secondary) => secondary.apply(result, d.integer(c))? as u64,
        })
    }))
}

/// Without negated operands, which the parser refuses.
fn multiply_add(opcode: &mut Opcode, [d, a, b]: [Type; 3], selectors: [Selector; 3]) -> Option<Operation> {
    let (left, right) = (part(a, selectors[1])?, part(b, selectors[2])?);
    let (plus_one, saturates) = (opcode.take("po"), opcode.take("sat"));
    let scale = opcode.take_from(&[("shr7", 7), ("shr15", 15)]).unwrap_or(0);
    let result =
        Type { kind: if a.is_signed() || b.is_signed() { Kind::Signed } else { Kind::Unsigned }, ..d };
    Some(Operation::total(3, move |[a, b, c, _]| {
        let sum = (read(left, a) * read(right, b) + result.integer(c) + i128::from(plus_one)) >> scale;
        (if saturates { result.saturate(sum) } else { sum }) as u64
    }))
}

fn simd(
    primary: Primary,
    opcode: &mut Opcode,
    lanes: u32,
    types: [Type; 3],
    selectors: [Selector; 3],
) -> Option<Operation> {
    let width = 32 / lanes;
    let [to, left, right] = types.map(|ty| ty.with_width(width));
    // The digits of a selector, lowest lane first. Those of a and b number the parts of both registers.
    let digits = |selector: Selector, first: u32| match selector {
        "" => Some((first..first + lanes).collect::<Vec<u32>>()),
        _ => {
            let digits = selector.strip_prefix(if lanes == 2 { 'h' } else { 'b' })?;
            digits.chars().rev().map(|digit| digit.to_digit(2 * lanes)).collect()
        }
    };
    let whole = |digits: &Vec<u32>| digits.len() == lanes as usize;
    let written = digits(selectors[0], 0)?;
    let (of_a, of_b) = (digits(selectors[1], 0).filter(whole)?, digits(selectors[2], lanes).filter(whole)?);
    let (saturates, accumulates) = (opcode.take("sat"), opcode.take("add"));
    Some(Operation::partial(3, move |[a, b, c, _]| {
        let both = b << 32 | a & ones(32);
        (0..lanes).filter(|lane| written.contains(lane)).try_fold(c, |d, lane| {
            let (a, b) = ((left, of_a[lane as usize] * width), (right, of_b[lane as usize] * width));
            let result = primary.apply(read(a, both), read(b, both))?;
            let (result, at) = (if saturates { to.saturate(result) } else { result } as u64, lane * width);
            Some(if accumulates {
                d.wrapping_add(result)
            } else {
                d & !(ones(width) << at) | (result & ones(width)) << at
            })
        })
    }))
}
