//! Reads the binary format of `COPY`, in which the server sends each row as one message.

use std::fmt::Write;

use chrono::{Datelike, NaiveDate};

use crate::rows::{Batch, Cell, Column, Kind, Vector};

/// A signature, no flags and no extension.
pub(super) const HEADER: &[u8] = b"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0";
pub(super) const TRAILER: &[u8] = b"\xff\xff";
/// PostgreSQL counts from 2000.
pub(super) const EPOCH_DAYS: i64 = 10_957;
pub(super) const NEGATIVE: u16 = 0x4000;

/// The years 1 to 9999, in days since 1970. Databases don't agree on how to write others.
const USUAL_DAYS: std::ops::Range<i64> = -719_162..2_932_897;
const DAYS_IN_400_YEARS: i64 = 146_097;
const BATCH_BYTES: usize = 1 << 20;

pub(super) struct Decoder<'a> {
    columns: &'a [Column],
    is_past_header: bool,
    /// Roughly what the rows since the last full batch take.
    bytes: usize,
}

impl<'a> Decoder<'a> {
    pub fn new(columns: &'a [Column]) -> Self {
        Self { columns, is_past_header: false, bytes: 0 }
    }

    pub fn push_row(&mut self, mut message: &[u8], batch: &mut Batch) -> Result<(), String> {
        if !std::mem::replace(&mut self.is_past_header, true) {
            message = message.get(HEADER.len()..).unwrap_or_default();
        }
        if message == TRAILER {
            return Ok(());
        }
        self.bytes += message.len() + 8 * self.columns.len();
        let mut rest = message.get(2..).unwrap_or_default();
        for (column, vector) in self.columns.iter().zip(&mut batch.vectors) {
            if push_field(&mut rest, column.kind, vector).is_none() {
                return Err(format!("column `{}` holds a value that is no {}", column.name, column.type_name));
            }
        }
        Ok(())
    }

    pub fn has_filled_batch(&mut self) -> bool {
        let is_full = self.bytes >= BATCH_BYTES;
        if is_full {
            self.bytes = 0;
        }
        is_full
    }
}

#[inline(always)]
fn push_field(rest: &mut &[u8], kind: Kind, vector: &mut Vector) -> Option<()> {
    let (length, after) = rest.split_first_chunk()?;
    let Ok(length) = usize::try_from(i32::from_be_bytes(*length)) else {
        *rest = after;
        vector.push(Cell::Null);
        return Some(());
    };
    let value;
    (value, *rest) = after.split_at_checked(length)?;
    match kind {
        Kind::Bool => vector.push(Cell::Bool(value != [0])),
        Kind::Integer => vector.push(Cell::Integer(integer(value)?)),
        Kind::Decimal(_) => push_numeric(value, vector)?,
        Kind::Float if length == 4 => vector.push(Cell::of_single(f32::from_be_bytes(value.try_into().ok()?))),
        Kind::Float => vector.push(Cell::Float(f64::from_be_bytes(value.try_into().ok()?))),
        Kind::Bytes => vector.push(Cell::Bytes(value)),
        Kind::Date => match integer(value)? + EPOCH_DAYS {
            days if USUAL_DAYS.contains(&days) => vector.push(Cell::Date(days as i32)),
            _ => vector.push(Cell::Text(&unusual_time(integer(value)?, kind)?)),
        },
        Kind::Timestamp | Kind::Instant => {
            let micros = integer(value)?.saturating_add(EPOCH_DAYS * Cell::DAY_MICROS);
            if !(USUAL_DAYS.start * Cell::DAY_MICROS..USUAL_DAYS.end * Cell::DAY_MICROS).contains(&micros) {
                vector.push(Cell::Text(&unusual_time(integer(value)?, kind)?));
            } else if kind == Kind::Instant {
                vector.push(Cell::Instant(micros));
            } else {
                vector.push(Cell::Timestamp(micros));
            }
        }
        Kind::Text | Kind::Time | Kind::Json | Kind::Uuid | Kind::Other => {
            vector.push(Cell::Text(str::from_utf8(value).ok()?));
        }
    }
    Some(())
}

#[inline(always)]
fn integer(value: &[u8]) -> Option<i64> {
    Some(match value.len() {
        2 => i16::from_be_bytes(value.try_into().ok()?).into(),
        4 => i32::from_be_bytes(value.try_into().ok()?).into(),
        _ => i64::from_be_bytes(value.try_into().ok()?),
    })
}

/// As PostgreSQL writes it.
#[cold]
fn unusual_time(stored: i64, kind: Kind) -> Option<String> {
    let (least, most) = if kind == Kind::Date { (i32::MIN.into(), i32::MAX.into()) } else { (i64::MIN, i64::MAX) };
    if stored == least || stored == most {
        return Some(if stored < 0 { "-infinity" } else { "infinity" }.to_owned());
    }
    let days = EPOCH_DAYS + if kind == Kind::Date { stored } else { stored.div_euclid(Cell::DAY_MICROS) };
    // The calendar repeats, which brings any year within chrono's range.
    let date = NaiveDate::from_epoch_days(days.rem_euclid(DAYS_IN_400_YEARS) as i32)?;
    let year = i64::from(date.year()) + 400 * days.div_euclid(DAYS_IN_400_YEARS);
    let (year, era) = if year < 1 { (1 - year, " BC") } else { (year, "") };
    let clock = Cell::Timestamp(stored.rem_euclid(Cell::DAY_MICROS)).to_string();
    let time = if kind == Kind::Date { "" } else { clock.trim_start_matches("1970-01-01") };
    let zone = if kind == Kind::Instant { "+00" } else { "" };
    Some(format!("{year:04}-{:02}-{:02}{time}{zone}{era}", date.month(), date.day()))
}

/// A numeric is groups of four digits, of which the first counts `10000^weight`.
#[inline(always)]
fn push_numeric(value: &[u8], vector: &mut Vector) -> Option<()> {
    let ([_, weight, sign, scale], groups) = value.as_chunks().0.split_first_chunk()?;
    let (weight, sign, scale) = (i16::from_be_bytes(*weight), u16::from_be_bytes(*sign), u16::from_be_bytes(*scale));
    let group = |at: i32| groups.get(at as usize).map_or(0, |group| u16::from_be_bytes(*group));
    let (weight, last) = (i32::from(weight), i32::from(weight) + i32::from(scale.div_ceil(4)));
    match sign {
        0 | NEGATIVE if last < 4 && scale <= 18 => {
            let padded = (0..=last).fold(0, |sum, at| sum * 10_000 + i64::from(group(at)));
            let digits = match scale % 4 {
                0 => padded,
                1 => padded / 1_000,
                2 => padded / 100,
                _ => padded / 10,
            };
            vector.push(Cell::Decimal { digits: if sign == 0 { digits } else { -digits }, scale: scale as u8 });
        }
        0 | NEGATIVE => {
            let mut text = format!("{}{}", if sign == 0 { "" } else { "-" }, if weight < 0 { 0 } else { group(0) });
            (1..=weight).try_for_each(|at| write!(text, "{:04}", group(at))).ok()?;
            let end = text.len() + usize::from(scale) + usize::from(scale > 0);
            text.push('.');
            (weight + 1..=last).try_for_each(|at| write!(text, "{:04}", group(at))).ok()?;
            vector.push(match Cell::parse_number(&text[..end])? {
                Cell::Integer(digits) => Cell::Decimal { digits, scale: 0 },
                other => other,
            });
        }
        0xD000 => vector.push(Cell::Float(f64::INFINITY)),
        0xF000 => vector.push(Cell::Float(f64::NEG_INFINITY)),
        _ => vector.push(Cell::Float(f64::NAN)),
    }
    Some(())
}
