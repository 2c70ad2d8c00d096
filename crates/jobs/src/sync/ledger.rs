//! Counts the rows that have been copied already. There can be any number, so they are kept in a temporary SQLite
//! table, which moves from memory to disk as it grows.

use std::collections::HashMap;

use serde_json::json;
use sqlx::{ConnectOptions, SqliteConnection, sqlite::SqliteConnectOptions};

use super::fingerprint::Fingerprint;

const ADD: &str = "
    INSERT INTO copied SELECT value, count(*) FROM json_each(?) GROUP BY value
    ON CONFLICT DO UPDATE SET count = count + excluded.count";
const ADD_UNLESS_COUNTED: &str = "
    INSERT INTO copied SELECT value, count(*) FROM json_each(?) GROUP BY value
    ON CONFLICT DO UPDATE SET count = max(count, excluded.count)";
const FIND: &str = "SELECT json_group_object(row, count) FROM copied WHERE row IN (SELECT value FROM json_each(?))";
const SET: &str = "REPLACE INTO copied SELECT key, value FROM json_each(?)";

/// It has no database until it has a row.
#[derive(Default)]
pub(super) struct Ledger(Option<SqliteConnection>);

impl Ledger {
    pub async fn add(&mut self, rows: &[Fingerprint]) -> Result<(), String> {
        self.insert(ADD, rows).await.map_err(explain)
    }

    /// For rows that `add` may have been given too.
    pub async fn add_unless_counted(&mut self, rows: &[Fingerprint]) -> Result<(), String> {
        self.insert(ADD_UNLESS_COUNTED, rows).await.map_err(explain)
    }

    async fn insert(&mut self, statement: &'static str, rows: &[Fingerprint]) -> sqlx::Result<()> {
        let connection = match &mut self.0 {
            _ if rows.is_empty() => return Ok(()),
            Some(connection) => connection,
            none => {
                let options = SqliteConnectOptions::new().pragma("temp_store", "FILE").disable_statement_logging();
                let connection = none.insert(options.connect().await?);
                let create = "CREATE TEMP TABLE copied (row TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID;
                              PRAGMA temp.cache_size = -65536";
                sqlx::raw_sql(create).execute(&mut *connection).await?;
                connection
            }
        };
        sqlx::query(statement).bind(json!(rows).to_string()).execute(connection).await.map(drop)
    }

    /// Says of each row whether it is new. One that is not uses up a count, so that a further row just like it is.
    pub async fn take(&mut self, rows: &[Fingerprint]) -> Result<Vec<bool>, String> {
        let Some(connection) = &mut self.0 else { return Ok(vec![true; rows.len()]) };
        let found = sqlx::query_scalar(FIND).bind(json!(rows).to_string()).fetch_one(&mut *connection).await;
        let found: String = found.map_err(explain)?;
        let mut counts: HashMap<Fingerprint, u64> = serde_json::from_str(&found).map_err(explain)?;
        let is_new = |row| counts.get_mut(row).filter(|count| **count > 0).map(|count| *count -= 1).is_none();
        let are_new = rows.iter().map(is_new).collect();
        sqlx::query(SET).bind(json!(counts).to_string()).execute(connection).await.map_err(explain)?;
        Ok(are_new)
    }
}

fn explain(error: impl std::fmt::Display) -> String {
    format!("the rows that were copied before can't be kept track of: {error}; check the temporary folder's free space")
}
