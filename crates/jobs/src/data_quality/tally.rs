//! What one rule has found.

use std::sync::Arc;

use jobgrid_model::Values;

use crate::{
    Job, Mask,
    measure::shown,
    rows::{Batch, Cell, Column},
};

const SAMPLE_ROWS: usize = 5;

#[derive(Default)]
pub(super) struct Tally {
    pub failing_rows: u64,
    pub sample: Vec<Values>,
    /// For a check of the whole table, whether it passed and what it found.
    pub verdict: Option<(bool, String)>,
}

impl Tally {
    pub fn of_table(passed: bool, found: String) -> Self {
        Self { verdict: Some((passed, found)), ..Self::default() }
    }
}

/// Counts failing rows, and keeps the first few.
pub(super) struct Sampler {
    pub tally: Tally,
    /// The names that a sample shows, by their places in a batch.
    shown: Vec<(usize, String)>,
    mask: Arc<Mask>,
}

impl Sampler {
    pub fn new(columns: &[Column], places: impl Iterator<Item = usize>, job: &Job) -> Self {
        let shown = places.map(|place| (place, job.mask.text(&columns[place].name))).collect();
        Self { tally: Tally::default(), shown, mask: job.mask.clone() }
    }

    pub fn fail(&mut self, batch: &Batch, row: usize) {
        self.fail_with(|place| Some(batch.vectors[place].get(row)));
    }

    /// For a row of which only some cells are at hand.
    pub fn fail_with<'a>(&mut self, cell_at: impl Fn(usize) -> Option<Cell<'a>>) {
        self.tally.failing_rows += 1;
        if self.tally.sample.len() < SAMPLE_ROWS {
            let entry = |(place, name): &(usize, String)| Some((name.clone(), shown(cell_at(*place)?, &self.mask)));
            self.tally.sample.push(self.shown.iter().filter_map(entry).collect());
        }
    }
}
