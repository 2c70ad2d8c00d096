//! Backfills and catch-ups: one run after another, each accepted in the commit that ends the one before.

use jobgrid_model::{
    BackfillId, RunId, WorkflowId,
    api::Method,
    event::Event,
    record::{BackfillRecord, Occasion, RunOrigin},
};

use super::Driver;
use crate::{EngineError, NewBackfill, NewRun, Result, machine::Input};

pub(super) struct LiveBackfill {
    pub record: BackfillRecord,
    pub run: Option<RunId>,
}

impl Driver {
    /// Accepts a backfill, unless one has its idempotency key.
    pub(super) async fn accept_backfill_once(&mut self, new: NewBackfill) -> Result<BackfillId> {
        match self.backfill_with_key_of(&new.run).await? {
            None => Ok(self.accept_backfill(new)),
            Some(earlier) if earlier.inputs == new.run.inputs && *earlier.occasions == *new.occasions => Ok(earlier.id),
            Some(earlier) => Err(EngineError::Invalid(format!(
                "this key started backfill {}, with other dates or inputs; use a new key",
                earlier.id
            ))),
        }
    }

    async fn backfill_with_key_of(&self, run: &NewRun) -> Result<Option<BackfillRecord>> {
        let Some(key) = &run.idempotency_key else { return Ok(None) };
        let has_key =
            |record: &&BackfillRecord| record.workflow == run.workflow && record.idempotency_key == run.idempotency_key;
        let uncommitted = self.pending.backfills.values().map(|(record, _)| record).find(has_key).cloned();
        match uncommitted {
            None => Ok(self.shared.store.backfill_with_key(run.workflow, key).await?),
            found => Ok(found),
        }
    }

    pub(super) fn accept_backfill(&mut self, NewBackfill { run, occasions }: NewBackfill) -> BackfillId {
        self.last_backfill.0 += 1;
        let record = BackfillRecord {
            id: self.last_backfill,
            workflow: run.workflow,
            version: run.version,
            method: run.method,
            started_by: run.executed_by,
            inputs: run.inputs,
            occasions: occasions.into(),
            started: 0,
            created_at: self.now(),
            ended_at: None,
            cancelled_by: None,
            idempotency_key: run.idempotency_key,
        };
        if let (Method::Backfill, Some(first), Some(last)) =
            (record.method, record.occasions.first(), record.occasions.last())
        {
            let event = self.backfill_event(&record, "backfill", &record.started_by);
            self.pending.events.push(event.saying(format!("From {} to {}", first.0, last.0)));
        }
        self.pending.backfills.insert(record.id, (record.clone(), true));
        self.idle_backfills.push_back(record.id);
        self.backfills.insert(record.id, LiveBackfill { record, run: None });
        self.last_backfill
    }

    pub(super) fn cancel_backfill(&mut self, id: BackfillId, by: &str) {
        if let Some(run) = self.backfills.get(&id).and_then(|backfill| backfill.run) {
            self.inputs.push_back((run, Input::Cancel(format!("its backfill was cancelled by {by}"))));
        }
        self.start_no_more(id, by);
    }

    /// Pausing lets a live run end, as it does any other.
    pub(super) fn stop_catching_up(&mut self, workflow: WorkflowId, by: &str) {
        for id in self.catch_ups(workflow).collect::<Vec<_>>() {
            self.start_no_more(id, by);
        }
    }

    fn start_no_more(&mut self, id: BackfillId, by: &str) {
        let Some(backfill) = self.backfills.get_mut(&id).filter(|it| it.record.cancelled_by.is_none()) else { return };
        backfill.record.cancelled_by = Some(by.to_owned());
        self.idle_backfills.push_back(id);
        let event = self.backfill_event(&self.backfills[&id].record, "cancel", by);
        self.pending.events.push(event.saying(format!("Backfill {id}")));
        self.save_backfill(id);
    }

    /// Starts the next run of a backfill that has none, or ends it.
    pub(super) async fn advance_backfill(&mut self, id: BackfillId) -> Result<()> {
        let Some(LiveBackfill { record, run: None }) = self.backfills.get(&id) else { return Ok(()) };
        let record = record.clone();
        let next = record.occasions.get(record.started).filter(|_| record.cancelled_by.is_none());
        let (Some(&Occasion(date, tick)), Ok(plan)) = (next, self.plan(record.version).await?) else {
            self.end_backfill(id);
            return Ok(());
        };
        // Catch-ups keep to the order of their ticks.
        if record.method == Method::CatchUp && self.first_catch_up(record.workflow) != Some(id) {
            return Ok(());
        }
        let run = NewRun::new(record.workflow, record.version, record.inputs, record.method, &record.started_by);
        // A backfill's run is not what became of the tick, but a catch-up's is.
        let tick = tick.filter(|_| record.method == Method::CatchUp);
        self.accept(plan, RunOrigin { tick, backfill: Some(id), ..run.into_origin(date) });
        self.backfills.entry(id).and_modify(|backfill| backfill.record.started += 1);
        self.save_backfill(id);
        Ok(())
    }

    pub(super) fn is_catching_up(&self, workflow: WorkflowId) -> bool {
        self.first_catch_up(workflow).is_some()
    }

    fn first_catch_up(&self, workflow: WorkflowId) -> Option<BackfillId> {
        self.catch_ups(workflow).next()
    }

    fn catch_ups(&self, workflow: WorkflowId) -> impl Iterator<Item = BackfillId> {
        let records = self.backfills.values().map(|backfill| &backfill.record);
        records
            .filter(move |record| record.workflow == workflow && record.method == Method::CatchUp)
            .map(|record| record.id)
    }

    fn end_backfill(&mut self, id: BackfillId) {
        let now = self.now();
        self.backfills.entry(id).and_modify(|backfill| backfill.record.ended_at = Some(now));
        self.save_backfill(id);
        let workflow = self.backfills.remove(&id).map(|backfill| backfill.record.workflow);
        self.idle_backfills.extend(workflow.and_then(|workflow| self.first_catch_up(workflow)));
    }

    fn save_backfill(&mut self, id: BackfillId) {
        let is_new = self.pending.backfills.get(&id).is_some_and(|&(_, is_new)| is_new);
        self.pending.backfills.insert(id, (self.backfills[&id].record.clone(), is_new));
    }

    fn backfill_event(&self, record: &BackfillRecord, action: &'static str, by: &str) -> Event {
        let event = Event::of_workflow(self.now(), record.workflow, action).by(by).with("backfill", record.id.0);
        event.once(format!("backfill {} {action}", record.id))
    }
}
