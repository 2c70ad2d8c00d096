//! What the engine reads back: after a start, and so as not to start a run twice.

use std::collections::BTreeMap;

use jobgrid_model::{
    RunId, WorkflowId,
    record::{RunOrigin, RunRecord, StepRecord},
};

use super::{counts, step_record};
use crate::{Result, Store, automations, column::Row, sql::sql};

#[derive(Debug)]
pub struct UnfinishedRun {
    pub record: RunRecord,
    /// By position.
    pub steps: Vec<StepRecord>,
}

impl Store {
    /// Oldest first.
    pub async fn unfinished_runs(&self) -> Result<Vec<UnfinishedRun>> {
        let mut runs = BTreeMap::new();
        for record in sql!("SELECT * FROM runs WHERE ended_at IS NULL").all(&self.reader, run_record).await? {
            let steps = vec![StepRecord::default(); record.counts.total as usize];
            runs.insert(record.id, UnfinishedRun { record, steps });
        }
        let steps = sql!("SELECT * FROM steps WHERE run_id IN (SELECT id FROM runs WHERE ended_at IS NULL)");
        for row in steps.rows(&self.reader).await? {
            if let Some(run) = runs.get_mut(&row.get::<RunId>("run_id")?) {
                run.steps[row.get::<usize>("position")?] = step_record(&row, true)?;
            }
        }
        Ok(runs.into_values().collect())
    }

    pub async fn run_record(&self, id: RunId) -> Result<RunRecord> {
        sql!("SELECT * FROM runs WHERE id = ?", id).one(&self.reader, run_record).await
    }

    /// With their positions. Steps that never left the queue are not among them.
    pub async fn step_records(&self, id: RunId) -> Result<Vec<(usize, StepRecord)>> {
        sql!("SELECT * FROM steps WHERE run_id = ?", id)
            .all(&self.reader, |row| Ok((row.get("position")?, step_record(row, true)?)))
            .await
    }

    pub async fn last_run_id(&self) -> Result<RunId> {
        let last = |row: &Row| Ok(row.get::<RunId>("id")?.max(row.get("last_removed_run")?));
        sql!("SELECT (SELECT coalesce(max(id), 0) FROM runs) AS id, last_removed_run FROM jobgrid_installation")
            .one(&self.reader, last)
            .await
    }

    pub async fn run_with_key(&self, workflow: WorkflowId, idempotency_key: &str) -> Result<Option<RunRecord>> {
        sql!("SELECT * FROM runs WHERE workflow_id = ? AND idempotency_key = ?", workflow, idempotency_key)
            .first(&self.reader, run_record)
            .await
    }
}

fn run_record(row: &Row) -> Result<RunRecord> {
    let origin = RunOrigin {
        workflow: row.get("workflow_id")?,
        version: row.get("version_id")?,
        inputs: row.json("inputs")?,
        date: row.get("run_date")?,
        method: row.get("method")?,
        executed_by: row.get("executed_by")?,
        parent: row.optional("parent_run")?.zip(row.optional("parent_step")?),
        repeats: row.optional("repeats")?,
        automatic_restarts: row.get("automatic_restarts")?,
        chain: automations::chain(row)?,
        is_local: row.get("is_local")?,
        idempotency_key: row.optional("idempotency_key")?,
        tick: row.optional("tick")?,
        backfill: row.optional("backfill_id")?,
        event: row.json("event")?,
    };
    Ok(RunRecord {
        id: row.get("id")?,
        origin: origin.into(),
        status: row.get("status")?,
        stopping_as: row.optional("stopping_as")?,
        error: row.optional("error")?,
        is_late: row.get("is_late")?,
        accepted_at: row.get("accepted_at")?,
        started_at: row.get("started_at")?,
        ended_at: row.optional("ended_at")?,
        counts: counts(row)?,
    })
}
