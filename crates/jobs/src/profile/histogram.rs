//! Bins of equal width, with round edges.

use jobgrid_model::catalog::Bin;
use serde_json::Value;

use crate::rows::Cell;

/// About how many bins there are.
const BINS: f64 = 20.0;
/// How many marks stand for values that are no longer kept.
const MARKS: usize = 512;
const SECOND: f64 = 1e6;
const DAY: f64 = 86_400.0 * SECOND;

/// A place on the axis, and how many values are there.
pub(super) type Mark = (f64, u64);

/// What the places on the axis are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Axis {
    Whole,
    Fractional,
    /// Microseconds since 1970.
    Date,
    Timestamp,
    Instant,
}

/// A bin holds the values from its `from` up to but not including its `to`.
pub(super) fn bins(axis: Axis, (least, most): (f64, f64), marks: impl Iterator<Item = Mark>) -> Vec<Bin> {
    let (step, parts) = axis.width(least, most);
    // Dividing last keeps an edge such as 0.3 the same float as the value 0.3.
    let edge = |number: f64| (number * step / parts).clamp(f64::MIN, f64::MAX);
    let start = (least / step * parts).floor() + 1.0;
    let start = [start, start - 1.0].into_iter().find(|&number| edge(number) <= least).unwrap_or(start - 2.0);
    let mut edges = vec![edge(start)];
    while edges.len() < 2 || edges[edges.len() - 1] <= most && edges.len() <= 2 * BINS as usize {
        edges.push(edge(start + edges.len() as f64));
    }
    let (inner, mut counts) = (&edges[1..edges.len() - 1], vec![0; edges.len() - 1]);
    let mut bin = 0;
    marks.for_each(|(place, count)| {
        // Marks mostly come in order.
        if place < edges[bin] || place >= edges[bin + 1] {
            bin = inner.partition_point(|&edge| edge <= place);
        }
        counts[bin] += count;
    });
    let bin = |(edges, count): (&[f64], u64)| Bin { from: axis.show(edges[0]), to: axis.show(edges[1]), count };
    edges.windows(2).zip(counts).map(bin).collect()
}

/// A few marks that stand for many. Memory is short by now, so it takes them a piece at a time.
pub(super) fn outline(mut marks: impl Iterator<Item = Mark>) -> Vec<Mark> {
    let pieces = std::iter::repeat_with(|| thin(marks.by_ref().take(128 * MARKS).collect()));
    thin(pieces.take_while(|piece| !piece.is_empty()).flatten().collect())
}

/// Replaces each run of marks of about the same weight by its middle.
fn thin(mut marks: Vec<Mark>) -> Vec<Mark> {
    marks.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
    let weight = marks.iter().map(|(_, count)| count).sum::<u64>().div_ceil(MARKS as u64);
    let mut thinned: Vec<Mark> = Vec::new();
    for (place, count) in marks {
        match thinned.last_mut().filter(|run| run.1 + count <= weight) {
            Some(run) => *run = (if run.1 < weight / 2 { place } else { run.0 }, run.1 + count),
            None => thinned.push((place, count)),
        }
    }
    thinned
}

impl Axis {
    /// As a fraction.
    fn width(self, least: f64, most: f64) -> (f64, f64) {
        // Edges that are closer than this could be the same float.
        let wanted = (most / BINS - least / BINS).max(least.abs().max(most.abs()) * 1e-15);
        let days = || (round_up((wanted / DAY).max(1.0)).0 * DAY, 1.0);
        match self {
            Self::Whole => round_up(wanted.max(1.0)),
            Self::Fractional if least == most => round_up(least.abs().max(1e-300) / 10.0),
            Self::Fractional => round_up(wanted.max(1e-300)),
            Self::Date => days(),
            Self::Timestamp | Self::Instant => {
                let seconds = [1, 5, 15, 60, 300, 900, 3_600, 10_800, 21_600].map(|it| f64::from(it) * SECOND);
                seconds.into_iter().find(|&width| width >= wanted).map_or_else(days, |width| (width, 1.0))
            }
        }
    }

    fn show(self, place: f64) -> Value {
        match self {
            Self::Whole | Self::Fractional => crate::measure::canonical(Cell::Float(place)),
            Self::Date => Cell::Date((place / DAY) as i32),
            Self::Timestamp => Cell::Timestamp(place as i64),
            Self::Instant => Cell::Instant(place as i64),
        }
        .to_json()
    }
}

/// To 1, 2 or 5 times a power of ten, as a fraction of whole numbers.
fn round_up(width: f64) -> (f64, f64) {
    let power = width.log10().floor() as i32;
    let (above, below) = (10_f64.powi(power.max(0)), 10_f64.powi(-power.min(0)));
    let factor = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * above / below >= width).unwrap_or(10.0);
    (factor * above, below)
}
