//! `warpsmith findings`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use warpsmith_campaign::Listed;

use super::messages::printable;
use crate::Status;

#[derive(clap::Args)]
pub struct Args {
    /// The campaign's folder
    dir: PathBuf,
    /// Prints a JSON array
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<Status> {
    let findings = warpsmith_campaign::findings(&args.dir)?;
    if args.json {
        writeln!(io::stdout(), "{}", serde_json::to_string_pretty(&findings)?)?;
    } else {
        print(&args.dir, &findings)?;
    }
    Ok(Status::NothingToObject)
}

pub fn print(dir: &Path, findings: &[Listed]) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if findings.is_empty() {
        return writeln!(out, "No findings.");
    }
    writeln!(out, "{:10}  {:15} {:>6}  {:9}  title [culprits]", "id", "verdict", "hits", "status")?;
    for Listed { id, verdict, hits, title, culprits, new, mark, note, .. } in findings {
        let status = mark.map_or(if *new { "new" } else { "known" }, |mark| mark.name());
        let culprits = Vec::from_iter(culprits.iter().map(|culprit| culprit.as_str())).join(", ");
        let culprits = if culprits.is_empty() { "none" } else { &culprits };
        let text = format!("{title} [{culprits}] {}", note.as_deref().unwrap_or_default());
        writeln!(out, "{id:10}  {verdict:15} {hits:6}  {status:9}  {}", printable(text.trim_end()))?;
    }
    let [repros, page] = ["findings", "report.html"].map(|name| dir.join(name));
    writeln!(out, "Repro folders are in {}, and the report is {}.", repros.display(), page.display())
}
