//! Which rows a Rule has dealt with, in eight bytes each.

use std::collections::HashMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use jobgrid_model::{Values, limits};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub(super) type Fingerprint = u64;

/// The order of a row's columns doesn't count.
pub(super) fn fingerprint(row: &Values) -> Fingerprint {
    let mut row = Value::from(row.clone());
    row.sort_all_objects();
    Sha256::digest(row.to_string()).iter().take(8).fold(0, |print, &byte| print << 8 | u64::from(byte))
}

pub(super) struct Seen {
    /// From the last run, with how many such rows there were.
    earlier: HashMap<Fingerprint, u32>,
    /// This run's rows that need nothing more. A row that has gone is forgotten, and is new if it comes back.
    settled: Vec<Fingerprint>,
    rows: usize,
    /// Mixed into the fingerprints of rows that didn't match, so that they are tested again when the question changes.
    question: Fingerprint,
}

impl Seen {
    pub fn from_state(state: &Value, question: Fingerprint) -> Self {
        let bytes = state["seen"].as_str().and_then(|text| BASE64_STANDARD.decode(text).ok()).unwrap_or_default();
        let mut earlier = HashMap::with_capacity(bytes.len() / 8);
        for print in bytes.as_chunks().0 {
            *earlier.entry(u64::from_be_bytes(*print)).or_default() += 1;
        }
        Self { earlier, settled: Vec::new(), rows: 0, question }
    }

    /// Call it once for each row.
    pub fn is_unchanged(&mut self, print: Fingerprint) -> Result<bool, String> {
        self.rows += 1;
        if self.rows > limits::REMEMBERED_ROWS {
            let limit = limits::REMEMBERED_ROWS;
            return Err(format!("`only_changed` remembers no more than {limit} rows; narrow the query"));
        }
        for print in [print, print ^ self.question] {
            if let Some(count @ 1..) = self.earlier.get_mut(&print) {
                *count -= 1;
                self.settle(print);
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn settle_unmatched(&mut self, print: Fingerprint) {
        self.settle(print ^ self.question);
    }

    pub fn settle(&mut self, print: Fingerprint) {
        self.settled.push(print);
    }

    pub fn into_state(self) -> Value {
        let bytes: Vec<u8> = self.settled.into_iter().flat_map(u64::to_be_bytes).collect();
        json!({"seen": BASE64_STANDARD.encode(bytes)})
    }
}
