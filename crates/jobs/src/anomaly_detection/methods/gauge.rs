//! Learns the normal range of one measure, whatever its distribution.

use super::{DAY, doubt};

/// Normal is anything within this many standard deviations,
const DEVIATIONS: f64 = 3.5;
/// or up to this many times as far out as the measure is known to get, which is what counts where spikes are everyday.
const MARGIN: f64 = 1.2;
/// The past fades over this time, but over no fewer points than it has days.
const MEMORY: i64 = 60 * DAY;
/// How many values it takes to have a range.
pub(super) const LEAST_VALUES: usize = 5;

pub(super) struct Gauge {
    /// How many values in a row are made from the same points.
    overlap: usize,
    count: usize,
    mean: f64,
    variance: f64,
    /// Below the mean, and above it.
    sides: [Side; 2],
}

#[derive(Default)]
struct Side {
    /// How far from the mean the measure is known to get.
    reach: f64,
    /// The peak of the greatest excursion so far.
    record: f64,
    excursion: Excursion,
}

/// A spell beyond the reach. It is learned only once it is over, so that a slow rise can't excuse itself.
#[derive(Default)]
struct Excursion {
    peak: f64,
    points: usize,
    micros: i64,
}

impl Gauge {
    pub fn new(overlap: usize) -> Self {
        Self { overlap, count: 0, mean: 0.0, variance: 0.0, sides: Default::default() }
    }

    /// Whether `value` is farther out than the excursion under way has been.
    pub fn is_peak(&self, value: f64) -> bool {
        (value - self.mean).abs() > self.sides[usize::from(value > self.mean)].excursion.peak
    }

    /// The nearest value that is nothing special.
    pub fn tame(&self, value: f64) -> f64 {
        self.mean + (value - self.mean).min(self.spread() / 2.0).max(-self.spread() / 2.0)
    }

    /// Gives how far out `value` is, where 1 is the edge of the range, and then learns from it. It comes `step` after
    /// the last. Distances up to `noise` are nothing.
    pub fn next(&mut self, value: f64, step: i64, noise: f64) -> f64 {
        if self.count == 0 {
            self.mean = value;
        }
        let (offset, spread) = (value - self.mean, self.spread().max(noise));
        let edges = self.sides.each_ref().map(|side| spread.max(MARGIN * side.reach));
        let fading = step.min(DAY) as f64 / MEMORY as f64;
        self.sides[0].learn(-offset, edges[0], step, fading);
        self.sides[1].learn(offset, edges[1], step, fading);

        self.count += 1;
        let (tamed, weight) = (offset.max(-edges[0]).min(edges[1]), (self.count as f64).recip().max(fading));
        self.mean += weight * tamed;
        self.variance = (1.0 - weight) * (self.variance + weight * tamed * tamed);
        offset.abs() / edges[usize::from(offset > 0.0)]
    }

    fn spread(&self) -> f64 {
        match self.count / self.overlap {
            ..LEAST_VALUES => f64::INFINITY,
            values => DEVIATIONS * self.variance.sqrt() * doubt(values),
        }
    }
}

impl Side {
    fn learn(&mut self, distance: f64, edge: f64, step: i64, fading: f64) {
        (self.reach, self.record) = (self.reach * (1.0 - fading), self.record * (1.0 - fading));
        let Excursion { peak, points, micros } = &mut self.excursion;
        if distance > self.reach {
            (*peak, *points, *micros) = (peak.max(distance), *points + 1, *micros + step);
            let is_here_to_stay = *points > 7 && *micros > DAY;
            if !is_here_to_stay {
                return;
            }
        }
        // One anomaly widens the range only a little, so that it doesn't hide the next. What has happened twice is known.
        self.reach = self.reach.max(peak.min(edge.max(self.record)));
        self.record = self.record.max(*peak);
        self.excursion = Excursion::default();
    }
}
