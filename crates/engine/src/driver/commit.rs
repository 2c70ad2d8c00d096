//! The end of a turn: store everything that changed, and then act on it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use jobgrid_model::{
    BackfillId, Plan, RunId, VersionId,
    event::Event,
    record::{BackfillRecord, TickRecord},
};
use jobgrid_store::{Batch, LoopTurn, StepChange, StepFindings, StoreError};
use tokio::sync::oneshot;

use super::Driver;
use crate::{EngineError, Result, Update};

/// What this turn has changed, and what waits for that to be stored.
#[derive(Default)]
pub(super) struct Pending {
    pub runs: BTreeSet<RunId>,
    pub steps: BTreeSet<(RunId, usize)>,
    pub events: Vec<Event>,
    pub findings: Vec<StepFindings>,
    pub ticks: Vec<TickRecord>,
    pub turns: Vec<LoopTurn>,
    /// Each with whether it is new.
    pub backfills: BTreeMap<BackfillId, (BackfillRecord, bool)>,
    /// Steps whose jobs are to be spawned, and to be stopped.
    pub spawns: Vec<(RunId, usize)>,
    pub stops: Vec<(RunId, usize)>,
    replies: Vec<Box<dyn FnOnce() + Send + Sync>>,
}

impl Pending {
    pub fn after_commit<T: Send + Sync + 'static>(&mut self, reply: oneshot::Sender<T>, answer: T) {
        self.replies.push(Box::new(move || drop(reply.send(answer))));
    }
}

impl Driver {
    /// Fails only if the batch can't be stored and waiting is of no use.
    pub(super) async fn commit(&mut self) -> Result<()> {
        let pending = std::mem::take(&mut self.pending);
        let step_change = |&(run, position): &(RunId, usize)| {
            let machine = &self.runs[&run];
            let step = &machine.plan().workflow.steps[position];
            let record = machine.steps()[position].clone();
            StepChange { run, position, id: step.id.clone(), job_type: step.job_type, record }
        };
        let batch = Batch {
            runs: pending.runs.iter().map(|run| self.runs[run].run().clone()).collect(),
            steps: pending.steps.iter().map(step_change).collect(),
            events: pending.events,
            findings: pending.findings,
            ticks: pending.ticks,
            turns: pending.turns,
            backfills: pending.backfills.into_values().collect(),
        };
        if let Err(error) = self.until_it_answers(|| async { Ok(self.shared.store.commit(&batch).await?) }).await {
            self.jobs.retain(|job, _| !pending.spawns.contains(job));
            return Err(error);
        }

        for key in pending.stops {
            self.jobs.get(&key).or(self.loans.get(&key)).inspect(|job| job.cancel());
        }
        for (run, step) in pending.spawns {
            match self.runs[&run].worker_of(step) {
                Some(worker) => self.lend(run, step, worker, false),
                None => self.spawn_job(run, step),
            }
        }
        pending.replies.into_iter().for_each(|reply| reply());
        for ended in batch.runs.iter().filter(|run| run.status.has_ended()) {
            self.runs.remove(&ended.id);
            for watcher in self.watchers.remove(&ended.id).unwrap_or_default() {
                watcher.send(()).ok();
            }
        }

        let mut changed = pending.runs;
        changed.extend(pending.steps.into_iter().map(|(run, _)| run));
        if !changed.is_empty() {
            let has_sla = |run: &RunId| self.runs.get(run).is_some_and(|live| live.plan().workflow.sla.is_some());
            let with_sla = changed.iter().copied().filter(has_sla).collect();
            self.shared.updates.send(Update { runs: changed.into_iter().collect(), with_sla }.into()).ok();
        }
        Ok(())
    }

    /// The inner error says why this release refuses the version.
    pub(super) async fn plan(&self, version: VersionId) -> Result<std::result::Result<Arc<Plan>, String>> {
        match self.until_it_answers(|| self.shared.plans.get(version)).await {
            Err(EngineError::Invalid(reason)) => Ok(Err(reason)),
            plan => plan.map(Ok),
        }
    }

    /// Runs stand still while the database is away or the disk is full, and lose nothing by it.
    pub(super) async fn until_it_answers<T, F: Future<Output = Result<T>>>(
        &self,
        attempt: impl Fn() -> F,
    ) -> Result<T> {
        let mut pause = Duration::from_millis(50);
        loop {
            let answer = attempt().await;
            let is_on_hold = matches!(answer, Err(EngineError::Store(StoreError::Database(_))));
            self.shared.is_on_hold.store(is_on_hold, Ordering::Relaxed);
            match answer {
                Err(error) if is_on_hold && !self.shared.stopping.is_cancelled() => {
                    tracing::error!("runs are on hold: {error}")
                }
                answer => return answer,
            }
            self.shared.stopping.run_until_cancelled(tokio::time::sleep(pause)).await;
            pause = (pause * 2).min(Duration::from_secs(5));
        }
    }
}
