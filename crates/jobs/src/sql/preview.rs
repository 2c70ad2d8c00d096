//! Counts a statement's rows, and keeps the first ones for the outputs.

use jobgrid_model::{Values, limits};
use serde_json::Value;

use crate::{
    Mask,
    database::{QueryError, Row},
    rows::distinct_names,
};

/// What the outputs need besides the rows.
const OTHER_BYTES: usize = 100;

/// By default it only counts.
#[derive(Default)]
pub(super) struct Preview {
    pub row_count: u64,
    keeps_rows: bool,
    names: Vec<String>,
    rows: Vec<Value>,
    bytes: usize,
    has_ended: bool,
}

impl Preview {
    pub fn keeping_rows() -> Self {
        Self { keeps_rows: true, ..Self::default() }
    }

    pub fn add(&mut self, row: &dyn Row, mask: &Mask) -> Result<(), QueryError> {
        // Of a procedure's results, the last one with rows counts.
        if self.has_ended {
            *self = Self { keeps_rows: self.keeps_rows, ..Self::default() };
        }
        let is_next = self.kept() == self.row_count;
        self.row_count += 1;
        if !(self.keeps_rows && is_next && self.rows.len() < limits::PREVIEW_ROWS) {
            return Ok(());
        }
        if self.names.is_empty() {
            self.names = distinct_names(&row.names(), str::to_owned);
        }
        let row: Values = self.names.iter().cloned().zip(row.values()?).collect();
        // The limit applies after masking, which can lengthen a row.
        self.bytes += mask.json(row.clone().into()).to_string().len() + ",".len();
        if self.bytes + OTHER_BYTES <= limits::OUTPUT_BYTES {
            self.rows.push(row.into());
        }
        Ok(())
    }

    pub fn end_result(&mut self) {
        self.has_ended = true;
    }

    pub fn kept(&self) -> u64 {
        self.rows.len() as u64
    }

    pub fn into_outputs(self, rows_affected: u64) -> Values {
        let outputs: [(_, Value); 3] =
            [("rows", self.rows.into()), ("row_count", self.row_count.into()), ("rows_affected", rows_affected.into())];
        outputs.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }
}
