//! Runs coming and going: accepting, recovering, and what follows an end.

use std::sync::Arc;

use jobgrid_model::{
    Concurrency, Plan, RunId, Status, WorkflowId,
    api::Method,
    record::{RunOrigin, RunRecord},
};
use jobgrid_store::{Batch, UnfinishedRun};

use super::{Driver, now};
use crate::{EngineError, Machine, NewRun, Result, machine::Input};

impl Driver {
    /// Accepts a run, unless one has its idempotency key.
    pub(super) async fn accept_once(&mut self, plan: Arc<Plan>, origin: RunOrigin) -> Result<RunId> {
        let Some(key) = &origin.idempotency_key else { return Ok(self.accept(plan, origin)) };
        let has_key = |run: &&RunRecord| {
            run.origin.workflow == origin.workflow && run.origin.idempotency_key.as_ref() == Some(key)
        };
        let earlier = match self.pending.runs.iter().map(|run| self.runs[run].run()).find(has_key) {
            Some(uncommitted) => Some(uncommitted.clone()),
            None => self.shared.store.run_with_key(origin.workflow, key).await?,
        };
        match earlier {
            None => Ok(self.accept(plan, origin)),
            Some(run) if run.origin.inputs == origin.inputs || origin.repeats.is_some() => Ok(run.id),
            Some(run) => Err(EngineError::Invalid(format!(
                "this key started execution {}, with other inputs; use a new key",
                run.id
            ))),
        }
    }

    pub(super) fn accept(&mut self, plan: Arc<Plan>, origin: RunOrigin) -> RunId {
        self.last_run.0 += 1;
        let run = self.last_run;
        let line = self.lines.entry(origin.workflow).or_default();
        let first_input = match (plan.workflow.concurrency, line.first()) {
            (Concurrency::Wait, Some(_)) => Input::Hold,
            (Concurrency::Skip, Some(earlier)) => Input::Skip(format!("execution {earlier} had not ended")),
            _ => Input::Begin,
        };
        line.insert(run);
        self.runs.insert(run, Machine::new(plan, run, RunOrigin { is_local: !self.is_server, ..origin }, now()));
        self.inputs.push_back((run, first_input));
        run
    }

    pub(super) async fn recover(&mut self) -> Result<()> {
        // An interrupted step may be retried, and must never run beside what is left of its last attempt.
        jobgrid_jobs::end_leftovers(&self.shared.folder.workspaces()).await;
        let mut recovered = Vec::new();
        for UnfinishedRun { record, steps } in self.shared.store.unfinished_runs().await? {
            let plan = match self.shared.plans.get(record.origin.version).await {
                Err(EngineError::Invalid(reason)) => {
                    self.abandon(record, reason).await?;
                    continue;
                }
                plan => plan?,
            };
            let run = record.id;
            self.lines.entry(record.origin.workflow).or_default().insert(run);
            let (machine, commands) = Machine::recover(plan, record, steps, now());
            self.runs.insert(run, machine);
            recovered.push((run, commands));
        }
        // One run's commands can reach another, so all are in place first.
        recovered.into_iter().for_each(|(run, commands)| self.obey(run, commands));
        self.lines.keys().copied().collect::<Vec<_>>().into_iter().for_each(|workflow| self.advance_line(workflow));
        Ok(())
    }

    /// Ends a run whose version this release refuses, so that it doesn't keep the server from starting.
    async fn abandon(&mut self, record: RunRecord, reason: String) -> Result<()> {
        let record = RunRecord { status: Status::Error, error: Some(reason), ended_at: Some(now()), ..record };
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
        let has_restarts_left = origin.automatic_restarts < plan.workflow.run_on_error.automatic_restarts();
        if record.status == Status::Error && has_restarts_left && is_wanted {
            let again = NewRun::repeating(&record, Method::AutomaticRestart, &origin.executed_by).into_origin();
            let automatic_restarts = origin.automatic_restarts + 1;
            let restart = self
                .accept(plan, RunOrigin { parent: origin.parent, chain: origin.chain, automatic_restarts, ..again });
            if let Some((parent, step)) = origin.parent {
                self.feed(parent, Input::Called(step, restart));
            }
        } else {
            self.report_to_parent(&record);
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
