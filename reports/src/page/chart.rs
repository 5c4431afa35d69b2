//! The count of distinct findings over time, as an SVG path.

use std::time::Duration;

use itertools::Itertools;

use super::Overview;
use super::units::{count, duration};

/// Of the plot, as in the template's `viewBox`.
const WIDTH: f64 = 460.0;
const HEIGHT: f64 = 200.0;
const MOST_INTERVALS: u64 = 5;

/// Round numbers of seconds, up to a day.
const TIME_STEPS: [u64; 16] = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200];

pub struct Chart {
    pub steps: String,
    /// Where each label of an axis goes.
    pub levels: Vec<(i64, String)>,
    pub times: Vec<(i64, String)>,
}

impl Chart {
    pub fn of(overview: &Overview) -> Chart {
        let moments = overview.findings.iter().map(|finding| finding.found_after).sorted().collect_vec();
        let end = moments.iter().copied().fold(overview.elapsed.max(Duration::from_secs(1)), Duration::max);
        let total = moments.len().max(1) as u64;
        let level_step = step(total, (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power))));
        let time_step = step(end.as_secs(), TIME_STEPS.into_iter().chain((1..).map(|days| days * 86_400)));
        let top = total.next_multiple_of(level_step);
        let x = |time: Duration| (WIDTH * time.div_duration_f64(end)).round() as i64;
        let y = |found: u64| (HEIGHT * (1.0 - found as f64 / top as f64)).round() as i64;
        let steps = moments.iter().zip(1..).map(|(&time, found)| (x(time), y(found))).dedup();
        let times = (0..=end.as_secs() / time_step).map(|at| Duration::from_secs(at * time_step));
        Chart {
            steps: format!("M0 {HEIGHT}{}H{WIDTH}", steps.map(|(x, y)| format!("H{x}V{y}")).format("")),
            levels: (0..=top / level_step).map(|at| (y(at * level_step), count(at * level_step))).collect(),
            times: times.map(|time| (x(time), duration(time))).collect(),
        }
    }
}

fn step(range: u64, mut round_numbers: impl Iterator<Item = u64>) -> u64 {
    round_numbers.find(|step| range.div_ceil(*step) <= MOST_INTERVALS).unwrap_or(range)
}
