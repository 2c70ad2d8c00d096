//! Users' databases, each through its native driver and behind one trait, [`Session`].

mod fence;
mod mysql;
mod postgres;
mod server;
mod source;
mod sqlite;
mod tables;
pub(crate) mod values;

pub use fence::Fence;
use futures::{StreamExt, TryStreamExt, future::BoxFuture, stream::BoxStream};
use jobgrid_model::sql::Dialect;
use serde_json::Value;
pub use source::{Source, SourceError};
pub(crate) use sqlite::LONG_NUMBERS;
use sqlx::{AssertSqlSafe, Column, Database, Either, Executor, TypeInfo, error::BoxDynError};
pub(crate) use tables::{Held, mentions};

/// One open connection.
pub(crate) trait Session: Send {
    /// Runs one statement. Dropping the stream doesn't stop it; [`Session::abort`] does.
    fn fetch(&mut self, sql: String) -> Results<'_>;

    /// The product's name and version.
    fn version(&mut self) -> Reply<'_, String>;

    /// How the database reads SQL under the session's present settings.
    fn dialect(&mut self) -> Reply<'_, Dialect>;

    /// The statement after which all others belong to a transaction, until `COMMIT`.
    fn begin(&self, will_write: bool) -> &'static str;

    fn is_in_transaction(&mut self) -> Reply<'_, bool>;

    /// Undoes whatever is not committed.
    fn close(self: Box<Self>) -> Reply<'static, ()>;

    /// As [`Session::close`], while a statement may be running. It returns when the database has stopped that.
    fn abort(self: Box<Self>) -> Reply<'static, ()>;
}

pub(crate) type Reply<'a, T> = BoxFuture<'a, Result<T, QueryError>>;
pub(crate) type Results<'a> = BoxStream<'a, Result<Item, QueryError>>;

pub(crate) enum Item {
    Row(Box<dyn Row>),
    /// The end of one result, of which a procedure can give several, with the database's own count of rows.
    End(u64),
    Notice(String),
}

/// A row is decoded only on demand, since most are only counted.
pub(crate) trait Row: Send {
    fn names(&self) -> Vec<&str>;
    fn values(&self) -> Result<Vec<Value>, QueryError>;
    /// Whether the text that `values` gives at this position stands for binary data.
    fn is_binary(&self, at: usize) -> bool;
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct QueryError {
    pub message: String,
    /// The statement was refused only for being inside a transaction.
    pub needs_no_transaction: bool,
}

impl From<String> for QueryError {
    fn from(message: String) -> Self {
        Self { message, needs_no_transaction: false }
    }
}

impl From<QueryError> for String {
    fn from(error: QueryError) -> Self {
        error.message
    }
}

impl From<sqlx::Error> for QueryError {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::Database(error) => match error.try_downcast_ref() {
                Some(error) => postgres::explain(error),
                None => error.message().to_owned().into(),
            },
            other => other.to_string().into(),
        }
    }
}

impl dyn Session {
    pub async fn execute(&mut self, sql: &str) -> Result<(), QueryError> {
        self.fetch(sql.to_owned()).try_for_each(async |_| Ok(())).await
    }
}

/// What differs between the drivers' results.
trait Driver: Database {
    fn count(result: &Self::QueryResult) -> u64;

    /// Nothing for null.
    fn decode(row: &Self::Row, column: &Self::Column) -> Result<Option<Value>, BoxDynError>;

    fn is_binary(row: &Self::Row, at: usize) -> bool;
}

struct DriverRow<D: Driver>(D::Row);

impl<D: Driver> Row for DriverRow<D> {
    fn names(&self) -> Vec<&str> {
        sqlx::Row::columns(&self.0).iter().map(Column::name).collect()
    }

    fn values(&self) -> Result<Vec<Value>, QueryError> {
        let decode = |column: &D::Column| {
            let (name, type_name) = (column.name(), column.type_info().name());
            let value = D::decode(&self.0, column).map(Option::unwrap_or_default);
            value.map_err(|error| format!("column `{name}` of type {type_name} can't be read: {error}").into())
        };
        sqlx::Row::columns(&self.0).iter().map(decode).collect()
    }

    fn is_binary(&self, at: usize) -> bool {
        D::is_binary(&self.0, at)
    }
}

/// Runs a statement without preparing it, so that a server sends each value as text, whatever its type.
fn fetch<'c, D: Driver>(connection: impl Executor<'c, Database = D> + 'c, sql: String) -> Results<'c> {
    let to_item = |result| match result? {
        Either::Left(result) => Ok(Item::End(D::count(&result))),
        Either::Right(row) => Ok(Item::Row(Box::new(DriverRow::<D>(row)))),
    };
    connection.fetch_many(AssertSqlSafe(sql)).map(move |result: Result<_, sqlx::Error>| to_item(result)).boxed()
}

/// All rows of a query of Jobgrid's own.
async fn records<'c, D: Driver>(
    connection: impl Executor<'c, Database = D> + 'c,
    sql: String,
) -> Result<Vec<tables::Record>, QueryError>
where
    for<'r> &'r str: sqlx::Decode<'r, D>,
    usize: sqlx::ColumnIndex<D::Row>,
{
    use sqlx::Row;
    let text = |row: &D::Row, at| Ok(row.try_get_unchecked::<Option<&str>, usize>(at)?.unwrap_or_default().to_owned());
    let record = |row: D::Row| std::future::ready((0..row.len()).map(|at| text(&row, at)).collect());
    Ok(connection.fetch(AssertSqlSafe(sql)).and_then(record).try_collect().await?)
}

/// The first row of a query of Jobgrid's own, as text.
async fn ask<'c, D: Driver, const COLUMNS: usize>(
    connection: impl Executor<'c, Database = D> + 'c,
    sql: impl Into<String>,
) -> Result<[String; COLUMNS], QueryError> {
    let items: Vec<_> = fetch(connection, sql.into()).try_collect().await?;
    let row = items.iter().find_map(|item| if let Item::Row(row) = item { Some(row.values()) } else { None });
    let texts: Vec<_> = row.transpose()?.iter().flatten().map(jobgrid_model::template::to_text).collect();
    texts.try_into().map_err(|_| "the database gave an unexpected answer".to_owned().into())
}
