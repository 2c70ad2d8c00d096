//! Inserts of many rows each. `LOAD DATA LOCAL` is off on most servers, and turns errors into warnings.

use std::fmt::{self, Write};

use futures::TryStreamExt;
use sqlx::{AssertSqlSafe, Executor, MySqlConnection};

use crate::{
    database::{QueryError, tables::Loading},
    rows::Cell,
};

/// Well under the smallest usual `max_allowed_packet`.
const STATEMENT_BYTES: usize = 500_000;

pub(super) async fn load(connection: &mut MySqlConnection, loading: Loading<'_>) -> Result<u64, QueryError> {
    let Loading { into, mut batches, .. } = loading;
    let mut count = 0;
    while let Some(batch) = batches.try_next().await? {
        let mut rows = (0..batch.rows()).peekable();
        while rows.peek().is_some() {
            let mut insert = format!("INSERT INTO {into} VALUES ");
            while let Some(row) = rows.next_if(|_| insert.len() < STATEMENT_BYTES) {
                for (at, vector) in batch.vectors.iter().enumerate() {
                    insert.push(if at == 0 { '(' } else { ',' });
                    literal(vector.get(row), &mut insert).map_err(|error| error.to_string())?;
                }
                insert.push_str("),");
            }
            insert.pop();
            count += connection.execute(AssertSqlSafe(insert)).await?.rows_affected();
        }
    }
    Ok(count)
}

/// While rows are written, a backslash escapes, and the zone is UTC wherever it matters.
fn literal(cell: Cell, out: &mut String) -> fmt::Result {
    match cell {
        Cell::Null => out.write_str("NULL"),
        Cell::Bool(_) | Cell::Integer(_) | Cell::Decimal { .. } | Cell::Float(_) => write!(out, "{cell}"),
        Cell::LongNumber(text) if text.parse::<u64>().is_ok() => out.write_str(text),
        Cell::Instant(micros) => write!(out, "'{}'", Cell::Timestamp(micros)),
        Cell::Date(_) | Cell::Timestamp(_) => write!(out, "'{cell}'"),
        Cell::Bytes(bytes) => write!(out, "X'{}'", hex::encode(bytes)),
        Cell::Text(text) | Cell::LongNumber(text) => {
            out.push('\'');
            for c in text.chars() {
                if matches!(c, '\'' | '\\') {
                    out.push(c);
                }
                out.push(c);
            }
            out.write_char('\'')
        }
    }
}
