//! Mesa's libraries have no symbols, and its compilers abort or fail in the same way for any reason.
//! What they print just before tells one fault from another.

use crate::Outcome;
use crate::gap::regex;
use crate::target::Answer;

/// The first group of each is the complaint, without the instruction that it is about.
const COMPLAINTS: [&str; 3] = [
    r"ACO ERROR:\s+In file \S+\s+([^:\n]+)",
    r"SPIR-V parsing FAILED:\s+(?:In file \S+\s+)?([^\n]+)",
    r"MESA: error: ([^\n]+)",
];

pub fn review(answer: &mut Answer, printed: &str) -> bool {
    if let Outcome::Crashed { cause, .. } = &mut answer.outcome
        && let Some(complaint) = complaint(printed)
    {
        *cause = complaint;
    }
    true
}

fn complaint(printed: &str) -> Option<String> {
    let found = COMPLAINTS.iter().find_map(|pattern| regex(pattern).captures(printed.as_bytes()))?;
    Some(String::from_utf8_lossy(&found[1]).trim().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_leaves_out_its_place_and_its_instruction() {
        let said = "ACO ERROR:\n    In file ../src/amd/compiler/aco_validate.cpp:99\n    Wrong operand: v1: %5 = v_add";
        assert_eq!(complaint(said).unwrap(), "Wrong operand");
        assert_eq!(complaint("WARNING: radv is not conformant"), None);
    }
}
