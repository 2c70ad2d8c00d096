//! SQL on files runs on a temporary SQLite copy of the tables that it names.

use std::{collections::HashSet, fs::File};

use jobgrid_model::{
    api::ConnectionKind,
    jobs::sync::Mode,
    sql::{self, Dialect},
    template::Scope,
};
use tempfile::TempDir;

use super::{Files, values::Seen};
use crate::{
    Source,
    database::LONG_NUMBERS,
    rows::{Kind, Target},
};

/// SQLite's own limit.
const MOST_COLUMNS: usize = 2_000;

/// Dropping it removes the copy.
pub(crate) struct SqliteCopy {
    /// It can only be read.
    pub source: Source,
    _folder: TempDir,
}

impl SqliteCopy {
    pub async fn of(files: &mut Files, query: &str, scope: &Scope) -> Result<Self, String> {
        let statements =
            sql::statements(query, Dialect::of(ConnectionKind::File)).map_err(|error| error.to_string())?;
        if let Some(statement) = statements.iter().find(|statement| !statement.is_query()) {
            let fix = "write a SELECT, and let a Data Sync step store its rows";
            return Err(format!(
                "line {}: SQL on files can only read them, and this is no query; {fix}",
                statement.line()
            ));
        }
        let unmade = |error| format!("the files' temporary copy can't be made: {error}");
        let folder = tempfile::Builder::new().prefix("jobgrid-").tempdir().map_err(unmade)?;
        let path = folder.path().join("files.db");
        File::create(&path).map_err(unmade)?;
        let source = |is_read_only| Source::of_sqlite_file(&path, is_read_only, &files.location.fence);
        let (writable, source) = (source(false), source(true));

        // SQLite itself says which tables it misses, so no second reading of SQL can disagree with it. Any other
        // mistake is left for the real run to report.
        let mut asked = source.connect().await.map_err(|error| error.to_string())?;
        let mut copied = HashSet::new();
        for statement in &statements {
            let Ok(sql) = statement.render(scope) else { break };
            let plan = if statement.starts_with("EXPLAIN") { sql } else { format!("EXPLAIN {sql}") };
            while let Err(error) = asked.execute(&plan).await
                && let Some(name) = error.message.strip_prefix("no such table: ")
            {
                if !copied.insert(name.to_owned()) {
                    return Err(format!("write the table's name in double quotes, as \"{name}\""));
                }
                copy(files, name, &writable).await?;
            }
        }
        asked.close().await?;
        Ok(Self { source, _folder: folder })
    }
}

async fn copy(files: &mut Files, name: &str, to: &Source) -> Result<(), String> {
    let table = files.table(name).await?;
    if table.columns.len() > MOST_COLUMNS {
        let count = table.columns.len();
        return Err(format!("`{name}` has {count} columns, and the limit for SQL on a file is {MOST_COLUMNS}"));
    }
    let mut rows = table.all_rows()?;
    for (column, found) in rows.columns.iter_mut().zip(&table.columns) {
        // SQLite would keep 20.00 as an integer and divide it as one, and would round a long whole number.
        match column.kind {
            Kind::Decimal(_) if found.seen.has(Seen::LONG) => column.type_name = LONG_NUMBERS.to_owned(),
            Kind::Decimal(_) => column.kind = Kind::Float,
            _ => {}
        }
    }
    let mut tables = to.open_tables().await.map_err(|error| error.to_string())?;
    let advice_on_misfit = "let a Data Sync copy the table to PostgreSQL or MySQL and query that, since SQL on a file \
                            reads a SQLite copy";
    let target = Target { table: name, mode: Mode::Append, key: &[], origin: ConnectionKind::File, advice_on_misfit };
    let written = tables.write(target, rows).await;
    written.and(tables.close().await)
}
