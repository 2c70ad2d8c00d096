//! The SQL job: a query's statements, in one transaction where that is possible.

mod plan;
mod preview;
mod tested;

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Instant,
};

use futures::TryStreamExt;
use jobgrid_model::{Values, jobs::sql::Settings, template::Scope, wording::counted};
use plan::{Plan, Planned};
use preview::Preview;
use serde::{Deserialize, Serialize};
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};

use crate::{
    Job, Source,
    database::{Item, QueryError, Results, Session},
    files::SqliteCopy,
    log::Log,
    outcome::{Failure, Report},
    rows::{COMMIT_GRACE, LONGEST_CLOSE, distinct_names},
};

pub(crate) async fn run(settings: &Settings, job: &Job, report: &mut Report<'_>) -> Result<(), Failure> {
    let Report { log, outputs, .. } = report;
    let query = settings.query.as_deref().ok_or_else(|| "its saved query has not been filled in".to_owned())?;
    *outputs = Runner { query, job, keeps_session: false, idle: None, reader: None }.run(&job.scope, log).await?;
    Ok(())
}

/// A row as outputs show it, with what they can't tell: which of its texts stand for binary data.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    pub values: Values,
    pub binary_columns: Vec<String>,
}

/// Runs a query on the step's connection.
pub(crate) struct Runner<'a> {
    query: &'a str,
    job: &'a Job,
    keeps_session: bool,
    idle: Option<Box<dyn Session>>,
    reader: Option<mpsc::Sender<Record>>,
}

impl<'a> Runner<'a> {
    /// For a query that runs many times, each in a transaction of its own. Close it afterwards.
    pub fn repeating(query: &'a str, job: &'a Job) -> Self {
        Self { query, job, keeps_session: true, idle: None, reader: None }
    }

    /// Sends all of the last statement's rows to the `reader`, in place of keeping the first ones.
    pub fn streaming(query: &'a str, job: &'a Job, reader: mpsc::Sender<Record>) -> Self {
        Self { query, job, keeps_session: false, idle: None, reader: Some(reader) }
    }

    /// Gives the outputs.
    pub async fn run(&mut self, scope: &Scope, log: &mut Log<'_>) -> Result<Values, Failure> {
        let Self { query, job, keeps_session, ref mut idle, ref reader } = *self;
        let source = job.own_source()?;
        let stage = source.stage();
        let copy = match source.files() {
            Some(location) => {
                let mut files = location.open();
                let copied = job.stop.run_until_cancelled(SqliteCopy::of(&mut files, query, scope)).await;
                Some(copied.ok_or(Failure::Stopped)??)
            }
            None => None,
        };
        let source = copy.as_ref().map_or(source, |copy| &copy.source);
        let keeps_session = keeps_session && copy.is_none();
        let mut attempt =
            Attempt { query, job, scope, log, rows_affected: 0, keeps_session, idle, reader: reader.as_ref() };
        let mut result = match stage {
            Some(stage) => {
                let tried = job.stop.run_until_cancelled(attempt.on_stage(stage, source)).await;
                tried.map_or(Err(Halt::Stopped), |result| result.map_err(Halt::Failed))
            }
            None => attempt.in_session(source, true).await,
        };
        if let (Err(Halt::Failed(error)), None) = (&result, stage)
            && error.needs_no_transaction
        {
            attempt.log.line(&format!("{error}\nAll was undone, and starts again without a transaction."));
            attempt.rows_affected = 0;
            result = attempt.in_session(source, false).await;
        }
        match result {
            Ok(preview) => Ok(preview.into_outputs(attempt.rows_affected)),
            Err(Halt::Stopped) => Err(Failure::Stopped),
            Err(Halt::Failed(error)) => {
                attempt.log.line(&format!("Error: {error}"));
                Err(error.message.into())
            }
        }
    }

    pub async fn close(self) {
        if let Some(session) = self.idle {
            timeout(LONGEST_CLOSE, session.close()).await.ok();
        }
    }
}

enum Halt {
    Stopped,
    Failed(QueryError),
}

struct Attempt<'a, 'log> {
    query: &'a str,
    job: &'a Job,
    scope: &'a Scope,
    log: &'a mut Log<'log>,
    rows_affected: u64,
    keeps_session: bool,
    idle: &'a mut Option<Box<dyn Session>>,
    reader: Option<&'a mpsc::Sender<Record>>,
}

impl Attempt<'_, '_> {
    async fn in_session(&mut self, source: &Source, may_begin: bool) -> Result<Preview, Halt> {
        let stop = &self.job.stop;
        let connected = match self.idle.take() {
            Some(session) => Ok(session),
            None => stop.run_until_cancelled(source.connect()).await.ok_or(Halt::Stopped)?,
        };
        let mut session = connected.map_err(|error| Halt::Failed(error.to_string().into()))?;
        let is_committing = AtomicBool::new(false);
        let stopped = async {
            stop.cancelled().await;
            if is_committing.load(Ordering::Relaxed) {
                sleep(COMMIT_GRACE).await;
            }
        };
        let finished = tokio::select! {
            biased;
            () = stopped => None,
            result = self.run_all(&mut *session, may_begin, &is_committing) => Some(result),
        };
        if let Some(result) = finished {
            let is_clean = self.keeps_session
                && (result.is_ok() || matches!(timeout(LONGEST_CLOSE, session.execute("ROLLBACK")).await, Ok(Ok(()))));
            if is_clean {
                *self.idle = Some(session);
            } else {
                timeout(LONGEST_CLOSE, session.close()).await.ok();
            }
            return result.map_err(Halt::Failed);
        }
        self.log.line(&match timeout(LONGEST_CLOSE, session.abort()).await {
            Ok(Ok(())) => "Stopped.".to_owned(),
            Ok(Err(error)) => format!("The statement may still be running, since it could not be stopped: {error}"),
            Err(_) => "The database was told to stop, but has not yet said that it did.".to_owned(),
        });
        Err(Halt::Stopped)
    }

    async fn run_all(
        &mut self,
        session: &mut (dyn Session + 'static),
        may_begin: bool,
        is_committing: &AtomicBool,
    ) -> Result<Preview, QueryError> {
        let dialect = session.dialect().await?;
        let plan = Plan::new(self.query, dialect, self.scope, &self.job.mask)?;
        self.keeps_session &= may_begin && plan.only_touches_rows();
        let transaction = plan.transaction().filter(|_| may_begin).unwrap_or_default();
        let mut preview = Preview::default();
        let mut may_read_otherwise = false;
        for (at, planned) in plan.statements.iter().enumerate() {
            let is_inside = transaction.contains(&at);
            if is_inside && at == transaction.start {
                session.execute(session.begin(plan.will_write())).await?;
            }
            if may_read_otherwise && planned.has_values() && session.dialect().await? != dialect {
                return Err(planned.explain("an earlier statement changed how quotes are read".to_owned().into()));
            }
            may_read_otherwise |= planned.statement.starts_with("SET RESET");
            let results = session.fetch(planned.sql.clone());
            preview = self.run_one(results, planned, at + 1 == plan.statements.len()).await.map_err(|mut error| {
                // Starting again is harmless only while nothing is committed.
                error.needs_no_transaction &= is_inside && transaction.start == 0;
                planned.explain(error)
            })?;
            if at + 1 == transaction.end {
                is_committing.store(true, Ordering::Relaxed);
                session.execute("COMMIT").await.map_err(|error| format!("the commit failed: {error}"))?;
            }
        }
        if transaction.is_empty() && session.is_in_transaction().await? {
            let message = "the statements left a transaction open, so its changes were undone; end it with COMMIT";
            return Err(message.to_owned().into());
        }
        Ok(preview)
    }

    async fn run_one(
        &mut self,
        mut results: Results<'_>,
        planned: &Planned<'_>,
        is_last: bool,
    ) -> Result<Preview, QueryError> {
        self.log.line(&format!("Statement {}: {}", planned.number, planned.summary));
        let began = Instant::now();
        let (reader, mut names) = (self.reader.filter(|_| is_last), None);
        let mut preview = if is_last && reader.is_none() { Preview::keeping_rows() } else { Preview::default() };
        let mut reported = 0;
        while let Some(item) = results.try_next().await? {
            match item {
                Item::Row(row) => {
                    preview.add(&*row, &self.job.mask)?;
                    if let Some(reader) = reader {
                        let names = names.get_or_insert_with(|| distinct_names(&row.names(), str::to_owned));
                        let values = names.iter().cloned().zip(row.values()?).collect();
                        let binary = names.iter().enumerate().filter(|(at, _)| row.is_binary(*at));
                        let record = Record { values, binary_columns: binary.map(|(_, name)| name.clone()).collect() };
                        reader.send(record).await.map_err(|_| "the remaining rows were not read".to_owned())?;
                    }
                }
                Item::Notice(notice) => self.log.line(&format!("  Notice: {notice}")),
                Item::End(rows) => {
                    reported += rows;
                    preview.end_result();
                }
            }
            // Rows that come without pause must not keep a stop waiting.
            tokio::task::coop::consume_budget().await;
        }
        let did = if planned.statement.changes_rows() {
            // With RETURNING, MariaDB counts nothing.
            let changed = reported.max(preview.row_count);
            self.rows_affected += changed;
            format!("{} affected", counted(changed, "row"))
        } else if preview.row_count > 0 || planned.statement.is_query() {
            format!("{} returned", counted(preview.row_count, "row"))
        } else {
            "Done".to_owned()
        };
        self.log.line(&format!("  {did} in {} ms", began.elapsed().as_millis()));
        if is_last && reader.is_none() && preview.kept() < preview.row_count {
            self.log.line(&format!("  The outputs hold only the first {}.", counted(preview.kept(), "row")));
        }
        Ok(preview)
    }
}
