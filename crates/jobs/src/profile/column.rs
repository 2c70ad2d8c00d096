//! Counts one column's values. Every figure but the nulls is worked out from those counts.

use std::{hash::BuildHasher, sync::Arc};

use jobgrid_model::catalog::ColumnProfile;

use super::{
    counts::{Counts, Unit},
    summary::Summary,
};
use crate::{
    Mask,
    measure::{Dictionary, SHOWN_BYTES, canonical},
    rows::{Cell, Column, Kind, Vector},
};

/// A dictionary holds less than 4 GB, and the next batch must still fit.
const FULL_DICTIONARY: usize = 2_000_000_000;

pub(super) struct Counter {
    column: Column,
    nulls: u64,
    values: Counted,
    /// How many keys may wait to be sorted.
    waiting: usize,
    /// Of the values that were dropped to make room.
    summary: Summary,
    mask: Arc<Mask>,
}

/// A column may hold values of several kinds, each with counts of its own.
#[derive(Default)]
pub(super) struct Counted {
    pub short: Vec<Counts>,
    /// Keys as [`Spelled`] reads them.
    pub texts: Dictionary,
    pub long_numbers: Dictionary,
    pub non_finite: Dictionary,
}

impl Counter {
    pub fn new(column: &Column, waiting: usize, mask: Arc<Mask>) -> Self {
        Self {
            column: column.clone(),
            nulls: 0,
            values: Counted::default(),
            waiting,
            summary: Summary::default(),
            mask,
        }
    }

    pub fn add(&mut self, vector: &Vector) {
        let values = &mut self.values;
        let is_text = matches!(self.column.kind, Kind::Text | Kind::Json | Kind::Other);
        for cell in vector.cells() {
            match cell {
                Cell::Null => self.nulls += 1,
                Cell::Text(text) if is_text && text.len() <= SHOWN_BYTES => drop(values.texts.add(text.as_bytes())),
                _ => values.add(canonical(cell)),
            }
        }
        values.short.iter_mut().for_each(|counts| counts.settle_if_over(self.waiting));
    }

    pub fn bytes(&self) -> usize {
        let Counted { short, texts, long_numbers, .. } = &self.values;
        short.iter().map(Counts::bytes).sum::<usize>() + texts.bytes() + long_numbers.bytes()
    }

    pub fn is_full(&self) -> bool {
        self.values.texts.bytes().max(self.values.long_numbers.bytes()) > FULL_DICTIONARY
    }

    pub fn is_estimated(&self) -> bool {
        self.summary.is_estimated()
    }

    /// Sums up the counts and drops them, which makes some of the figures estimates.
    pub fn make_room(&mut self) {
        self.summary.absorb_part(std::mem::take(&mut self.values));
    }

    pub fn finish(self) -> (String, ColumnProfile) {
        let Column { name, kind, type_name, .. } = self.column;
        (name, ColumnProfile { type_name, nulls: self.nulls, ..self.summary.finish(self.values, kind, &self.mask) })
    }
}

impl Counted {
    #[inline(always)]
    fn add(&mut self, cell: Cell<'_>) {
        let Some((unit, key)) = Unit::key(cell) else { return self.add_spelled(cell) };
        if let Some(counts) = self.short.iter_mut().find(|counts| counts.unit == unit) {
            return counts.add(key);
        }
        let mut counts = Counts::new(unit);
        counts.add(key);
        self.short.push(counts);
    }

    fn add_spelled(&mut self, cell: Cell<'_>) {
        match cell {
            Cell::LongNumber(text) => self.long_numbers.add(text.as_bytes()),
            Cell::Float(_) | Cell::Text("NaN" | "Infinity" | "-Infinity" | "infinity" | "-infinity") => {
                self.non_finite.add(cell.to_string().as_bytes())
            }
            Cell::Text(text) if text.len() <= SHOWN_BYTES => self.texts.add(text.as_bytes()),
            Cell::Text(text) => self.texts.add(&long_key(text, text.as_bytes(), text.chars().count())),
            Cell::Bytes(bytes) if 2 * bytes.len() + 2 > SHOWN_BYTES => {
                let start = Cell::Bytes(&bytes[..SHOWN_BYTES / 2]).to_string();
                self.texts.add(&long_key(&start, bytes, bytes.len()))
            }
            _ => self.texts.add(cell.to_string().as_bytes()),
        };
    }
}

/// A long value is known by its start, its length and a hash of the whole, so that it takes little room.
fn long_key(text: &str, whole: &[u8], length: usize) -> Vec<u8> {
    let mut key = text.as_bytes()[..text.floor_char_boundary(SHOWN_BYTES)].to_vec();
    // No UTF-8 has this byte.
    key.resize(SHOWN_BYTES, u8::MAX);
    key.extend((length as u64).to_le_bytes());
    key.extend(foldhash::quality::FixedState::default().hash_one(whole).to_le_bytes());
    key
}

/// A key of a column's texts: the text itself, or a long one's [`long_key`].
#[derive(Clone, Copy)]
pub(super) struct Spelled<'a>(pub &'a [u8]);

impl<'a> Spelled<'a> {
    /// In characters.
    #[inline]
    pub fn length(self) -> u64 {
        match self.0.get(SHOWN_BYTES..).and_then(<[u8]>::first_chunk) {
            Some(length) => u64::from_le_bytes(*length),
            None if self.0.is_ascii() => self.0.len() as u64,
            None => self.text().chars().count() as u64,
        }
    }

    /// Sorts as the key does, and nearly always by its first part alone.
    #[inline]
    pub fn sortable(self) -> (u64, &'a [u8]) {
        let start = self.0.first_chunk().copied();
        let padded = || std::array::from_fn(|at| self.0.get(at).copied().unwrap_or(0));
        (u64::from_be_bytes(start.unwrap_or_else(padded)), self.0)
    }

    /// All of it, or the start of a long one.
    pub fn text(self) -> &'a str {
        self.0[..self.0.len().min(SHOWN_BYTES)].utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }

    pub fn is_cut(self) -> bool {
        self.0.len() > SHOWN_BYTES
    }
}
