//! The list of findings and its filters.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use itertools::Itertools;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

use super::FindingRow;
use crate::repro::REPRODUCING;

pub struct Listed<'a> {
    pub row: &'a FindingRow,
    pub targets: Vec<&'a str>,
    pub mark: &'a str,
    /// The report's account of the fault, as HTML.
    pub account: String,
    /// The repro folder's relative URL.
    pub link: String,
}

/// The values that findings have for one `data-` attribute, each with how many have it.
pub struct Filter {
    pub name: &'static str,
    pub counts: BTreeMap<String, usize>,
}

/// The new ones first, then those that nobody has dealt with, then by gravity and by frequency.
pub fn listed(rows: &[FindingRow]) -> Vec<Listed<'_>> {
    let rows = rows
        .iter()
        .sorted_by_key(|row| (!row.new, row.mark.is_some(), row.verdict, Reverse(row.hits), &row.id));
    rows.map(|row| Listed {
        row,
        targets: row.culprits.iter().map(|culprit| culprit.as_str()).collect(),
        mark: row.mark.as_deref().unwrap_or("unmarked"),
        account: account(&row.report),
        link: format!("./{}/", row.dir.as_os_str().as_encoded_bytes().iter().map(url_byte).format("")),
    })
    .collect()
}

fn url_byte(&byte: &u8) -> String {
    if byte.is_ascii_alphanumeric() || b"/-_.".contains(&byte) {
        char::from(byte).into()
    } else {
        format!("%{byte:02X}")
    }
}

pub fn filters(findings: &[Listed]) -> [Filter; 3] {
    let filter = |name, values: Vec<&str>| Filter {
        name,
        counts: values.into_iter().map(String::from).counts().into_iter().collect(),
    };
    [
        filter("target", findings.iter().flat_map(|finding| finding.targets.iter().copied()).collect()),
        filter("verdict", findings.iter().map(|finding| finding.row.verdict.name()).collect()),
        filter("mark", findings.iter().map(|finding| finding.mark).collect()),
    ]
}

/// What a report says between its title and how to reproduce it. Anyone may have edited the report,
/// so its HTML is shown as text, and it links to nothing.
fn account(report: &str) -> String {
    let events = Parser::new_ext(report, Options::ENABLE_TABLES).into_offset_iter();
    let events = events.take_while(|(event, span)| {
        !(matches!(event, Event::Start(Tag::Heading { .. })) && report[span.clone()].starts_with(REPRODUCING))
    });
    let title_end = if report.starts_with("# ") { report.find('\n').unwrap_or(report.len()) } else { 0 };
    let events = events.filter(|(_, span)| span.start >= title_end).filter_map(|(event, _)| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::End(TagEnd::Link | TagEnd::Image) => None,
        event => Some(event),
    });
    let mut account = String::new();
    html::push_html(&mut account, events);
    account
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_account_has_no_title_no_markup_of_its_own_and_no_commands() {
        let report = "# Title\n\n<i>x</i> [y](javascript:1)\n\n```c\n## To reproduce\n```\n\n## To reproduce\n\nRun it.";
        let html =
            "<p>&lt;i&gt;x&lt;/i&gt; y</p>\n<pre><code class=\"language-c\">## To reproduce\n</code></pre>\n";
        assert_eq!(account(report), html);
    }
}
