//! Data Sync: copies a table or a query to another connection.

mod cursor;
mod fingerprint;
mod increment;
mod ledger;

use futures::{StreamExt, TryStreamExt};
use increment::Increment;
use jobgrid_model::{
    api::ConnectionKind,
    jobs::sync::{Mode, Settings},
    wording::grouped,
};

use crate::{
    Job, Source,
    outcome::{Failure, Report},
    rows::{self, Rows, Scan, Tables, Target, with_tables},
};

/// The settings, with their templates filled in.
struct Plan<'a> {
    job: &'a Job,
    settings: &'a Settings,
    source: &'a Source,
    target: &'a Source,
    /// Nothing for a query.
    from: Option<String>,
    to: String,
    key: Vec<String>,
    cursor: Option<String>,
}

pub(crate) async fn run(settings: &Settings, job: &Job, report: &mut Report<'_>) -> Result<(), Failure> {
    let mut plan = Plan::new(settings, job)?;
    let mut source = rows::open(job, plan.source).await?;
    let result = with_tables(job, plan.target, async |target| Ok(plan.copy(&mut *source, target, report).await?)).await;
    rows::close(source).await;
    result
}

impl<'a> Plan<'a> {
    fn new(settings: &'a Settings, job: &'a Job) -> Result<Self, String> {
        let render = |template: &String| job.scope.render(template).map_err(|error| error.to_string());
        Ok(Self {
            job,
            settings,
            source: job.own_source()?,
            target: job.target_source(&settings.to.connection)?,
            from: settings.table.as_ref().map(render).transpose()?,
            to: render(&settings.to.table)?,
            key: settings.key.iter().map(render).collect::<Result<_, _>>()?,
            cursor: settings.cursor.as_ref().map(render).transpose()?,
        })
    }

    fn scan(&self) -> Scan<'_> {
        match &self.from {
            Some(name) => Scan::Table { name, columns: &[] },
            None => Scan::Query { sql: self.settings.query.as_deref().unwrap_or_default(), scope: &self.job.scope },
        }
    }

    async fn copy(
        &mut self,
        source: &mut dyn Tables,
        target: &mut dyn Tables,
        report: &mut Report<'_>,
    ) -> Result<(), String> {
        let mode = self.settings.mode;
        // Appending may bring a row again, as each of its versions or on each run, so it invents no primary key.
        let takes_key = mode != Mode::Append || (self.cursor.is_none() && !self.key.is_empty());
        let needs_key = takes_key || self.cursor.is_some();
        if let Some(table) = self.from.clone().filter(|_| needs_key && self.key.is_empty())
            && self.source.kind() != ConnectionKind::File
            && let [shape] = &mut source.list(&[table]).await?[..]
        {
            self.key = std::mem::take(&mut shape.primary_key);
        }
        let mut increment = match &self.cursor {
            Some(column) => Some(Increment::resume(self, column, target).await?),
            None => None,
        };
        let since =
            increment.as_ref().zip(self.cursor.as_deref()).and_then(|(increment, column)| increment.since(column));
        let Rows { columns, batches } = source.scan_to_copy(self.scan(), since).await?;
        let mut read = 0;
        let batches = batches.inspect_ok(|batch| {
            read += batch.rows();
            (self.job.progress)(format!("{}: {} rows", self.to, grouped(read as u64)));
        });
        let mut rows = Rows { columns, batches: batches.boxed() };
        if let Some(increment) = &mut increment {
            rows = increment.only_new(self, rows, target).await?;
        }
        let key = if takes_key { &self.key[..] } else { &[] };
        let advice_on_misfit = "give the target's column another type, or convert the value in a query";
        let to = Target { table: &self.to, mode, key, origin: self.source.kind(), advice_on_misfit };
        let written = target.write(to, rows).await?;
        report.log.line(&format!("Rows read: {read}. Rows written to `{}`: {written}.", self.to));
        report.outputs.extend([("read".to_owned(), read.into()), ("written".to_owned(), written.into())]);
        increment.into_iter().for_each(|increment| increment.finish(report));
        Ok(())
    }
}
