//! `warpsmith findings`

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use warpsmith_campaign::Listed;
use warpsmith_oracle::finding::Kind;

use super::messages::printable;
use crate::Status;

/// Longer sentences on a finding's extent are left to its report.
const SHORT: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    /// The campaign's folder
    dir: PathBuf,
    /// Only the findings of the targets whose ids start so; !PREFIX leaves one out
    #[arg(long, value_name = "PREFIX,...", value_delimiter = ',')]
    targets: Vec<String>,
    /// Only miscompile, crash, library, front-end or arguable
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    kind: Vec<Kind>,
    /// An earlier campaign: its findings are not new, and its marks are shown
    #[arg(long, value_name = "DIR")]
    baseline: Option<PathBuf>,
    /// Prints a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let mut findings = match &args.baseline {
        None => warpsmith_campaign::findings(&args.dir)?,
        Some(baseline) => warpsmith_campaign::findings_since(&args.dir, baseline)?,
    };
    findings
        .retain(|it| it.concerns(&args.targets) && (args.kind.is_empty() || args.kind.contains(&it.kind)));
    if args.json {
        findings.sort_by_key(Listed::precedence);
        show(&format!("{:#}\n", serde_json::json!(findings)))?;
    } else {
        print(&args.dir, &findings)?;
    }
    Ok(Status::NothingToObject)
}

/// How the night went, and then the findings, the most worth filing first.
pub fn print(dir: &Path, findings: &[Listed]) -> anyhow::Result<()> {
    let night = warpsmith_campaign::night(dir)?.lines(dir);
    let mut text: String = night.iter().map(|line| printable(line) + "\n").collect();
    if findings.is_empty() {
        return Ok(show(&(text + "No findings.\n"))?);
    }
    let columns = format!("{:10}  {:15} {:>6}  {:9}  {:10}", "id", "verdict", "hits", "status", "kind");
    writeln!(text, "\n{columns}  title [culprits]")?;
    for finding in findings.iter().sorted_by_key(|finding| finding.precedence()) {
        let Listed { id, verdict, hits, title, culprits, new, mark, note, kind, .. } = finding;
        let status = mark.map_or(if *new { "new" } else { "known" }, |mark| mark.name());
        let culprits = if culprits.is_empty() { "none".into() } else { culprits.iter().join(", ") };
        let words =
            printable(format!("{title} [{culprits}] {}", note.as_deref().unwrap_or_default()).trim_end());
        writeln!(text, "{id:10}  {verdict:15} {hits:6}  {status:9}  {:10}  {words}", kind.to_string())?;
        if !title.contains(finding.cause.trim_end_matches('.')) {
            writeln!(text, "{:12}{}", "", printable(&finding.cause))?;
        }
        writeln!(text, "{:12}{}", "", printable(&particulars(finding)))?;
    }
    let [repros, page] = ["findings", "report.html"].map(|name| dir.join(name));
    writeln!(text, "Repro folders are in {}, and the report is {}.", repros.display(), page.display())?;
    Ok(show(&text)?)
}

fn particulars(Listed { stage, extent, current, devices, tracker, .. }: &Listed) -> String {
    let facts = [
        stage.clone(),
        extent.iter().filter(|sentence| sentence.len() <= SHORT).join(" "),
        if *current { String::new() } else { "old versions only".into() },
        if devices.len() > 1 { format!("on {}", devices.iter().join(", ")) } else { String::new() },
        tracker.clone().unwrap_or_default(),
    ];
    facts.iter().filter(|fact| !fact.is_empty()).join(" | ")
}

/// A reader that has had enough, such as `head`, does not change the command's exit status.
fn show(text: &str) -> io::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}
