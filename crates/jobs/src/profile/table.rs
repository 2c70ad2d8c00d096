//! The columns of one table, within one budget of memory.

use std::sync::{Arc, Mutex, PoisonError};

use indexmap::IndexMap;
use jobgrid_model::catalog::ColumnProfile;

use super::column::Counter;
use crate::{
    Mask,
    rows::{Batch, Column},
};

/// A column whose figures are estimates anyway keeps no more than this.
const BYTES_FOR_ESTIMATES: usize = 8_000_000;
/// A column that holds this much is worth a thread.
const BYTES_FOR_A_THREAD: usize = 1_000_000;

pub(super) struct Profiler {
    counters: Vec<Counter>,
    budget: usize,
}

impl Profiler {
    pub fn new(columns: &[Column], budget: usize, mask: &Arc<Mask>) -> Self {
        // What waits to be sorted takes a small part of the budget, however many columns there are.
        let waiting = (budget / 16 / size_of::<i64>() / columns.len().max(1)).clamp(64, 1 << 15);
        Self { counters: columns.iter().map(|column| Counter::new(column, waiting, mask.clone())).collect(), budget }
    }

    pub fn take(&mut self, batch: &Batch) -> Result<(), String> {
        for (counter, vector) in self.counters.iter_mut().zip(&batch.vectors) {
            counter.add(vector);
            if counter.is_estimated() && counter.bytes() > BYTES_FOR_ESTIMATES || counter.is_full() {
                counter.make_room();
            }
        }
        let mut used: usize = self.counters.iter().map(Counter::bytes).sum();
        let mut is_tight = used > self.budget;
        // Columns that are estimates already give way first, and then the largest.
        let fair = self.budget / 4 / self.counters.len().max(1);
        let turn = |counter: &&mut Counter| (counter.is_estimated() && counter.bytes() > fair, counter.bytes());
        while is_tight && let Some(counter) = self.counters.iter_mut().max_by_key(turn) {
            used -= counter.bytes();
            counter.make_room();
            is_tight = used > self.budget;
        }
        Ok(())
    }

    pub fn finish(self) -> IndexMap<String, ColumnProfile> {
        let large = self.counters.iter().filter(|counter| counter.bytes() > BYTES_FOR_A_THREAD).count();
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(large);
        let mut by_size: Vec<_> = self.counters.into_iter().enumerate().collect();
        by_size.sort_by_key(|(_, counter)| counter.bytes());
        let waiting = Mutex::new(by_size);
        let work = || -> Vec<_> {
            let next = || waiting.lock().unwrap_or_else(PoisonError::into_inner).pop();
            std::iter::from_fn(next).map(|(place, counter)| (place, counter.finish())).collect()
        };
        let mut finished = std::thread::scope(|scope| {
            let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
            let mut finished = work();
            finished.extend(
                others.into_iter().flat_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            );
            finished
        });
        finished.sort_by_key(|(place, _)| *place);
        finished.into_iter().map(|(_, column)| column).collect()
    }
}
