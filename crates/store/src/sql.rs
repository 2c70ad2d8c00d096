//! Statements put together from fixed text and bound values.

use std::fmt::Write;

use futures::{StreamExt, TryStreamExt, stream::BoxStream};
use sqlx::{Any, AnyConnection, AnyPool, AssertSqlSafe, Executor, any::AnyArguments, query::Query};

use crate::{
    Result,
    column::{Argument, Row},
};

/// Each size of statement is prepared once, and a connection keeps a hundred statements.
pub(crate) const ROWS_PER_INSERT: usize = 16;

/// `sql!("… WHERE id = ?", id)`. Each `?` takes a value, or another `Sql` to splice in.
macro_rules! sql {
    ($text:expr $(, $part:expr)* $(,)?) => {
        $crate::sql::Sql::new($text, vec![$($crate::sql::Part::into_part($part)),*])
    };
}
pub(crate) use sql;

/// Its text comes only from `'static` strings, so a user's text can reach a statement only as a bound value.
#[derive(Debug, Default)]
pub(crate) struct Sql(Vec<Piece>);

#[derive(Debug)]
enum Piece {
    Text(&'static str),
    Value(Argument),
    Bytes(Vec<u8>),
}

/// Where a statement runs: on a pool or on one connection.
pub(crate) trait Database<'c>: Executor<'c, Database = Any> {
    fn is_sqlite(&self) -> bool;
}

impl<'c> Database<'c> for &'c AnyPool {
    fn is_sqlite(&self) -> bool {
        self.connect_options().database_url.scheme() == "sqlite"
    }
}

impl<'c> Database<'c> for &'c mut AnyConnection {
    fn is_sqlite(&self) -> bool {
        self.backend_name() == <sqlx::Sqlite as sqlx::Database>::NAME
    }
}

pub(crate) trait Part {
    fn into_part(self) -> Sql;
}

impl Part for Sql {
    fn into_part(self) -> Sql {
        self
    }
}

impl<T: crate::column::ToColumn> Part for T {
    fn into_part(self) -> Sql {
        Sql(vec![Piece::Value(self.to_column())])
    }
}

impl Sql {
    pub fn new(text: &'static str, parts: Vec<Self>) -> Self {
        debug_assert_eq!(text.matches('?').count(), parts.len(), "{text}");
        let mut pieces = Vec::with_capacity(2 * parts.len() + 1);
        let mut parts = parts.into_iter();
        for between in text.split('?') {
            pieces.push(Piece::Text(between));
            pieces.extend(parts.next().into_iter().flat_map(|part| part.0));
        }
        Self(pieces)
    }

    pub fn bytes(bytes: Vec<u8>) -> Self {
        Self(vec![Piece::Bytes(bytes)])
    }

    /// The parts with commas between them.
    pub fn list(parts: impl IntoIterator<Item = impl Part>) -> Self {
        let with_commas =
            parts.into_iter().flat_map(|part| std::iter::once(Piece::Text(", ")).chain(part.into_part().0));
        Self(with_commas.skip(1).collect())
    }

    /// As many copies of `statement` as it takes to hold the `rows`, each with a list of some in place of its `?`.
    pub fn in_chunks(statement: &'static str, rows: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut rows = rows.into_iter().peekable();
        let next = || rows.peek().is_some().then(|| sql!(statement, Self::list(rows.by_ref().take(ROWS_PER_INSERT))));
        std::iter::from_fn(next).collect()
    }

    /// `text` with the value, or nothing without one.
    pub fn optional(text: &'static str, value: Option<impl Part>) -> Self {
        value.map(|value| sql!(text, value)).unwrap_or_default()
    }

    /// Whether `column`, which holds lower case, contains `text` in any case.
    pub fn contains(column: &'static str, text: &str) -> Self {
        let escaped = text.trim().to_lowercase().replace('!', "!!").replace('%', "!%").replace('_', "!_");
        sql!("? LIKE ? ESCAPE '!'", sql!(column), format!("%{escaped}%"))
    }

    fn into_query(self, is_sqlite: bool) -> Query<'static, Any, AnyArguments> {
        let mut text = String::new();
        let mut arguments = Vec::new();
        for piece in self.0 {
            match piece {
                Piece::Text(fixed) => text.push_str(fixed),
                // SQLite takes `$1` too, but finds each such name by a search through all of them.
                value if is_sqlite => {
                    arguments.push(value);
                    text.push('?');
                }
                value => {
                    arguments.push(value);
                    write!(text, "${}", arguments.len()).expect("a string takes any text");
                }
            }
        }
        arguments.into_iter().fold(sqlx::query(AssertSqlSafe(text)), |query, argument| match argument {
            Piece::Value(Argument::Integer(integer)) => query.bind(integer),
            Piece::Value(Argument::Text(text)) => query.bind(text),
            Piece::Bytes(bytes) => query.bind(bytes),
            Piece::Text(_) => query,
        })
    }

    /// Gives the number of rows affected.
    pub async fn execute<'c>(self, on: impl Database<'c>) -> Result<u64> {
        Ok(self.into_query(on.is_sqlite()).execute(on).await?.rows_affected())
    }

    pub async fn rows<'c>(self, on: impl Database<'c>) -> Result<Vec<Row>> {
        Ok(self.into_query(on.is_sqlite()).fetch_all(on).await?.into_iter().map(Row).collect())
    }

    pub async fn all<'c, T>(self, on: impl Database<'c>, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
        self.rows(on).await?.iter().map(read).collect()
    }

    /// For a result too large to be held twice.
    pub fn stream(self, on: &AnyPool) -> BoxStream<'_, sqlx::Result<Row>> {
        self.into_query(on.is_sqlite()).fetch(on).map_ok(Row).boxed()
    }

    /// It reads to the end: SQLite commits a `RETURNING` statement only then.
    pub async fn first<'c, T>(self, on: impl Database<'c>, read: impl FnOnce(&Row) -> Result<T>) -> Result<Option<T>> {
        self.rows(on).await?.first().map(read).transpose()
    }

    pub async fn one<'c, T>(self, on: impl Database<'c>, read: impl FnOnce(&Row) -> Result<T>) -> Result<T> {
        Ok(self.first(on, read).await?.ok_or(sqlx::Error::RowNotFound)?)
    }
}
