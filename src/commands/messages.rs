//! Prints diagnostics for `check` and `explain`: one entry for each cause, however many compilers said
//! it and in however many places, and each fix once.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::io::{self, Write};

use itertools::Itertools;
use warpsmith_oracle::diagnostic::{Explained, is_lack_of_device};

const MAX_ENTRIES: usize = 20;
const MAX_PLACES: usize = 3;
const FIX_WIDTH: usize = 92;

/// Drivers' and customers' text must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\t', " ")
}

type Entry<'a> = Vec<(Option<&'a str>, &'a Explained)>;

/// What has been printed, and so is not printed again for another build of the same file.
#[derive(Default)]
pub struct Shown {
    entries: HashSet<String>,
    fixes: HashSet<&'static str>,
}

impl Shown {
    /// `said` pairs each diagnostic with the target that gave it, where that is known.
    pub fn print(&mut self, out: &mut impl Write, said: &[(Option<&str>, &Explained)]) -> io::Result<()> {
        let entries = grouped(said.iter().copied(), |&(_, it)| place_and_rule(it));
        let mut causes = grouped(entries, |entry| cause(leader(entry)));
        causes.sort_by_key(|entries| Reverse(entries.iter().map(|it| leader(it).diagnostic.severity).max()));
        let mut repeated = Vec::new();
        for entries in causes.iter().take(MAX_ENTRIES) {
            let is_worst = |entry: &&Entry| {
                entries.iter().all(|it| leader(it).diagnostic.severity <= leader(entry).diagnostic.severity)
            };
            let entry = entries.iter().find(is_worst).unwrap_or(&entries[0]);
            let first = leader(entry);
            if !self
                .entries
                .insert(format!("{:?}", (place_and_rule(first), cause(first), first.diagnostic.severity)))
            {
                repeated.push(place(first));
                continue;
            }
            writeln!(out)?;
            print_entry(out, entry)?;
            let others =
                entries.iter().map(|it| place(leader(it))).filter(|it| *it != place(first)).collect_vec();
            if !others.is_empty() {
                writeln!(out, "    also at {}", some_of(&others))?;
            }
            if let Some(fix) = first.fix.filter(|&fix| self.fixes.insert(fix)) {
                writeln!(out, "    fix: {}", wrap(fix).join("\n         "))?;
            }
        }
        if !repeated.is_empty() {
            writeln!(out, "\n  as above: {}", some_of(&repeated))?;
        }
        match causes.len().saturating_sub(MAX_ENTRIES) {
            0 => Ok(()),
            more => writeln!(out, "\n  and {more} more, which --json lists"),
        }
    }
}

/// In the order in which each key first comes.
fn grouped<T, K: Hash + Eq>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let (mut groups, mut places) = (Vec::new(), HashMap::new());
    for item in items {
        let at = *places.entry(key(&item)).or_insert(groups.len());
        groups.resize_with(places.len(), Vec::new);
        groups[at].push(item);
    }
    groups
}

/// The first of the most severe.
fn leader<'a>(entry: &[(Option<&str>, &'a Explained)]) -> &'a Explained {
    entry.iter().map(|(_, it)| *it).min_by_key(|it| Reverse(it.diagnostic.severity)).unwrap_or(entry[0].1)
}

fn place_and_rule(it: &Explained) -> (&Option<String>, Option<u32>, &String) {
    (&it.path, it.diagnostic.line, it.diagnostic.rule.as_ref().unwrap_or(&it.diagnostic.message))
}

/// One message is one cause wherever it comes, and so is all that comes of a type that the device lacks.
fn cause(it: &Explained) -> &str {
    it.diagnostic.rule.as_deref().filter(|rule| is_lack_of_device(rule)).unwrap_or(&it.diagnostic.message)
}

fn place(Explained { diagnostic, path, .. }: &Explained) -> String {
    printable(&match (path.as_ref().or(diagnostic.file.as_ref()), diagnostic.line) {
        (Some(file), Some(line)) => format!("{file}:{line}"),
        (None, Some(line)) => format!("line {line}"),
        (file, None) => file.cloned().unwrap_or("no line".into()),
    })
}

fn some_of(places: &[String]) -> String {
    let listed = places.iter().take(MAX_PLACES).join(", ");
    match places.len().saturating_sub(MAX_PLACES) {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}

fn print_entry(out: &mut impl Write, entry: &[(Option<&str>, &Explained)]) -> io::Result<()> {
    let first @ Explained { diagnostic, source_line, macros, .. } = leader(entry);
    let rule = diagnostic.rule.as_ref().map(|rule| format!(": {rule}")).unwrap_or_default();
    writeln!(out, "  {}{rule}", place(first))?;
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
