//! Prints diagnostics for `check` and `explain`: one entry for each place and rule, however many
//! compilers said it, and each fix once.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};

use itertools::Itertools;
use warpsmith_oracle::diagnostic::Explained;

const MAX_ENTRIES: usize = 20;
const FIX_WIDTH: usize = 92;

/// Drivers' and customers' text must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\t', " ")
}

/// `said` pairs each diagnostic with the target that gave it, where that is known.
pub fn print(out: &mut impl Write, said: &[(Option<&str>, &Explained)]) -> io::Result<()> {
    let mut entries: Vec<Vec<_>> = Vec::new();
    let mut places = HashMap::new();
    for &(target, it) in said {
        let about = it.diagnostic.rule.as_ref().unwrap_or(&it.diagnostic.message);
        let at = *places.entry((&it.path, it.diagnostic.line, about)).or_insert(entries.len());
        entries.resize_with(places.len(), Vec::new);
        entries[at].push((target, it));
    }
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.iter().map(|(_, it)| it.diagnostic.severity).max()));
    let mut fixes = BTreeSet::new();
    for entry in entries.iter().take(MAX_ENTRIES) {
        writeln!(out)?;
        print_entry(out, entry)?;
        if let Some(fix) = entry[0].1.fix.filter(|&fix| fixes.insert(fix)) {
            writeln!(out, "    fix: {}", wrap(fix).join("\n         "))?;
        }
    }
    match entries.len().saturating_sub(MAX_ENTRIES) {
        0 => Ok(()),
        more => writeln!(out, "\n  and {more} more, which --json lists"),
    }
}

fn print_entry(out: &mut impl Write, entry: &[(Option<&str>, &Explained)]) -> io::Result<()> {
    let Explained { diagnostic, path, source_line, macros, .. } = entry[0].1;
    let place = match (path.as_ref().or(diagnostic.file.as_ref()), diagnostic.line) {
        (Some(file), Some(line)) => format!("{file}:{line}"),
        (None, Some(line)) => format!("line {line}"),
        (file, None) => file.cloned().unwrap_or("no line".into()),
    };
    let rule = diagnostic.rule.as_ref().map(|rule| format!(": {rule}")).unwrap_or_default();
    writeln!(out, "  {}{rule}", printable(&place))?;
    if let (Some(line), Some(text)) = (diagnostic.line, source_line) {
        writeln!(out, "  {line:>6} | {}", printable(text))?;
    }
    for used in macros {
        let line = used.line.map(|line| line.to_string()).unwrap_or_default();
        writeln!(out, "  {line:>6} : {}", printable(&used.definition))?;
    }
    let by_severity = entry.iter().into_group_map_by(|(_, it)| it.diagnostic.severity);
    for (severity, said) in by_severity.into_iter().sorted_by_key(|(severity, _)| *severity).rev() {
        let targets = said.iter().filter_map(|(target, _)| *target).unique().join(", ");
        let on = if targets.is_empty() { targets } else { format!(" on {targets}") };
        writeln!(out, "    {}{on}: {}", severity.name(), printable(&said[0].1.diagnostic.message))?;
    }
    // Without the source, the notes are all that tells of the macros and the matching bracket.
    let notes =
        diagnostic.notes.iter().filter(|note| macros.is_empty() && !note.message.starts_with("candidate"));
    for note in notes {
        let line = note.line.map(|line| format!(", line {line}")).unwrap_or_default();
        writeln!(out, "    note{line}: {}", printable(&note.message))?;
    }
    Ok(())
}

fn wrap(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < FIX_WIDTH => line.extend([" ", word]),
            _ => lines.push(word.into()),
        }
    }
    lines
}
