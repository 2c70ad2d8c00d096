//! Writes rows for `COPY`. The server reads its binary format faster, and its text format takes every type.

use std::io::Write;

use super::decode::{EPOCH_DAYS, NEGATIVE};
use crate::rows::{Batch, Cell, Column, Kind};

/// The types that are written in binary.
#[derive(Clone, Copy)]
pub(super) enum Wire {
    Bool,
    Int2,
    Int4,
    Int8,
    Float4,
    Float8,
    Numeric,
    Date,
    Timestamp,
    Plain,
    Jsonb,
    Uuid,
}

impl Wire {
    pub fn of(column: &Column) -> Option<Self> {
        Some(match (column.kind, column.type_name.as_str()) {
            (_, "smallint") => Self::Int2,
            (_, "integer") => Self::Int4,
            (_, "real") => Self::Float4,
            (_, "jsonb") => Self::Jsonb,
            (Kind::Bool, _) => Self::Bool,
            (Kind::Integer, _) => Self::Int8,
            (Kind::Float, _) => Self::Float8,
            (Kind::Decimal(_), _) => Self::Numeric,
            (Kind::Date, _) => Self::Date,
            (Kind::Timestamp | Kind::Instant, _) => Self::Timestamp,
            (Kind::Text | Kind::Bytes | Kind::Json, _) => Self::Plain,
            (Kind::Uuid, _) => Self::Uuid,
            (Kind::Time | Kind::Other, _) => return None,
        })
    }
}

/// Nothing if a value is unusual, such as `infinity` or one out of range. The server then judges it as text.
pub(super) fn binary(batch: &Batch, wires: &[Wire], out: &mut Vec<u8>) -> Option<()> {
    for row in 0..batch.rows() {
        out.extend_from_slice(&(wires.len() as u16).to_be_bytes());
        for (wire, vector) in wires.iter().zip(&batch.vectors) {
            match (vector.get(row), wire) {
                (Cell::Null, _) => out.extend_from_slice(&(-1_i32).to_be_bytes()),
                (Cell::Text(text), Wire::Plain) => field(text.as_bytes(), out),
                (Cell::Bytes(bytes), Wire::Plain) => field(bytes, out),
                (Cell::Bool(flag), Wire::Bool) => field(&[flag.into()], out),
                (Cell::Integer(number), Wire::Int2) => field(&i16::try_from(number).ok()?.to_be_bytes(), out),
                (Cell::Integer(number), Wire::Int4) => field(&i32::try_from(number).ok()?.to_be_bytes(), out),
                (Cell::Integer(number), Wire::Int8) => field(&number.to_be_bytes(), out),
                (Cell::Integer(number), Wire::Numeric) => numeric(number, 0, out)?,
                (Cell::Decimal { digits, scale }, Wire::Numeric) => numeric(digits, scale, out)?,
                (Cell::Float(number), Wire::Float4) => field(&(number as f32).to_be_bytes(), out),
                (Cell::Float(number), Wire::Float8) => field(&number.to_be_bytes(), out),
                (Cell::Date(days), Wire::Date) => field(&(days - EPOCH_DAYS as i32).to_be_bytes(), out),
                (Cell::Timestamp(micros) | Cell::Instant(micros), Wire::Timestamp) => {
                    field(&(micros - EPOCH_DAYS * Cell::DAY_MICROS).to_be_bytes(), out);
                }
                (Cell::Text(text), Wire::Jsonb) => field(&[&[1], text.as_bytes()].concat(), out),
                (Cell::Text(text), Wire::Uuid) => {
                    field(&hex::decode(text.replace('-', "")).ok().filter(|bytes| bytes.len() == 16)?, out);
                }
                _ => return None,
            }
        }
    }
    Some(())
}

#[inline(always)]
fn field(value: &[u8], out: &mut Vec<u8>) {
    out.extend_from_slice(&(value.len() as u32).to_be_bytes());
    out.extend_from_slice(value);
}

#[inline(always)]
fn numeric(digits: i64, scale: u8, out: &mut Vec<u8>) -> Option<()> {
    let mut rest = digits.unsigned_abs().checked_mul([1, 1_000, 100, 10][usize::from(scale % 4)])?;
    // The four words of the head, and up to five groups of digits, are filled in from the end.
    let (mut words, mut start) = ([[0; 2]; 9], 9);
    while rest > 0 {
        start -= 1;
        words[start] = ((rest % 10_000) as u16).to_be_bytes();
        rest /= 10_000;
    }
    let groups = 9 - start as i16;
    let (weight, sign) = (groups - 1 - i16::from(scale.div_ceil(4)), if digits < 0 { NEGATIVE } else { 0 });
    words[start - 4..start].copy_from_slice(&[
        groups.to_be_bytes(),
        weight.to_be_bytes(),
        sign.to_be_bytes(),
        [0, scale],
    ]);
    field(words[start - 4..].as_flattened(), out);
    Some(())
}

pub(super) fn text(batch: &Batch, out: &mut Vec<u8>) -> std::io::Result<()> {
    for row in 0..batch.rows() {
        for vector in &batch.vectors {
            match vector.get(row) {
                Cell::Null => out.extend_from_slice(b"\\N"),
                Cell::Text(text) => text.bytes().for_each(|byte| match byte {
                    b'\\' | b'\t' => out.extend_from_slice(&[b'\\', byte]),
                    b'\n' => out.extend_from_slice(b"\\n"),
                    b'\r' => out.extend_from_slice(b"\\r"),
                    // Written so, a NUL is refused with its column's name.
                    0 => out.extend_from_slice(b"\\000"),
                    _ => out.push(byte),
                }),
                bytes @ Cell::Bytes(_) => write!(out, "\\{bytes}")?,
                other => write!(out, "{other}")?,
            }
            out.push(b'\t');
        }
        out.pop();
        out.push(b'\n');
    }
    Ok(())
}
