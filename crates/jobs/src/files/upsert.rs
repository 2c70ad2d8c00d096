//! Finds the rows that an upsert replaces, in bounded memory.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    sync::Arc,
};

use futures::TryStreamExt;

use super::{pieces::blocking, table::Table};
use crate::rows::{Batch, Cell};

/// More new rows than this are compared in several rounds.
const KEYS_AT_ONCE: u64 = 1_500_000;

/// The rows that are in the file, or the new ones.
pub(super) struct Part<'a> {
    pub table: &'a Table,
    /// For each column of the file that is written, which of this table's it is.
    pub columns: Vec<Option<usize>>,
}

/// One bit for each row of the parts, counted through.
#[derive(Clone, Default)]
pub(super) struct Outdated(Arc<Vec<u64>>);

/// One round, over a share of the keys.
#[derive(Default)]
struct Round {
    /// Together they give 128 bits, so that no two keys are mistaken for each other.
    hashers: [RandomState; 2],
    latest: HashMap<(u64, u64), u64>,
    outdated: Vec<u64>,
}

impl Outdated {
    /// The last part holds the new rows, and `key` counts its table's columns.
    pub async fn find(parts: &[Part<'_>], key: &[usize]) -> Result<Self, String> {
        let Some(new) = parts.last().filter(|_| !key.is_empty()) else { return Ok(Self::default()) };
        let places: Vec<_> = key.iter().filter_map(|&at| new.columns.iter().position(|&one| one == Some(at))).collect();
        let all_rows: u64 = parts.iter().map(|part| part.table.rows).sum();
        let mut round = Round { outdated: vec![0; all_rows.div_ceil(64) as usize], ..Round::default() };
        let rounds = new.table.rows.div_ceil(KEYS_AT_ONCE);
        for share in 0..rounds {
            round.latest.clear();
            let mut end = all_rows;
            for part in parts.iter().rev() {
                let is_new = std::ptr::eq(part, new);
                let columns: Vec<_> =
                    places.iter().filter_map(|&at| part.table.columns.get(part.columns[at]?)).collect();
                let mut batches = part.table.rows_of(&columns)?.batches;
                end -= part.table.rows;
                let mut next = end;
                while let Some(batch) = batches.try_next().await? {
                    let first = next;
                    next += batch.rows() as u64;
                    round =
                        blocking(move || round.compare(&batch, first, is_new, (share, rounds)).map(|()| round)).await?;
                }
            }
        }
        Ok(Self(round.outdated.into()))
    }

    pub fn holds(&self, row: u64) -> bool {
        self.0.get((row / 64) as usize).is_some_and(|bits| bits >> (row % 64) & 1 == 1)
    }
}

impl Round {
    fn compare(&mut self, keys: &Batch, first: u64, is_new: bool, (share, shares): (u64, u64)) -> Result<(), String> {
        for (at, row) in (0..keys.rows()).zip(first..) {
            let key: Option<Vec<_>> = keys.vectors.iter().map(|vector| spell(vector.get(at))).collect();
            if is_new && key.is_none() {
                return Err("a row has a null in its `key`, so an upsert can't tell which row it is".to_owned());
            }
            let hash = (self.hashers[0].hash_one(&key), self.hashers[1].hash_one(&key));
            let outdated = match (hash.0 % shares == share, is_new) {
                (false, _) => None,
                (true, true) => self.latest.insert(hash, row),
                (true, false) => self.latest.contains_key(&hash).then_some(row),
            };
            if let Some(row) = outdated {
                self.outdated[(row / 64) as usize] |= 1 << (row % 64);
            }
        }
        Ok(())
    }
}

/// The same for equal values, though the two sides' columns may be of different kinds.
fn spell(cell: Cell<'_>) -> Option<String> {
    let text = cell.to_string();
    Some(match cell {
        Cell::Null => return None,
        Cell::Timestamp(_) => text.trim_end_matches(" 00:00:00").to_owned(),
        Cell::Float(number) => number.to_string(),
        Cell::Decimal { .. } | Cell::LongNumber(_) if text.contains('.') => {
            text.trim_end_matches('0').trim_end_matches('.').to_owned()
        }
        _ => text,
    })
}
