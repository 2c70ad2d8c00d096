//! Counts of values that fit in 64 bits. They are sorted, which misses the cache far less than hashing would.

use crate::rows::Cell;

/// What a key stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Unit {
    Bool,
    /// With this many digits after the point.
    Decimal(u8),
    Float,
    Date,
    Timestamp,
    Instant,
}

impl Unit {
    /// A key that sorts as the value does.
    #[inline(always)]
    pub fn key(cell: Cell<'_>) -> Option<(Self, i64)> {
        Some(match cell {
            Cell::Bool(flag) => (Self::Bool, flag.into()),
            Cell::Integer(digits) => (Self::Decimal(0), digits),
            Cell::Decimal { digits, scale } => (Self::Decimal(scale), digits),
            Cell::Float(number) if number.is_finite() => (Self::Float, mirror(number.to_bits() as i64)),
            Cell::Date(days) => (Self::Date, days.into()),
            Cell::Timestamp(micros) => (Self::Timestamp, micros),
            Cell::Instant(micros) => (Self::Instant, micros),
            _ => return None,
        })
    }

    pub fn cell(self, key: i64) -> Cell<'static> {
        match self {
            Self::Bool => Cell::Bool(key != 0),
            Self::Decimal(0) => Cell::Integer(key),
            Self::Decimal(scale) => Cell::Decimal { digits: key, scale },
            Self::Float => Cell::Float(f64::from_bits(mirror(key) as u64)),
            Self::Date => Cell::Date(key as i32),
            Self::Timestamp => Cell::Timestamp(key),
            Self::Instant => Cell::Instant(key),
        }
    }
}

/// The bits of negative floats run backwards.
fn mirror(bits: i64) -> i64 {
    bits ^ ((bits >> 63) & i64::MAX)
}

pub(super) struct Counts {
    pub unit: Unit,
    /// Keys that are not yet counted.
    waiting: Vec<i64>,
    /// Each key once, in order, with its count.
    sorted: Vec<(i64, u64)>,
}

impl Counts {
    pub fn new(unit: Unit) -> Self {
        Self { unit, waiting: Vec::new(), sorted: Vec::new() }
    }

    #[inline(always)]
    pub fn add(&mut self, key: i64) {
        self.waiting.push(key);
    }

    /// Merging reads all that is sorted, so the more there is, the more may wait.
    pub fn settle_if_over(&mut self, least: usize) {
        if self.waiting.len() >= least.max((self.sorted.len() / 2).min(1 << 20)) {
            self.settle();
        }
    }

    pub fn settle(&mut self) -> &[(i64, u64)] {
        let Self { waiting, sorted, .. } = self;
        let fresh = count(waiting);
        waiting.clear();
        if sorted.last().zip(fresh.first()).is_none_or(|(old, new)| old.0 < new.0) {
            sorted.extend(fresh);
            return sorted;
        }

        // Merged from the back and in place, without a branch that would be guessed wrong half of the time.
        let (mut old, mut new) = (sorted.len(), fresh.len());
        sorted.extend_from_slice(&fresh);
        let mut place = sorted.len();
        while old > 0 && new > 0 {
            let ((old_key, old_count), (new_key, new_count)) = (sorted[old - 1], fresh[new - 1]);
            let (takes_old, takes_new) = (old_key >= new_key, new_key >= old_key);
            place -= 1;
            sorted[place] = (old_key.max(new_key), old_count * u64::from(takes_old) + new_count * u64::from(takes_new));
            (old, new) = (old - usize::from(takes_old), new - usize::from(takes_new));
        }
        sorted[..new].copy_from_slice(&fresh[..new]);
        // Each key that was known already has left a gap.
        sorted.drain(old + new..place);
        sorted
    }

    pub fn bytes(&self) -> usize {
        // What waits is counted at the size that it will have.
        (self.sorted.len() + self.waiting.len()) * size_of::<(i64, u64)>()
    }
}

/// Each key once, in order, with its count. Keys that lie close together need no sorting.
fn count(keys: &mut [i64]) -> Vec<(i64, u64)> {
    let (least, most) = keys.iter().fold((i64::MAX, i64::MIN), |(least, most), &key| (least.min(key), most.max(key)));
    let mut counted = Vec::with_capacity(keys.len());
    if most.abs_diff(least) < 4 * keys.len() as u64 {
        let mut counts = vec![0_u32; most.abs_diff(least) as usize + 1];
        keys.iter().for_each(|key| counts[key.abs_diff(least) as usize] += 1);
        counted.extend((least..=most).zip(counts).filter(|(_, n)| *n > 0).map(|(key, n)| (key, u64::from(n))));
    } else {
        keys.sort_unstable();
        counted.extend(keys.chunk_by(i64::eq).map(|run| (run[0], run.len() as u64)));
    }
    counted
}
