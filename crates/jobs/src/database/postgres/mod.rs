//! PostgreSQL.

mod catalog;
mod decode;
mod encode;
mod interval;
mod load;
mod notices;
mod tables;
mod text;

use std::hash::{BuildHasher, RandomState};

use jobgrid_model::{api::ConnectionKind, sql::Dialect};
use serde_json::Value;
use sqlx::{
    Column, Connection, Executor, PgConnection, Postgres, Row, TypeInfo,
    error::BoxDynError,
    postgres::{PgColumn, PgConnectOptions, PgDatabaseError, PgQueryResult, PgRow, PgSslMode},
};

pub(super) use self::{
    catalog::compound_types,
    interval::keeps_interval,
    tables::open_tables,
    text::{array_items, bracketed_parts},
};
use super::{
    Driver, QueryError, Reply, Results, Session, ask,
    server::{self, ServerUrl},
};

pub(super) const URL_OPTIONS: &[&str] = &[
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "host",
    "hostaddr",
    "port",
    "dbname",
    "user",
    "password",
    "options",
];

/// The driver fills whatever a URL leaves out from `PG*` variables and `~/.pgpass`. Those are the server's own, perhaps
/// for its own database, so nothing is left out.
pub(super) fn options(url: &ServerUrl) -> Result<PgConnectOptions, String> {
    let lacks = |option| url.option(option).is_none();
    if (!url.url.has_host() && lacks("host")) || (url.url.username().is_empty() && lacks("user")) {
        return Err("the URL needs a user and a host, as in postgres://USER:PASSWORD@HOST/DATABASE".to_owned());
    }
    let mut options: PgConnectOptions = url.to_options()?;
    if url.url.password().is_none() && lacks("password") {
        options = options.password("");
    }
    if url.url.port().is_none() && lacks("port") {
        options = options.port(5432);
    }
    if url.url.path().trim_start_matches('/').is_empty() && lacks("dbname") {
        let user = options.get_username().to_owned();
        options = options.database(&user);
    }
    if lacks("sslmode") {
        options = options.ssl_mode(PgSslMode::Prefer);
    }
    // Unlike libpq, the driver would ignore the authority.
    if !lacks("sslrootcert") && matches!(options.get_ssl_mode(), PgSslMode::Prefer | PgSslMode::Require) {
        options = options.ssl_mode(PgSslMode::VerifyCa);
    }
    // The driver has no way to unset these.
    let unsettable = [("PGHOSTADDR", "hostaddr"), ("PGSSLCERT", "sslcert"), ("PGSSLKEY", "sslkey")];
    match unsettable.into_iter().find(|(variable, option)| std::env::var_os(variable).is_some() && lacks(option)) {
        Some((variable, option)) => Err(format!(
            "Jobgrid's own {variable} would apply to this connection; unset it, or give the URL `{option}`"
        )),
        None => Ok(options),
    }
}

pub(super) async fn connect(options: &PgConnectOptions) -> Result<Box<dyn Session>, QueryError> {
    Ok(Box::new(open(options).await?))
}

async fn open(options: &PgConnectOptions) -> Result<PostgresSession, QueryError> {
    let name = format!("jobgrid {:016x}", RandomState::new().hash_one(()));
    let mut connection: PgConnection = server::connect(&options.clone().application_name(&name)).await?;
    let [id, own_tables] = ask(
        &mut connection,
        "SET bytea_output = hex;
         SELECT pg_backend_pid(), count(*) FROM pg_catalog.pg_class
         WHERE relname = 'jobgrid_installation' AND relkind IN ('r', 'p')",
    )
    .await?;
    if own_tables != "0" {
        connection.close().await?;
        return Err("this is Jobgrid's own database, which no connection may open; use another".to_owned().into());
    }
    // With this, a query ends when Jobgrid crashes. Servers before version 14 don't know it.
    connection.execute("SET client_connection_check_interval = '2s'").await.ok();
    Ok(PostgresSession {
        connection,
        options: options.clone().application_name("jobgrid"),
        name,
        id,
        may_be_renamed: false,
    })
}

struct PostgresSession {
    connection: PgConnection,
    options: PgConnectOptions,
    name: String,
    id: String,
    may_be_renamed: bool,
}

impl Session for PostgresSession {
    fn fetch(&mut self, sql: String) -> Results<'_> {
        self.may_be_renamed |= sql.to_ascii_lowercase().contains("application_name");
        notices::among(super::fetch(&mut self.connection, sql))
    }

    fn version(&mut self) -> Reply<'_, String> {
        Box::pin(async {
            let [version] = ask(&mut self.connection, "SHOW server_version").await?;
            Ok(format!("PostgreSQL {}", version.split(' ').next().unwrap_or_default()))
        })
    }

    fn dialect(&mut self) -> Reply<'_, Dialect> {
        Box::pin(async {
            let backslash_escapes = ask(&mut self.connection, "SHOW standard_conforming_strings").await? == ["off"];
            Ok(Dialect { backslash_escapes, ..Dialect::of(ConnectionKind::Postgres) })
        })
    }

    fn begin(&self, _will_write: bool) -> &'static str {
        "BEGIN"
    }

    fn is_in_transaction(&mut self) -> Reply<'_, bool> {
        let began_earlier = "SELECT transaction_timestamp() <> statement_timestamp()";
        Box::pin(async move { Ok(ask(&mut self.connection, began_earlier).await? == ["true"]) })
    }

    fn close(self: Box<Self>) -> Reply<'static, ()> {
        Box::pin(async move { Ok(self.connection.close().await?) })
    }

    /// A mere cancel is lost if it comes just before the statement, and a procedure can catch it.
    fn abort(self: Box<Self>) -> Reply<'static, ()> {
        let Self { options, name, id, may_be_renamed, .. } = *self;
        // Behind a pooler, only the name follows the session; the process may be serving someone else.
        let own = if may_be_renamed { format!("pid = {id}") } else { format!("application_name = '{name}'") };
        let end = format!("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE {own}");
        let count = format!("SELECT count(*) FROM pg_stat_activity WHERE {own}");
        Box::pin(async move { server::end_session::<Postgres>(&options, end, count).await })
    }
}

impl Driver for Postgres {
    fn count(result: &PgQueryResult) -> u64 {
        result.rows_affected()
    }

    fn is_binary(row: &PgRow, at: usize) -> bool {
        row.column(at).type_info().name() == "BYTEA"
    }

    fn decode(row: &PgRow, column: &PgColumn) -> Result<Option<Value>, BoxDynError> {
        let text: Option<&str> = row.try_get_unchecked(column.ordinal())?;
        Ok(text.map(|text| text::decode(text, column.type_info().name())))
    }
}

pub(super) fn explain(error: &PgDatabaseError) -> QueryError {
    let parts: Vec<_> = [Some(error.message()), error.detail(), error.hint()].into_iter().flatten().collect();
    let needs_no_transaction = match error.code() {
        "25001" => error.routine() == Some("PreventInTransactionBlock"),
        // A procedure that commits, and a new enum value that is not committed yet.
        "2D000" | "55P04" => true,
        _ => false,
    };
    QueryError { message: parts.join("\n"), needs_no_transaction }
}
