//! A histogram of durations whose size does not depend on how many it has seen.

use std::time::Duration;

use hdrhistogram::Histogram;
use serde::{Deserialize, Serialize};

/// Microseconds, to two significant digits. It is stored as pairs of value and count.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "Vec<(u64, u64)>", into = "Vec<(u64, u64)>")]
pub(crate) struct Latency(Histogram<u64>);

impl Latency {
    pub fn record(&mut self, duration: Duration) {
        self.record_micros(duration.as_micros().try_into().unwrap_or(u64::MAX), 1);
    }

    pub fn add(&mut self, other: &Latency) {
        self.0 += &other.0;
    }

    pub fn count(&self) -> u64 {
        self.0.len()
    }

    /// The median, the 99th percentile and the longest.
    pub fn percentiles(&self) -> [Duration; 3] {
        [0.5, 0.99, 1.0].map(|quantile| Duration::from_micros(self.0.value_at_quantile(quantile)))
    }

    fn record_micros(&mut self, micros: u64, count: u64) {
        const DAY: u64 = 86_400_000_000;
        self.0.record_n(micros.min(DAY), count).expect("the histogram grows to hold a day");
    }
}

impl Default for Latency {
    fn default() -> Latency {
        Latency(Histogram::new(2).expect("two digits are within the library's range"))
    }
}

impl From<Vec<(u64, u64)>> for Latency {
    fn from(counts: Vec<(u64, u64)>) -> Latency {
        let mut latency = Latency::default();
        counts.into_iter().for_each(|(micros, count)| latency.record_micros(micros, count));
        latency
    }
}

impl From<Latency> for Vec<(u64, u64)> {
    fn from(latency: Latency) -> Vec<(u64, u64)> {
        latency.0.iter_recorded().map(|step| (step.value_iterated_to(), step.count_at_value())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_survive_storing_and_merging() {
        let (mut quick, mut slow) = (Latency::default(), Latency::default());
        (1..=99).for_each(|millis| quick.record(Duration::from_millis(millis)));
        slow.record(Duration::from_secs(20));
        quick.add(&serde_json::from_value(serde_json::json!(slow)).unwrap());
        let stored: Latency = serde_json::from_value(serde_json::json!(quick)).unwrap();
        assert_eq!(stored.count(), 100);
        let [median, _, longest] = stored.percentiles();
        assert_eq!((median.as_millis(), longest.as_secs()), (50, 20));
        assert_eq!(Latency::default().percentiles(), [Duration::ZERO; 3]);
    }
}
