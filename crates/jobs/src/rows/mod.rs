//! Tables as streams of rows, the same from every kind of connection. Each data job is written once, against
//! [`Tables`].

mod ask;
mod batch;
mod digits;
mod names;
mod open;
mod parse;

use std::sync::{Arc, atomic::AtomicBool};

pub(crate) use ask::ask;
pub(crate) use batch::{Batch, Cell, Column, Kind, Vector};
pub(crate) use digits::Digits;
use futures::{future::BoxFuture, stream::BoxStream};
use jobgrid_model::{api::ConnectionKind, catalog::TableShape, jobs::sync::Mode, template::Scope};
pub(crate) use names::{distinct_names, find_column, find_name, is_wanted};
pub(crate) use open::{COMMIT_GRACE, LONGEST_CLOSE, close, open, with_tables};

pub(crate) type Reply<'a, T> = BoxFuture<'a, Result<T, String>>;

/// An open connection, seen as tables. Errors name the cause, for people.
pub(crate) trait Tables: Send {
    /// The tables and views that fit any of the `patterns`, or all if there are none, by name. A name without `*` that
    /// fits nothing is an error.
    fn list<'a>(&'a mut self, patterns: &'a [String]) -> Reply<'a, Vec<TableShape>>;

    /// The names of all that `list` would give, without looking at any columns.
    fn names(&mut self) -> Reply<'_, Vec<String>>;

    fn scan<'a>(&'a mut self, scan: Scan<'a>) -> Reply<'a, Rows<'a>>;

    /// As `scan`, for rows that go into another table: text stays as it is stored, even where it reads as a time. The
    /// source may leave out rows that lie before `since`, but never those with a null there.
    fn scan_to_copy<'a>(&'a mut self, scan: Scan<'a>, _since: Option<Since<'a>>) -> Reply<'a, Rows<'a>> {
        self.scan(scan)
    }

    /// The next scan gives all its rows even in a test, which otherwise reads only the first.
    fn read_next_in_full(&mut self) {}

    /// Whether a table that `list` has just not given for these patterns no longer exists, as against lying outside
    /// them. It is an error if the user's rights may be hiding it.
    fn is_gone<'a>(&'a mut self, patterns: &'a [String], name: &'a str) -> Reply<'a, bool> {
        Box::pin(async move { Ok(is_wanted(patterns, name)) })
    }

    /// The name under which `scan` finds what `write` would add to, if that exists.
    fn find_target<'a>(&'a mut self, table: &'a str) -> Reply<'a, Option<String>>;

    /// Set once a `write` has begun to commit.
    fn commit_flag(&self) -> Arc<AtomicBool> {
        Arc::default()
    }

    /// Stores all of the rows or, if anything fails, none. It creates a missing table, and gives the rows written.
    fn write<'a>(&'a mut self, target: Target<'a>, rows: Rows<'a>) -> Reply<'a, u64>;

    /// Returns once the server has stopped whatever was under way, and has undone what was not committed.
    fn close(self: Box<Self>) -> Reply<'static, ()>;
}

#[derive(Clone, Copy)]
pub(crate) enum Scan<'a> {
    /// With no `columns`, all of them.
    Table { name: &'a str, columns: &'a [String] },
    /// One statement that only reads. Its templates are filled in from the scope, as in a SQL step.
    Query { sql: &'a str, scope: &'a Scope },
}

#[derive(Clone, Copy)]
pub(crate) struct Since<'a> {
    pub column: &'a str,
    /// An integer or a timestamp.
    pub least: Cell<'static>,
}

pub(crate) struct Target<'a> {
    pub table: &'a str,
    pub mode: Mode,
    /// The primary key of a table that is created, and what an upsert goes by.
    pub key: &'a [String],
    /// Whose types the columns' `type_name`s are. With `File`, only their kinds count.
    pub origin: ConnectionKind,
    /// What the step's author can do about a value that its column can't hold.
    pub advice_on_misfit: &'static str,
}

pub(crate) struct Rows<'a> {
    pub columns: Vec<Column>,
    /// A few thousand rows or a megabyte or so at a time, in the source's order.
    pub batches: BoxStream<'a, Result<Batch, String>>,
}
