//! Cuts a file between records, looking only at its quotes and line ends.

use std::io::Read;

use memchr::{memchr, memchr_iter, memrchr2};

use super::Dialect;
use crate::files::{grid::PIECE_BYTES, location::Entry};

const LONGEST_RECORD: usize = 32_000_000;

/// Whole records.
pub(in crate::files) struct Block {
    pub(super) bytes: Vec<u8>,
    pub(super) first_line: u64,
    pub(super) dialect: Dialect,
}

pub(in crate::files) struct Blocks {
    text: Box<dyn Read>,
    dialect: Dialect,
    /// The start of the next block.
    rest: Vec<u8>,
    line: u64,
}

impl Blocks {
    pub fn open(entry: &Entry, dialect: Dialect) -> Result<Self, String> {
        Ok(Self { text: Box::new(entry.open_text()?), dialect, rest: Vec::new(), line: 1 })
    }

    pub fn next_block(&mut self) -> Result<Option<Block>, String> {
        let mut bytes = std::mem::take(&mut self.rest);
        let end = loop {
            if bytes.len() > LONGEST_RECORD {
                let (line, megabytes) = (self.line, LONGEST_RECORD / 1_000_000);
                return Err(format!("the record on line {line} is over {megabytes} MB; is a quote there left open?"));
            }
            if !self.read_more(&mut bytes).map_err(|error| error.to_string())? {
                break bytes.len();
            }
            if let Some(end) = end_of_last_record(&bytes, self.dialect.separator) {
                break end;
            }
        };
        self.rest = bytes.split_off(end);
        let first_line = self.line;
        self.line += count_lines(&bytes);
        Ok((!bytes.is_empty()).then_some(Block { bytes, first_line, dialect: self.dialect }))
    }

    /// Says whether more may follow.
    fn read_more(&mut self, bytes: &mut Vec<u8>) -> std::io::Result<bool> {
        let mut filled = bytes.len();
        bytes.resize(PIECE_BYTES.max(2 * filled), 0);
        while filled < bytes.len() {
            match self.text.read(&mut bytes[filled..])? {
                0 => break,
                read => filled += read,
            }
        }
        let is_full = filled == bytes.len();
        bytes.truncate(filled);
        Ok(is_full)
    }
}

fn end_of_last_record(bytes: &[u8], separator: u8) -> Option<usize> {
    // A line feed may still follow.
    let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
    let (mut from, mut end) = (0, None);
    loop {
        let quote = memchr(b'"', &bytes[from..]).map(|at| from + at);
        end = memrchr2(b'\n', b'\r', &bytes[from..quote.unwrap_or(bytes.len())]).map(|at| from + at + 1).or(end);
        let Some(quote) = quote else { return end };
        let before = bytes[..quote].iter().rfind(|&&byte| byte != b' ');
        let opens = before.is_none_or(|byte| [separator, b'\n', b'\r'].contains(byte));
        match if opens { closing_quote(bytes, quote) } else { Some(quote) } {
            Some(last) => from = last + 1,
            None => return end,
        }
    }
}

pub(super) fn closing_quote(bytes: &[u8], opening: usize) -> Option<usize> {
    let mut at = opening;
    loop {
        at += 1 + memchr(b'"', &bytes[at + 1..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        at += 1;
    }
}

pub(super) fn count_lines(bytes: &[u8]) -> u64 {
    let lone_returns = memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    (memchr_iter(b'\n', bytes).count() + lone_returns.count()) as u64
}
