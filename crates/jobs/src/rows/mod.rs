//! Tables as streams of rows, the same from every kind of connection. Each data job is written once, against
//! [`Tables`].

mod batch;

pub(crate) use batch::{Batch, Cell, Column, Kind, Vector};
use futures::{future::BoxFuture, stream::BoxStream};
use jobgrid_model::{catalog::TableShape, jobs::sync::Mode, template::Scope};

pub(crate) type Reply<'a, T> = BoxFuture<'a, Result<T, String>>;

/// An open connection, seen as tables. Errors name the cause, for people.
pub(crate) trait Tables: Send {
    /// The tables and views that fit any of the `patterns`, or all if there are none, by name. A name without `*` that
    /// fits nothing is an error.
    fn list<'a>(&'a mut self, patterns: &'a [String]) -> Reply<'a, Vec<TableShape>>;

    fn scan<'a>(&'a mut self, scan: Scan<'a>) -> Reply<'a, Rows<'a>>;

    /// Stores all of the rows or, if anything fails, none. It creates a missing table, and gives the rows written.
    fn write<'a>(&'a mut self, target: Target<'a>, rows: Rows<'a>) -> Reply<'a, u64>;

    /// Returns once the server has stopped whatever was under way, and has undone what was not committed.
    fn close(self: Box<Self>) -> Reply<'static, ()>;
}

pub(crate) enum Scan<'a> {
    /// With no `columns`, all of them.
    Table { name: &'a str, columns: &'a [String] },
    /// One statement that only reads. Its templates are filled in from the scope, as in a SQL step.
    Query { sql: &'a str, scope: &'a Scope },
}

pub(crate) struct Target<'a> {
    pub table: &'a str,
    pub mode: Mode,
    /// The primary key of a table that is created, and what an upsert goes by.
    pub key: &'a [String],
}

pub(crate) struct Rows<'a> {
    pub columns: Vec<Column>,
    /// A few thousand rows or a megabyte or so at a time, in the source's order.
    pub batches: BoxStream<'a, Result<Batch, String>>,
}
