//! The report page, in headless Chromium.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::json;
use warpsmith_gen::Construct;
use warpsmith_oracle::{TargetId, Verdict};
use warpsmith_reports::page::{self, Baseline, FindingRow, MutantCounts, Overview, SlowKernel, TargetRow};

use crate::browser::Browser;

const HOSTILE: &str = r#""></template></pre><script>document.body.dataset.injected = 1</script><img src=x onerror="document.body.dataset.injected = 1">"#;

fn report(number: u64) -> String {
    format!(
        "# fault {number}\n\n```c\n// {HOSTILE}\n```\n\n| Output | Expected | Actual |\n| --- | --- | --- |\n\
         | `out[0]` | -6.8441234e-42 (0x80001314) | 18446744073709551615 (0xffffffffffffffff) |\n\nLog: {HOSTILE}\n\n\
         ## To reproduce\n\ncc repro.c\n\n## Where it was seen\n\nRight without optimisation.\n"
    )
}

/// Every text in it is hostile. Only the last finding is new.
fn overview(findings: u64) -> Overview {
    let (hostile, second) = (TargetId::new(HOSTILE), Duration::from_secs(1));
    let finding = |number: u64| FindingRow {
        id: format!("id{number}"),
        verdict: if number.is_multiple_of(5) { Verdict::Crash } else { Verdict::WrongValue },
        culprits: [
            hostile.clone(),
            TargetId::new(if number.is_multiple_of(2) { "b-2.0" } else { "b-2.0.1" }),
        ]
        .into(),
        title: format!("fault {number} {HOSTILE}"),
        hits: number,
        found_after: second * number as u32,
        new: number == findings - 1,
        mark: number.is_multiple_of(25).then(|| "filed".into()),
        note: Some(format!("see https://bugs.example/{number}, {HOSTILE}")),
        dir: HOSTILE.into(),
        report: if number == 7 { String::new() } else { report(number) },
    };
    let (device, trouble) = (HOSTILE.into(), Some(HOSTILE.into()));
    let target = TargetRow {
        id: hostile.clone(),
        device,
        cases: 9,
        cpu: second,
        p50: second,
        p99: second,
        max: second,
        trouble,
    };
    let slow = SlowKernel {
        target: hostile.clone(),
        kernel: HOSTILE.into(),
        bytes: 1,
        took: second,
        predicted: second,
    };
    Overview {
        name: HOSTILE.into(),
        facts: vec![(HOSTILE.into(), HOSTILE.into())],
        findings: (0..findings).map(finding).collect(),
        targets: vec![target],
        mutants: [((HOSTILE.into(), hostile), MutantCounts { tried: 8, rejected: 2, faults: 3 })].into(),
        constructs: [(Construct::new("op", HOSTILE), 0), (Construct::new("op", "abs"), 4)].into(),
        slow_kernels: vec![slow],
        baseline: Some(Baseline {
            name: HOSTILE.into(),
            targets: [].into(),
            not_seen: [(HOSTILE.into(), HOSTILE.into())].into(),
        }),
        ..Overview::default()
    }
}

fn cause(number: u64) -> page::Cause {
    let mut cause = page::Cause::default();
    cause.sentence = format!("because of reason-{number}. {HOSTILE}");
    cause.kind = Some(["miscompile", "library", "crash", "arguable"][number as usize % 4].into());
    cause.stage = Some(["optimiser", HOSTILE, HOSTILE][number as usize % 3].into());
    cause.rank = Some(100 - (number * 37 % 100) as u32);
    cause.extent = vec![HOSTILE.into(), format!("{}-bit, loaded", 8 << (number % 2))];
    cause.tracker = Some(if number < 10 { "https://tracker.example/new" } else { "javascript:1" }.into());
    cause.devices = vec![HOSTILE.into()];
    cause.sides = Vec::from_iter((number == 3).then(|| "refuser-1.0".into()));
    cause.former_ids = vec![format!("old{number}x")];
    cause.files = ["kernel.cl", "report.md"].map(|name| format!("findings/id{number}/{name}").into()).into();
    cause
}

/// A GPU was lost early on, and rested for most of the night.
fn night() -> page::Night {
    let start = SystemTime::UNIX_EPOCH + Duration::from_secs(1_798_754_400);
    let (mut night, mut work, mut loss) =
        (page::Night::default(), page::Work::default(), page::Incident::default());
    (work.target, work.at_work, work.swept, work.waiting) = ("gpu-1.0".into(), Some(0.04), Some(0.5), 12);
    (loss.kind, loss.target, loss.host, loss.reason) =
        ("loss".into(), "gpu-1.0".into(), HOSTILE.into(), HOSTILE.into());
    (loss.time, loss.length) = (Some(start), Duration::from_secs(600));
    loss.files = vec!["unconfirmed/1/kernel.cl".into()];
    let mut suspect = page::Suspect::default();
    (suspect.reason, suspect.files) = (HOSTILE.into(), vec!["suspects/0/kernel.cl".into()]);
    (night.state, night.waiting) = (page::State::Running, 12);
    night.runs = vec![page::Run::new(start, Some(start + Duration::from_secs(8 * 3600)))];
    (night.targets, night.incidents, night.suspects) = (vec![work], vec![loss], vec![suspect]);
    night
}

fn write(path: &Path, findings: u64) {
    let causes: BTreeMap<_, _> = (0..findings).map(|number| (format!("id{number}"), cause(number))).collect();
    fs::write(path, page::render_night(&overview(findings), &night(), &causes)).unwrap();
}

/// One browser serves all the steps, since starting it is much of their cost.
#[test]
fn the_page_in_a_browser() {
    let (folder, browser) = (tempfile::tempdir().unwrap(), &mut Browser::start());
    let [large, small] = ["large.html", "small.html"].map(|name| folder.path().join(name));
    write(&large, 2000);
    browser.open(&large);
    two_thousand_hostile_findings_are_text_in_order_of_rank(browser);
    each_facet_filters(browser);

    write(&small, 100);
    browser.open(&small);
    it_opens_with_how_the_night_went(browser);
    the_address_is_followed(browser);
    a_finding_shows_its_id_files_note_and_whole_account(browser);
    only_a_report_is_copied_and_the_button_resets(browser);
    a_refresh_keeps_the_readers_place(browser, &small);
    no_number_breaks_on_a_phone(browser);
}

fn two_thousand_hostile_findings_are_text_in_order_of_rank(browser: &mut Browser) {
    let elements = "[all('script').length, all('img').length, all('[href^=javascript]').length, all('[data-injected]').length]";
    assert_eq!(browser.eval(elements), json!([1, 0, 0, 0]));
    // The new one, then by rank; those that are marked come last.
    assert_eq!(
        browser.eval("[...listed().slice(0, 3), listed().at(-1)]"),
        json!(["id1999", "id27", "id127", "id1900"])
    );
    assert_eq!(browser.eval("all('#id1999 pre')"), json!([format!("// {HOSTILE}\n")]));
    assert_eq!(
        browser.eval("all('.heat td, .coverage .quiet')"),
        json!(["25% 3", format!("never: {HOSTILE}")])
    );
}

fn each_facet_filters(browser: &mut Browser) {
    for (name, value, shown) in [
        ("target", "b-2.0", 1000),
        ("extent", "8-bit, loaded", 1000),
        ("device", HOSTILE, 1000),
        ("kind", "miscompile", 500),
        ("stage", "optimiser", 167),
        ("verdict", "crash", 34),
        ("mark", "filed", 7),
        ("words", "BECAUSE reason-0.", 1),
        ("tracker", "tracker.example/new", 1),
    ] {
        assert_eq!(browser.eval(&format!("choose({name:?}, {value:?})")), shown, "{name}");
    }
}

fn it_opens_with_how_the_night_went(browser: &mut Browser) {
    let times = json!(["2026-12-31T22:00:00Z", "2027-01-01T06:00:00Z", "2026-12-31T22:00:00Z"]);
    assert_eq!(browser.eval("all('header time', 'datetime')"), times);
    let trouble = json!(["At work only part of the time: gpu-1.0 4%.", "1 × loss, 10 min in all: gpu-1.0."]);
    assert_eq!(browser.eval("all('#trouble li')"), trouble);
    assert_eq!(browser.eval("all('.work small')"), json!(["50% swept, 12 failures waiting"]));
    let kernels = json!(["./unconfirmed/1/kernel.cl", "./suspects/0/kernel.cl"]);
    assert_eq!(browser.eval("all('header a', 'href')"), kernels);
}

fn the_address_is_followed(browser: &mut Browser) {
    let mut go = |step: &str| browser.eval(&format!("go(() => {step})"));
    assert_eq!(go("location.hash = 'kind=crash'"), 25);
    assert_eq!(go("{ choose('stage', 'optimiser'); history.back() }"), 25);
    assert_eq!(go("history.forward()"), 8);
    assert_eq!(go("location.hash = 'target=refuser-1.0'"), 1);
    assert_eq!(go("location.hash = 'old42x'"), 1);
    assert_eq!(go("location.hash = 'target=absent'"), 0);
    assert_eq!(browser.eval("[one('#nothing').hidden, one('#by-target').value]"), json!([false, "absent"]));
    assert_eq!(browser.eval("go(() => one('#nothing a').click())"), 100);
}

fn a_finding_shows_its_id_files_note_and_whole_account(browser: &mut Browser) {
    browser.eval("go(() => one('#id8 summary a').click()).then(drawn)");
    let seen = "[location.hash, one('#id8').open, one('#id8 summary a').innerText, one('#id8 .account > :last-child').innerText]";
    assert_eq!(browser.eval(seen), json!(["#id8", true, "id8", "Right without optimisation."]));
    let links = [
        "https://tracker.example/new",
        "https://bugs.example/8",
        "./findings/id8/kernel.cl",
        "./findings/id8/report.md",
    ];
    assert_eq!(browser.eval("all('#id8 .facts a', 'href').slice(0, -1)"), json!(links));
}

fn only_a_report_is_copied_and_the_button_resets(browser: &mut Browser) {
    browser.eval("one('#id8 button').click()");
    assert_eq!(browser.eval("[clipboard, ...all('#id8 button')]"), json!([report(8), "Copied"]));
    assert_eq!(browser.eval("later(3), all('#id8 button, #id7 button')"), json!(["Copy report"]));
}

fn a_refresh_keeps_the_readers_place(browser: &mut Browser, path: &Path) {
    browser.eval("one('#words').focus()");
    browser.press("fault ");
    browser.eval("one('#words').setSelectionRange(2, 2); one('#suspects').open = one('#id31').open = true");
    browser.eval("one('#id31').scrollIntoView(); drawn().then(() => scrollTo(0, 300)).then(drawn)");
    let place = "[document.activeElement.id, one('#words').value, one('#words').selectionStart, all('[open]', 'id').sort(),
                  scrollY, Math.abs(one('#id31').getBoundingClientRect().top - one('#findings').getBoundingClientRect().top) < 3, one('#findings').scrollTop > 0]";
    let before = browser.eval(place);
    assert_eq!([&before[1], &before[5], &before[6]], [&json!("fault "), &json!(true), &json!(true)]);

    // Findings arrive above the reader's. The page waits for the typing to end.
    write(path, 130);
    browser.eval("ahead += 60_000; dispatchEvent(new Event('keydown')); later(0); drawn()");
    assert_eq!(browser.eval("listed().length"), 100);
    browser.load_by("later(10)");
    assert_eq!((browser.eval(place), browser.eval("listed().length")), (before, json!(130)));
}

fn no_number_breaks_on_a_phone(browser: &mut Browser) {
    browser.resize(390, 800);
    browser
        .eval("go(() => location.hash = 'reason-31.').then(() => one('#id31').scrollIntoView()).then(drawn)");
    assert_eq!(
        browser.eval("[brokenNumbers(), document.documentElement.scrollWidth <= 390]"),
        json!([[], true])
    );
}

#[test]
fn a_campaign_that_has_done_nothing_has_a_page() {
    let html = page::render(&Overview { running: true, ..Overview::default() });
    assert!(html.contains("None so far.") && !html.contains("NaN"));
}
