//! Backfills and catch-ups.

use jobgrid_model::{
    BackfillId, Status, WorkflowId,
    api::{Backfill, BackfillFilter, List, Method, Paging, StepCounts, TickOutcome, User},
    record::BackfillRecord,
};

use crate::{
    Result, Store,
    column::{Row, json},
    runs::sees_runs,
    sql::{Sql, sql},
};

impl Store {
    pub async fn backfills(&self, caller: &User, filter: &BackfillFilter, paging: &Paging) -> Result<List<Backfill>> {
        let select = sql!(
            "? ? ?",
            select_backfills(caller),
            Sql::optional("AND w.deleted_at IS NULL AND w.name = ?", filter.workflow.as_ref()),
            sql!(if filter.live == Some(true) { "AND b.ended_at IS NULL" } else { "" }),
        );
        let mut list = self.page(select, "b.id", paging, backfill).await?;
        for backfill in &mut list.items {
            self.count_runs(backfill).await?;
        }
        Ok(list)
    }

    pub async fn backfill(&self, id: BackfillId, caller: &User) -> Result<Option<Backfill>> {
        let mut found = sql!("? AND b.id = ?", select_backfills(caller), id).first(&self.reader, backfill).await?;
        if let Some(backfill) = &mut found {
            self.count_runs(backfill).await?;
        }
        Ok(found)
    }

    /// Oldest first.
    pub async fn unfinished_backfills(&self) -> Result<Vec<BackfillRecord>> {
        sql!("SELECT * FROM backfills WHERE ended_at IS NULL ORDER BY id").all(&self.reader, record).await
    }

    pub async fn backfill_with_key(&self, workflow: WorkflowId, key: &str) -> Result<Option<BackfillRecord>> {
        let select = sql!("SELECT * FROM backfills WHERE workflow_id = ? AND idempotency_key = ?", workflow, key);
        select.first(&self.reader, record).await
    }

    pub async fn last_backfill_id(&self) -> Result<BackfillId> {
        sql!("SELECT coalesce(max(id), 0) AS id FROM backfills").one(&self.reader, |row| row.get("id")).await
    }

    async fn count_runs(&self, backfill: &mut Backfill) -> Result<()> {
        // A run that restarted by itself counts as its restart.
        let tallies = sql!(
            "SELECT status, count(*) AS runs FROM runs r
             WHERE backfill_id = ? AND NOT EXISTS (SELECT 1 FROM runs WHERE repeats = r.id AND method = ?)
             GROUP BY status",
            backfill.id,
            Method::AutomaticRestart,
        );
        for row in tallies.rows(&self.reader).await? {
            backfill.counts.add(row.get("status")?, row.get("runs")?);
        }
        let counts = backfill.counts;
        backfill.status = match backfill.ended_at {
            None => Status::Running,
            _ if backfill.cancelled_by.is_some() => Status::Killed,
            _ if counts.error + counts.killed > 0 => Status::Error,
            _ if counts.partial_success > 0 => Status::PartialSuccess,
            _ => Status::Success,
        };
        Ok(())
    }
}

/// Only a new one's statement carries its occasions, of which there may be thousands.
pub(crate) fn save(backfill: &BackfillRecord, is_new: bool) -> Sql {
    let progress = sql!("?, ?, ?", backfill.started, backfill.ended_at, &backfill.cancelled_by);
    if !is_new {
        return sql!(
            "UPDATE backfills SET (started, ended_at, cancelled_by) = (?) WHERE id = ?",
            progress,
            backfill.id
        );
    }
    sql!(
        "INSERT INTO backfills (started, ended_at, cancelled_by, id, workflow_id, version_id, method, started_by,
            first_date, last_date, total, created_at, inputs, occasions, idempotency_key)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        progress,
        backfill.id,
        backfill.workflow,
        backfill.version,
        backfill.method,
        &backfill.started_by,
        backfill.occasions.first().map(|first| first.0),
        backfill.occasions.last().map(|last| last.0),
        backfill.occasions.len(),
        backfill.created_at,
        json(&backfill.inputs),
        json(&backfill.occasions),
        &backfill.idempotency_key,
    )
}

/// The ticks that a cancelled catch-up will never start become skipped, so that an admin can still run them.
pub(crate) fn give_up_ticks(backfill: &BackfillRecord) -> Option<Sql> {
    let user = backfill.cancelled_by.as_ref().filter(|_| backfill.method == Method::CatchUp)?;
    let left = backfill.occasions.get(backfill.started..)?;
    Some(sql!(
        "UPDATE ticks SET outcome = ?, reason = ? WHERE workflow_id = ? AND at >= ? AND at <= ? AND outcome IN (?, ?)",
        TickOutcome::Skipped,
        format!("its catch-up was stopped by {user}"),
        backfill.workflow,
        left.first()?.1,
        left.last()?.1,
        TickOutcome::CaughtUp,
        TickOutcome::Waited,
    ))
}

fn select_backfills(caller: &User) -> Sql {
    sql!(
        "SELECT b.id, w.name, b.method, b.first_date, b.last_date, b.started_by, b.created_at, b.ended_at, b.cancelled_by,
            b.total
         FROM backfills b JOIN workflows w ON w.id = b.workflow_id WHERE ?",
        sees_runs(caller),
    )
}

fn record(row: &Row) -> Result<BackfillRecord> {
    Ok(BackfillRecord {
        id: row.get("id")?,
        workflow: row.get("workflow_id")?,
        version: row.get("version_id")?,
        method: row.get("method")?,
        started_by: row.get("started_by")?,
        inputs: row.json("inputs")?,
        occasions: row.json("occasions")?,
        started: row.get("started")?,
        created_at: row.get("created_at")?,
        ended_at: row.optional("ended_at")?,
        cancelled_by: row.optional("cancelled_by")?,
        idempotency_key: row.optional("idempotency_key")?,
    })
}

fn backfill(row: &Row) -> Result<Backfill> {
    Ok(Backfill {
        id: row.get("id")?,
        workflow: row.get("name")?,
        is_catch_up: row.get::<Method>("method")? == Method::CatchUp,
        start_date: row.get("first_date")?,
        end_date: row.get("last_date")?,
        started_by: row.get("started_by")?,
        created_at: row.get("created_at")?,
        ended_at: row.optional("ended_at")?,
        cancelled_by: row.optional("cancelled_by")?,
        status: Status::Running,
        counts: StepCounts { total: row.get("total")?, ..StepCounts::default() },
    })
}
