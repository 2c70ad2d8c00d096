//! Writes rows in one transaction. Whatever fails leaves it open, and it is undone when the connection is aborted.

use std::sync::atomic::Ordering;

use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use jobgrid_model::{
    api::ConnectionKind::{Mysql, Postgres, Sqlite},
    jobs::sync::Mode,
};

use super::{
    DatabaseTables,
    compound::Compounds,
    fit::Fit,
    statements::{Destination, STAGE},
};
use crate::rows::{Batch, Column, Kind, Rows, Target};

/// In this mode a value that doesn't fit is an error, a zero stays a zero, and a backslash escapes.
const MYSQL_STRICT: &str =
    "SET @jobgrid_mode = @@sql_mode, @jobgrid_zone = @@time_zone, sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO'";
pub(super) const MYSQL_RESTORE: &str = "SET sql_mode = @jobgrid_mode, time_zone = @jobgrid_zone";

/// Rows for a backend's bulk path. Their cells fit the columns.
pub(in crate::database) struct Loading<'a> {
    /// With its columns, as in `"sales" ("id", "total")`.
    pub into: String,
    pub columns: &'a [Column],
    pub batches: BoxStream<'a, Result<Batch, String>>,
}

impl DatabaseTables {
    pub(super) async fn store(&mut self, target: Target<'_>, mut rows: Rows<'_>) -> Result<u64, String> {
        let mut source_error = None;
        let batches = rows.batches.by_ref().inspect_err(|error| source_error = Some(error.clone())).boxed();
        let result = self.try_store(&target, Rows { columns: rows.columns, batches }).await;
        let explain =
            |error: String| format!("`{}` can't be written: {}", target.table, error.replace(STAGE, target.table));
        result.map_err(|error| source_error.unwrap_or_else(|| explain(error)))
    }

    async fn try_store(&mut self, target: &Target<'_>, rows: Rows<'_>) -> Result<u64, String> {
        if rows.columns.is_empty() {
            return Err("the rows have no columns".to_owned());
        }
        let database = self.backend.dialect().kind;
        let existing = self.look_up(target.table).await?;
        let (is_new, is_upsert) = (existing.is_none(), existing.is_some() && target.mode == Mode::Upsert);
        match database {
            Postgres if self.is_held => self.run("SET LOCAL intervalstyle = postgres").await?,
            Mysql if self.is_held => self.run(MYSQL_STRICT).await?,
            Postgres => self.run("BEGIN; SET LOCAL intervalstyle = postgres").await?,
            Mysql => self.run(&format!("{MYSQL_STRICT}; START TRANSACTION")).await?,
            // It begins only once the rows are staged, so that a slow source holds no lock.
            _ => {}
        }
        let (destination, written) = match existing {
            Some(relation) => self.existing_destination(relation, target, &rows.columns).await?,
            None => (self.new_destination(target, &rows.columns).await?, (0..rows.columns.len()).collect()),
        };
        // Only if it must be, since defaults and triggers go by the zone too.
        if database == Mysql && destination.columns.iter().any(|column| column.kind == Kind::Instant) {
            self.run("SET time_zone = '+00:00'").await?;
        }
        // SQLite has one lock for the whole file, which the source may be reading until its last row.
        let is_staged = is_upsert || database == Sqlite || (database == Mysql && is_new);
        let (before, after) = if is_new { destination.create() } else { change(&destination, target.mode, is_staged) };
        for statement in before {
            self.run(&statement).await?;
        }
        let may_be_compound = destination.columns.iter().any(|column| column.kind == Kind::Other);
        let compounds = match database {
            Postgres if may_be_compound => self.compounds(&destination).await?,
            _ => Compounds::new(),
        };
        let into =
            format!("{} ({})", if is_staged { STAGE.to_owned() } else { destination.table() }, destination.names());
        let batches = fitted(rows, written, &destination, &compounds, target);
        let count = self.backend.load(Loading { into, columns: &destination.columns, batches }).await?;
        if is_upsert {
            self.check_keys(&destination).await?;
        }
        // Creating the table would commit.
        if self.is_held && database == Mysql && is_new {
            return Ok(count);
        }
        if database == Sqlite && !self.is_held {
            self.run("BEGIN IMMEDIATE").await?;
        }
        self.is_committing.store(database == Mysql && is_new, Ordering::Relaxed);
        for statement in after {
            self.run(&statement).await?;
        }
        if is_staged {
            self.run(&format!("DROP {} TABLE {STAGE}", if database == Mysql { "TEMPORARY" } else { "" })).await?;
        }
        if !self.is_held {
            self.is_committing.store(true, Ordering::Relaxed);
            self.run(&if database == Mysql { format!("{MYSQL_RESTORE}; COMMIT") } else { "COMMIT".to_owned() }).await?;
        }
        Ok(count)
    }

    pub(super) async fn run(&mut self, sql: &str) -> Result<(), String> {
        Ok(self.backend.records(sql.to_owned()).await.map(drop)?)
    }

    async fn check_keys(&mut self, destination: &Destination) -> Result<(), String> {
        let found = self.backend.records(destination.find_bad_key()).await?.concat();
        let [count, null] = &found[..] else { return Ok(()) };
        let key: Vec<_> = destination.key.iter().map(|&at| format!("`{}`", destination.columns[at].name)).collect();
        let fault =
            if null.is_empty() { format!("is the same in {count} rows") } else { "is null in a row".to_owned() };
        Err(format!("the key {} {fault}; choose a key that tells all rows apart", key.join(", ")))
    }
}

/// The statements before and after the rows are loaded for a table that is there.
fn change(destination: &Destination, mode: Mode, is_staged: bool) -> (Vec<String>, Vec<String>) {
    let is_postgres = destination.dialect.kind == Postgres;
    // Two writers that don't see each other's rows would leave both sets. Readers are not held up.
    let lock = is_postgres.then(|| format!("LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE", destination.table()));
    let clear = (mode == Mode::Replace).then(|| destination.delete_all());
    if !is_staged {
        return (lock.filter(|_| clear.is_some()).into_iter().chain(clear).collect(), Vec::new());
    }
    let after = if mode == Mode::Upsert {
        let analyze = is_postgres.then(|| format!("ANALYZE {STAGE}"));
        analyze.into_iter().chain(lock).chain(destination.upsert_staged()).collect()
    } else {
        clear.into_iter().chain([destination.insert_staged()]).collect()
    };
    (vec![destination.create_stage()], after)
}

fn fitted<'a>(
    rows: Rows<'a>,
    written: Vec<usize>,
    destination: &Destination,
    compounds: &Compounds,
    target: &Target<'_>,
) -> BoxStream<'a, Result<Batch, String>> {
    let (database, origin, advice) = (destination.dialect.kind, target.origin, target.advice_on_misfit);
    let fit = |(at, column): (usize, &Column)| {
        let is_same = origin == database && database != Sqlite && rows.columns[at].type_name == column.type_name;
        // Two databases may give one name to different types.
        let may_differ = compounds.contains_key(column.type_name.trim_end_matches("[]"));
        (at, (!is_same || may_differ).then(|| Fit::new(database, column, compounds)))
    };
    let fits: Vec<_> = written.into_iter().zip(&destination.columns).map(fit).collect();
    let mut next_row = 1;
    let fit_batch = move |batch: Result<Batch, String>| {
        let mut batch = batch?;
        let first = next_row;
        next_row += batch.rows() as u64;
        let vectors = fits.iter().map(|(at, fit)| match fit {
            Some(fit) => fit.apply(&batch.vectors[*at], first).map_err(|cause| format!("{cause}; {advice}")),
            None => Ok(std::mem::take(&mut batch.vectors[*at])),
        });
        Ok(Batch { vectors: vectors.collect::<Result<_, _>>()? })
    };
    rows.batches.map(fit_batch).boxed()
}
