//! Custom mutators, in the form that libFuzzer calls: `data` holds an input of `size` bytes, and each
//! returns the size of the new input that it leaves there.

use arbitrary::Unstructured;
use libfuzzer_sys::fuzzer_mutate;
use warpsmith_gen::config::bytes_of_seed;
use warpsmith_gen::sketch::PIECE_BYTES;
use warpsmith_oracle::fuzz::{Recipe, TAIL_BYTES, head_bytes};

/// Below this an input is too short for the generator to make much of.
const SHORT: usize = 64;

/// For the generator's bytes. A compile costs far too much to grow an input a byte at a time, so some
/// changes redraw a whole stretch: the end, and with it the length; or a piece in place.
pub fn program(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let noise = bytes_of_seed(seed.into());
    let mut dice = Unstructured::new(&noise);
    let mut up_to = |most: usize| dice.int_in_range(0..=most).unwrap_or(0);
    let size = size.min(max_size);
    let (stretch, new_size) = match up_to(7) {
        choice if choice < 2 || size < SHORT => {
            let start = up_to(size) * choice.min(1);
            let end = start + up_to(max_size - start);
            (start..end, end)
        }
        2 | 3 => {
            let start = up_to(size - 1);
            (start..size.min(start + 1 + up_to(SHORT)), size)
        }
        _ => return fuzzer_mutate(data, size, max_size),
    };
    redraw(&mut data[stretch], &noise);
    new_size
}

/// For `glsl_frontend`, where most bytes of a sketch's or a seed's input are never read.
pub fn shader(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let noise = bytes_of_seed(u64::from(!seed));
    let mut dice = Unstructured::new(&noise);
    let mut up_to = |most: usize| dice.int_in_range(0..=most).unwrap_or(0);
    let size = size.min(max_size);
    let stretch = match (up_to(7), head_bytes(&data[..size])) {
        _ if size < SHORT => return program(data, size, max_size, seed),
        (0, _) | (2.., Some(0)) => {
            // The last four bytes are the level, the parent, the seed and the count of mutations.
            let reach = [4, TAIL_BYTES][up_to(1)].min(size);
            let at = size - 1 - up_to(reach - 1);
            at..at + 1
        }
        (1, _) | (_, None) => return program(data, size, max_size, seed),
        (choice, Some(read)) => {
            // A piece's first bytes make its largest choices, and its last are seldom reached.
            let piece = up_to(read - 1) / PIECE_BYTES * PIECE_BYTES;
            let start = read.min(piece + up_to([0, 3, 15][choice % 3]));
            start..read.min([start + 1, piece + PIECE_BYTES][up_to(1)])
        }
    };
    redraw(&mut data[stretch], &noise);
    size
}

fn redraw(stretch: &mut [u8], noise: &[u8]) {
    stretch.iter_mut().zip(noise.iter().rev().cycle()).for_each(|(byte, drawn)| *byte = *drawn);
}

/// For a [`Recipe`]: a change by the grammar mutators.
pub fn recipe(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mutated = Recipe::read(&data[..size]).mutated(&mut Unstructured::new(&bytes_of_seed(seed.into())));
    put(&mutated.to_bytes(), &mut data[..max_size])
}

pub fn cross_recipes(one: &[u8], other: &[u8], child: &mut [u8], seed: u32) -> usize {
    let crossed =
        Recipe::read(one).crossed(&Recipe::read(other), &mut Unstructured::new(&bytes_of_seed(seed.into())));
    put(&crossed.to_bytes(), child)
}

/// Writes as much of `input` as there is room for.
pub(crate) fn put(input: &[u8], room: &mut [u8]) -> usize {
    let size = input.len().min(room.len());
    room[..size].copy_from_slice(&input[..size]);
    size
}

/// libFuzzer's own mutation, or now and then one of `examples` to start from.
pub(crate) fn bytes_or_example(
    examples: &[Vec<u8>],
    data: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
) -> usize {
    const ONE_IN: usize = 32;
    let seed = seed as usize;
    match examples.get(seed / ONE_IN % examples.len().max(1)).filter(|_| seed.is_multiple_of(ONE_IN)) {
        Some(example) => put(example, &mut data[..max_size]),
        None => fuzzer_mutate(data, size, max_size),
    }
}
