//! A finding's `report.md` as part of the page.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};

use super::links::is_web_address;
use crate::repro::REPRODUCING;

/// The report as HTML, without its title, the commands that reproduce it, and its folded listings.
/// Anyone may have edited the report, so its own HTML is shown as text, and it links only to the web.
pub fn of(report: &str) -> String {
    let title_end = if report.starts_with("# ") { report.find('\n').unwrap_or(report.len()) } else { 0 };
    let (mut in_commands, mut in_listing, mut in_link) = (false, false, false);
    let events =
        Parser::new_ext(report, Options::ENABLE_TABLES).into_offset_iter().filter_map(|(event, span)| {
            let (source, was_in_listing) = (&report[span.clone()], in_listing);
            match event {
                Event::Start(Tag::Heading { .. }) => in_commands = source.starts_with(REPRODUCING),
                Event::Start(Tag::HtmlBlock) if source.starts_with("<details>") => in_listing = true,
                Event::End(TagEnd::HtmlBlock) if source.trim_end().ends_with("</details>") => {
                    in_listing = false
                }
                _ => {}
            }
            match event {
                _ if span.start < title_end || in_commands || in_listing || was_in_listing => None,
                Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
                Event::Start(Tag::Link { ref dest_url, .. }) => {
                    in_link = is_web_address(dest_url);
                    in_link.then_some(event)
                }
                Event::End(TagEnd::Link) => in_link.then_some(event),
                Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
                event => Some(event),
            }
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
        assert_eq!(of(report), html);
    }

    #[test]
    fn it_goes_on_after_the_commands_and_links_to_the_rule() {
        let report = "## To reproduce\n\nRun it.\n\n## Where\n\nRight without optimisation.\n\n\
                      <details><summary>SPIR-V</summary>\n\n```\nOpNop\n```\n\n</details>\n\n[Rule](https://a.example)";
        let html = "<h2>Where</h2>\n<p>Right without optimisation.</p>\n<p><a href=\"https://a.example\">Rule</a></p>\n";
        assert_eq!(of(report), html);
    }
}
