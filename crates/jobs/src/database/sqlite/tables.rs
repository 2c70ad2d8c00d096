//! SQLite's tables. Each statement runs on a blocking thread, which the hooks interrupt.

use std::sync::Arc;

use futures::{TryFutureExt, TryStreamExt};
use jobgrid_model::{api::ConnectionKind, catalog::TableKind, sql::Dialect};
use sqlx::{Connection, SqliteConnection, sqlite::LockedSqliteHandle};
use tokio::{runtime::Handle, sync::Mutex};

use super::{File, Hooks, SqliteSession, catalog, statement::Statement, without_noise};
use crate::{
    database::{
        Item, QueryError, Reply, fetch,
        tables::{Backend, Listing, Loading, Reading, Record, Relation, Sink, first_items, kind_of},
    },
    rows::{Batch, Cell, Column, Kind},
};

struct SqliteTables {
    /// Nothing once it is closed.
    connection: Arc<Mutex<Option<SqliteConnection>>>,
    hooks: Hooks,
}

pub(in crate::database) async fn open_tables(file: &File) -> Result<Box<dyn Backend>, QueryError> {
    let SqliteSession { connection, hooks } = super::open(file).await?;
    Ok(Box::new(SqliteTables { connection: Arc::new(Mutex::new(Some(connection))), hooks }))
}

impl SqliteTables {
    fn on_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut LockedSqliteHandle) -> Result<T, String> + Send + 'static,
    ) -> Reply<'static, T> {
        let connection = self.connection.clone();
        Box::pin(async move {
            let mut connection = connection.lock_owned().await;
            let running = tokio::task::spawn_blocking(move || {
                let connection = connection.as_mut().ok_or_else(|| "the connection is closed".to_owned())?;
                Ok(work(&mut Handle::current().block_on(connection.lock_handle())?)?)
            });
            running.await.map_err(|error| error.to_string())?
        })
    }

    /// A view of a table that is gone, or a virtual table whose module is missing, has no columns to tell, and would
    /// fail the query for all the others. Halving finds it.
    fn ask_catalog<'a>(
        &'a mut self,
        of: Vec<&'a Relation>,
        query: fn(&[&Relation]) -> Result<String, String>,
    ) -> Reply<'a, Vec<Record>> {
        Box::pin(async move {
            let is_broken = |error: &QueryError| error.message.starts_with("no such ");
            let (mut records, mut unasked) = (Vec::new(), vec![&of[..]]);
            while let Some(some) = unasked.pop() {
                match self.records(query(some)?).await {
                    Err(error) if is_broken(&error) && some.len() > 1 => {
                        let (first, second) = some.split_at(some.len() / 2);
                        unasked.extend([second, first]);
                    }
                    Err(error) if is_broken(&error) => {}
                    result => records.extend(result?),
                }
            }
            Ok(records)
        })
    }
}

impl Backend for SqliteTables {
    fn dialect(&self) -> Dialect {
        Dialect::of(ConnectionKind::Sqlite)
    }

    fn records(&mut self, sql: String) -> Reply<'_, Vec<Record>> {
        self.on_thread(move |handle| {
            let (mut statement, mut records) = (Statement::new(handle, &sql)?, Vec::new());
            while statement.step()? {
                records.push((0..statement.width()).map(|at| statement.cell(at).to_string()).collect());
            }
            Ok(records)
        })
    }

    fn listing<'a>(&'a mut self, _patterns: &'a [String]) -> Reply<'a, Listing> {
        Box::pin(async { Ok(Listing::new(catalog::SCHEMA.to_owned(), self.records(catalog::RELATIONS.into()).await?)) })
    }

    fn columns<'a>(&'a mut self, of: &'a [Relation]) -> Reply<'a, Vec<Record>> {
        self.ask_catalog(of.iter().collect(), catalog::columns)
    }

    fn keys<'a>(&'a mut self, of: &'a [Relation]) -> Reply<'a, Vec<Record>> {
        self.ask_catalog(of.iter().filter(|one| one.kind == TableKind::Table).collect(), catalog::keys)
    }

    fn notes<'a>(&'a mut self, _of: &'a [Relation]) -> Reply<'a, Vec<Record>> {
        self.records(catalog::NOTES.to_owned())
    }

    fn describe<'a>(&'a mut self, query: &'a str) -> Reply<'a, Vec<Column>> {
        let query = query.to_owned();
        self.on_thread(move |handle| {
            let statement = Statement::new(handle, &query)?;
            let column = |at| {
                let (name, type_name) = (statement.name(at), statement.declared_type(at));
                Column { name, kind: kind_of(ConnectionKind::Sqlite, &type_name), type_name, nullable: true }
            };
            Ok((0..statement.width()).map(column).collect())
        })
    }

    fn read(&mut self, reading: Reading, sink: Sink) -> Reply<'_, ()> {
        self.on_thread(move |handle| read(handle, &reading, sink))
    }

    fn load<'a>(&'a mut self, loading: Loading<'a>) -> Reply<'a, u64> {
        Box::pin(async move {
            let Loading { into, columns, mut batches } = loading;
            let sql = format!("INSERT INTO {into} VALUES ({})", vec!["?"; columns.len()].join(", "));
            self.records("SAVEPOINT jobgrid_load".to_owned()).await?;
            let (mut count, mut next) = (0, batches.try_next().await?);
            while let Some(batch) = next {
                count += batch.rows() as u64;
                let sql = sql.clone();
                let inserting = self.on_thread(move |handle| insert(Statement::new(handle, &sql)?, &batch));
                ((), next) = futures::try_join!(inserting, batches.try_next().err_into())?;
            }
            self.records("RELEASE jobgrid_load".to_owned()).await.map(|_| count)
        })
    }

    fn first_rows(&mut self, sql: String, only_reads: bool) -> Reply<'_, Vec<Item>> {
        Box::pin(async move {
            let mut connection = self.connection.lock().await;
            let connection = connection.as_mut().ok_or_else(|| "the connection is closed".to_owned())?;
            first_items(fetch(connection, sql), only_reads).await
        })
    }

    fn confine(&mut self) -> Reply<'_, ()> {
        self.hooks.forbid_attaching();
        self.on_thread(|handle| {
            handle.set_commit_hook(|| false);
            Ok(())
        })
    }

    fn close(self: Box<Self>) -> Reply<'static, ()> {
        self.abort()
    }

    fn abort(self: Box<Self>) -> Reply<'static, ()> {
        let Self { connection, hooks } = *self;
        drop(hooks);
        Box::pin(async move {
            let Some(connection) = connection.lock().await.take() else { return Ok(()) };
            Ok(connection.close().await?)
        })
    }
}

fn read(handle: &mut LockedSqliteHandle, reading: &Reading, mut sink: Sink) -> Result<(), String> {
    let mut statement = Statement::new(handle, &reading.sql)?;
    if !statement.only_reads() {
        return Err("it may only read".to_owned());
    }
    let is_computed: Vec<_> = (0..reading.columns.len()).map(|at| statement.is_computed(at)).collect();
    // To learn their kinds, these rows are begun before their target is ready. If that is in the same file and waits
    // behind another writer, who waits for this reader, none would ever go on.
    if reading.keeps_text && reading.columns.iter().any(|column| column.type_name.is_empty()) {
        drop(statement);
        statement = set_aside(handle, reading)?;
    }
    while statement.step()? {
        for (at, (column, vector)) in reading.columns.iter().zip(&mut sink.batch.vectors).enumerate() {
            vector.push(match (statement.cell(at), column.kind) {
                (Cell::Integer(flag @ (0 | 1)), Kind::Bool) => Cell::Bool(flag == 1),
                (Cell::Float(number), _) if is_computed[at] => Cell::Float(without_noise(number)),
                (Cell::Text(text), Kind::Date | Kind::Timestamp | Kind::Instant) if !reading.keeps_text => {
                    time(text, column.kind).unwrap_or(Cell::Text(text))
                }
                (cell, _) => cell,
            });
        }
        if sink.batch.is_full() && !sink.flush_blocking() {
            return Ok(());
        }
    }
    sink.flush_blocking();
    Ok(())
}

/// Runs the query into a temporary table, which is read without a lock on the file.
fn set_aside<'a>(handle: &'a mut LockedSqliteHandle, reading: &Reading) -> Result<Statement<'a>, String> {
    let names: Vec<_> = (0..reading.columns.len()).map(|at| format!("c{at}")).collect();
    let create = format!("CREATE TEMP TABLE jobgrid_read ({})", names.join(", "));
    for sql in ["DROP TABLE IF EXISTS temp.jobgrid_read", &create, &format!("INSERT INTO jobgrid_read {}", reading.sql)]
    {
        Statement::new(handle, sql)?.step()?;
    }
    Statement::new(handle, "SELECT * FROM jobgrid_read")
}

fn insert(mut statement: Statement, batch: &Batch) -> Result<(), String> {
    for row in 0..batch.rows() {
        batch.vectors.iter().enumerate().try_for_each(|(at, vector)| statement.bind(at, vector.get(row)))?;
        statement.step()?;
    }
    Ok(())
}

/// Of the column's own kind, where that loses nothing.
fn time(text: &str, kind: Kind) -> Option<Cell<'static>> {
    let cell = Cell::parse_time(text)?;
    Some(match (cell, kind) {
        (_, Kind::Instant) => Cell::Instant(cell.to_micros()?),
        (Cell::Date(_), Kind::Timestamp) => Cell::Timestamp(cell.to_micros()?),
        _ => cell,
    })
}
