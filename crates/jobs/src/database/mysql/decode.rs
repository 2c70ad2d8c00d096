//! Reads the text that MySQL sends for each value.

use sqlx::{Row, mysql::MySqlRow};

use super::without_zerofill;
use crate::{
    database::QueryError,
    rows::{Batch, Cell, Column, Kind},
};

pub(super) fn is_single(column: &Column) -> bool {
    column.type_name.starts_with("float")
}

pub(super) fn push_row(row: &MySqlRow, columns: &[Column], batch: &mut Batch) -> Result<(), QueryError> {
    for (at, (column, vector)) in columns.iter().zip(&mut batch.vectors).enumerate() {
        vector.push(row.try_get_unchecked::<Option<&[u8]>, _>(at)?.map_or(Cell::Null, |bytes| cell(bytes, column)));
    }
    Ok(())
}

fn cell<'a>(bytes: &'a [u8], column: &Column) -> Cell<'a> {
    let Some(text) = (column.kind != Kind::Bytes).then(|| str::from_utf8(bytes).ok()).flatten() else {
        return Cell::Bytes(bytes);
    };
    let read = match column.kind {
        Kind::Bool if matches!(text, "0" | "1") => Some(Cell::Bool(text == "1")),
        Kind::Bool | Kind::Integer | Kind::Decimal(_) => Cell::parse_number(without_zerofill(text)),
        Kind::Float if is_single(column) => text.parse().ok().map(Cell::of_single),
        Kind::Float => text.parse().ok().map(Cell::Float),
        Kind::Date | Kind::Timestamp => Cell::parse_time(text),
        Kind::Instant => instant(text),
        _ => None,
    };
    read.unwrap_or(Cell::Text(text))
}

fn instant(seconds: &str) -> Option<Cell<'static>> {
    let micros = match Cell::parse_number(seconds)? {
        Cell::Integer(seconds) => seconds.checked_mul(1_000_000)?,
        Cell::Decimal { digits, scale } => digits.checked_mul(10_i64.pow(6_u32.checked_sub(scale.into())?))?,
        _ => return None,
    };
    Some(if micros == 0 { Cell::Text("0000-00-00 00:00:00") } else { Cell::Instant(micros) })
}
