//! Judges each point of a series by the points before it, and joins abnormal points into incidents.

mod forecast;
mod gauge;
mod seasonal;
mod window;

use jobgrid_model::jobs::anomaly_detection::Method;

/// The points that must come before one that is judged.
pub(super) const LEAST_HISTORY: usize = 7;

const DAY: i64 = 86_400_000_000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Sample {
    /// Microseconds since 1970.
    pub at: i64,
    pub value: f64,
}

impl Sample {
    /// Nothing for NaN and the infinities, or for what is so large that the arithmetic here would overflow.
    pub fn new(at: i64, value: f64) -> Option<Self> {
        (at.unsigned_abs() < 1 << 60 && value.abs() < 1e100).then_some(Self { at, value })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Verdict {
    pub expected: f64,
    /// How far off the point is, where 1 is the farthest that is normal.
    excess: f64,
}

impl Verdict {
    pub fn is_abnormal(self) -> bool {
        self.excess > 1.0
    }
}

/// The indexes of an incident's first and last abnormal points.
#[derive(Clone, Copy, Debug)]
pub(super) struct Incident {
    pub first: usize,
    pub last: usize,
}

/// Takes samples oldest first, and gives a verdict for each that has enough history.
pub(super) fn judge(method: Method, samples: &[Sample]) -> Box<dyn Iterator<Item = Option<Verdict>> + '_> {
    match method {
        Method::Seasonal => Box::new(seasonal::judge(samples)),
        Method::Deviation => Box::new(window::judge(samples, window::by_deviation)),
        Method::Iqr => Box::new(window::judge(samples, window::by_quartiles)),
    }
}

/// A series that flickers in and out of bounds has one incident. That ends when the series has been normal for a day,
/// or for a fiftieth of its length so far, or when it comes back twice as bad.
pub(super) fn incidents(samples: &[Sample], verdicts: &[Option<Verdict>]) -> Vec<Incident> {
    let mut incidents: Vec<Incident> = Vec::new();
    let mut worst = 0.0_f64;
    for (index, verdict) in verdicts.iter().enumerate() {
        let Some(verdict) = verdict.filter(|verdict| verdict.is_abnormal()) else { continue };
        let distance = (samples[index].value - verdict.expected).abs();
        let goes_on = |open: &&mut Incident| {
            let calm = index - open.last - 1;
            let is_brief = calm <= index / 50 && samples[index].at - samples[open.last].at <= DAY;
            calm == 0 || is_brief && distance < 2.0 * worst
        };
        if let Some(open) = incidents.last_mut().filter(goes_on) {
            (open.last, worst) = (index, worst.max(distance));
        } else {
            incidents.push(Incident { first: index, last: index });
            worst = distance;
        }
    }
    incidents
}

/// A difference that means nothing even in a series that has never moved: a float's rounding, or one more or fewer in a
/// count of ten or more.
fn rounding(value: f64, expected: f64) -> f64 {
    let is_count = value.fract() == 0.0 && expected.fract() == 0.0 && value.max(expected) >= 10.0;
    (expected.abs() * 1e-9).max(if is_count { 1.0 } else { 1e-100 })
}

/// As in Student's distribution, a spread that is taken from few values is trusted less.
fn doubt(values: usize) -> f64 {
    1.0 + 8.0 / values as f64
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    (!values.is_empty()).then(|| quantile(&values, 0.5))
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    let position = (sorted.len() - 1) as f64 * share;
    let (below, above) = (sorted[position as usize], sorted[position.ceil() as usize]);
    below + (above - below) * position.fract()
}

/// The latest values, kept in order of size as well.
#[derive(Default)]
struct Latest {
    by_age: std::collections::VecDeque<f64>,
    sorted: Vec<f64>,
}

impl Latest {
    fn push(&mut self, value: f64, keep: usize) {
        let place = |sorted: &[f64], value: f64| sorted.partition_point(|other| other.total_cmp(&value).is_lt());
        self.by_age.push_back(value);
        self.sorted.insert(place(&self.sorted, value), value);
        for oldest in self.by_age.drain(..self.by_age.len().saturating_sub(keep)) {
            self.sorted.remove(place(&self.sorted, oldest));
        }
    }

    fn median(&self) -> Option<f64> {
        (!self.sorted.is_empty()).then(|| quantile(&self.sorted, 0.5))
    }
}
