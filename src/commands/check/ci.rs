//! SARIF 2.1.0, JUnit XML and GitHub's workflow commands.

use std::io::{self, Write};

use itertools::Itertools;
use serde_json::{Value, json};
use warpsmith_oracle::diagnostic::how_to_fix;

use super::annotation::{Annotation, Tested};

const SARIF_SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// A fault in a file that many builds share is given once.
fn distinct(tested: &[Tested]) -> impl Iterator<Item = &Annotation> {
    let all = tested.iter().flat_map(|test| &test.annotations);
    all.unique_by(|it| (&it.rule, &it.path, it.fails, it.line.ok_or(&it.message)))
}

fn level(annotation: &Annotation) -> &'static str {
    if annotation.fails { "error" } else { "warning" }
}

pub fn sarif(tested: &[Tested]) -> Value {
    let names = distinct(tested).map(|it| it.rule.as_str()).unique().collect_vec();
    let rule = |name: &&str| {
        let help = how_to_fix(name).unwrap_or("The message says what Warpsmith saw, and on which target.");
        // GitHub's code scanning asks for all three texts, which SARIF leaves optional.
        json!({
            "id": name,
            "shortDescription": {"text": name.replace('-', " ")},
            "fullDescription": {"text": plain(help)},
            "help": {"text": plain(help)},
        })
    };
    let result = |it: &Annotation| {
        json!({
            "ruleId": it.rule,
            "level": level(it),
            "message": {"text": plain(&it.text())},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(&it.path)},
                "region": {"startLine": it.line.unwrap_or(1).max(1)},
            }}],
        })
    };
    let driver = json!({"name": "warpsmith", "version": env!("CARGO_PKG_VERSION"), "rules": names.iter().map(rule).collect_vec()});
    json!({
        "$schema": SARIF_SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "invocations": [{"executionSuccessful": tested.iter().all(|test| !test.is_unchecked)}],
            "results": distinct(tested).map(result).collect_vec(),
        }],
    })
}

/// SARIF 2.1.0, 3.11.5 and 3.11.6: braces would be placeholders, and square brackets links.
fn plain(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}").replace("](", "] (")
}

fn uri(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-~".contains(&byte);
    let spelt = |byte| if is_plain(byte) { char::from(byte).into() } else { format!("%{byte:02X}") };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", path.trim_start_matches("./").bytes().map(spelt).join(""))
}

pub fn junit(out: &mut impl Write, tested: &[Tested]) -> io::Result<()> {
    let errors = tested.iter().filter(|test| test.is_unchecked).count();
    let failures = tested.iter().filter(|test| test.annotations.iter().any(|it| it.fails)).count() - errors;
    let counts =
        format!(r#"name="warpsmith" tests="{}" failures="{failures}" errors="{errors}""#, tested.len());
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts} skipped=\"0\">"
    )?;
    for test in tested {
        write!(out, r#"    <testcase name="{}" classname="{}">"#, xml(&test.name), xml(&test.file))?;
        let line = |it: &Annotation| format!("{}:{}: {}", it.path, it.line.unwrap_or(1), it.text());
        let all = xml(&test.annotations.iter().map(line).join("\n"));
        let tag = if test.is_unchecked { "error" } else { "failure" };
        match test.annotations.iter().find(|it| it.fails) {
            Some(first) => {
                let message = xml(first.message.lines().next().unwrap_or_default());
                write!(out, r#"<{tag} type="{}" message="{message}">{all}</{tag}>"#, xml(&first.rule))?;
            }
            None if all.is_empty() => {}
            None => write!(out, "<system-out>{all}</system-out>")?,
        }
        writeln!(out, "</testcase>")?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}

/// XML 1.0 has no way to write most control characters.
fn xml(text: &str) -> String {
    let is_unwritable =
        |letter: char| (letter.is_control() && letter != '\n') || matches!(letter, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(is_unwritable, " ");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn github(out: &mut impl Write, tested: &[Tested]) -> io::Result<()> {
    let data = |text: &str| {
        let text = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        text.replace(char::is_control, " ")
    };
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    for it in distinct(tested) {
        let line = it.line.map(|line| format!(",line={line}")).unwrap_or_default();
        writeln!(
            out,
            "::{} file={}{line},title={}::{}",
            level(it),
            property(&it.path),
            property(&it.rule),
            data(&it.text())
        )?;
    }
    Ok(())
}
