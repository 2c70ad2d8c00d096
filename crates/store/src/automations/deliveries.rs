//! Deliveries: those that are due, and what became of them.

use jobgrid_model::{
    RunId, Timestamp, Values, WorkflowId,
    api::{Automation, AutomationAttempt, AutomationDelivery, AutomationOutcome, List, Paging, event_headline},
    chain::Chain,
    event::Event,
};

use super::{documents, matching};
use crate::{
    Result, Store,
    column::{Row, json},
    sql::{Sql, sql},
};

const SELECT: &str = "SELECT d.*, (SELECT id FROM jobgrid_installation) AS installation FROM automation_deliveries d";
const REMOVED_AT_ONCE: usize = 1_000;

#[derive(Debug)]
pub struct DueDelivery {
    pub delivery: AutomationDelivery,
    pub errand: Errand,
    /// What led to its event.
    pub chain: Chain,
    /// The attempts since it was last queued.
    pub tries: u32,
    pub transformer: Option<String>,
    /// The addresses that earlier attempts got its email to.
    pub reached: Vec<String>,
}

/// Whom a delivery is for, as things stand now.
#[derive(Debug)]
pub enum Errand {
    Automation(Box<Automation>),
    Notice {
        user: String,
        address: String,
    },
    /// Its automation is deleted, or its user no longer has notices by email.
    Gone,
}

/// Where an attempt leaves its delivery.
#[derive(Debug)]
pub struct Settlement {
    pub outcome: AutomationOutcome,
    pub attempt: AutomationAttempt,
    pub retry_at: Option<Timestamp>,
    pub run: Option<RunId>,
    /// It needs a key, since a settlement may be stored twice.
    pub event: Option<Event>,
}

impl Store {
    pub async fn automation_deliveries(&self, automation: i64, paging: &Paging) -> Result<List<AutomationDelivery>> {
        self.page(sql!("? WHERE lane = ?", sql!(SELECT), automation), "d.id", paging, delivery).await
    }

    pub async fn automation_delivery(&self, automation: i64, id: i64) -> Result<Option<AutomationDelivery>> {
        sql!("? WHERE lane = ? AND d.id = ?", sql!(SELECT), automation, id).first(&self.reader, delivery).await
    }

    /// Each lane that has deliveries to make, and when the first is due.
    pub async fn delivery_lanes(&self) -> Result<Vec<(i64, Timestamp)>> {
        sql!("SELECT lane, min(due_at) AS due_at FROM automation_deliveries WHERE due_at IS NOT NULL GROUP BY lane")
            .all(&self.reader, |row| Ok((row.get("lane")?, row.get("due_at")?)))
            .await
    }

    pub async fn next_due_delivery(&self, lane: i64, now: Timestamp) -> Result<Option<DueDelivery>> {
        let next = sql!("? WHERE lane = ? AND due_at <= ? ORDER BY due_at, d.id LIMIT 1", sql!(SELECT), lane, now);
        let Some(row) = next.rows(&self.reader).await?.pop() else { return Ok(None) };
        let mut delivery = delivery(&row)?;
        let errand = match lane > 0 {
            true => self.automation(lane).await?.map(|automation| Errand::Automation(automation.into())),
            false => self.address_notice(-lane, &mut delivery).await?,
        };
        Ok(Some(DueDelivery {
            delivery,
            errand: errand.unwrap_or(Errand::Gone),
            chain: super::chain(&row)?,
            tries: row.get("tries")?,
            transformer: row.optional("transformer")?,
            reached: row.json("reached")?,
        }))
    }

    pub async fn note_reached(&self, delivery: i64, addresses: &[String]) -> Result<()> {
        let update = sql!("UPDATE automation_deliveries SET reached = ? WHERE id = ?", json(&addresses), delivery);
        update.execute(&self.writer).await.map(drop)
    }

    /// Storing it again changes nothing.
    pub async fn settle_delivery(&self, due: &DueDelivery, settlement: &Settlement) -> Result<()> {
        let attempts: Vec<_> = due.delivery.attempts.iter().chain([&settlement.attempt]).collect();
        let update = sql!(
            "UPDATE automation_deliveries SET outcome = ?, due_at = ?, tries = ?, run_id = ?, attempts = ? WHERE id = ?",
            settlement.outcome.to_string(),
            settlement.retry_at,
            due.tries + 1,
            settlement.run,
            json(&attempts),
            due.delivery.id,
        );
        let mut transaction = self.begin().await?;
        update.execute(&mut *transaction).await?;
        self.commit_with(transaction, settlement.event.clone()).await
    }

    /// Queues a made-up event for the first condition, ahead of the automation's other deliveries.
    pub async fn queue_test_delivery(
        &self,
        automation: &Automation,
        data: Option<Values>,
        at: Timestamp,
        by: &str,
    ) -> Result<i64> {
        let id = automation.id.unwrap_or_default();
        let condition = automation.full_conditions().next().ok_or(sqlx::Error::RowNotFound)?;
        let last =
            sql!("SELECT event FROM automation_deliveries WHERE lane = ? AND is_test = 0 ORDER BY id DESC LIMIT 1", id);
        let last: Values = last.first(&self.reader, |row| row.json("event")).await?.unwrap_or_default();
        let data = data.or_else(|| last.get("data")?.as_object().cloned()).unwrap_or_default();
        let item = condition.did.as_deref().unwrap_or(&condition.id).into();
        let mut event = matching::envelope(condition.service, &condition.action, item, at, at.date_naive(), &data);
        event.extend(
            [("actor", by.into()), ("test", true.into()), ("data", data.into())]
                .map(|(name, value)| (name.to_owned(), value)),
        );

        let mut transaction = self.begin().await?;
        let delivery = sql!(
            "INSERT INTO automation_deliveries (lane, outcome, due_at, created_at, chain, is_test, transformer, event)
             VALUES (?, ?, -1, ?, 0, 1, ?, ?) RETURNING id",
            id,
            AutomationOutcome::Pending.to_string(),
            at,
            &condition.transformer,
            json(&event),
        )
        .one(&mut *transaction, |row| row.get("id"))
        .await?;
        self.commit_with(transaction, [documents::change(by, "test", id).saying(&automation.name)])
            .await
            .map(|()| delivery)
    }

    /// Queues a delivery that failed or was skipped again. Gives whether it was such a one.
    pub async fn requeue_delivery(&self, automation: i64, id: i64, by: &str) -> Result<bool> {
        let update = sql!(
            "UPDATE automation_deliveries SET outcome = ?, due_at = -1, tries = 0 WHERE lane = ? AND id = ? AND outcome IN (?)",
            AutomationOutcome::Pending.to_string(),
            automation,
            id,
            Sql::list([AutomationOutcome::Failed, AutomationOutcome::Skipped].map(|outcome| outcome.to_string())),
        );
        self.change(update, documents::change(by, "retry", automation).saying(format!("Delivery {id}"))).await
    }

    /// Removes the deliveries from before `cutoff` that have ended.
    pub async fn delete_old_deliveries(&self, cutoff: Timestamp) -> Result<()> {
        let old = || sql!("SELECT id FROM automation_deliveries WHERE created_at < ? AND due_at IS NULL", cutoff);
        self.delete_some_at_a_time("DELETE FROM automation_deliveries WHERE due_at IS NULL AND id IN (?)", old).await
    }

    /// A message's event is kept only to recognise the message if it comes again.
    pub async fn delete_old_messages(&self, cutoff: Timestamp) -> Result<()> {
        let old = || sql!("SELECT id FROM events WHERE service = 'queue' AND at < ?", cutoff);
        self.delete_some_at_a_time("DELETE FROM events WHERE id IN (?)", old).await
    }

    /// The search holds no lock, and other writers get their turns between the deletes.
    async fn delete_some_at_a_time(&self, delete: &'static str, ids: impl Fn() -> Sql) -> Result<()> {
        loop {
            let some: Vec<i64> =
                sql!("? LIMIT ?", ids(), REMOVED_AT_ONCE).all(&self.reader, |row| row.get("id")).await?;
            if some.is_empty() {
                return Ok(());
            }
            sql!(delete, Sql::list(some)).execute(&self.writer).await?;
        }
    }

    /// Who paused the workflow, if it is paused.
    pub async fn who_paused(&self, workflow: WorkflowId) -> Result<Option<String>> {
        sql!("SELECT paused_by FROM workflows WHERE id = ?", workflow)
            .one(&self.reader, |row| row.optional("paused_by"))
            .await
    }
}

pub(super) fn outcome(row: &Row) -> Result<AutomationOutcome> {
    let parsed = row.get::<String>("outcome")?.parse::<AutomationOutcome>();
    Ok(parsed.map_err(|error| sqlx::Error::Decode(error.into()))?)
}

fn delivery(row: &Row) -> Result<AutomationDelivery> {
    let (id, event, outcome): (i64, Values, _) = (row.get("id")?, row.json("event")?, outcome(row)?);
    Ok(AutomationDelivery {
        id,
        key: format!("dlv_{:x}_{id}", row.get::<i64>("installation")?),
        outcome,
        created_at: row.get("created_at")?,
        test: row.get("is_test")?,
        headline: event_headline(&event),
        event,
        attempts: row.json("attempts")?,
        retry_at: row.optional("due_at")?.filter(|_| outcome == AutomationOutcome::Retrying),
        run: row.optional("run_id")?,
    })
}
