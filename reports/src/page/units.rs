//! Numbers as people read them.

use std::time::{Duration, SystemTime};

/// Three figures, once there are more than four.
pub fn count(number: u64) -> String {
    match number {
        0..10_000 => number.to_string(),
        10_000..999_500 => format!("{}k", three_figures(number as f64 / 1e3)),
        999_500..999_500_000 => format!("{}M", three_figures(number as f64 / 1e6)),
        _ => format!("{}G", three_figures(number as f64 / 1e9)),
    }
}

pub fn rate(number: u64, time: Duration) -> String {
    if time.is_zero() { "–".into() } else { three_figures(number as f64 / time.as_secs_f64()) }
}

pub fn duration(time: Duration) -> String {
    let pair = |large, unit, small, subunit| match small {
        0 => format!("{large} {unit}"),
        _ => format!("{large} {unit} {small} {subunit}"),
    };
    match time.as_secs() {
        _ if time.is_zero() => "0".into(),
        0 => format!("{} ms", three_figures(time.as_secs_f64() * 1e3)),
        1..60 => format!("{} s", three_figures(time.as_secs_f64())),
        seconds @ 60..3600 => pair(seconds / 60, "min", seconds % 60, "s"),
        seconds => pair(seconds / 3600, "h", seconds / 60 % 60, "min"),
    }
}

/// Rounded down, so that only the whole is 100%.
pub fn percent(share: f64) -> String {
    format!("{:.0}%", (100.0 * share).floor())
}

pub fn plural(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// As RFC 3339 writes it.
pub fn timestamp(time: SystemTime) -> String {
    humantime::format_rfc3339_seconds(time.max(SystemTime::UNIX_EPOCH)).to_string()
}

/// To the minute.
pub fn moment(time: SystemTime) -> String {
    format!("{:.16} UTC", timestamp(time).replace('T', " "))
}

fn three_figures(number: f64) -> String {
    let scale = [(100.0, 1.0), (10.0, 10.0)]
        .into_iter()
        .find(|&(least, _)| number >= least)
        .map_or(100.0, |(_, scale)| scale);
    ((number * scale).round() / scale).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_figures() {
        assert_eq!([9_999, 12_345, 999_999, 7_250_000_000].map(count), ["9999", "12.3k", "1M", "7.25G"]);
        let times = [420, 31_260, 2_500_000, 90_000_000, 28_800_000_000].map(Duration::from_micros);
        assert_eq!(times.map(duration), ["0.42 ms", "31.3 ms", "2.5 s", "1 min 30 s", "8 h"]);
    }
}
