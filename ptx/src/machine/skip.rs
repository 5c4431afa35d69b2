//! Steps over a branch whose condition is unknown, where its two sides only compute. They meet again at
//! some instruction, and whatever either may have written by then is unknown. The math library is full of
//! such branches, on the results of `.approx` instructions.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::code::{Destination, Instruction};

pub(super) struct Skip {
    /// The first instruction that every path from the branch goes through.
    pub join: usize,
    pub written: Vec<Destination>,
    /// How many instructions were looked at.
    pub work: usize,
}

/// What an instruction writes and where it may go next. None if it does more than compute.
fn effect(code: &[Instruction], at: usize) -> Option<(Option<Destination>, [usize; 2])> {
    Some(match *code.get(at)? {
        Instruction::Compute { to, .. }
        | Instruction::Move { to, .. }
        | Instruction::Special { to, .. }
        | Instruction::Load { to, .. } => (Some(to), [at + 1; 2]),
        Instruction::Jump { target } => (None, [target; 2]),
        Instruction::JumpIf { target, .. } => (None, [at + 1, target]),
        _ => return None,
    })
}

/// None if some path does more than compute before the paths meet.
#[cold]
pub(super) fn over(code: &[Instruction], branch: usize) -> Option<Skip> {
    // The join lies on every path, and so on this one. It is the first place that no detour gets past.
    let (path, searched) = path_to_an_effect(code, branch)?;
    let places: HashMap<usize, usize> = path.iter().copied().zip(0..).collect();
    let (mut written, mut seen, mut furthest) = (Vec::new(), HashSet::new(), 0);
    for (place, &start) in path.iter().enumerate() {
        if place > 0 && place == furthest {
            return Some(Skip { join: start, written, work: searched + seen.len() });
        }
        let mut pending = vec![start];
        while let Some(at) = pending.pop() {
            let (to, successors) = effect(code, at)?;
            written.extend(to);
            for next in successors {
                match places.get(&next) {
                    Some(&place) => furthest = furthest.max(place),
                    None => pending.extend(seen.insert(next).then_some(next)),
                }
            }
        }
    }
    None
}

/// A shortest path from `start` to an instruction that does more than compute, and the size of the search.
fn path_to_an_effect(code: &[Instruction], start: usize) -> Option<(Vec<usize>, usize)> {
    let (mut before, mut queue) = (HashMap::from([(start, None)]), VecDeque::from([start]));
    while let Some(at) = queue.pop_front() {
        let Some((_, successors)) = effect(code, at) else {
            let mut path: Vec<_> = std::iter::successors(Some(at), |at| before[at]).collect();
            path.reverse();
            return Some((path, before.len()));
        };
        for next in successors {
            before.entry(next).or_insert_with(|| {
                queue.push_back(next);
                Some(at)
            });
        }
    }
    None
}
