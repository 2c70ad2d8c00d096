//! Runs coming and going: accepting, recovering, and what follows an end.

use std::{sync::Arc, time::Duration};

use jobgrid_jobs::Outcome;
use jobgrid_model::{
    Concurrency, Plan, RunId, Status, WorkflowId,
    api::Method,
    event::Event,
    record::{Action, RunEvent, RunOrigin, RunRecord, StepRecord},
};
use jobgrid_store::{Batch, UnfinishedRun};

use super::{Driver, LiveBackfill, Message};
use crate::{EngineError, Machine, NewRun, Result, machine::Input};

/// A server that hangs or is cut off needs up to 10 s to notice, and 3 s more to end a script.
const UNTIL_A_DEPOSED_DRIVER_IS_QUIET: Duration = Duration::from_secs(15);

impl Driver {
    /// Accepts a run, unless one has its idempotency key.
    pub(super) async fn accept_once(
        &mut self,
        plan: Arc<Plan>,
        origin: RunOrigin,
        kept: Vec<(usize, StepRecord)>,
    ) -> Result<RunId> {
        if let Some(run) = self.run_with_key_of(&origin).await? {
            return Ok(run);
        }
        self.check_loop(origin.workflow, &plan, &origin.chain, 1).await?;
        let run = self.accept(plan, origin);
        self.inputs.push_front((run, Input::Keep(kept)));
        Ok(run)
    }

    async fn run_with_key_of(&self, origin: &RunOrigin) -> Result<Option<RunId>> {
        let Some(key) = &origin.idempotency_key else { return Ok(None) };
        let has_key = |run: &&RunRecord| {
            run.origin.workflow == origin.workflow && run.origin.idempotency_key.as_ref() == Some(key)
        };
        let earlier = match self.pending.runs.iter().map(|run| self.runs[run].run()).find(has_key) {
            Some(uncommitted) => Some(uncommitted.clone()),
            None => self.shared.store.run_with_key(origin.workflow, key).await?,
        };
        match earlier {
            None => Ok(None),
            Some(run) if run.origin.inputs == origin.inputs || origin.repeats.is_some() => Ok(Some(run.id)),
            Some(run) => Err(EngineError::Invalid(format!(
                "this key started execution {}, with other inputs; use a new key",
                run.id
            ))),
        }
    }

    pub(super) fn accept(&mut self, plan: Arc<Plan>, mut origin: RunOrigin) -> RunId {
        self.last_run.0 += 1;
        let run = self.last_run;
        let line = self.lines.entry(origin.workflow).or_default();
        let first_input = match (plan.workflow.concurrency, line.last()) {
            (Concurrency::Wait, Some(_)) => Input::Hold,
            // Skipping would leave a hole in its dates, or a file that nothing has read.
            (Concurrency::Skip, Some(_)) if origin.backfill.is_some() || origin.method == Method::FileArrival => {
                Input::Hold
            }
            (Concurrency::Skip, Some(earlier)) => Input::Skip(format!("execution {earlier} had not ended")),
            _ => Input::Begin,
        };
        if matches!(first_input, Input::Skip(_)) && origin.repeats.is_some() {
            // A restart or a rerun that was refused can be asked for again.
            origin.idempotency_key = None;
        }
        line.insert(run);
        self.join_backfill(run, &origin);
        self.count_turn(run, &origin);
        let (by, method) = (origin.executed_by.clone(), origin.method);
        let machine = Machine::new(plan, run, RunOrigin { is_local: !self.is_server, ..origin }, self.now());
        let event = machine.event(Action::Deed { action: "run", by }, None, Some(method.label().to_owned()));
        self.pending.events.push(Event::from(event).with("method", method.to_string()));
        self.runs.insert(run, machine);
        self.inputs.push_back((run, first_input));
        run
    }

    pub(super) fn cancel(&mut self, run: RunId, by: String) {
        let Some(machine) = self.runs.get(&run).filter(|machine| machine.run().ended_at.is_none()) else { return };
        self.inputs.push_back((run, Input::Cancel(format!("cancelled by {by}"))));
        let event = RunEvent { at: self.now(), ..machine.event(Action::Deed { action: "cancel", by }, None, None) };
        self.pending.events.push(event.into());
    }

    fn join_backfill(&mut self, run: RunId, origin: &RunOrigin) {
        if let Some(backfill) = origin.backfill.and_then(|id| self.backfills.get_mut(&id)) {
            backfill.run = Some(run);
        }
    }

    pub(super) async fn recover(&mut self) -> Result<()> {
        // An interrupted step may be retried, and must never run beside what is left of its last attempt.
        jobgrid_jobs::end_leftovers(&self.shared.folder.workspaces()).await;
        for record in self.shared.store.unfinished_backfills().await? {
            self.idle_backfills.push_back(record.id);
            self.backfills.insert(record.id, LiveBackfill { record, run: None });
        }
        let mut recovered = Vec::new();
        for UnfinishedRun { record, steps } in self.shared.store.unfinished_runs().await? {
            let plan = match self.plan(record.origin.version).await? {
                Ok(plan) => plan,
                Err(reason) => {
                    self.abandon(record, reason).await?;
                    continue;
                }
            };
            let run = record.id;
            self.lines.entry(record.origin.workflow).or_default().insert(run);
            self.join_backfill(run, &record.origin);
            let (machine, commands) = Machine::recover(plan, record, steps, self.now(), self.shared.is_takeover);
            self.runs.insert(run, machine);
            self.adopt(run);
            self.wait_out_deposed_driver(run);
            recovered.push((run, commands));
        }
        // One run's commands can reach another, so all are in place first.
        recovered.into_iter().for_each(|(run, commands)| self.obey(run, commands));
        self.lines.keys().copied().collect::<Vec<_>>().into_iter().for_each(|workflow| self.advance_line(workflow));
        Ok(())
    }

    /// Its attempts count as running until they must have ended, so that no retry, restart or later run overlaps them.
    fn wait_out_deposed_driver(&self, run: RunId) {
        let machine = &self.runs[&run];
        for (step, record) in machine.steps().iter().enumerate() {
            if record.status == Status::Running && machine.worker_of(step).is_none() {
                let driver = self.sender.clone();
                tokio::spawn(async move {
                    tokio::time::sleep(UNTIL_A_DEPOSED_DRIVER_IS_QUIET).await;
                    let outcome = Outcome { status: Status::Killed, ..Outcome::default() };
                    driver.send(Message::Finished { run, step, outcome, called: None, reply: None }).ok();
                });
            }
        }
    }

    /// Ends a run whose version this release refuses, so that it doesn't keep the server from starting.
    async fn abandon(&mut self, record: RunRecord, reason: String) -> Result<()> {
        let record = RunRecord { status: Status::Error, error: Some(reason), ended_at: Some(self.now()), ..record };
        self.report_to_parent(&record);
        self.shared.store.commit(&Batch { runs: vec![record], ..Batch::default() }).await?;
        Ok(())
    }

    /// Called once for each run, in the turn that commits its end.
    pub(super) fn follow_ending(&mut self, run: RunId) {
        let machine = &self.runs[&run];
        let (record, plan) = (machine.run().clone(), machine.plan().clone());
        let origin = &record.origin;
        self.slots.forget(run);
        self.lines.entry(origin.workflow).or_default().remove(&run);

        let is_wanted =
            origin.parent.is_none_or(|(parent, step)| self.runs.get(&parent).is_some_and(|p| p.is_working(step)));
        // A restart would repeat the work that a rerun was to keep.
        let has_restarts_left = origin.method != Method::Rerun
            && origin.automatic_restarts < plan.workflow.run_on_error.automatic_restarts();
        if record.status == Status::Error && has_restarts_left && is_wanted {
            let again = NewRun::repeating(&record, Method::AutomaticRestart, &origin.executed_by);
            let (automatic_restarts, again) = (origin.automatic_restarts + 1, again.into_origin(origin.date));
            let (parent, chain, backfill) = (origin.parent, origin.chain.clone(), origin.backfill);
            let restart = self.accept(plan, RunOrigin { parent, chain, backfill, automatic_restarts, ..again });
            if let Some((parent, step)) = origin.parent {
                self.feed(parent, Input::Called(step, restart));
            }
        } else {
            self.report_to_parent(&record);
            if let Some(backfill) = origin.backfill.and_then(|id| self.backfills.get_mut(&id)) {
                backfill.run = None;
                self.idle_backfills.push_back(backfill.record.id);
            }
        }
        self.advance_line(origin.workflow);
    }

    /// Lets the workflow's oldest run go ahead, if it was waiting.
    fn advance_line(&mut self, workflow: WorkflowId) {
        match self.lines.get(&workflow).and_then(|line| line.first()) {
            Some(&next) => self.inputs.push_back((next, Input::Begin)),
            None => drop(self.lines.remove(&workflow)),
        }
    }
}
