//! The Rule job. It tests all rows before it acts on any, so an action may change what the query reads.

mod action;
mod api;
mod seen;
mod sieve;

use action::Actor;
use jobgrid_model::{
    jobs::rule::Settings,
    limits,
    sql::{self, Dialect},
};
use seen::Seen;
use serde_json::json;
use sieve::{Match, Sieve};
use tokio::sync::mpsc;

use crate::{
    Job,
    background::in_background,
    log::Log,
    outcome::{Failure, Report, shorten},
    preview::ListPreview,
    sql::{Record, Runner},
};

/// The outputs list this many matches, and as many later ones that failed.
const LISTED_MATCHES: usize = 100;
const ERROR_CHARS: usize = 500;
const ROWS_AT_ONCE: usize = 2_000;

pub(crate) async fn run(settings: &Settings, job: &Job, report: &mut Report<'_>) -> Result<(), Failure> {
    let mut actor = Actor::new(&settings.action, job)?;
    let sieve = Sieve::new(settings, job)?;
    let sieve = match &settings.query {
        Some(query) => test_query(query, sieve, job, &mut report.log).await?,
        None => job.stop.run_until_cancelled(test_api(settings, sieve, job)).await.ok_or(Failure::Stopped)??,
    };
    let Sieve { tested, matched, matches, mut seen, .. } = sieve;
    report.log.line(&format!("Rows tested: {tested}. Matches: {matched}."));
    report.outputs.extend([("rows".into(), tested.into()), ("matched".into(), matched.into())]);

    let mut tally = Tally {
        matched,
        succeeded: 0,
        failed: 0,
        first_error: None,
        listed: ListPreview::new(2 * LISTED_MATCHES, limits::OUTPUT_BYTES - 1_000, &job.mask),
    };
    let acted = act(matches.into_items()?, &mut actor, &mut tally, seen.as_mut(), job, report).await;
    // However it has ended, what was done is recorded, so that it isn't done again.
    actor.finish(&mut report.findings).await;
    report.findings.state = seen.map(Seen::into_state);
    let Tally { succeeded, failed, first_error, listed, .. } = tally;
    report.outputs.extend([
        ("succeeded".into(), succeeded.into()),
        ("failed".into(), failed.into()),
        ("matches".into(), listed.into()),
    ]);
    acted?;
    report.log.line(&format!("Actions that succeeded: {succeeded}. Actions that failed: {failed}."));
    report.warning = first_error.map(|error| format!("{failed} of {matched} actions failed; the first: {error}"));
    report.warning.take_if(|_| succeeded == 0).map_or(Ok(()), |message| Err(message.into()))
}

/// The rows are as a SQL step gives them, so a value that an action writes back is the one that the database holds.
async fn test_query(query: &str, mut sieve: Sieve, job: &Job, log: &mut Log<'_>) -> Result<Sieve, Failure> {
    let statements =
        sql::statements(query, Dialect::of(job.own_source()?.kind())).map_err(|error| error.to_string())?;
    if statements.iter().any(|statement| !statement.is_query() || statement.changes_rows()) {
        return Err("the query may only read, as SELECT does; change data in the `action`".to_owned().into());
    }
    let (sender, mut receiver) = mpsc::channel::<Record>(ROWS_AT_ONCE);
    let reading = async move { Runner::streaming(query, job, sender).run(&job.scope, log).await };
    let testing = async move {
        let mut rows = Vec::new();
        while receiver.recv_many(&mut rows, ROWS_AT_ONCE).await > 0 {
            sieve.expect_columns(rows[0].values.keys().map(String::as_str).collect())?;
            sieve = sieve.test(std::mem::take(&mut rows).into_iter().map(Ok)).await?;
            (job.progress)(format!("{} rows tested", sieve.tested));
        }
        Ok::<_, String>(sieve)
    };
    let (read, tested) = tokio::join!(reading, testing);
    let sieve = tested?;
    read.map(|_| sieve)
}

async fn test_api(settings: &Settings, mut sieve: Sieve, job: &Job) -> Result<Sieve, String> {
    let mut rows = api::fetch(settings, job).await?;
    let all = rows.clone().map(api::parse_row);
    sieve = in_background(move || sieve.expect_fields(all).map(|()| sieve)).await?;
    loop {
        let some: Vec<String> = rows.by_ref().take(ROWS_AT_ONCE).collect();
        if some.is_empty() {
            return Ok(sieve);
        }
        let record = |item| api::parse_row(item).map(|values| Record { values, binary_columns: Vec::new() });
        sieve = sieve.test(some.into_iter().map(record)).await?;
        (job.progress)(format!("{} rows tested", sieve.tested));
    }
}

struct Tally<'a> {
    matched: usize,
    succeeded: usize,
    failed: usize,
    first_error: Option<String>,
    listed: ListPreview<'a>,
}

async fn act(
    matches: impl Iterator<Item = Result<Match, String>>,
    actor: &mut Actor<'_>,
    tally: &mut Tally<'_>,
    mut seen: Option<&mut Seen>,
    job: &Job,
    report: &mut Report<'_>,
) -> Result<(), Failure> {
    actor.expect(tally.matched)?;
    let mut scope = job.scope.clone();
    for (number, found) in (1..).zip(matches) {
        // Alerts and starts never wait, and must not keep a thread to themselves.
        tokio::task::coop::consume_budget().await;
        if job.stop.is_cancelled() {
            return Err(Failure::Stopped);
        }
        let (fingerprint, Record { values: row, binary_columns }) = found?;
        scope.set_binary_columns(binary_columns);
        scope.set_row(row.clone());
        match actor.act(&scope, &mut report.log).await {
            Ok(()) => {
                tally.succeeded += 1;
                seen.iter_mut().for_each(|seen| seen.settle(fingerprint));
                if number <= LISTED_MATCHES {
                    tally.listed.push(json!({"row": row}));
                }
            }
            Err(Failure::Error(error)) => {
                tally.failed += 1;
                let error = shorten(&job.mask.text(&error), ERROR_CHARS);
                report.log.line(&format!("The action for match {number} failed: {error}"));
                tally.listed.push(json!({"row": row, "error": error}));
                tally.first_error.get_or_insert(error);
            }
            Err(Failure::Stopped) => return Err(Failure::Stopped),
        }
        (job.progress)(format!("{number} of {} actions", tally.matched));
    }
    Ok(())
}
