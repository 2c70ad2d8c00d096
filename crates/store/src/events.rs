//! Storing events, with the notices that they give.

use jobgrid_model::{api::Service, event::Event};
use sqlx::{Any, AnyConnection, Transaction};
use tokio::sync::watch;

use crate::{
    Result, Store,
    column::json,
    inbox,
    sql::{ROWS_PER_INSERT, Sql, sql},
};

impl Store {
    /// For an event that comes with no other change.
    pub async fn record(&self, event: Event) -> Result<()> {
        self.commit_with(self.begin().await?, [event]).await
    }

    /// Whether an event with this key is stored.
    pub async fn has_event(&self, key: &str) -> Result<bool> {
        Ok(!sql!("SELECT 1 FROM events WHERE once = ?", key).rows(&self.reader).await?.is_empty())
    }

    /// Changes whenever this process has stored events, or has heard that another server has.
    pub fn happenings(&self) -> watch::Receiver<()> {
        self.happened.subscribe()
    }

    /// Without those that were only heard of.
    pub fn own_happenings(&self) -> watch::Receiver<()> {
        self.happened_here.subscribe()
    }

    pub fn note_happening(&self) {
        self.happened_here.send_replace(());
        self.note_happening_elsewhere();
    }

    pub fn note_happening_elsewhere(&self) {
        self.happened.send_replace(());
    }

    /// Commits a change together with the events that tell of it.
    pub(crate) async fn commit_with(
        &self,
        mut transaction: Transaction<'_, Any>,
        events: impl IntoIterator<Item = Event>,
    ) -> Result<()> {
        let events: Vec<Event> = events.into_iter().collect();
        raise(&mut transaction, &events).await?;
        transaction.commit().await?;
        self.note_happening();
        Ok(())
    }

    /// Runs one statement, and stores the event if that changed a row. Gives whether it did.
    pub(crate) async fn change(&self, statement: Sql, event: Event) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let has_changed = statement.execute(&mut *transaction).await? > 0;
        self.commit_with(transaction, has_changed.then_some(event)).await.map(|()| has_changed)
    }
}

/// What someone does now, for the audit trail.
pub(crate) fn deed(by: &str, service: Service, action: &'static str, item: &str) -> Event {
    Event::new(chrono::Utc::now(), service, action, item).by(by)
}

pub(crate) async fn raise(on: &mut AnyConnection, mut events: &[Event]) -> Result<()> {
    while !events.is_empty() {
        // Neighbours share their statements unless they give different notices, which so keep the events' order.
        let next = &events[..events.len().min(ROWS_PER_INSERT)];
        let notice = next.iter().find_map(|event| event.notice.as_ref());
        let sharing = next.iter().take_while(|event| event.notice.is_none() || event.notice.as_ref() == notice).count();
        let group;
        (group, events) = events.split_at(sharing);
        let ids: Vec<i64> = sql!(
            "INSERT INTO events (at, service, action, item, actor, workflow_id, run_id, step, tick, message, notice,
                once, data)
             VALUES ? ON CONFLICT DO NOTHING RETURNING id",
            Sql::list(group.iter().map(row)),
        )
        .all(&mut *on, |row| row.get("id"))
        .await?;
        if let (Some((kind, audience)), false) = (notice, ids.is_empty()) {
            inbox::give_notices(on, &ids, *kind, audience).await?;
        }
        crate::automations::follow_events(on, &ids, group).await?;
    }
    Ok(())
}

fn row(event: &Event) -> Sql {
    let item = match (event.service, event.workflow) {
        (Service::Workflow, Some(id)) => sql!("(SELECT name FROM workflows WHERE id = ?)", id),
        _ => sql!("?", &event.item),
    };
    sql!(
        "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        event.at,
        event.service,
        event.action,
        item,
        &event.actor,
        event.workflow,
        event.run,
        &event.step,
        event.tick,
        &event.message,
        event.notice.as_ref().map(|(kind, _)| kind),
        &event.key,
        json(&event.data),
    )
}
