//! spirv-opt, with a random list of passes.

use super::unlimited;
use crate::command;
use crate::gap::Gap;
use crate::kinds::command::{Command, Template};
use crate::switch::Switch;
use crate::target::short_version;

/// The lab has validated the module, under the layout rules that its source chose.
pub const ARGS: &[&str] = &["--skip-validation", "{options}", "{source}", "-o", "{output}"];

pub const GAPS: &[Gap] = &[
    Gap::Admits("Run dead branch elimination before merge return"),
    // Unrolling and inlining may take a module past SPIR-V's universal limit on ids.
    Gap::Admits("ID overflow"),
];

/// Those that keep the meaning of any valid module, whatever its specialization constants become.
const PASSES: &str = "-O -Os --ccp --cfg-cleanup --code-sink --combine-access-chains --compact-ids
    --convert-local-access-chains --copy-propagate-arrays --eliminate-dead-branches
    --eliminate-dead-code-aggressive --eliminate-dead-const --eliminate-dead-functions --eliminate-dead-inserts
    --eliminate-dead-variables --eliminate-insert-extract --eliminate-local-single-block
    --eliminate-local-single-store --fold-spec-const-op-composite --if-conversion
    --inline-entry-points-exhaustive --local-redundancy-elimination --loop-fission=8 --loop-fusion=64
    --loop-invariant-code-motion --loop-peeling --loop-unroll --loop-unroll-partial=2 --loop-unswitch
    --merge-blocks --merge-return --private-to-local --reduce-load-size --redundancy-elimination
    --remove-duplicates --scalar-replacement=0 --simplify-instructions --ssa-rewrite --strength-reduction
    --unify-const --vector-dce";

const MOST_PASSES: usize = 16;

pub fn open(template: Template) -> Result<Command, String> {
    let ask = |flag| command::run(&template.program, [flag]).map(|it| it.output).map_err(|it| it.to_string());
    let (version, help) = (short_version(&ask("--version")?).ok_or("it gives no version")?, ask("--help")?);
    let mut command = Command::new(template);
    let description = &mut command.description;
    (description.id, description.version) = (format!("spirv-opt-{version}"), version);
    description.capabilities = unlimited();
    let words = PASSES.split_whitespace().map(String::from).collect();
    description.switches = vec![Switch::ListOf { words, most: MOST_PASSES }];
    description.bisection.pipelines =
        ["-O", "-Os"].map(|flag| (flag.to_owned(), pipeline(&help, flag))).into();
    Ok(command)
}

/// The passes that a flag stands for, which the help lists under it, each behind tabs.
fn pipeline(help: &str, flag: &str) -> Vec<String> {
    let below =
        help.lines().skip_while(|line| line.trim() != flag).skip_while(|line| !line.starts_with('\t'));
    below.take_while(|line| line.starts_with('\t')).map(|line| format!("--{}", line.trim())).collect()
}
