//! A connection's tables as a test sees them: a scan gives the first rows, and a write is rolled back or not done.

use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use jobgrid_model::{
    Values,
    api::{ConnectionKind, TEST_ROWS, WithheldKind},
    catalog::TableShape,
    jobs::sync::Mode,
    sql,
    wording::counted,
};

use super::{Gap, Stage};
use crate::{
    Source,
    database::Held,
    rows::{Batch, Column, Reply, Rows, Scan, Since, Tables, Target},
};

const NOT_RUN: &str = "its query was shown and not run";

pub(crate) struct StagedTables {
    stage: Arc<Stage>,
    source: Source,
    /// Nothing for a database, whose connection the stage holds.
    files: Option<Box<dyn Tables>>,
    reads_next_in_full: bool,
}

/// Evaluates `$work` on `$tables`, which on a database is one piece of work that only reads.
macro_rules! reading {
    ($self:ident, $most_rows:expr, |$tables:ident| $work:expr) => {
        match &mut $self.files {
            Some($tables) => $work.await,
            None => {
                let mut held = $self.stage.connection(&$self.source).await?;
                held.begin(false).await?;
                let $tables = held.tables($most_rows);
                let result = $work.await;
                held.end(result, false).await
            }
        }
    };
}

impl StagedTables {
    pub fn new(stage: Arc<Stage>, source: Source) -> Self {
        let files = source.files().map(|location| Box::new(location.open()) as Box<dyn Tables>);
        Self { stage, source, files, reads_next_in_full: false }
    }

    /// The rows are read before they are given, since a target may need the same connection.
    async fn read(&mut self, scan: Scan<'_>, to_copy: Option<Option<Since<'_>>>) -> Result<Rows<'static>, String> {
        let is_in_full = std::mem::take(&mut self.reads_next_in_full);
        let most_rows = (!is_in_full).then(|| self.stage.notes().most_rows.unwrap_or(TEST_ROWS));
        if !is_in_full && self.files.is_none() {
            screen(&self.stage, &*self.stage.connection(&self.source).await?, scan)?;
        }
        let (columns, batches) = reading!(self, most_rows, |tables| async {
            let rows = match to_copy {
                Some(since) => tables.scan_to_copy(scan, since).await?,
                None => tables.scan(scan).await?,
            };
            gather(rows, most_rows.filter(|_| self.source.files().is_some())).await
        })?;
        if !is_in_full {
            let mut notes = self.stage.notes();
            notes.rows += batches.iter().map(|batch| batch.rows() as u64).sum::<u64>();
            if notes.first_rows.is_empty() {
                notes.first_rows = batches.iter().flat_map(|batch| as_values(&columns, batch)).collect();
            }
        }
        Ok(Rows { columns, batches: stream::iter(batches).map(Ok).boxed() })
    }

    async fn try_writing(&mut self, target: Target<'_>, rows: Rows<'_>) -> Result<u64, String> {
        let (table, mode, kind) = (target.table, target.mode, self.source.kind());
        let is_new = self.find_target(table).await?.is_none();
        let objection = match kind {
            ConnectionKind::File => Some("writing a file can't be rolled back".to_owned()),
            _ => self.stage.connection(&self.source).await?.objection_to_table(table, false),
        };
        let (count, reason) = match objection {
            Some(reason) => (gather(rows, None).await?.1.iter().map(|batch| batch.rows() as u64).sum(), reason),
            None => {
                let mut held = self.stage.connection(&self.source).await?;
                held.begin(true).await?;
                let written = held.tables(None).write(target, rows).await;
                let written = held.end(written, true).await?;
                if !(is_new && kind == ConnectionKind::Mysql) {
                    return Ok(written);
                }
                (written, "the rows fit, but MySQL commits when it creates a table".to_owned())
            }
        };
        let count = counted(count, "row");
        let text = match mode {
            _ if is_new => format!("Create {table} with {count}"),
            Mode::Append => format!("Append {count} to {table}"),
            Mode::Upsert => format!("Upsert {count} into {table}"),
            Mode::Replace => format!("Replace the rows of {table} with {count}"),
        };
        self.stage.withhold(WithheldKind::Write, &text, &reason, Some(Gap::Named(table.to_owned())));
        Ok(0)
    }
}

/// Refuses a query or a view that calls what a rollback wouldn't undo. Other mistakes are left for the scan to report.
fn screen(stage: &Stage, held: &Held, scan: Scan<'_>) -> Result<(), String> {
    let (shown, objection) = match scan {
        Scan::Table { name, .. } => (format!("SELECT * FROM {name}"), held.objection_to_table(name, true)),
        Scan::Query { sql, scope } => match &sql::statements(sql, held.dialect()).unwrap_or_default()[..] {
            [statement] if statement.starts_with("SELECT WITH VALUES TABLE (") => {
                (statement.render(&scope.without_secrets()).unwrap_or_default(), held.objection(statement, scope))
            }
            _ => return Ok(()),
        },
    };
    let Some(reason) = objection else { return Ok(()) };
    stage.withhold(WithheldKind::Statement, shown.trim(), &reason, Some(Gap::Named(NOT_RUN.to_owned())));
    Err(NOT_RUN.to_owned())
}

/// With `most_rows`, it leaves the rest unread.
async fn gather(mut rows: Rows<'_>, most_rows: Option<usize>) -> Result<(Vec<Column>, Vec<Batch>), String> {
    let (mut batches, mut room) = (Vec::new(), most_rows.unwrap_or(usize::MAX));
    while room > 0
        && let Some(mut batch) = rows.batches.try_next().await?
    {
        batch.truncate(room);
        room -= batch.rows();
        batches.push(batch);
    }
    Ok((rows.columns, batches))
}

fn as_values(columns: &[Column], batch: &Batch) -> Vec<Values> {
    let cells = || columns.iter().zip(&batch.vectors);
    let row = |row| cells().map(|(column, vector)| (column.name.clone(), vector.get(row).to_json())).collect();
    (0..batch.rows()).map(row).collect()
}

impl Tables for StagedTables {
    fn list<'a>(&'a mut self, patterns: &'a [String]) -> Reply<'a, Vec<TableShape>> {
        Box::pin(async move { reading!(self, None, |tables| tables.list(patterns)) })
    }

    fn names(&mut self) -> Reply<'_, Vec<String>> {
        Box::pin(async move { reading!(self, None, |tables| tables.names()) })
    }

    fn scan<'a>(&'a mut self, scan: Scan<'a>) -> Reply<'a, Rows<'a>> {
        Box::pin(async move { self.read(scan, None).await })
    }

    fn scan_to_copy<'a>(&'a mut self, scan: Scan<'a>, since: Option<Since<'a>>) -> Reply<'a, Rows<'a>> {
        Box::pin(async move { self.read(scan, Some(since)).await })
    }

    fn read_next_in_full(&mut self) {
        self.reads_next_in_full = true;
    }

    fn is_gone<'a>(&'a mut self, patterns: &'a [String], name: &'a str) -> Reply<'a, bool> {
        Box::pin(async move { reading!(self, None, |tables| tables.is_gone(patterns, name)) })
    }

    fn find_target<'a>(&'a mut self, table: &'a str) -> Reply<'a, Option<String>> {
        Box::pin(async move { reading!(self, None, |tables| tables.find_target(table)) })
    }

    fn write<'a>(&'a mut self, target: Target<'a>, rows: Rows<'a>) -> Reply<'a, u64> {
        Box::pin(self.try_writing(target, rows))
    }

    fn close(self: Box<Self>) -> Reply<'static, ()> {
        self.files.map_or_else(|| Box::pin(async { Ok(()) }) as Reply<'static, ()>, |files| files.close())
    }
}
