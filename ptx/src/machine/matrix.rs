//! `wmma` (PTX ISA 9.7.14.4). The layout of a fragment is opaque, so any will do: here the elements go
//! row by row through the registers of lane 0, then of lane 1, and repeat if there is room.

use super::Machine;
use super::collective::WARP;
use super::memory::Place;
use super::thread::Thread;
use super::trace::Observer;
use crate::code::{Collective, CollectiveKind, Fragment, Register, Tile};
use crate::error::Stop;
use crate::float::{Finite, Format, Number, Rounding};
use crate::types::Type;
use crate::value::Value;

impl<'m, O: Observer> Machine<'m, O> {
    /// All 32 threads of `warp` wait at `collective`.
    pub(super) fn matrix(&mut self, warp: &mut [Thread<'m>], collective: &Collective) -> Result<(), Stop> {
        let from = collective.from.as_slice();
        let result = match collective.kind {
            CollectiveKind::MatrixLoad(tile) => {
                let places = places(tile, warp, from)?;
                let load = |place: Place| self.memory.load(&mut warp[0].stack, place, place.size);
                Some((tile.fragment, places.map(load).collect::<Result<Vec<_>, _>>()?))
            }
            CollectiveKind::MatrixStore(tile) => {
                for (place, value) in places(tile, warp, from)?.zip(gather(tile.fragment, warp, &from[2..])) {
                    self.memory.store(&mut warp[0].stack, place, value)?;
                }
                None
            }
            CollectiveKind::MatrixMultiply { fragments: [d, a, b, c], saturate } => {
                let (left, right) = (gather(a, warp, from), gather(b, warp, &from[a.registers..]));
                let addends = gather(c, warp, &from[a.registers + b.registers..]);
                let element = |(at, addend): (usize, &Value)| {
                    let (row, column) = (at / d.columns, at % d.columns);
                    let pair =
                        |k: usize| left[row * a.columns + k].get().zip(right[k * b.columns + column].get());
                    let pairs = (0..a.columns).map(pair).collect::<Option<Vec<_>>>()?;
                    dot([d, a, b, c].map(|fragment| fragment.element), &pairs, addend.get()?, saturate)
                };
                Some((d, addends.iter().enumerate().map(element).map(Value::from).collect()))
            }
            _ => None,
        };
        for (lane, thread) in warp.iter_mut().enumerate() {
            let registers = result.as_ref().map(|(fragment, elements)| scatter(*fragment, elements, lane));
            thread.resume(collective, &registers.unwrap_or_default());
        }
        Ok(())
    }
}

/// Where each element lies, row by row. `from` starts with the address and the stride.
fn places(
    tile: Tile,
    warp: &[Thread],
    from: &[Register],
) -> Result<impl Iterator<Item = Place> + use<>, Stop> {
    let operands = |thread: &Thread| thread.get(from[0]).get().zip(thread.get(from[1]).truncated(32).get());
    let (address, stride) = operands(&warp[0]).ok_or_else(|| Stop::unknown("the address of a matrix"))?;
    if warp.iter().any(|thread| operands(thread) != Some((address, stride))) {
        return Err(Stop::Fault("the threads of a warp disagree on a matrix's address or stride".into()));
    }
    let (Fragment { rows, columns, element, .. }, (space, address)) =
        (tile.fragment, tile.space.resolve(address));
    let size = u64::from(element.bytes());
    // The ISA asks more of some fragments, but CUDA promises compilers only this of the stride.
    if address % 16 != 0 || stride * size % 8 != 0 {
        return Err(Stop::Fault("a misaligned matrix".into()));
    }
    Ok((0..(rows * columns) as u64).map(move |at| {
        let (row, column) = (at / columns as u64, at % columns as u64);
        let index = if tile.row_major { row * stride + column } else { column * stride + row };
        Place { space, address: address.wrapping_add(index * size), size: size as u8 }
    }))
}

fn gather(fragment: Fragment, warp: &[Thread], registers: &[Register]) -> Vec<Value> {
    let (width, registers) = (fragment.element.width, &registers[..fragment.registers]);
    let words =
        warp.iter().take(WARP).flat_map(|thread| registers.iter().map(|&register| thread.get(register)));
    let parts = |Value { bits, unknown }| {
        (0..32)
            .step_by(width as usize)
            .map(move |at| Value { bits: bits >> at, unknown: unknown >> at }.truncated(width))
    };
    words.flat_map(parts).take(fragment.rows * fragment.columns).collect()
}

fn scatter(fragment: Fragment, elements: &[Value], lane: usize) -> Vec<Value> {
    let width = fragment.element.width;
    let words =
        elements.chunks(32 / width as usize).cycle().skip(lane * fragment.registers).take(fragment.registers);
    let join = |parts: &[Value]| {
        parts.iter().rev().map(|part| part.truncated(width)).fold(Value::known(0), |all, part| Value {
            bits: all.bits << width | part.bits,
            unknown: all.unknown << width | part.unknown,
        })
    };
    words.map(join).collect()
}

/// One element of the product. The ISA fixes neither the order nor the rounding of a sum of floats,
/// so it is known only if every partial sum is exact.
fn dot([d, a, b, c]: [Type; 4], pairs: &[(u64, u64)], addend: u64, saturate: bool) -> Option<u64> {
    let Some(format) = d.format() else {
        let sum = pairs.iter().map(|&(x, y)| a.integer(x) * b.integer(y)).sum::<i128>() + c.integer(addend);
        return Some(if saturate { d.saturate(sum) } else { sum } as u64);
    };
    let read = |ty: Type, bits| {
        ty.format().filter(|format| !format.is_subnormal(bits)).map(|format| format.unpack(bits))
    };
    let terms = pairs.iter().map(|&(x, y)| Some(read(a, x)?.product(read(b, y)?))).chain([read(c, addend)]);
    let narrowest = [format, c.format()?].into_iter().min_by_key(|format| format.precision())?;
    exact_sum(&terms.collect::<Option<Vec<_>>>()?, narrowest).map(|sum| format.round(sum, Rounding::Nearest))
}

fn exact_sum(terms: &[Number], format: Format) -> Option<Number> {
    let (mut unit, mut bound, mut sum) = (i32::MAX, Number::of_integer(0), Number::of_integer(0));
    for &term in terms {
        let Number::Finite(finite) = term else { return None };
        if finite.significand != 0 {
            unit = unit.min(finite.exponent + finite.significand.trailing_zeros() as i32);
        }
        let magnitude = Number::Finite(Finite { negative: false, ..finite });
        bound = Format::DOUBLE.unpack(Format::DOUBLE.round(bound.sum(magnitude, Rounding::Up), Rounding::Up));
        sum =
            Format::DOUBLE.unpack(Format::DOUBLE.round(sum.sum(term, Rounding::Nearest), Rounding::Nearest));
    }
    let Number::Finite(bound) = bound else { return None };
    let Some(top) = bound.significand.checked_ilog2().map(|log| bound.exponent + log as i32) else {
        // The sign of a sum of negative zeros depends on what the sum starts from.
        return (!terms.iter().all(|term| term.is_negative())).then_some(sum);
    };
    (unit >= format.min_exponent() && top - unit < format.precision() && top <= 1 - format.min_exponent())
        .then_some(sum)
}
