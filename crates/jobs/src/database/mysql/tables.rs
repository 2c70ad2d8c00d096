//! MySQL's tables. Its schemas are whole databases, so those beside the URL's own are listed only when asked for.

use futures::TryStreamExt;
use jobgrid_model::{api::ConnectionKind, catalog::fits, sql::Dialect};
use sqlx::{
    AssertSqlSafe, Column as _, Executor, MySql, SqlSafeStr, Statement, Type, TypeInfo,
    mysql::{MySqlColumn, MySqlConnectOptions},
};

use super::{MysqlSession, catalog, decode, error_number};
use crate::{
    database::{
        Item, QueryError, Reply, Session, ask, records,
        tables::{Backend, Listing, Loading, Reading, Record, Relation, Sink, first_items, kind_of},
    },
    rows::{Column, Kind},
};

const TABLE_DENIED: u16 = 1142;
const COLUMN_DENIED: u16 = 1143;

struct MysqlTables {
    session: MysqlSession,
    dialect: Dialect,
    /// Empty if the URL names no database.
    default_schema: String,
    /// Those of the last listing.
    schemas: Vec<String>,
}

pub(in crate::database) async fn open_tables(options: &MySqlConnectOptions) -> Result<Box<dyn Backend>, QueryError> {
    let mut session = super::open(options).await?;
    let dialect = session.dialect().await?;
    // By default the server gives up on a reader that pauses for a minute, as one does whose target is locked.
    let settings = "SET net_write_timeout = 86400, sql_select_limit = 18446744073709551615";
    let [default_schema] = ask(&mut session.connection, format!("{settings}; SELECT IFNULL(DATABASE(), '')")).await?;
    Ok(Box::new(MysqlTables { session, dialect, default_schema, schemas: Vec::new() }))
}

impl MysqlTables {
    fn is_asked_for(&self, patterns: &[String], schema: &str) -> bool {
        let names_it = |pattern: &String| pattern.split_once('.').is_some_and(|(part, _)| fits(part, schema));
        self.default_schema.is_empty() || self.default_schema == schema || patterns.iter().any(names_it)
    }

    async fn is_denied(&mut self, table: String) -> Result<bool, QueryError> {
        match self.session.connection.execute(AssertSqlSafe(format!("SELECT * FROM {table} LIMIT 0"))).await {
            Err(error) if error_number(&error).is_none() => Err(error.into()),
            Err(error) => Ok(matches!(error_number(&error), Some(TABLE_DENIED | COLUMN_DENIED))),
            Ok(_) => Ok(false),
        }
    }

    /// Only a user who may read the whole schema is told that a table is not in it.
    async fn may_hide_tables(&mut self, schema: &str) -> Result<bool, QueryError> {
        self.is_denied(format!("{}.jobgrid_no_such_table", self.dialect.quote_name(schema))).await
    }

    fn ask_catalog<'a>(&'a mut self, of: &'a [Relation], query: fn(&str) -> String) -> Reply<'a, Vec<Record>> {
        Box::pin(async move {
            let queries: Vec<_> = catalog::filters(of, self.dialect)?.iter().map(|filter| query(filter)).collect();
            self.records(queries.join(";")).await
        })
    }
}

fn hidden(schema: &str) -> QueryError {
    format!(
        "permission is denied for some or all of schema `{schema}`, so its tables can't be listed in full; grant \
         SELECT on the whole schema, or name each readable table in `tables` if the step has that setting"
    )
    .into()
}

impl Backend for MysqlTables {
    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn records(&mut self, sql: String) -> Reply<'_, Vec<Record>> {
        Box::pin(records(&mut self.session.connection, sql))
    }

    fn listing<'a>(&'a mut self, patterns: &'a [String]) -> Reply<'a, Listing> {
        Box::pin(async {
            let mut schemas = Vec::new();
            if self.default_schema.is_empty() || patterns.iter().any(|pattern| pattern.contains('.')) {
                schemas = self.records(catalog::SCHEMAS.to_owned()).await?.concat();
                schemas.retain(|schema| *schema != self.default_schema && self.is_asked_for(patterns, schema));
            }
            schemas.extend(Some(self.default_schema.clone()).filter(|schema| !schema.is_empty()));
            let mut relations = Vec::new();
            for schema in &schemas {
                relations.extend(self.records(catalog::relations(&catalog::in_schema(schema, self.dialect)?)).await?);
            }
            self.schemas = schemas;
            Ok(Listing::new(self.default_schema.clone(), relations))
        })
    }

    fn check_rights<'a>(&'a mut self, patterns: &'a [String], wanted: &'a [Relation]) -> Reply<'a, ()> {
        Box::pin(async move {
            let wild = || patterns.iter().filter(|pattern| pattern.contains('*'));
            // A schema without any rights is itself hidden.
            let named =
                wild().filter_map(|pattern| Some(pattern.split_once('.')?.0)).filter(|part| !part.contains('*'));
            let unseen = named.filter(|part| !self.schemas.iter().any(|schema| fits(part, schema))).map(str::to_owned);
            let schemas: Vec<_> = unseen.chain(self.schemas.iter().cloned()).collect();
            for schema in schemas {
                if !self.may_hide_tables(&schema).await? {
                    continue;
                }
                let is_open = self.default_schema.is_empty() || self.default_schema == schema;
                let reaches =
                    |pattern: &String| pattern.split_once('.').map_or(is_open, |(part, _)| fits(part, &schema));
                if patterns.is_empty() || wild().any(reaches) {
                    return Err(hidden(&schema));
                }
                // Rights to single columns hide the others.
                for relation in wanted.iter().filter(|relation| relation.schema == schema) {
                    if self.is_denied(relation.quoted(self.dialect)).await? {
                        return Err(hidden(&schema));
                    }
                }
            }
            Ok(())
        })
    }

    fn looks_in<'a>(&'a mut self, patterns: &'a [String], schema: &'a str) -> Reply<'a, bool> {
        Box::pin(async move {
            let looks = !schema.is_empty() && self.is_asked_for(patterns, schema);
            if looks && self.may_hide_tables(schema).await? { Err(hidden(schema)) } else { Ok(looks) }
        })
    }

    fn columns<'a>(&'a mut self, of: &'a [Relation]) -> Reply<'a, Vec<Record>> {
        self.ask_catalog(of, catalog::columns)
    }

    /// Each query would read the whole schema.
    fn relations_at_once(&self) -> usize {
        usize::MAX
    }

    fn keys<'a>(&'a mut self, of: &'a [Relation]) -> Reply<'a, Vec<Record>> {
        self.ask_catalog(of, catalog::keys)
    }

    fn notes<'a>(&'a mut self, of: &'a [Relation]) -> Reply<'a, Vec<Record>> {
        self.ask_catalog(of, catalog::notes)
    }

    fn describe<'a>(&'a mut self, query: &'a str) -> Reply<'a, Vec<Column>> {
        Box::pin(async move {
            let statement = self.session.connection.prepare(AssertSqlSafe(query.to_owned()).into_sql_str()).await?;
            Ok(statement.columns().iter().map(column).collect())
        })
    }

    fn cast(&self, column: &Column, name: &str) -> Option<String> {
        match column.kind {
            // As text it would be in the session's zone, in which an hour of each year is ambiguous.
            Kind::Instant => Some(format!("IF({name} IS NULL, NULL, IFNULL(UNIX_TIMESTAMP({name}), 0))")),
            // As text a `float` would be cut to six digits, and `bit` would be bytes.
            Kind::Float if decode::is_single(column) => Some(format!("{name} + 0e0")),
            Kind::Integer if column.type_name.starts_with("bit") => Some(format!("CAST({name} AS UNSIGNED)")),
            _ => None,
        }
    }

    fn read(&mut self, reading: Reading, mut sink: Sink) -> Reply<'_, ()> {
        Box::pin(async move {
            let connection = &mut self.session.connection;
            if !reading.is_held {
                connection.execute("START TRANSACTION READ ONLY").await?;
            }
            let mut rows = connection.fetch(AssertSqlSafe(reading.sql));
            while let Some(row) = rows.try_next().await? {
                decode::push_row(&row, &reading.columns, &mut sink.batch)?;
                if sink.batch.is_full() {
                    sink.flush().await;
                }
            }
            drop(rows);
            if !reading.is_held {
                connection.execute("ROLLBACK").await?;
            }
            sink.flush().await;
            Ok(())
        })
    }

    fn load<'a>(&'a mut self, loading: Loading<'a>) -> Reply<'a, u64> {
        Box::pin(super::load::load(&mut self.session.connection, loading))
    }

    fn first_rows(&mut self, sql: String, _only_reads: bool) -> Reply<'_, Vec<Item>> {
        Box::pin(first_items(self.session.fetch(sql), false))
    }

    fn close(self: Box<Self>) -> Reply<'static, ()> {
        Box::new(self.session).close()
    }

    fn abort(self: Box<Self>) -> Reply<'static, ()> {
        Box::new(self.session).abort()
    }
}

/// The driver tells no sizes, so each type is named by its largest form.
fn column(column: &MySqlColumn) -> Column {
    let type_name = match column.type_info().name().to_lowercase().as_str() {
        name @ ("datetime" | "timestamp" | "time") => format!("{name}(6)"),
        "bit" => "bit(64)".to_owned(),
        "json" => "json".to_owned(),
        "null" | "set" | "enum" => "longtext".to_owned(),
        _ if <str as Type<MySql>>::compatible(column.type_info()) => "longtext".to_owned(),
        name if kind_of(ConnectionKind::Mysql, name) == Kind::Bytes => "longblob".to_owned(),
        name => name.to_owned(),
    };
    Column {
        name: column.name().to_owned(),
        kind: kind_of(ConnectionKind::Mysql, &type_name),
        type_name,
        nullable: true,
    }
}
