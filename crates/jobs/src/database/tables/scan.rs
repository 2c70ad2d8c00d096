//! Turns a [`Scan`] into a query, and its result into a stream of batches.

use std::future::ready;

use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use jobgrid_model::{
    api::ConnectionKind::{self, Mysql, Postgres, Sqlite},
    sql,
    template::Scope,
};
use tokio::sync::mpsc;

use super::DatabaseTables;
use crate::rows::{Batch, Cell, Column, Kind, Rows, Scan, Since, Vector, distinct_names, find_column};

pub(in crate::database) struct Reading {
    pub sql: String,
    pub columns: Vec<Column>,
    /// See `Tables::scan_to_copy`.
    pub keeps_text: bool,
    /// A transaction is open, and stays so.
    pub is_held: bool,
}

/// Where a backend puts the rows that it reads.
pub(in crate::database) struct Sink {
    pub batch: Batch,
    sender: mpsc::Sender<Batch>,
}

impl Sink {
    pub async fn flush(&mut self) {
        if self.batch.rows() > 0 {
            self.sender.send(self.batch.take()).await.ok();
            // Rows that come without pause must keep neither a stop nor other steps waiting.
            tokio::task::yield_now().await;
        }
    }

    /// For a thread of its own. Gives whether anyone is still reading.
    pub fn flush_blocking(&mut self) -> bool {
        self.batch.rows() == 0 || self.sender.blocking_send(self.batch.take()).is_ok()
    }
}

/// What rows are selected from.
struct Origin {
    /// A user's query, which `from` then names.
    query: Option<String>,
    from: String,
    columns: Vec<Column>,
    /// What each column goes by in `from`.
    names: Vec<String>,
}

impl DatabaseTables {
    pub(super) async fn rows<'a>(
        &'a mut self,
        scan: Scan<'a>,
        since: Option<Since<'a>>,
        keeps_text: bool,
    ) -> Result<Rows<'a>, String> {
        self.begin().await?;
        let database = self.backend.dialect().kind;
        let origin = match scan {
            Scan::Table { name, columns } => self.table_origin(name, columns).await?,
            Scan::Query { sql, scope } => self.query_origin(sql, scope).await?,
        };
        let (sql, mut columns) = (self.select(&origin, since)?, origin.columns);
        let (sender, mut receiver) = mpsc::channel(1);
        let sink = Sink { batch: Batch::new(columns.len()), sender };
        let reading = Reading { sql, columns: columns.clone(), keeps_text, is_held: self.is_held };
        let read = async move {
            let result = self.backend.read(reading, sink).await;
            self.is_busy = result.is_err();
            result.err().map(|error| Err(explain(scan, error.message)))
        };
        let received = stream::poll_fn(move |context| receiver.poll_recv(context)).map(Ok);
        let mut batches = stream::select(received, read.into_stream().filter_map(ready)).boxed();
        if columns.iter().any(|column| is_unsettled(database, column)) {
            let first = batches.try_next().await?;
            for (at, column) in columns.iter_mut().enumerate().filter(|(_, column)| is_unsettled(database, column)) {
                column.kind =
                    seen_kind(column.kind, first.as_ref().map_or(&Vector::default(), |first| &first.vectors[at]));
            }
            batches = stream::iter(first.map(Ok)).chain(batches).boxed();
        }
        Ok(Rows { columns, batches })
    }

    async fn table_origin(&mut self, name: &str, wanted: &[String]) -> Result<Origin, String> {
        let dialect = self.backend.dialect();
        let mut relation = self.find(name).await?;
        let mut found = self.columns_of(&relation).await?;
        if found.is_empty() {
            // It may have been dropped or made anew since it was listed. Where a view is broken, this gives the reason.
            self.refresh(&[name.to_owned()]).await?;
            relation = self.find(name).await?;
            let all = format!("SELECT * FROM {}", relation.quoted(dialect));
            self.backend.describe(&all).await.map_err(|error| unreadable(name, &error.message))?;
            found = self.columns_of(&relation).await?;
        }
        let mut columns: Vec<_> = found.into_iter().map(|found| found.column).collect();
        if !wanted.is_empty() {
            let found = wanted.iter().map(|wanted| find_column(&columns, wanted).map(|at| columns[at].clone()));
            columns = found.collect::<Result<_, _>>().map_err(|error| format!("in `{}`, {error}", relation.name))?;
        }
        let names = columns.iter().map(|column| dialect.quote_name(&column.name)).collect();
        Ok(Origin { query: None, from: relation.quoted(dialect), columns, names })
    }

    async fn query_origin(&mut self, written: &str, scope: &Scope) -> Result<Origin, String> {
        let dialect = self.backend.dialect();
        let statements = sql::statements(written, dialect).map_err(|error| error.to_string())?;
        let [statement] = &statements[..] else {
            return Err(format!("the query must be one statement, and is {}", statements.len()));
        };
        if !statement.starts_with("SELECT WITH VALUES TABLE (") || statement.changes_rows() || statement.holds("INTO") {
            return Err("the query may only read, as SELECT does; use a SQL step to change data".to_owned());
        }
        let mut query = statement.render(scope)?;
        // MySQL ignores the order of an inner query that has no limit.
        if dialect.kind == Mysql && statement.holds("ORDER") && !statement.holds("LIMIT FETCH FOR LOCK") {
            query += &format!(" LIMIT {}", u64::MAX);
        }
        let described = self.backend.describe(&query).await;
        let mut columns = described.map_err(|error| explain(Scan::Query { sql: written, scope }, error.message))?;
        if columns.is_empty() {
            return Err("the query gives no columns".to_owned());
        }
        let given: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        let distinct = distinct_names(&given, str::to_owned);
        columns.iter_mut().zip(distinct).for_each(|(column, name)| column.name = name);
        let names = (0..columns.len()).map(|at| format!("c{at}")).collect();
        Ok(Origin { query: Some(query), from: "jobgrid_query".to_owned(), columns, names })
    }

    fn select(&self, origin: &Origin, since: Option<Since>) -> Result<String, String> {
        let Origin { query, from, columns, names } = origin;
        let cast = |(column, name): (_, &String)| self.backend.cast(column, name).unwrap_or_else(|| name.clone());
        let selected: Vec<_> = columns.iter().zip(names).map(cast).collect();
        let mut filter = String::new();
        if let Some(Since { column, least }) = since {
            let at = find_column(columns, column)?;
            if let Some(condition) = at_least(self.backend.dialect().kind, &columns[at], &names[at], least) {
                filter = format!(" WHERE {condition} OR {} IS NULL", names[at]);
            }
        }
        filter.extend(self.most_rows.map(|rows| format!(" LIMIT {rows}")));
        let select = format!("SELECT {} FROM {from}{filter}", selected.join(", "));
        Ok(match query {
            None => select,
            Some(query) if filter.is_empty() && selected == *names => query.clone(),
            Some(query) => format!("WITH {from} ({}) AS ({query}\n) {select}", names.join(", ")),
        })
    }
}

/// A condition that an index can serve, and that holds at least wherever the column is not less than `least`.
fn at_least(database: ConnectionKind, column: &Column, name: &str, least: Cell) -> Option<String> {
    let Cell::Timestamp(micros) = least else {
        let is_number = matches!(column.kind, Kind::Integer | Kind::Decimal(_) | Kind::Float);
        return is_number.then(|| format!("{name} >= {least}"));
    };
    let day = |back: i64| Cell::Date((micros.div_euclid(Cell::DAY_MICROS) - back) as i32);
    Cell::parse_time(&day(1).to_string())?;
    let recent = match (database, column.kind) {
        // Times are text of any precision and zone here, and anything else may be among them.
        (Sqlite, _) => return Some(format!("{name} >= '{}' OR {name} NOT GLOB '[1-9][0-9][0-9][0-9]-*'", day(1))),
        (_, Kind::Date) => format!("{name} >= '{}'", day(0)),
        (_, Kind::Timestamp) => format!("{name} >= '{least}'"),
        (Postgres, Kind::Instant) => format!("{name} >= '{least}+00'"),
        (Mysql, Kind::Instant) => {
            format!("({name} >= '{}' AND UNIX_TIMESTAMP({name}) >= {})", day(1), micros.div_euclid(1_000_000))
        }
        _ => return None,
    };
    // `-infinity` and MySQL's zero date stand for no time, as a null does.
    Some(format!("{recent} OR {name} < '1000-01-01'"))
}

fn unreadable(table: &str, reason: &str) -> String {
    format!("`{table}` can't be read: {reason}")
}

fn explain(scan: Scan, reason: String) -> String {
    match scan {
        Scan::Table { name, .. } => unreadable(name, &reason),
        // MySQL quotes 80 characters after a syntax error. They may end in half a secret, which no mask would know.
        Scan::Query { sql, .. } if sql.contains("secrets") => {
            format!("the query failed: {}", reason.split(" near '").next().unwrap_or_default())
        }
        Scan::Query { .. } => format!("the query failed: {reason}"),
    }
}

/// SQLite's columns need have no type, and MySQL's driver doesn't tell the scale of a query's decimals.
fn is_unsettled(database: ConnectionKind, column: &Column) -> bool {
    column.type_name.is_empty() || (database == Mysql && column.kind == Kind::Decimal(None))
}

fn seen_kind(declared: Kind, vector: &Vector) -> Kind {
    let kind = |cell| match cell {
        Cell::Null => None,
        Cell::Decimal { scale, .. } => Some(Kind::Decimal(Some((65, scale.into())))),
        Cell::LongNumber(_) => Some(declared),
        Cell::Integer(_) if declared == Kind::Decimal(None) => Some(Kind::Decimal(Some((65, 0)))),
        Cell::Integer(_) => Some(Kind::Integer),
        Cell::Float(_) => Some(Kind::Float),
        Cell::Bytes(_) => Some(Kind::Bytes),
        _ => Some(Kind::Text),
    };
    let wider = |a, b| match (a, b) {
        _ if a == b => a,
        (Kind::Decimal(a), Kind::Decimal(b)) => Kind::Decimal(a.max(b)),
        (Kind::Integer | Kind::Float, Kind::Integer | Kind::Float) => Kind::Float,
        _ => Kind::Text,
    };
    vector.cells().filter_map(kind).reduce(wider).unwrap_or(declared)
}
