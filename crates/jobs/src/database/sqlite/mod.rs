//! SQLite files.

mod catalog;
mod hooks;
mod statement;
mod tables;

use std::path::PathBuf;

use hooks::Hooks;
use jobgrid_model::{api::ConnectionKind, sql::Dialect};
use percent_encoding::percent_decode_str;
use serde_json::Value;
use sqlx::{
    Column, ConnectOptions, Connection, Row, Sqlite, SqliteConnection, TypeInfo, ValueRef,
    error::BoxDynError,
    sqlite::{SqliteColumn, SqliteConnectOptions, SqliteQueryResult, SqliteRow},
};

pub(super) use self::tables::open_tables;
use super::{Driver, Fence, QueryError, Reply, Results, Session, ask, values};
use crate::rows::{Cell, Digits};

const IN_MEMORY: &str = ":memory:";
/// The type of a column of text that compares as the numbers that it spells. Only a [`File::at`] can have one.
pub(crate) const LONG_NUMBERS: &str = "TEXT COLLATE numbers";

#[derive(Default)]
pub(super) struct File {
    /// Absolute, so that SQLite can't read it as a URI. Nothing for a database in memory.
    pub path: Option<PathBuf>,
    pub is_read_only: bool,
    /// No other program opens it, so it may need what only Jobgrid has.
    is_private: bool,
    fence: Fence,
}

impl File {
    pub fn at(path: PathBuf, is_read_only: bool, fence: &Fence) -> Self {
        Self { path: Some(path), is_read_only, is_private: true, fence: fence.clone() }
    }

    /// Takes what follows `sqlite:`.
    pub fn parse(url: &str, fence: &Fence) -> Result<Self, String> {
        let (path, options) = url.split_once('?').unwrap_or((url, ""));
        let path = percent_decode_str(path.strip_prefix("//").unwrap_or(path)).decode_utf8_lossy();
        let path = (path != IN_MEMORY).then(|| std::path::absolute(&*path)).transpose();
        let path = path.map_err(|_| "the URL needs a file's path, as in sqlite:///data/shop.db")?;
        if !matches!(options, "" | "mode=ro" | "mode=rw") {
            return Err("a SQLite URL takes no option but `mode=ro` or `mode=rw`, and its file must exist".to_owned());
        }
        let file = Self { path, is_read_only: options == "mode=ro", is_private: false, fence: fence.clone() };
        file.check_fence().map(|()| file)
    }

    /// Its path, if it is missing and may be written.
    pub fn to_create(&self) -> Option<&PathBuf> {
        self.path.as_ref().filter(|path| !self.is_read_only && !path.exists())
    }

    pub fn create_if_missing(&self) -> Result<(), String> {
        let Some(path) = self.to_create() else { return Ok(()) };
        self.check_fence()?;
        let created = std::fs::File::options().append(true).create(true).open(path);
        created.map(drop).map_err(|error| format!("{} can't be created: {error}", path.display()))
    }

    fn check_fence(&self) -> Result<(), String> {
        self.path.as_ref().map_or(Ok(()), |path| self.fence.check(path))
    }
}

pub(super) async fn connect(file: &File) -> Result<Box<dyn Session>, QueryError> {
    Ok(Box::new(open(file).await?))
}

async fn open(file: &File) -> Result<SqliteSession, QueryError> {
    // A link may have changed since the connection was saved.
    file.check_fence()?;
    if let Some(path) = file.path.as_ref().filter(|path| !path.is_file()) {
        return Err(format!("there is no file at {}; correct the path, or create the file", path.display()).into());
    }
    let mut options = SqliteConnectOptions::new().filename(file.path.as_deref().unwrap_or(IN_MEMORY.as_ref()));
    if file.is_private {
        options = options.collation("numbers", |left, right| number_or_text(left).cmp(&number_or_text(right)));
    }
    let mut connection = options.read_only(file.is_read_only).disable_statement_logging().connect().await?;
    let hooks = Hooks::install(&mut connection.lock_handle().await?, file.fence.clone())?;
    Ok(SqliteSession { connection, hooks })
}

fn number_or_text(text: &str) -> Result<Digits, &str> {
    Digits::of(Cell::Text(text)).ok_or(text)
}

struct SqliteSession {
    connection: SqliteConnection,
    hooks: Hooks,
}

impl Session for SqliteSession {
    fn fetch(&mut self, sql: String) -> Results<'_> {
        let results = super::fetch(&mut self.connection, sql);
        Box::pin(futures::TryStreamExt::map_err(results, |error| self.hooks.take_refusal().map_or(error, Into::into)))
    }

    fn version(&mut self) -> Reply<'_, String> {
        Box::pin(async {
            // Only reading from a file shows whether it is a database.
            let [version, _] =
                ask(&mut self.connection, "SELECT sqlite_version(), count(*) FROM sqlite_schema").await?;
            Ok(format!("SQLite {version}"))
        })
    }

    fn dialect(&mut self) -> Reply<'_, Dialect> {
        Box::pin(async { Ok(Dialect::of(ConnectionKind::Sqlite)) })
    }

    /// A transaction that has read can't wait for the right to write; it would fail beside any other writer.
    fn begin(&self, will_write: bool) -> &'static str {
        if will_write { "BEGIN IMMEDIATE" } else { "BEGIN" }
    }

    fn is_in_transaction(&mut self) -> Reply<'_, bool> {
        Box::pin(async { Ok(hooks::is_in_transaction(&mut self.connection.lock_handle().await?)) })
    }

    fn close(self: Box<Self>) -> Reply<'static, ()> {
        self.abort()
    }

    fn abort(self: Box<Self>) -> Reply<'static, ()> {
        let Self { connection, hooks } = *self;
        drop(hooks);
        Box::pin(async move { Ok(connection.close().await?) })
    }
}

impl Driver for Sqlite {
    fn count(result: &SqliteQueryResult) -> u64 {
        result.rows_affected()
    }

    fn is_binary(row: &SqliteRow, at: usize) -> bool {
        row.try_get_raw(at).is_ok_and(|value| value.type_info().name() == "BLOB")
    }

    /// Goes by the value's own type, which need not be its column's.
    fn decode(row: &SqliteRow, column: &SqliteColumn) -> Result<Option<Value>, BoxDynError> {
        let at = column.ordinal();
        let value = row.try_get_raw(at)?;
        if value.is_null() {
            return Ok(None);
        }
        Ok(Some(match value.type_info().name() {
            "INTEGER" => row.try_get_unchecked::<i64, _>(at)?.into(),
            "REAL" => match row.try_get_unchecked::<f64, _>(at)? {
                f64::INFINITY => "Infinity".into(),
                f64::NEG_INFINITY => "-Infinity".into(),
                stored if column.origin().table_column().is_some() => stored.into(),
                computed => without_noise(computed).into(),
            },
            "BLOB" => values::binary(row.try_get_unchecked(at)?),
            _ => str::from_utf8(row.try_get_unchecked(at)?)?.into(),
        }))
    }
}

/// SQLite has no decimals, so prices add up to 303.96000000000004. A result that misses a number of 12 digits only in
/// its last bits is taken to be that number. Any other keeps all its digits.
fn without_noise(computed: f64) -> f64 {
    let short: f64 = format!("{computed:.11e}").parse().unwrap_or(computed);
    if short.to_bits().abs_diff(computed.to_bits()) <= 2 { short } else { computed }
}
