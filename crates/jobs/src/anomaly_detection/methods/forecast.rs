//! What a point should be. Every forecast is a median, so that an anomaly in the past is outvoted.

use super::{DAY, Latest, Sample, median};

const WEEK: i64 = 7 * DAY;
pub(super) const SEASONS: [i64; 2] = [DAY, WEEK];
/// The points that say where a series is now.
const NOW: usize = 3;

/// Forecasts with no season, with a daily one and with a weekly one.
pub(super) type Forecasts = [Option<f64>; 3];

#[derive(Default)]
pub(super) struct Forecaster {
    /// The latest changes for each microsecond.
    slopes: Latest,
}

impl Forecaster {
    /// Gives what is usual at this time, and what follows from where the series is now. Only then does it learn from
    /// `sample`.
    pub fn next(&mut self, before: &[Sample], sample: Sample) -> [Forecasts; 2] {
        let latest = |count| before.iter().rev().take(count);
        let plain = median(latest(25).map(|other| other.value));
        let carried = |slope: f64| median(latest(NOW).map(|other| other.value + slope * (sample.at - other.at) as f64));
        let trend = self.slopes.median().and_then(carried);
        let [daily, weekly] = [(DAY, 7), (WEEK, 5)].map(|(season, depth)| {
            let alike: Vec<usize> = (1..=depth).filter_map(|n| earlier(before, sample.at, n * season)).collect();
            let moved = |&then: &usize| {
                let since = latest(NOW).zip(before[..then].iter().rev()).map(|(now, then)| now.value - then.value);
                Some(before[then].value + median(since)?)
            };
            let usual = vote(alike.iter().map(|&then| before[then].value).collect(), plain);
            (usual, vote(alike.iter().filter_map(moved).collect(), trend))
        });

        if let Some(last) = before.last().filter(|last| last.at < sample.at) {
            let in_two_days = before.len() - before.partition_point(|other| other.at < sample.at - 2 * DAY);
            self.slopes.push((sample.value - last.value) / (sample.at - last.at) as f64, in_two_days.clamp(15, 1_000));
        }
        [[plain, daily.0, weekly.0], [trend, daily.1, weekly.1]]
    }
}

/// One season is no pattern, and between two the forecast without seasons decides.
fn vote(mut seasons: Vec<f64>, without: Option<f64>) -> Option<f64> {
    seasons.extend(without.filter(|_| seasons.len() == 2));
    (seasons.len() > 1).then(|| median(seasons.into_iter()))?
}

/// The index of the sample that was taken `ago` before `at`, give or take half of the latest step.
pub(super) fn earlier(before: &[Sample], at: i64, ago: i64) -> Option<usize> {
    let (then, leeway) = (at - ago, ((at - before.last()?.at) / 2).min(DAY / 4));
    let next = before.partition_point(|sample| sample.at < then);
    let distance = |index: &usize| (before[*index].at - then).abs();
    (next.saturating_sub(1)..before.len().min(next + 1)).min_by_key(distance).filter(|index| distance(index) <= leeway)
}
