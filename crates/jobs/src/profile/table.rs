//! The columns of one table, within one budget of memory.

use std::sync::Arc;

use indexmap::IndexMap;
use jobgrid_model::catalog::ColumnProfile;
use rayon::prelude::*;

use super::column::Counter;
use crate::{
    Mask,
    rows::{Batch, Column},
};

/// A column whose figures are estimates anyway keeps no more than this.
const BYTES_FOR_ESTIMATES: usize = 8_000_000;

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
        self.counters.par_iter_mut().zip(&batch.vectors).for_each(|(counter, vector)| {
            counter.add(vector);
            if counter.is_estimated() && counter.bytes() > BYTES_FOR_ESTIMATES || counter.is_full() {
                counter.make_room();
            }
        });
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
        self.counters.into_par_iter().with_max_len(1).map(Counter::finish).collect::<Vec<_>>().into_iter().collect()
    }
}
