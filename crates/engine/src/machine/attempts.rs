//! One step's attempts: starting, timing out, failing and trying again.

use std::time::Duration;

use jobgrid_jobs::Outcome;
use jobgrid_model::{
    RunId, Status, Step, Timestamp,
    api::Attempt,
    limits,
    record::{Action, RunEvent},
};

use super::{Command, Machine, Phase, Timer};

/// The error of an attempt that was running when the server stopped.
pub const INTERRUPTED: &str = "interrupted";

const DEFAULT_RETRY_DELAY: Duration = Duration::from_secs(1);
/// Doubling stops here, unless the step's own delay is longer.
const LONGEST_BACKOFF: Duration = Duration::from_secs(3600);

pub(crate) fn failure(error: impl Into<String>) -> Outcome {
    Outcome { status: Status::Error, error: Some(error.into()), ..Outcome::default() }
}

pub(super) fn shortened(reason: &str) -> String {
    limits::shorten(reason, limits::ERROR_CHARS)
}

pub(super) fn timed_out(what: &str, timeout: Option<jobgrid_model::Duration>) -> String {
    format!("{what} timed out after {}", timeout.map(|timeout| timeout.to_string()).unwrap_or_default())
}

impl Machine {
    pub(super) fn start_attempt(&mut self, step: usize, worker: Option<String>) {
        if !self.is_offered(step) {
            return;
        }
        if self.run.status == Status::Queued {
            self.run.status = Status::Running;
            self.run.started_at = self.now;
            self.set_run_timeout();
            self.commands.push(Command::SaveRun);
        }
        let mut attempts = std::mem::take(&mut self.steps[step].attempts);
        attempts.push(Attempt { status: Status::Running, started_at: self.now, ended_at: None, error: None, worker });
        self.steps[step] =
            jobgrid_model::record::StepRecord { status: Status::Running, attempts, ..Default::default() };
        self.set_phase(step, Phase::Working);
        self.timers.extend(self.step_timeout(step));
        self.timers.extend(self.step_sla(step).filter(|_| self.steps[step].attempts.len() == 1));
        self.commands.extend([Command::SaveStep(step), Command::Launch(step)]);
    }

    /// The worker that is running the step.
    pub fn worker_of(&self, step: usize) -> Option<&str> {
        self.steps[step].attempts.last().filter(|attempt| attempt.status == Status::Running)?.worker.as_deref()
    }

    pub(super) fn wait_for_child(&mut self, step: usize, child: RunId) {
        let record = &mut self.steps[step];
        record.status = Status::Waiting;
        record.child_run = Some(child);
        self.commands.push(Command::SaveStep(step));
    }

    pub(super) fn wait_for_answer(&mut self, step: usize, instructions: String) {
        let record = &mut self.steps[step];
        record.status = Status::Waiting;
        record.outputs.insert("instructions".to_owned(), instructions.into());
        self.commands.push(Command::SaveStep(step));
    }

    pub(super) fn act_as(&mut self, step: usize, user: String) {
        let event = self.event(Action::Deed { action: "step", by: user.clone() }, Some(step), None);
        let message = event.step.as_ref().map(|step| format!("`{step}` acted with their token"));
        self.steps[step].run_as = Some(user);
        self.commands.extend([Command::SaveStep(step), Command::Raise(RunEvent { message, ..event })]);
    }

    /// Takes up a stored step again. An attempt that was running on the server died with it, unless that may live on.
    pub(super) fn resume_attempt(&mut self, step: usize, is_takeover: bool) {
        let status = self.steps[step].status;
        // If it is past, the store knows whether the notice has gone out.
        self.timers.extend(self.step_sla(step).filter(|_| !status.has_ended() && self.run.stopping_as.is_none()));
        match (status, self.steps[step].retry_at) {
            (Status::Waiting, Some(at)) => drop(self.timers.insert((at, Timer::Retry(step)))),
            (Status::Waiting | Status::Running, _) => {
                self.set_phase(step, Phase::Working);
                self.timers.extend(self.step_timeout(step).filter(|_| self.run.stopping_as.is_none()));
            }
            _ => {}
        }
        if status == Status::Running && self.worker_of(step).is_none() && !is_takeover {
            self.finish_attempt(step, failure(INTERRUPTED));
        }
    }

    /// Whether that was the step's last attempt.
    pub(super) fn finish_attempt(&mut self, step: usize, outcome: Outcome) -> bool {
        let phase = self.phases[step];
        if !matches!(phase, Phase::Working | Phase::Overdue) {
            return false;
        }
        self.set_phase(step, Phase::Idle);
        if let Some(timer) = self.step_timeout(step) {
            self.timers.remove(&timer);
        }
        let definition = &self.plan.workflow.steps[step];
        // Work that was done before the stop reached it stays done.
        let (status, error) = match outcome.status {
            done @ (Status::Success | Status::PartialSuccess) => (done, outcome.error),
            _ if self.run.stopping_as.is_some() => (Status::Killed, self.run.error.clone()),
            _ if phase == Phase::Overdue => (Status::Error, Some(timed_out("the step", definition.timeout))),
            _ => (Status::Error, outcome.error.or_else(|| Some(INTERRUPTED.to_owned()))),
        };
        let error = error.map(|error| shortened(&error));
        let record = &mut self.steps[step];
        record.outputs = outcome.outputs;
        if let Some(attempt) = record.attempts.last_mut() {
            (attempt.status, attempt.ended_at, attempt.error) = (status, Some(self.now), error.clone());
        }

        let attempts = record.attempts.len() as u32;
        if status == Status::Error && attempts <= definition.retries {
            let at = self.now + backoff(definition, attempts);
            record.status = Status::Waiting;
            record.reason = error;
            record.retry_at = Some(at);
            self.timers.insert((at, Timer::Retry(step)));
            self.commands.push(Command::SaveStep(step));
        } else {
            self.end_step(step, status, error);
        }
        self.steps[step].status.has_ended()
    }

    /// A retry waits no longer than its delay, even if the clock has been set back since its time was fixed.
    pub(super) fn bring_retries_forward(&mut self, clock: Timestamp) {
        for (at, timer) in self.timers.clone() {
            let Timer::Retry(step) = timer else { continue };
            let latest = clock + backoff(&self.plan.workflow.steps[step], self.steps[step].attempts.len() as u32);
            if at > latest {
                self.timers.remove(&(at, timer));
                self.timers.insert((latest, timer));
                self.steps[step].retry_at = Some(latest);
                self.commands.push(Command::SaveStep(step));
            }
        }
    }

    pub(super) fn step_sla(&self, step: usize) -> Option<(Timestamp, Timer)> {
        let sla = self.plan.workflow.steps[step].sla?;
        Some((self.steps[step].attempts.first()?.started_at + sla.0, Timer::StepSla(step)))
    }

    fn step_timeout(&self, step: usize) -> Option<(Timestamp, Timer)> {
        let timeout = self.plan.workflow.steps[step].timeout?;
        Some((self.steps[step].attempts.last()?.started_at + timeout.0, Timer::StepTimeout(step)))
    }
}

fn backoff(step: &Step, failed_attempts: u32) -> Duration {
    let first = step.retry_delay.map_or(DEFAULT_RETRY_DELAY, |delay| delay.0);
    first.saturating_mul(2_u32.saturating_pow(failed_attempts - 1)).min(first.max(LONGEST_BACKOFF))
}
