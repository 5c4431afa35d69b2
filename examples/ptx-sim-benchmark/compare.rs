//! Holds each output of the interpreter against the reference, and against the GPU's.

use std::collections::BTreeSet;

use warpsmith_gen::Case;
use warpsmith_gen::case::{Expected, Field};
use warpsmith_oracle::Outcome;
use warpsmith_targets::target::Answer;

const REMARKS_KEPT: usize = 20;

/// The kinds of output that a kernel has, and a line for each that needs a look.
pub fn outputs(case: &Case, interpreted: &Answer, gpu: Option<&Outcome>) -> (BTreeSet<String>, Vec<String>) {
    let (mut kinds, mut remarks) = (BTreeSet::new(), Vec::new());
    let Outcome::Ran(ours) = &interpreted.outcome else { return (kinds, remarks) };
    let theirs = match gpu {
        Some(Outcome::Ran(results)) => Some(results),
        Some(other) => return ([format!("on the GPU: {}", other.name())].into(), vec![format!("{other:?}")]),
        None => None,
    };
    kinds.extend(theirs.map(|_| "compared with the GPU".to_owned()));
    let buffers = case.launch.args.iter().enumerate().filter_map(|(at, arg)| Some((at, arg.buffer()?)));
    for (at, buffer) in buffers {
        for (index, &expected) in buffer.expect.iter().enumerate().filter(|(_, it)| **it != Expected::Any) {
            let Field { scalar, offset } = buffer.ty.field(index);
            let read =
                |buffers: &[Vec<u8>]| (!buffers[at].is_empty()).then(|| scalar.read(&buffers[at][offset..]));
            let sim = read(ours).filter(|_| read(&interpreted.unknown).unwrap_or(0) == 0);
            let gpu = theirs.and_then(|results| read(results));
            let is_right = |bits| expected.allows(scalar, bits);
            let is_same = |a, b| a == b || scalar.is_nan(a) && scalar.is_nan(b);
            let (kind, needs_a_look) = match (sim, gpu) {
                (None, Some(gpu)) if !is_right(gpu) => ("unknown to ptx-sim, and wrong on the GPU", true),
                (None, _) => ("some outputs unknown to ptx-sim", false),
                (Some(sim), Some(gpu)) if !is_same(sim, gpu) => match (is_right(sim), is_right(gpu)) {
                    (true, true) => ("DISAGREE, and the reference allows both", true),
                    (true, false) => ("DISAGREE, and the GPU is wrong", true),
                    (false, true) => ("DISAGREE, and ptx-sim is wrong", true),
                    (false, false) => ("DISAGREE, and both are wrong", true),
                },
                (Some(sim), _) if !is_right(sim) => ("the PTX gives a wrong value", true),
                (Some(_), _) => continue,
            };
            if needs_a_look && (remarks.len() < REMARKS_KEPT || !kinds.contains(kind)) {
                let [sim, gpu] = [sim, gpu].map(|bits| bits.map_or("none".into(), |bits| scalar.show(bits)));
                let expected = expected.show(scalar);
                remarks.push(format!(
                    "{kind}: args[{at}][{index}]: expected {expected}, ptx-sim {sim}, GPU {gpu}"
                ));
            }
            kinds.insert(kind.to_owned());
        }
    }
    (kinds, remarks)
}
