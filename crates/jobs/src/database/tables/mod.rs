//! Databases as [`Tables`]. What is the same in all of them is here, and the rest is behind [`Backend`].

mod catalog;
mod compound;
mod destination;
mod fit;
mod hazards;
mod held;
mod kinds;
mod scan;
mod statements;
mod types;
mod write;

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

pub(super) use catalog::{Listing, Relation};
pub(crate) use hazards::mentions;
pub(crate) use held::Held;
pub(super) use held::first_items;
use jobgrid_model::{catalog::TableShape, sql::Dialect};
pub(super) use kinds::kind_of;
pub(super) use scan::{Reading, Sink};
pub(super) use write::Loading;

use super::{Item, Reply, Source};
use crate::rows::{self, Column, Rows, Scan, Since, Tables, Target};

/// A row of a query of Jobgrid's own, as text. A null is empty.
pub(super) type Record = Vec<String>;

/// One open connection. After a call that failed or was dropped, it is only aborted.
pub(super) trait Backend: Send {
    fn dialect(&self) -> Dialect;

    fn records(&mut self, sql: String) -> Reply<'_, Vec<Record>>;

    /// At least the tables that may fit the patterns.
    fn listing<'a>(&'a mut self, patterns: &'a [String]) -> Reply<'a, Listing>;

    /// Fails if the user's rights hide any of these relations, or others that would fit the patterns.
    fn check_rights<'a>(&'a mut self, _patterns: &'a [String], _wanted: &'a [Relation]) -> Reply<'a, ()> {
        Box::pin(async { Ok(()) })
    }

    /// Whether `listing` looks in this schema. It fails if the user's rights may hide tables there.
    fn looks_in<'a>(&'a mut self, _patterns: &'a [String], _schema: &'a str) -> Reply<'a, bool> {
        Box::pin(async { Ok(true) })
    }

    /// In order: the relation's ID, name, type, comment, the type beneath a domain, and `1` for each of nullable and
    /// generated. This and the next two may give records of further relations.
    fn columns<'a>(&'a mut self, of: &'a [Relation]) -> Reply<'a, Vec<Record>>;

    /// How many relations to give `columns` at a time. Its records take twice the memory of the shapes made from them.
    fn relations_at_once(&self) -> usize {
        1_000
    }

    /// For each column of each key, in order: the relation's ID, the key's ID, the column, and for a foreign key the
    /// schema, table and column that it points to.
    fn keys<'a>(&'a mut self, of: &'a [Relation]) -> Reply<'a, Vec<Record>>;

    /// The relation's ID, its comment and a view's query.
    fn notes<'a>(&'a mut self, of: &'a [Relation]) -> Reply<'a, Vec<Record>>;

    /// A query's columns, without running it.
    fn describe<'a>(&'a mut self, query: &'a str) -> Reply<'a, Vec<Column>>;

    /// What to select in place of a column that `read` can't take as it is.
    fn cast(&self, _column: &Column, _name: &str) -> Option<String> {
        None
    }

    /// Runs a query where it can't write.
    fn read(&mut self, reading: Reading, sink: Sink) -> Reply<'_, ()>;

    /// Inserts rows by the database's fastest way, and counts them.
    fn load<'a>(&'a mut self, loading: Loading<'a>) -> Reply<'a, u64>;

    /// For a test: runs any statement, and gives its [`first_items`].
    fn first_rows(&mut self, sql: String, only_reads: bool) -> Reply<'_, Vec<Item>>;

    /// For a test: refuses to commit and to open other files, where the database can be told so.
    fn confine(&mut self) -> Reply<'_, ()> {
        Box::pin(async { Ok(()) })
    }

    fn close(self: Box<Self>) -> Reply<'static, ()>;

    /// As `close`, while a statement may be running.
    fn abort(self: Box<Self>) -> Reply<'static, ()>;
}

pub(super) struct DatabaseTables {
    source: Source,
    backend: Box<dyn Backend>,
    /// Kept, so that scanning each of many tables doesn't list them all each time.
    listing: Listing,
    /// A call has begun and not succeeded, so a statement or a transaction may be open.
    is_busy: bool,
    is_committing: Arc<AtomicBool>,
    /// Whether it is [`Held`], which then begins and ends all transactions.
    is_held: bool,
    /// The most that a scan gives.
    most_rows: Option<usize>,
}

impl DatabaseTables {
    pub fn new(source: Source, backend: Box<dyn Backend>) -> Self {
        Self {
            source,
            backend,
            listing: Listing::default(),
            is_busy: false,
            is_committing: Arc::default(),
            is_held: false,
            most_rows: None,
        }
    }

    /// Starts a call. The drivers would read an abandoned scan to its end, so its connection is replaced.
    async fn begin(&mut self) -> Result<(), String> {
        self.is_committing.store(false, Ordering::Relaxed);
        if std::mem::replace(&mut self.is_busy, true) && !self.is_held {
            let fresh = self.source.open_backend().await.map_err(|error| error.to_string())?;
            std::mem::replace(&mut self.backend, fresh).abort().await?;
        }
        Ok(())
    }
}

impl Tables for DatabaseTables {
    fn list<'a>(&'a mut self, patterns: &'a [String]) -> rows::Reply<'a, Vec<TableShape>> {
        Box::pin(async move {
            self.begin().await?;
            self.shapes(patterns).await.inspect(|_| self.is_busy = false)
        })
    }

    fn names(&mut self) -> rows::Reply<'_, Vec<String>> {
        Box::pin(async move {
            self.begin().await?;
            let relations = self.wanted(&[]).await.inspect(|_| self.is_busy = false)?;
            Ok(relations.into_iter().map(|relation| relation.name).collect())
        })
    }

    fn is_gone<'a>(&'a mut self, patterns: &'a [String], name: &'a str) -> rows::Reply<'a, bool> {
        Box::pin(async move {
            self.begin().await?;
            self.is_missing(patterns, name).await.inspect(|_| self.is_busy = false)
        })
    }

    fn scan<'a>(&'a mut self, scan: Scan<'a>) -> rows::Reply<'a, Rows<'a>> {
        Box::pin(self.rows(scan, None, false))
    }

    fn scan_to_copy<'a>(&'a mut self, scan: Scan<'a>, since: Option<Since<'a>>) -> rows::Reply<'a, Rows<'a>> {
        Box::pin(self.rows(scan, since, true))
    }

    fn write<'a>(&'a mut self, target: Target<'a>, rows: Rows<'a>) -> rows::Reply<'a, u64> {
        Box::pin(async move {
            self.begin().await?;
            self.store(target, rows).await.inspect(|_| self.is_busy = false)
        })
    }

    fn find_target<'a>(&'a mut self, table: &'a str) -> rows::Reply<'a, Option<String>> {
        Box::pin(async move {
            self.begin().await?;
            let found = self.look_up(table).await.inspect(|_| self.is_busy = false)?;
            Ok(found.map(|relation| relation.name))
        })
    }

    fn commit_flag(&self) -> Arc<AtomicBool> {
        self.is_committing.clone()
    }

    fn close(self: Box<Self>) -> rows::Reply<'static, ()> {
        let closing = if self.is_busy { self.backend.abort() } else { self.backend.close() };
        Box::pin(async { Ok(closing.await?) })
    }
}
