//! The engine's one write: the changes of many runs, together.

use jobgrid_model::{
    JobType, RunId,
    event::Event,
    record::{BackfillRecord, RunRecord, StepRecord, TickRecord},
};

use crate::{
    LoopTurn, Result, StepFindings, Store, alerts, automations, backfills, catalog,
    column::json,
    datasets, events,
    sql::{Sql, sql},
    ticks,
};

/// Each run and each step appears at most once.
#[derive(Debug, Default)]
pub struct Batch {
    pub runs: Vec<RunRecord>,
    pub steps: Vec<StepChange>,
    pub events: Vec<Event>,
    pub findings: Vec<StepFindings>,
    pub ticks: Vec<TickRecord>,
    pub turns: Vec<LoopTurn>,
    /// Each with whether it is new.
    pub backfills: Vec<(BackfillRecord, bool)>,
}

#[derive(Debug)]
pub struct StepChange {
    pub run: RunId,
    pub position: usize,
    pub id: String,
    pub job_type: JobType,
    pub record: StepRecord,
}

impl Store {
    /// Stores all of the batch or none, durably. Storing a batch again
    /// changes nothing, so a commit whose answer was lost can be repeated.
    pub async fn commit(&self, batch: &Batch) -> Result<()> {
        self.unless_shut_out(self.write_batch(batch)).await
    }

    async fn write_batch(&self, batch: &Batch) -> Result<()> {
        let mut statements = upsert_runs(&batch.runs);
        statements.extend(upsert_steps(&batch.steps));
        statements.extend(ticks::insert(&batch.ticks));
        statements.extend(automations::insert_turns(&batch.turns));
        statements.extend(batch.backfills.iter().map(|(backfill, is_new)| backfills::save(backfill, *is_new)));
        statements.extend(batch.backfills.iter().filter_map(|(backfill, _)| backfills::give_up_ticks(backfill)));
        // One step ending and the next starting is the commonest batch, and one statement is its own transaction.
        if batch.events.is_empty() && batch.findings.is_empty() && statements.len() <= 1 {
            if let Some(statement) = statements.pop() {
                statement.execute(&self.committer).await?;
            }
            return Ok(());
        }
        let mut transaction = self.begin_on(&self.committer).await?;
        for statement in statements {
            statement.execute(&mut *transaction).await?;
        }
        for findings in &batch.findings {
            catalog::record(&mut transaction, findings).await?;
            datasets::follow_delivery(&mut transaction, findings).await?;
            alerts::follow_findings(&mut transaction, findings).await?;
            if findings.findings.queries.is_some() {
                automations::follow_lineage(&mut transaction, jobgrid_model::api::AUTOMATION_USER).await?;
            }
        }
        events::raise(&mut transaction, &batch.events).await?;
        self.commit_with(transaction, []).await
    }
}

fn upsert_runs(runs: &[RunRecord]) -> Vec<Sql> {
    let row = |run: &RunRecord| {
        let (origin, counts) = (&run.origin, run.counts);
        sql!(
            "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            run.id,
            origin.workflow,
            origin.version,
            origin.method,
            &origin.executed_by,
            origin.date,
            origin.parent.map(|(run, _)| run),
            origin.parent.map(|(_, step)| step),
            origin.repeats,
            origin.automatic_restarts,
            origin.chain.links,
            origin.chain.marks(),
            origin.is_local,
            &origin.idempotency_key,
            json(&origin.inputs),
            json(&origin.event),
            origin.tick,
            origin.backfill,
            run.accepted_at,
            run.is_late,
            run.status,
            run.stopping_as,
            &run.error,
            run.started_at,
            run.ended_at,
            counts.total,
            counts.success,
            counts.partial_success,
            counts.error,
            counts.killed,
            counts.skipped,
        )
    };
    Sql::in_chunks(
        "INSERT INTO runs (id, workflow_id, version_id, method, executed_by, run_date, parent_run, parent_step, repeats,
            automatic_restarts, chain, chain_marks, is_local, idempotency_key, inputs, event, tick, backfill_id,
            accepted_at, is_late, status, stopping_as, error, started_at, ended_at, total, success, partial_success,
            failed, killed, skipped)
         VALUES ?
         ON CONFLICT (id) DO UPDATE SET status = excluded.status, stopping_as = excluded.stopping_as,
            error = excluded.error, started_at = excluded.started_at, ended_at = excluded.ended_at,
            success = excluded.success, partial_success = excluded.partial_success, failed = excluded.failed,
            killed = excluded.killed, skipped = excluded.skipped, is_late = excluded.is_late",
        runs.iter().map(row),
    )
}

fn upsert_steps(steps: &[StepChange]) -> Vec<Sql> {
    let row = |StepChange { run, position, id, job_type, record }: &StepChange| {
        sql!(
            "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            run,
            position,
            id,
            job_type,
            record.status,
            record.ended_at,
            &record.reason,
            record.retry_at,
            record.child_run,
            &record.run_as,
            record.kept_from,
            json(&record.attempts),
            json(&record.outputs),
        )
    };
    Sql::in_chunks(
        "INSERT INTO steps (run_id, position, name, job_type, status, ended_at, reason, retry_at, child_run, run_as,
            kept_from, attempts, outputs)
         VALUES ?
         ON CONFLICT (run_id, position) DO UPDATE SET status = excluded.status, ended_at = excluded.ended_at,
            reason = excluded.reason, retry_at = excluded.retry_at, child_run = excluded.child_run,
            run_as = excluded.run_as, attempts = excluded.attempts, outputs = excluded.outputs",
        steps.iter().map(row),
    )
}
