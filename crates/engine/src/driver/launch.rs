//! Turning a step that starts into work, and stopping that work.

use std::{panic::AssertUnwindSafe, pin::pin};

use futures::FutureExt;
use jobgrid_jobs::Outcome;
use jobgrid_model::{JobType, RunId, Status, jobs::Settings};
use tokio_util::sync::CancellationToken;

use super::{Driver, Message, slots::Lane};
use crate::{
    attempt::FAULT,
    machine::{Input, failure},
    recall::Called,
    workers::{AttemptId, Ticket},
};

impl Driver {
    pub(super) fn offer(&mut self, lane: Lane, run: RunId, step: usize) {
        if let Some(queue) = &lane.queue {
            self.desk.board().wait((run, step), queue);
        }
        self.slots.offer(lane, (run, step));
    }

    /// Frees the step's slot, or its place in the line for one.
    pub(super) fn release(&mut self, run: RunId, step: usize) -> Option<Lane> {
        let lane = self.slots.release((run, step))?;
        if lane.queue.is_some() {
            self.desk.board().remove((run, step));
        }
        Some(lane)
    }

    /// Whether there was a step to take a free slot.
    pub(super) fn fill_a_slot(&mut self) -> bool {
        let vault = self.shared.vault.contents();
        let limit_of = |name: &str| vault.connections.get(name).map_or(1, |connection| connection.max_steps as usize);
        let has_room = |queue: &str| self.desk.board().has_room(queue);
        let Some((lane, (run, step))) = self.slots.take(limit_of, has_room) else { return false };
        match (self.runs.get(&run).filter(|machine| machine.is_offered(step)), lane.queue) {
            (None, _) => drop(self.release(run, step)),
            (Some(_), None) => self.feed(run, Input::Start(step)),
            // It starts only when it is claimed, so this need not wait for the commit.
            (Some(machine), Some(queue)) => {
                let attempt = machine.steps()[step].attempts.len() + 1;
                self.desk.post(Ticket { queue, id: AttemptId { run, step, attempt } });
            }
        }
        true
    }

    pub(super) fn launch(&mut self, run: RunId, step: usize) {
        let plan = self.runs[&run].plan().clone();
        match &plan.steps[step].settings {
            // Ahead of any cancel: the notice and the step's new status are one.
            Settings::Alert(settings) => {
                let sent = self.send_alert(run, step, settings);
                self.inputs.push_front((run, sent));
            }
            Settings::Manual(_) if !self.runs[&run].is_working(step) => {}
            Settings::Manual(settings) => {
                let asked = self.ask(run, step, settings);
                self.inputs.push_front((run, asked));
            }
            Settings::Workflow(_) => self.calls.push_back((run, step)),
            _ => {
                let running = if self.runs[&run].worker_of(step).is_some() { &mut self.loans } else { &mut self.jobs };
                running.insert((run, step), CancellationToken::new());
                self.pending.spawns.push((run, step));
            }
        }
    }

    pub(super) fn stop(&mut self, run: RunId, step: usize) {
        let machine = &self.runs[&run];
        match machine.steps()[step].child_run {
            Some(child) => self.inputs.push_back((child, Input::Cancel(format!("stopped with execution {run}")))),
            None if machine.plan().workflow.steps[step].job_type == JobType::Manual => {
                self.inputs
                    .push_back((run, Input::Finished(step, Outcome { status: Status::Killed, ..Outcome::default() })));
            }
            None => self.pending.stops.push((run, step)),
        }
    }

    pub(super) fn spawn_job(&self, run: RunId, step: usize) {
        let machine = &self.runs[&run];
        let (plan, origin) = (machine.plan().clone(), machine.run().origin.clone());
        let (shared, driver, context) = (self.shared.clone(), self.sender.clone(), machine.context(step).cloned());
        let job = shared.job(machine, step, &shared.vault.contents(), self.jobs[&(run, step)].clone());
        let job = self.check_queue(run, step).and(job);
        let attempt = async move {
            let mut job = job?;
            let (log, stop) = (job.log.clone(), job.stop.clone());
            let running = async {
                let called = shared.complete(&mut job, &plan, step, &origin, context.as_deref()).await?;
                Ok((jobgrid_jobs::run(&plan.steps[step].settings, job).await, called))
            };
            let mut running = pin!(shared.with_files(&plan, step, log, running));
            tokio::select! {
                ended = &mut running => return ended,
                () = shared.cut_off.notified() => stop.cancel(),
            }
            running.await
        };
        tokio::spawn(async move {
            let fault = |_| Err(FAULT.to_owned());
            let ended = AssertUnwindSafe(attempt).catch_unwind().await.unwrap_or_else(fault);
            let (outcome, called) = ended.unwrap_or_else(|error| (failure(error), None));
            driver.send(Message::Finished { run, step, outcome, called, reply: None }).ok();
        });
    }

    pub(super) fn finish_job(&mut self, run: RunId, step: usize, mut outcome: Outcome, called: Option<Called>) {
        self.jobs.remove(&(run, step));
        self.loans.remove(&(run, step));
        self.shared.progress.clear(run, step);
        self.release(run, step);
        outcome.findings.delivery = self.delivery(run, step, &outcome);
        self.keep_findings(run, step, std::mem::take(&mut *outcome.findings), called);
        if outcome.status == Status::Killed {
            // The machine knows why it stopped a step. With no reason of its own, that was an interruption.
            outcome.error = None;
        }
        self.inputs.push_back((run, Input::Finished(step, outcome)));
    }
}
