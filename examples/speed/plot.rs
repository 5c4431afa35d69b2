//! Distinct findings against CPU time, as SVG: a line for each campaign.

use itertools::Itertools;

use super::campaigns::Summary;

const WIDTH: f64 = 520.0;
const HEIGHT: f64 = 260.0;
const INTERVALS: u32 = 5;
const COLOURS: [&str; 3] = ["#1b6ca8", "#c8553d", "#2a7f62"];

pub fn findings_by_cpu(campaigns: &[Summary]) -> String {
    let end = |most: f64| (most.max(1.0).ceil() as u32).next_multiple_of(10 * INTERVALS);
    let right = end(campaigns.iter().map(|it| it.cpu_seconds).fold(0.0, f64::max));
    let top = end(campaigns.iter().map(|it| it.findings.len() as f64).fold(0.0, f64::max));
    let x = |seconds: f64| (WIDTH * seconds / f64::from(right)).round();
    let y = |found: f64| (HEIGHT * (1.0 - found / f64::from(top))).round();

    let grid = (0..=INTERVALS).map(|at| {
        let [seconds, found] = [right, top].map(|end| f64::from(end / INTERVALS * at));
        let (x, y) = (x(seconds), y(found));
        format!(
            r##"<path d="M0 {y}H{WIDTH}" stroke="#ddd"/><text x="-8" y="{y}" dy="4" text-anchor="end">{found}</text><text x="{x}" y="{HEIGHT}" dy="18" text-anchor="middle">{seconds}</text>"##
        )
    });
    let lines = campaigns.iter().zip(COLOURS.iter().cycle()).zip(1..).map(|((campaign, colour), place)| {
        let moments = campaign.findings.iter().map(|it| it.found_after_cpu_seconds).sorted_by(f64::total_cmp);
        let steps = moments.zip(1..).map(|(moment, found)| format!("H{}V{}", x(moment), y(f64::from(found)))).join("");
        let (end, legend) = (x(campaign.cpu_seconds), HEIGHT - 18.0 * f64::from(place));
        format!(
            r#"<path d="M0 {HEIGHT}{steps}H{end}" fill="none" stroke="{colour}" stroke-width="2"/><text x="{WIDTH}" y="{legend}" text-anchor="end" fill="{colour}">seed {}: {}</text>"#,
            campaign.seed,
            campaign.findings.len()
        )
    });
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="-50 -40 600 350" width="600" font-family="sans-serif" font-size="13">
<rect x="-50" y="-40" width="600" height="350" fill="white"/>
<text x="-30" y="-18">Findings</text><text x="{WIDTH}" y="{HEIGHT}" dy="40" text-anchor="end">CPU-seconds</text>
{}
</svg>
"#,
        grid.chain(lines).join("\n")
    )
}
