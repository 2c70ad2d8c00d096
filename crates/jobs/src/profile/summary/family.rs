//! The values of a column that compare with each other: its numbers, its times or its texts.

use std::{cmp::Ordering, collections::BTreeMap};

use serde_json::Value;

use super::moments::Moments;
use crate::{
    Mask,
    measure::{Dictionary, as_moment, order, shown, shown_start},
    profile::{
        column::{Counted, Spelled},
        counts::Unit,
        histogram::{Axis, Mark},
    },
    rows::Cell,
};

pub(super) const NUMBERS: usize = 0;
const TIMES: usize = 1;
pub(super) const TEXTS: usize = 2;

/// A value that outlives the counts.
#[derive(Clone, PartialEq)]
pub(super) enum Kept {
    Short(Unit, i64),
    LongNumber(Vec<u8>),
    Text(Vec<u8>),
}

#[derive(Default)]
pub(super) struct Family {
    pub count: u64,
    pub range: Option<(Kept, Kept)>,
    pub moments: Moments,
    /// The histogram's axis, the least and the most on it, and the outline of the values that were dropped.
    pub axis: Option<Axis>,
    pub ends: Option<(f64, f64)>,
    pub marks: Vec<Mark>,
}

pub(super) fn of(unit: Unit) -> usize {
    if matches!(unit, Unit::Date | Unit::Timestamp | Unit::Instant) { TIMES } else { NUMBERS }
}

/// Where the values of one family are on its histogram's axis.
pub(super) fn marks(values: &mut Counted, family: usize) -> impl Iterator<Item = Mark> {
    let short = values.short.iter_mut().filter(move |counts| of(counts.unit) == family).flat_map(|counts| {
        let unit = counts.unit;
        counts.settle().iter().map(move |&(key, count)| (place(unit, key), count))
    });
    let long_numbers = (family == NUMBERS).then(|| long_numbers(&values.long_numbers));
    let lengths = (family == TEXTS).then(|| lengths(&values.texts));
    short.chain(long_numbers.into_iter().flatten()).chain(lengths.into_iter().flatten())
}

#[inline]
fn place(unit: Unit, key: i64) -> f64 {
    match unit {
        Unit::Timestamp | Unit::Instant | Unit::Bool | Unit::Decimal(0) => key as f64,
        Unit::Date => as_moment(unit.cell(key)).unwrap_or_default() as f64,
        Unit::Decimal(_) | Unit::Float => unit.cell(key).to_f64().unwrap_or_default(),
    }
}

fn long_numbers(numbers: &Dictionary) -> impl Iterator<Item = Mark> + Clone {
    let nearest = |key| long_number(key).to_f64().unwrap_or_default().clamp(f64::MIN, f64::MAX);
    numbers.entries().map(move |(key, count)| (nearest(key), count))
}

fn long_number(key: &[u8]) -> Cell<'_> {
    Cell::LongNumber(str::from_utf8(key).unwrap_or_default())
}

fn lengths(texts: &Dictionary) -> impl Iterator<Item = Mark> {
    let mut lengths = BTreeMap::<u64, u64>::new();
    texts.entries().for_each(|(key, count)| *lengths.entry(Spelled(key).length()).or_default() += count);
    lengths.into_iter().map(|(length, count)| (length as f64, count))
}

impl Family {
    pub fn add_short(&mut self, unit: Unit, sorted: &[(i64, u64)]) {
        let Some((&(least, _), &(most, _))) = sorted.first().zip(sorted.last()) else { return };
        self.count += sorted.iter().map(|(_, count)| count).sum::<u64>();
        let axis = match unit {
            Unit::Bool | Unit::Decimal(0) => Axis::Whole,
            Unit::Decimal(_) | Unit::Float => Axis::Fractional,
            Unit::Date => Axis::Date,
            Unit::Timestamp => Axis::Timestamp,
            Unit::Instant => Axis::Instant,
        };
        self.widen(Kept::Short(unit, least), Kept::Short(unit, most));
        self.lengthen(axis, [least, most].map(|key| place(unit, key)));
        match unit {
            Unit::Decimal(scale) => self.moments.merge(Moments::of_decimals(sorted, scale)),
            Unit::Float => self.moments.merge(Moments::of_floats(sorted.iter().map(|&(key, n)| (place(unit, key), n)))),
            _ => {}
        }
    }

    pub fn add_long_numbers(&mut self, numbers: &Dictionary) {
        let keys = || numbers.entries().map(|(key, _)| key);
        let by_value =
            |left: &&[u8], right: &&[u8]| order(long_number(left), long_number(right)).unwrap_or(Ordering::Equal);
        let Some((least, most)) = keys().min_by(by_value).zip(keys().max_by(by_value)) else { return };
        self.count += numbers.entries().map(|(_, count)| count).sum::<u64>();
        self.widen(Kept::LongNumber(least.to_vec()), Kept::LongNumber(most.to_vec()));
        self.lengthen(Axis::Fractional, long_numbers(numbers).map(|(place, _)| place));
        self.moments.merge(Moments::of_floats(long_numbers(numbers)));
    }

    pub fn add_texts(&mut self, texts: &Dictionary) {
        let Some(first) = texts.entries().next().map(|(key, _)| Spelled(key).sortable()) else { return };
        let (mut least, mut most, mut shortest, mut longest) = (first, first, u64::MAX, 0);
        for (key, count) in texts.entries() {
            let (length, key) = (Spelled(key).length(), Spelled(key).sortable());
            (least, most, shortest, longest) =
                (least.min(key), most.max(key), shortest.min(length), longest.max(length));
            self.count += count;
        }
        self.widen(Kept::Text(least.1.to_vec()), Kept::Text(most.1.to_vec()));
        self.lengthen(Axis::Whole, [shortest as f64, longest as f64]);
    }

    fn widen(&mut self, least: Kept, most: Kept) {
        self.range = Some(match self.range.take() {
            None => (least, most),
            Some((min, max)) => (std::cmp::min_by(min, least, Kept::order), std::cmp::max_by(max, most, Kept::order)),
        });
    }

    fn lengthen(&mut self, axis: Axis, places: impl IntoIterator<Item = f64>) {
        self.axis = self.axis.filter(|axis| !matches!(axis, Axis::Whole | Axis::Date)).or(Some(axis));
        for place in places {
            self.ends = Some(self.ends.map_or((place, place), |(least, most)| (least.min(place), most.max(place))));
        }
    }
}

impl Kept {
    /// Numbers, then times, then texts.
    pub fn order(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Text(left), Self::Text(right)) => left.cmp(right),
            _ => self
                .family()
                .cmp(&other.family())
                .then_with(|| order(self.cell(), other.cell()).unwrap_or(Ordering::Equal)),
        }
    }

    pub fn show(&self, mask: &Mask) -> Value {
        match self {
            Self::Text(key) if Spelled(key).is_cut() => shown_start(Spelled(key).text(), mask),
            _ => shown(self.cell(), mask),
        }
    }

    fn family(&self) -> usize {
        match self {
            Self::Short(unit, _) => of(*unit),
            Self::LongNumber(_) => NUMBERS,
            Self::Text(_) => TEXTS,
        }
    }

    fn cell(&self) -> Cell<'_> {
        match self {
            Self::Short(unit, key) => unit.cell(*key),
            Self::LongNumber(key) => long_number(key),
            Self::Text(key) => Cell::Text(Spelled(key).text()),
        }
    }
}
