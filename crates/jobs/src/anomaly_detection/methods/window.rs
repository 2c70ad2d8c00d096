//! The two textbook methods, on a window of the latest points.

use super::{LEAST_HISTORY, Latest, Sample, Verdict, doubt, quantile, rounding};

const WINDOW: usize = 200;
const DEVIATIONS: f64 = 3.0;
/// Tukey's "far out".
const QUARTILE_RANGES: f64 = 3.0;

/// The expected value, and the least and the most that are normal.
pub(super) struct Bounds {
    expected: f64,
    least: f64,
    most: f64,
}

pub(super) fn judge(samples: &[Sample], bounds: fn(&[f64]) -> Bounds) -> impl Iterator<Item = Option<Verdict>> {
    let mut window = Latest::default();
    samples.iter().map(move |&Sample { value, .. }| {
        let verdict = (window.sorted.len() >= LEAST_HISTORY).then(|| {
            let Bounds { expected, least, most } = bounds(&window.sorted);
            let allowed = if value > expected { most - expected } else { expected - least };
            Verdict { expected, excess: (value - expected).abs() / (allowed + rounding(value, expected)) }
        });
        window.push(value, WINDOW);
        verdict
    })
}

/// The window's own outliers are left out, up to a tenth of it, so that one spike doesn't hide the next.
pub(super) fn by_deviation(sorted: &[f64]) -> Bounds {
    let spare = sorted.len().div_ceil(10);
    let Bounds { least, most, .. } = fences(sorted);
    let below = sorted.partition_point(|&value| value < least).min(spare);
    let above = (sorted.len() - sorted.partition_point(|&value| value <= most)).min(spare);
    let usual = &sorted[below..sorted.len() - above];
    let count = usual.len() as f64;
    let mean = usual.iter().sum::<f64>() / count;
    let deviation = (usual.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt();
    let allowed = DEVIATIONS * deviation * doubt(usual.len());
    Bounds { expected: mean, least: mean - allowed, most: mean + allowed }
}

/// Where most values are one and the same the quartiles say nothing, and the deviation stands in.
pub(super) fn by_quartiles(sorted: &[f64]) -> Bounds {
    Some(fences(sorted)).filter(|fences| fences.least < fences.most).unwrap_or_else(|| by_deviation(sorted))
}

fn fences(sorted: &[f64]) -> Bounds {
    let [lower, expected, upper] = [0.25, 0.5, 0.75].map(|share| quantile(sorted, share));
    let reach = QUARTILE_RANGES * (upper - lower) * doubt(sorted.len());
    Bounds { expected, least: lower - reach, most: upper + reach }
}
