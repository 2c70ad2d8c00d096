//! The values that `unique` and `references` must remember. Those that don't fit in memory are dealt by their hash into
//! temporary files, each of which is then worked through in the same way, so the counts stay exact.

use std::{
    fs::File,
    hash::BuildHasher,
    io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write},
    path::PathBuf,
};

use foldhash::quality::RandomState;
use tokio_util::sync::CancellationToken;

use super::key_set::KeySet;
use crate::{
    Job,
    measure::canonical,
    rows::{Batch, Cell},
};

const FILES: usize = 16;
/// A dictionary holds less than 4 GB.
const MOST_BYTES: usize = 2_000_000_000;

/// A key is its cells as text, each after a byte that says what it is and before one that no UTF-8 has.
const TEXT: u8 = b't';
const NUMBER: u8 = b'n';
const END: u8 = u8::MAX;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ask {
    /// Remembers the key.
    Allow,
    /// Fails unless the key was allowed.
    IsAllowed,
    /// Remembers the key, and fails if it was known.
    IsNew,
}

pub(super) struct Keys {
    known: KeySet,
    budget: usize,
    /// Empty until the memory is full.
    files: Vec<BufWriter<File>>,
    dealer: RandomState,
    folder: PathBuf,
    stop: CancellationToken,
}

impl Keys {
    pub fn new(budget: usize, job: &Job) -> Self {
        // The files have no names, so nothing is left of them even after a crash.
        let folder = job.workspace.parent().unwrap_or(&job.workspace).to_owned();
        let (known, files, dealer) = Default::default();
        Self { known, budget: budget.min(MOST_BYTES), files, dealer, folder, stop: job.stop.clone() }
    }

    /// Takes a batch of the column that is referred to.
    pub fn allow(&mut self, batch: &Batch) -> Result<(), String> {
        self.check(Ask::Allow, batch, &[0], drop)
    }

    /// Rows with a null in their key pass. Those that go to a file fail only in [`Keys::finish`].
    pub fn check(
        &mut self,
        ask: Ask,
        batch: &Batch,
        places: &[usize],
        mut fail: impl FnMut(usize),
    ) -> Result<(), String> {
        // All are spelled first: to read a key that was just written, the processor waits for the last lookup to end.
        let (mut keys, mut spans) = (Vec::new(), Vec::with_capacity(batch.rows()));
        for row in 0..batch.rows() {
            let start = keys.len();
            if places.iter().all(|&place| spell(batch.vectors[place].get(row), ask, &mut keys)) {
                spans.push((row, start..keys.len()));
            }
        }
        for (row, span) in spans {
            if self.fails(ask, &keys[span]).map_err(explain)? {
                fail(row);
            }
        }
        Ok(())
    }

    /// Gives `fail` the key of each failing row that went to a file.
    pub fn finish(self, fail: &mut dyn FnMut(&[Cell<'_>])) -> Result<(), String> {
        self.work_through_files(fail).map_err(explain)
    }

    #[inline]
    fn fails(&mut self, ask: Ask, key: &[u8]) -> io::Result<bool> {
        if self.files.is_empty() {
            if ask == Ask::IsAllowed {
                return Ok(!self.known.contains(key));
            }
            let is_new = self.known.add(key);
            if is_new && self.known.bytes() > self.budget {
                let create = |_| tempfile::tempfile_in(&self.folder).map(BufWriter::new);
                self.files = (0..FILES).map(create).collect::<io::Result<_>>()?;
            }
            return Ok(ask == Ask::IsNew && !is_new);
        }
        if self.known.contains(key) {
            return Ok(ask == Ask::IsNew);
        }
        let file = &mut self.files[self.dealer.hash_one(key) as usize % FILES];
        [&[ask as u8][..], &(key.len() as u32).to_le_bytes(), key].iter().try_for_each(|part| file.write_all(part))?;
        Ok(false)
    }

    fn work_through_files(self, fail: &mut dyn FnMut(&[Cell<'_>])) -> io::Result<()> {
        let Self { known, budget, files, folder, stop, .. } = self;
        drop(known);
        for file in files {
            let mut file = BufReader::new(file.into_inner()?);
            file.rewind()?;
            let (known, files, dealer) = Default::default();
            let mut part = Self { known, budget, files, dealer, folder: folder.clone(), stop: stop.clone() };
            let (mut head, mut key) = ([0; 5], Vec::new());
            while !file.fill_buf()?.is_empty() {
                file.read_exact(&mut head)?;
                let [ask, length @ ..] = head;
                key.resize(u32::from_le_bytes(length) as usize, 0);
                file.read_exact(&mut key)?;
                if part.fails([Ask::Allow, Ask::IsAllowed, Ask::IsNew][usize::from(ask)], &key)? {
                    fail(&cells(&key));
                }
            }
            if stop.is_cancelled() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            part.work_through_files(fail)?;
        }
        Ok(())
    }
}

/// Adds a cell to a key, unless it is null. Between two tables, the text `7` is the number 7.
#[inline]
fn spell(cell: Cell<'_>, ask: Ask, key: &mut Vec<u8>) -> bool {
    let number = if ask == Ask::IsNew { NUMBER } else { TEXT };
    match canonical(cell) {
        Cell::Null => return false,
        Cell::Text(text) => {
            key.push(TEXT);
            key.extend_from_slice(text.as_bytes());
        }
        Cell::Integer(digits) => {
            key.push(number);
            // Faster than `write!`.
            serde_json::to_writer(&mut *key, &digits).ok();
        }
        other => {
            key.push(if other.to_f64().is_some() { number } else { TEXT });
            write!(key, "{other}").ok();
        }
    }
    key.push(END);
    true
}

fn cells(key: &[u8]) -> Vec<Cell<'_>> {
    let parts = key.split(|&byte| byte == END).filter_map(<[u8]>::split_first);
    let texts = parts.map(|(&kind, text)| (kind, str::from_utf8(text).unwrap_or_default()));
    texts.map(|(kind, text)| if kind == NUMBER { Cell::LongNumber(text) } else { Cell::Text(text) }).collect()
}

fn explain(error: io::Error) -> String {
    format!("the values that don't fit in memory can't be kept on disk: {error}; free some space, or raise `memory_mb`")
}
