//! From new events to the deliveries that they call for.

use std::collections::HashSet;

use chrono::NaiveDate;
use jobgrid_model::{
    RunId, Timestamp, Values,
    api::{AutomationCondition, AutomationOutcome, Service},
    chain::{CHAIN, Chain, Member},
    event::Event,
    template::to_text,
};
use serde_json::{Value, json};
use sqlx::AnyConnection;

use crate::{
    Result, Store,
    column::{Row, json},
    sql::{Sql, sql},
};

/// A message's own subject travels in the event's data, under this name.
const SUBJECT: &str = "@subject";

pub struct QueueMessage {
    pub at: Timestamp,
    /// As the conditions name it, which may be a pattern.
    pub listened_to: String,
    pub subject: String,
    pub data: Values,
    pub chain: Chain,
    /// A second message with the same key raises nothing.
    pub key: Option<String>,
}

impl Store {
    pub async fn record_messages(&self, messages: &[QueueMessage]) -> Result<()> {
        let event = |message: &QueueMessage| {
            let key = message.key.as_ref().map(|key| format!("message {} {key}", message.listened_to));
            let event = Event::new(message.at, Service::Queue, "message", &message.listened_to);
            let event = Event { data: message.data.clone(), key, ..event };
            event.with(CHAIN, message.chain.to_string()).with(SUBJECT, message.subject.as_str())
        };
        let events: Vec<Event> = messages.iter().map(event).collect();
        self.commit_with(self.begin().await?, events).await
    }
}

/// This runs for every run's start and end, so where nothing matches it is one statement.
pub(super) async fn queue_deliveries(on: &mut AnyConnection, ids: &[i64], has_notices: bool) -> Result<()> {
    const EVENT: &str = "e.id, e.at, e.service, e.action, e.item, e.actor, e.run_id, e.step, e.message, e.data,
        r.workflow_id, r.chain, r.chain_marks, r.run_date";
    // CROSS JOIN keeps SQLite from starting anywhere but at the events.
    let automations = sql!(
        "SELECT ?, a.id AS lane, c.position, c.document
         FROM events e CROSS JOIN automation_conditions c CROSS JOIN automations a LEFT JOIN runs r ON r.id = e.run_id
         WHERE e.id IN (?) AND c.service = e.service AND c.action = e.action AND c.item IN (e.item, '*')
            AND a.id = c.automation_id AND a.enabled = 1",
        sql!(EVENT),
        Sql::list(ids),
    );
    // Emailing the news of an email that failed would never end.
    let emails = has_notices.then(|| {
        sql!(
            "UNION ALL SELECT ?, -n.user_id, 0, NULL
             FROM notices n CROSS JOIN email_addresses m CROSS JOIN events e LEFT JOIN runs r ON r.id = e.run_id
             WHERE n.event_id IN (?) AND m.user_id = n.user_id AND m.gets_notices = 1 AND e.id = n.event_id
                AND e.action <> 'unsent'",
            sql!(EVENT),
            Sql::list(ids),
        )
    });
    let rows = sql!("? ?", automations, emails.unwrap_or_default()).rows(&mut *on).await?;
    let mut matches = rows.iter().map(Match::read).collect::<Result<Vec<_>>>()?;
    matches.sort_by_key(|found| (found.event_id, found.position));

    let (mut fired, mut deliveries) = (HashSet::new(), Vec::new());
    for mut found in matches {
        let is_accepted = found.condition.as_ref().is_none_or(|condition| condition.accepts(&found.data));
        if is_accepted && fired.insert((found.event_id, found.lane)) && !found.is_a_spare_copy(on).await? {
            found.put_dependent_in_place(on).await?;
            deliveries.push(found.into_row());
        }
    }
    let insert =
        "INSERT INTO automation_deliveries (lane, outcome, due_at, created_at, chain, chain_marks, is_test, transformer,
        event) VALUES ?";
    for statement in Sql::in_chunks(insert, deliveries) {
        statement.execute(&mut *on).await?;
    }
    Ok(())
}

/// An event, with a condition that names it or else for a user who has notices by email.
struct Match {
    event_id: i64,
    lane: i64,
    position: i64,
    condition: Option<AutomationCondition>,
    at: Timestamp,
    chain: Chain,
    /// All that the target gets, but the data.
    event: Values,
    data: Values,
}

impl Match {
    fn read(row: &Row) -> Result<Self> {
        let (at, service, mut data): (Timestamp, Service, Values) =
            (row.get("at")?, row.get("service")?, row.json("data")?);
        let carried = data.shift_remove(CHAIN).map(|chain| Chain::read(&to_text(&chain)));
        let chain = match row.optional("workflow_id")? {
            Some(workflow) => super::chain(row)?.through(Member::Workflow(workflow), row.get("run_id")?),
            None => carried.unwrap_or_default(),
        };
        let item = match service {
            Service::Queue => data.shift_remove(SUBJECT).unwrap_or_default(),
            _ => row.get::<String>("item")?.into(),
        };
        let day = row.optional::<NaiveDate>("run_date")?.unwrap_or(at.date_naive());
        let mut event = envelope(service, &row.get::<String>("action")?, item, at, day, &data);
        for name in ["actor", "message", "step"] {
            event.extend(row.optional::<String>(name)?.map(|text| (name.to_owned(), text.into())));
        }
        event.extend(row.optional::<RunId>("run_id")?.map(|run| ("run".to_owned(), run.0.into())));
        Ok(Self {
            event_id: row.get("id")?,
            lane: row.get("lane")?,
            position: row.get("position")?,
            condition: row.optional_json("document")?,
            chain,
            at,
            event,
            data,
        })
    }

    /// A message comes once for each pattern that fits it. An automation takes the copy of its first condition that
    /// matches.
    async fn is_a_spare_copy(&self, on: &mut AnyConnection) -> Result<bool> {
        if self.position == 0 || self.condition.as_ref().is_none_or(|condition| condition.service != Service::Queue) {
            return Ok(false);
        }
        let earlier = sql!(
            "SELECT document FROM automation_conditions WHERE automation_id = ? AND service = ? AND position < ?",
            self.lane,
            Service::Queue,
            self.position,
        );
        let earlier: Vec<AutomationCondition> = earlier.all(on, |row| row.json("document")).await?;
        let subject = self.event.get("id").and_then(Value::as_str).unwrap_or_default();
        Ok(earlier.iter().any(|condition| condition.hears(subject) && condition.accepts(&self.data)))
    }

    /// With a `did`, the target gets that item and its stored properties, and the one that fired as `cause`.
    async fn put_dependent_in_place(&mut self, on: &mut AnyConnection) -> Result<()> {
        let Some(AutomationCondition { service, did: Some(did), .. }) = &self.condition else { return Ok(()) };
        let stored = sql!("SELECT document FROM items WHERE service = ? AND name = ?", service, did);
        let mut properties: Values = stored.first(on, |row| row.json("document")).await?.unwrap_or_default();
        // A context's variables may be confidential.
        properties.shift_remove("env");
        let id = self.event.insert("id".to_owned(), did.as_str().into());
        self.event.insert("cause".to_owned(), json!({"id": id, "data": std::mem::replace(&mut self.data, properties)}));
        Ok(())
    }

    fn into_row(mut self) -> Sql {
        // A notice says no more by email than in the inbox.
        if self.condition.is_some() {
            self.event.insert("data".to_owned(), self.data.into());
        }
        let transformer = self.condition.and_then(|condition| condition.transformer);
        let pending = AutomationOutcome::Pending.to_string();
        let (links, marks) = (self.chain.links, self.chain.marks());
        sql!("(?, ?, 0, ?, ?, ?, 0, ?, ?)", self.lane, pending, self.at, links, marks, transformer, json(&self.event))
    }
}

/// What every target gets. `day` counts where the data has no `ondate` or `range`.
pub(super) fn envelope(
    service: Service,
    action: &str,
    id: Value,
    at: Timestamp,
    day: NaiveDate,
    data: &Values,
) -> Values {
    let ondate = data.get("ondate").cloned().unwrap_or_else(|| json!(day));
    let range = data.get("range").unwrap_or(&ondate).clone();
    let parts = [
        ("service", json!(service)),
        ("action", action.into()),
        ("id", id),
        ("ondate", ondate),
        ("range", range),
        ("at", json!(at)),
    ];
    parts.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}
