//! A short stand-in for a row, by which it is known again.

use std::io::Write;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::rows::{Batch, Cell, Digits};

/// 128 bits, as hex.
pub(super) type Fingerprint = String;

pub(super) fn of_bytes(bytes: &[u8]) -> Fingerprint {
    hex::encode(&Sha256::digest(bytes)[..16])
}

/// Differs wherever a value does.
pub(super) fn exact(batch: &Batch, row: usize, columns: &[usize]) -> Fingerprint {
    of_row(batch, row, columns, |cell, out| drop(write!(out, "{}{cell}", u8::from(cell == Cell::Null))))
}

/// The same for a row and for its copy in any kind of target, whose types may spell the values otherwise.
pub(super) fn portable(batch: &Batch, row: usize, columns: &[usize]) -> Fingerprint {
    of_row(batch, row, columns, write_plainly)
}

fn of_row(batch: &Batch, row: usize, columns: &[usize], write: impl Fn(Cell, &mut Vec<u8>)) -> Fingerprint {
    let mut bytes = Vec::with_capacity(256);
    for &column in columns {
        write(batch.vectors[column].get(row), &mut bytes);
        bytes.extend_from_slice(&bytes.len().to_le_bytes());
    }
    of_bytes(&bytes)
}

fn write_plainly(cell: Cell, out: &mut Vec<u8>) {
    if let Some(micros) = cell.to_micros() {
        return out.extend_from_slice(&micros.to_le_bytes());
    }
    if let Some(number) = Digits::of(cell) {
        return drop(write!(out, "{number}"));
    }
    match cell {
        Cell::Text(text) => write_text(text.trim(), out),
        Cell::Bytes(bytes) => match str::from_utf8(bytes) {
            Ok(text) => write_plainly(Cell::Text(text), out),
            Err(_) => out.extend_from_slice(bytes),
        },
        _ => write_text(&cell.to_string(), out),
    }
}

fn write_text(text: &str, out: &mut Vec<u8>) {
    let is_any = |words: [&str; 2]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_any(["true", "t"]) || is_any(["false", "f"]) {
        write_plainly(Cell::Bool(is_any(["true", "t"])), out);
    } else if let Some(bytes) = text.strip_prefix("\\x").and_then(|digits| hex::decode(digits).ok()) {
        write_plainly(Cell::Bytes(&bytes), out);
    } else if let Some(Cell::Timestamp(micros)) = time_of_day(text) {
        out.extend_from_slice(&micros.to_le_bytes());
    } else if let Some(Ok(mut json)) = text.starts_with(['{', '[']).then(|| text.parse::<Value>()) {
        json.sort_all_objects();
        out.extend_from_slice(json.to_string().as_bytes());
    } else if text.len() == 36 {
        // It may be a UUID.
        out.extend(text.bytes().map(|byte| byte.to_ascii_lowercase()));
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}

fn time_of_day(text: &str) -> Option<Cell<'static>> {
    (text.get(2..3) == Some(":")).then(|| Cell::parse_time(&format!("0001-01-01 {text}")))?
}
