//! `report.md`, which can be pasted into a driver's tracker as it is: first what goes wrong, then
//! how to see it, then where it was seen.

mod launch;
mod rules;
mod targets;

use itertools::Itertools;

use warpsmith_gen::case::Demand;
use warpsmith_oracle::diagnostic::Severity;
use warpsmith_oracle::finding::{Assessment, Listing};
use warpsmith_oracle::target::spirv;
use warpsmith_oracle::{Attempt, Outcome, Stage, Verdict};

use super::subject::{Culprit, Subject, source_name};
use super::{cuda, program, script, steps};
use crate::host::Goal;
use crate::text::{self, code_block, code_span, excerpt, printable};

/// The heading that ends the account of the fault itself.
pub const REPRODUCING: &str = "## To reproduce";

/// `files` are the runnable ones that lie beside the report.
pub fn markdown(subject: &Subject, files: &[&str]) -> String {
    let (finding, case) = (subject.finding, &subject.case);
    let language = case.language.facts().markdown;
    let (assessment, notes) = (finding.assess(), finding.notes());
    let mut blocks = vec![format!("# {}", text::markdown(&finding.title())), lead(subject)];
    blocks.extend(notes.cause.as_deref().map(text::markdown));
    blocks.push(targets::versions(finding, &assessment));
    blocks.push(code_block(language, &excerpt(&printable(&case.source), 150)));
    blocks.extend([launch::settings(subject), launch::wrong_values(subject)]);
    blocks.extend(cuda::applies(subject).then(|| cuda::blame(subject)).into_iter().flatten());
    blocks.extend(evidence(&finding.failure));
    blocks.extend(rules::paragraphs(&finding.clauses, case.launch.label.as_ref()));
    blocks.extend(assessment.arguable.iter().map(|why| format!("This is arguable. {}", text::markdown(why))));
    blocks.push(extent(&assessment));
    blocks.extend(finding.caveats.iter().map(|caveat| format!("Note: {}", text::markdown(caveat))));
    blocks.push(REPRODUCING.into());
    blocks.extend(reproducing(subject, files));
    blocks.extend([
        "## Where it was seen".into(),
        targets::environment(subject),
        targets::elsewhere(subject),
        assembly(subject),
    ]);
    blocks.extend(notes.code.iter().map(listing));
    blocks.extend(assessment.tracker.iter().map(|tracker| format!("Tracker: <{tracker}>")));
    blocks.push(format!(
        "{} by Warpsmith {}; finding {}.",
        if warpsmith_oracle::triage::loss::is_unconfirmed(finding) { "Found" } else { "Found and reduced" },
        env!("CARGO_PKG_VERSION"),
        finding.id()
    ));
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn extent(assessment: &Assessment) -> String {
    let pass = assessment.pass.iter().map(|pass| format!("Bisected: {pass}."));
    let items = assessment
        .extent
        .iter()
        .cloned()
        .chain(pass)
        .map(|it| format!("- {}", text::markdown(&it)))
        .join("\n");
    if items.is_empty() { items } else { format!("Extent:\n\n{items}") }
}

fn listing(Listing { target, form, text, .. }: &Listing) -> String {
    let code = code_block("text", &excerpt(&printable(text.as_bytes()), 200));
    format!("The {form} that {} makes:\n\n{code}", text::markdown(target.as_str()))
}

/// Expected and actual, in a sentence or two.
fn lead(subject: &Subject) -> String {
    let (finding, label) = (subject.finding, subject.case.launch.label.as_ref());
    let newest = finding.culprits_newest_first().first().copied().unwrap_or(subject.culprit);
    let who = text::markdown(newest.as_str());
    let facts = subject.case.language.facts();
    let what = facts.noun;
    let during = match subject.stage() {
        Some(Stage::Link) => facts.linking.into(),
        Some(Stage::Run) if subject.info(subject.culprit).is_none_or(|info| info.runs) => {
            format!("launching or running this {what}")
        }
        _ => format!("compiling this {what}"),
    };
    let remedy = if subject.may_refuse() { "It may refuse it, but should not die." } else { "It is valid." };
    match (finding.verdict(), &finding.failure.outcome) {
        (Verdict::WrongValue, _) if subject.kind() == Culprit::FrontEnd => {
            let made = finding.route().step_of(subject.culprit).and_then(|step| step.api.gives());
            let made = made.map_or("code".into(), |form| form.to_string());
            let made = made.trim_start_matches("a ");
            format!("The {made} that {who} makes of this {what} computes a wrong value.")
        }
        (Verdict::WrongValue, _) => format!("{who} computes a wrong value in this {what}."),
        (Verdict::Undefined, _) => {
            format!("This {what} is itself at fault, as {who} reports. No driver is to blame.")
        }
        (_, Outcome::Crashed { cause, stage: Stage::Run, .. }) if subject.kind() == Culprit::FrontEnd => {
            format!("The code that {who} makes of this valid {what} fails as it runs ({}).", code_span(cause))
        }
        (_, Outcome::Crashed { cause, .. }) => {
            format!("{who} crashes ({}) while {during}. {remedy}", code_span(cause))
        }
        (_, Outcome::TimedOut { .. }) => format!("{who} never finishes {during}. {remedy}"),
        (Verdict::RejectsValid, _) => format!("{who} gives an error while {during}, which is valid."),
        (Verdict::AcceptsInvalid, _) => {
            let line =
                label.and_then(|label| label.line).map(|line| format!(" on line {line}")).unwrap_or_default();
            let rule =
                label.map(|label| format!(" ({}{line})", text::markdown(&label.rule))).unwrap_or_default();
            let refusal = label.is_some_and(|label| label.demands == Demand::MustReject);
            let owed = if refusal { "an error" } else { "a warning or an error" };
            format!("{who} accepts this invalid {what}{rule}. The specification requires {owed}.")
        }
        (_, Outcome::InvalidSpirv { .. }) => {
            format!("{who} reports success, and its SPIR-V fails validation.")
        }
        (Verdict::Rejected, _) => format!("Every compiler that was tried refuses this {what}."),
        (_, Outcome::Rejected { .. }) => {
            format!(
                "{who} refuses this {what}, and others accept it. The specification is not known to forbid either."
            )
        }
        _ => format!("{who} and others differ on this {what}. None is shown to be wrong."),
    }
}

/// What the culprit said, and where it died.
fn evidence(failure: &Attempt) -> Vec<String> {
    let quoted = |title: &str, text: &str| {
        let text = excerpt(printable(text.as_bytes()).trim(), 25);
        (!text.is_empty()).then(|| format!("{title}:\n\n{}", code_block("text", &text)))
    };
    let backtrace = match &failure.outcome {
        Outcome::Crashed { frames, .. } => {
            frames.iter().zip(0..).map(|(frame, at)| format!("#{at} {frame}")).join("\n")
        }
        _ => String::new(),
    };
    let unlogged = failure.undefined.iter().filter(|fault| !failure.log.contains(*fault)).join("\n");
    // Of a kernel that ran, a log without a warning is a driver's chatter.
    let is_chatter = matches!(failure.outcome, Outcome::Ran(_))
        && failure.undefined.is_empty()
        && failure.diagnostics.iter().all(|diagnostic| diagnostic.severity == Severity::Note);
    let log = if is_chatter { "" } else { &failure.log };
    let parts = [quoted("Log", log), quoted("Backtrace", &backtrace), quoted("Observed", &unlogged)];
    parts.into_iter().flatten().collect()
}

fn reproducing(subject: &Subject, files: &[&str]) -> Vec<String> {
    let shell = |lines: &[String]| code_block("sh", &printable(lines.join("\n").as_bytes()));
    let driver = subject.info(subject.finding.route().last());
    let mut blocks = Vec::new();
    if files.contains(&cuda::NAME) {
        blocks.extend(cuda::reproducing(subject));
    } else if steps::is_needed(subject) {
        blocks.extend(steps::instructions(subject));
    } else if files.contains(&"repro.sh") {
        let commands = script::commands(subject);
        blocks.push(shell(&commands[..1]));
        blocks.push(script_remarks(subject));
        blocks
            .extend((commands.len() > 1).then(|| format!("It compiles with:\n\n{}", shell(&commands[1..]))));
    } else if files.contains(&"repro.c") {
        let commands = program::commands(subject);
        blocks.push(shell(&commands));
        let selection = driver.and_then(program::selection).filter(|setting| !commands[1].contains(setting));
        let selection = selection.map(|setting| code_span(&setting));
        let selection =
            selection.map(|setting| format!(" {setting} selects a driver that the system does not list."));
        blocks.push(format!(
            "The attached `repro.c` needs nothing else, and exits 0 where the driver is right. \
             `./repro NAME` picks another device.{}",
            selection.unwrap_or_default()
        ));
    }
    let also = [
        ("piglit.cl", "for piglit: `cl-program-tester piglit.cl`"),
        ("repro.amber", "for Amber: `amber -v 1.3 repro.amber`"),
    ];
    let also = also.iter().filter(|(name, _)| files.contains(name));
    blocks.extend(also.map(|(name, purpose)| format!("`{name}` is the same test {purpose}.")));
    blocks.extend(launch::missing_format(subject));
    blocks
}

fn script_remarks(subject: &Subject) -> String {
    let run = if subject.goal() == Goal::Run { ", and `run.c`, which runs the module on Vulkan" } else { "" };
    let library = match subject.culprit.family() {
        "naga" => {
            " It has cargo build the library with `compile.rs`; `sh repro.sh PATH` takes a checkout.".into()
        }
        "shaderc" => format!(
            " The fault was seen in the shaderc library. The script takes any `glslc` or `glslang`, or `{}` to \
             build that very release with cargo and `compile.rs`.",
            script::SHADERC_CRATE
        ),
        _ => " `sh repro.sh PATH` tries another build.".into(),
    };
    let source = source_name(subject.case.language);
    let validator = match subject.finding.verdict() {
        Verdict::InvalidSpirv => " It also needs a recent `spirv-val`, which `SPIRV_VAL` may name.",
        _ => "",
    };
    format!(
        "The attached script needs `{source}` beside it{run}. It exits 0 where the compiler is right.{validator}{library}"
    )
}

/// A short module is worth having in the tracker.
fn assembly(subject: &Subject) -> String {
    let text = subject.finding.failure.spirv.as_deref().and_then(spirv::disassemble);
    let block = text
        .filter(|text| text.lines().count() <= 200)
        .map(|text| code_block("text", &printable(text.as_bytes())));
    block
        .map(|block| format!("<details><summary>SPIR-V</summary>\n\n{block}\n\n</details>"))
        .unwrap_or_default()
}
