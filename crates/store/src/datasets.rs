//! The ledger of each dataset's days.

use std::collections::HashMap;

use chrono::NaiveDate;
use jobgrid_model::{
    RunId, Timestamp,
    api::{Dataset, DatasetDay, Method, NoticeKind, Service},
    catalog::Delivered,
    chain::{CHAIN, Chain},
    event::{Audience, Event},
    schedule::{Checkpoint, Cron},
};
use sqlx::AnyConnection;

use crate::{Result, StepFindings, Store, column::Row, events::raise, items, sql::sql};

impl Store {
    /// The days that anything happened on, without their `state` and `due_at`.
    pub async fn dataset_days(&self, dataset: &str, first: NaiveDate, last: NaiveDate) -> Result<Vec<DatasetDay>> {
        sql!("SELECT * FROM dataset_days WHERE dataset = ? AND day >= ? AND day <= ?", dataset, first, last)
            .all(&self.reader, day)
            .await
    }

    /// A second report with the same key changes nothing.
    pub async fn report_delivery(&self, delivered: &Delivered, key: Option<&str>, at: Timestamp) -> Result<()> {
        let mut transaction = self.begin().await?;
        if let Some(key) = key
            && replace_report(&mut transaction, delivered, key).await?.is_some()
        {
            return Ok(());
        }
        let events = add_delivery(&mut transaction, delivered, None, at).await?;
        self.commit_with(transaction, events).await
    }

    /// By dataset: what its deadlines were made from, and until when they have been checked.
    pub async fn dataset_watches(&self) -> Result<HashMap<String, (String, Timestamp)>> {
        let watch = |row: &Row| Ok((row.get("dataset")?, (row.get("fingerprint")?, row.get("checked_through")?)));
        Ok(sql!("SELECT * FROM dataset_watches").all(&self.reader, watch).await?.into_iter().collect())
    }

    /// Marks the days that were not complete at these checkpoints, each once, and notes that it has been checked.
    pub async fn pass_checkpoints(
        &self,
        dataset: &Dataset,
        fingerprint: &str,
        checkpoints: &[Checkpoint],
        now: Timestamp,
    ) -> Result<()> {
        let (mut transaction, mut events) = (self.begin().await?, Vec::new());
        for &Checkpoint { at, is_final, date } in checkpoints {
            let (action, column) = if is_final { ("missing", "was_missing") } else { ("late", "was_late") };
            let before = lock_day(&mut transaction, &dataset.name, date).await?;
            // A day whose deadline was before the watch began was never late, and so isn't missing either.
            let is_due = if is_final { before.was_late && !before.was_missing } else { !before.was_late };
            let is_enough = before.completed_at.is_none() && before.count >= dataset.expected();
            if !is_due || is_enough || before.completed_at.is_some_and(|completed| completed <= at) {
                continue;
            }
            sql!("UPDATE dataset_days SET ? = 1 WHERE dataset = ? AND day = ?", sql!(column), &dataset.name, date)
                .execute(&mut *transaction)
                .await?;
            let words = format!("{date} is {action}: {} of {} have come", before.count, dataset.expected());
            events
                .push(event(now, dataset, &before, action).saying(words).telling(Audience::Admins, NoticeKind::Alert));
        }
        sql!(
            "INSERT INTO dataset_watches VALUES (?, ?, ?) ON CONFLICT (dataset) DO UPDATE SET
                fingerprint = excluded.fingerprint, checked_through = excluded.checked_through",
            &dataset.name,
            fingerprint,
            now,
        )
        .execute(&mut *transaction)
        .await?;
        self.commit_with(transaction, events).await
    }

    pub async fn forget_dataset(&self, name: &str) -> Result<()> {
        for table in ["dataset_days", "dataset_reports", "dataset_watches"] {
            sql!("DELETE FROM ? WHERE dataset = ?", sql!(table), name).execute(&self.writer).await?;
        }
        Ok(())
    }
}

/// Called in the transaction that stores a step's findings, which may be sent twice.
pub(crate) async fn follow_delivery(on: &mut AnyConnection, step: &StepFindings) -> Result<()> {
    let Some(delivered) = &step.findings.delivery else { return Ok(()) };
    let Some(dataset) = items::read::<Dataset>(&mut *on, &delivered.dataset).await? else { return Ok(()) };
    // A restart, a rerun and a Re-Execute deliver what the run that they repeat did.
    let first_run = sql!(
        "WITH RECURSIVE repeated (id, repeats) AS (
            SELECT id, repeats FROM runs WHERE id = ?
            UNION ALL SELECT r.id, r.repeats FROM runs r JOIN repeated ON r.id = repeated.repeats)
         SELECT r.id, r.accepted_at, r.method, r.backfill_id, r.parent_run, s.strategy
         FROM runs r LEFT JOIN schedules s ON s.workflow_id = r.workflow_id WHERE r.id = (SELECT min(id) FROM repeated)",
        step.run,
    );
    let read = |row: &Row| {
        let is_dated = row.optional::<i64>("backfill_id")?.or(row.optional("parent_run")?).is_some()
            || row.optional::<String>("strategy")?.is_some()
            || row.get::<Method>("method")? == Method::Rule;
        Ok((row.get::<RunId>("id")?, row.get::<Timestamp>("accepted_at")?, is_dated))
    };
    let (first_run, accepted_at, is_dated) = first_run.one(&mut *on, read).await?;
    // A run without a date of its own has UTC's, which may not be the dataset's.
    let own_day =
        Cron::zone(dataset.zone()).ok().filter(|_| !is_dated).map(|zone| accepted_at.with_timezone(&zone).date_naive());
    let delivered = Delivered { date: own_day.unwrap_or(delivered.date), ..delivered.clone() };
    // A step that runs again and finds nothing new has corrected nothing.
    if delivered.count == 0 {
        return Ok(());
    }
    let earlier = replace_report(on, &delivered, &format!("run {first_run} {}", step.step)).await?;
    if earlier == Some(delivered.count) {
        return Ok(());
    }
    let mut events = add_delivery(on, &delivered, earlier, step.at).await?;
    events.iter_mut().for_each(|event| event.run = Some(step.run));
    raise(on, &events).await
}

/// Gives the count that was reported under this key before.
async fn replace_report(on: &mut AnyConnection, delivered: &Delivered, key: &str) -> Result<Option<u64>> {
    lock_day(on, &delivered.dataset, delivered.date).await?;
    let delete = sql!(
        "DELETE FROM dataset_reports WHERE dataset = ? AND report_key = ? RETURNING delivered",
        &delivered.dataset,
        key
    );
    let earlier = delete.first(&mut *on, |row| row.get("delivered")).await?;
    let count = delivered.count.min(i64::MAX as u64);
    sql!("INSERT INTO dataset_reports VALUES (?, ?, ?)", &delivered.dataset, key, count).execute(on).await?;
    Ok(earlier)
}

/// `replaces` is the count of the earlier delivery that it stands in for.
async fn add_delivery(
    on: &mut AnyConnection,
    delivered: &Delivered,
    replaces: Option<u64>,
    at: Timestamp,
) -> Result<Vec<Event>> {
    let Some(dataset) = items::read::<Dataset>(&mut *on, &delivered.dataset).await? else { return Ok(Vec::new()) };
    let before = lock_day(on, &dataset.name, delivered.date).await?;
    if before.completed_at.is_some() && delivered.count == 0 && !delivered.is_correction {
        return Ok(Vec::new());
    }
    let is_correction = delivered.is_correction || before.completed_at.is_some() || replaces.is_some();
    let kept = before.count.saturating_sub(replaces.unwrap_or(if is_correction { before.count } else { 0 }));
    let count = kept.saturating_add(delivered.count);
    let after = sql!(
        "UPDATE dataset_days SET delivered = ?, corrections = corrections + ?, completed_at = ?, delivered_by = ?
         WHERE dataset = ? AND day = ? RETURNING *",
        count.min(i64::MAX as u64),
        is_correction,
        (count >= dataset.expected()).then(|| before.completed_at.unwrap_or(at)),
        &delivered.by,
        &dataset.name,
        delivered.date,
    );
    let after = after.one(on, day).await?;
    let words = format!("{}: {count} of {}", after.date, dataset.expected());
    let event = |action| match event(at, &dataset, &after, action).saying(&words) {
        event if delivered.chain == Chain::default() => event,
        event => event.with(CHAIN, delivered.chain.to_string()),
    };
    let is_now_complete = before.completed_at.is_none() && after.completed_at.is_some();
    let events = [Some(event("update").by(&delivered.by)), is_correction.then(|| event("correction"))];
    Ok(events.into_iter().flatten().chain(is_now_complete.then(|| event("complete"))).collect())
}

/// Reads the day, adding it if need be, and keeps other writers from it until the transaction ends.
async fn lock_day(on: &mut AnyConnection, dataset: &str, date: NaiveDate) -> Result<DatasetDay> {
    sql!(
        "INSERT INTO dataset_days (dataset, day) VALUES (?, ?) ON CONFLICT (dataset, day) DO UPDATE SET day = excluded.day
         RETURNING *",
        dataset,
        date,
    )
    .one(on, day)
    .await
}

fn event(at: Timestamp, dataset: &Dataset, day: &DatasetDay, action: &'static str) -> Event {
    let event = Event::new(at, Service::Dataset, action, &dataset.name).with("ondate", day.date.to_string());
    event.with("count", day.count).with("expected_count", dataset.expected())
}

fn day(row: &Row) -> Result<DatasetDay> {
    Ok(DatasetDay {
        date: row.get("day")?,
        count: row.get("delivered")?,
        corrections: row.get("corrections")?,
        completed_at: row.optional("completed_at")?,
        was_late: row.get("was_late")?,
        was_missing: row.get("was_missing")?,
        delivered_by: row.optional("delivered_by")?,
        ..DatasetDay::default()
    })
}
