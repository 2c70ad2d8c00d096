//! One run as a pure state machine: `(state, input, now) → (state, commands)`.
//!
//! It reads no clock and does no I/O. Whoever drives it must store what the `Save…` and `Raise` commands name before
//! acting on `Launch` or `Stop`. What is stored is then enough for [`Machine::recover`] to carry on after any crash.

mod attempts;
mod flow;
mod scope;

use std::{
    collections::{BTreeSet, VecDeque},
    sync::Arc,
};

pub use attempts::INTERRUPTED;
pub(crate) use attempts::failure;
pub(crate) use flow::left_out_steps;
use jobgrid_jobs::Outcome;
use jobgrid_model::{
    Plan, RunId, Status, Timestamp,
    api::StepCounts,
    record::{Action, RunEvent, RunOrigin, RunRecord, StepRecord},
};

/// Steps are named by their position in the plan.
#[derive(Debug)]
pub enum Input {
    /// Steps whose results a rerun takes over. It comes before any other input.
    Keep(Vec<(usize, StepRecord)>),
    /// The run may go ahead.
    Begin,
    /// The run must wait for an earlier one.
    Hold,
    /// The run won't happen, for this reason.
    Skip(String),
    /// An offered step has its slot.
    Start(usize),
    /// An offered step has been claimed by this worker.
    StartOn(usize, String),
    /// A Job Workflow step now waits for this run.
    Called(usize, RunId),
    /// A Manual Task now waits for an answer to these instructions.
    Asked(usize, String),
    /// A step's `run_as` stands for this user.
    ActsAs(usize, String),
    Finished(usize, Outcome),
    /// The time that [`Machine::next_wake`] gave has come.
    Wake,
    /// With the reason to record.
    Cancel(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// The step can start; answer with `Start` when there is room for it.
    Offer(usize),
    /// Do the step's work, and answer with `Finished`.
    Launch(usize),
    /// End the step's work, and answer with `Finished` once it has ended.
    Stop(usize),
    SaveStep(usize),
    SaveRun,
    Raise(RunEvent),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Timer {
    RunSla,
    StepSla(usize),
    RunTimeout,
    StepTimeout(usize),
    Retry(usize),
}

/// Where a step is between its stored statuses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Idle,
    Offered,
    Working,
    /// Past its timeout, and told to stop.
    Overdue,
}

#[derive(Debug)]
pub struct Machine {
    plan: Arc<Plan>,
    run: RunRecord,
    steps: Vec<StepRecord>,
    phases: Vec<Phase>,
    nodes: Vec<flow::Node>,
    /// Steps that only `max_parallel` holds back.
    ready: VecDeque<usize>,
    /// Steps that are offered or working, apart from those that only wait for a person.
    under_way: usize,
    timers: BTreeSet<(Timestamp, Timer)>,
    /// Whether the run's one error notice has gone out.
    has_raised_error: bool,
    /// The input being handled: its time, and the commands so far.
    now: Timestamp,
    commands: Vec<Command>,
}

impl Machine {
    /// A run that has been accepted. Its first input is `Begin`, `Hold` or `Skip`.
    pub fn new(plan: Arc<Plan>, id: RunId, origin: RunOrigin, now: Timestamp) -> Self {
        let run = RunRecord {
            id,
            origin: origin.into(),
            status: Status::Waiting,
            stopping_as: None,
            error: None,
            is_late: false,
            accepted_at: now,
            started_at: now,
            ended_at: None,
            counts: StepCounts::default(),
        };
        let steps = vec![StepRecord::default(); plan.steps.len()];
        Self::assemble(plan, run, steps, now)
    }

    /// Picks a run up from what was stored, and whatever fell due meanwhile happens before any step starts. Attempts that
    /// were running have been interrupted. Those on a worker, and after a takeover all, wait for their `Finished` instead.
    pub fn recover(
        plan: Arc<Plan>,
        run: RunRecord,
        steps: Vec<StepRecord>,
        now: Timestamp,
        is_takeover: bool,
    ) -> (Self, Vec<Command>) {
        let mut machine = Self::assemble(plan, run, steps, now);
        machine.set_run_timeout();
        (0..machine.steps.len()).for_each(|step| machine.resume_attempt(step, is_takeover));
        if machine.run.origin.is_local {
            let reason = machine.run.error.clone().unwrap_or_else(|| "the command that ran it has ended".to_owned());
            machine.stop_run(Status::Killed, reason);
        }
        machine.bring_retries_forward(now);
        machine.fire_timers();
        if machine.run.status != Status::Waiting {
            machine.release_roots();
        }
        let commands = machine.settle();
        (machine, commands)
    }

    fn assemble(plan: Arc<Plan>, mut run: RunRecord, steps: Vec<StepRecord>, now: Timestamp) -> Self {
        run.counts = StepCounts { total: steps.len() as u32, ..StepCounts::default() };
        steps.iter().for_each(|step| run.counts.add(step.status, 1));
        let sla = plan.workflow.sla.filter(|_| !run.is_late && run.stopping_as.is_none());
        Self {
            phases: vec![Phase::Idle; steps.len()],
            nodes: flow::nodes(&plan, &run.origin.inputs),
            ready: VecDeque::new(),
            under_way: 0,
            timers: sla.map(|sla| (run.accepted_at + sla.0, Timer::RunSla)).into_iter().collect(),
            has_raised_error: steps.iter().any(|step| step.status == Status::Error && step.kept_from.is_none())
                || run.stopping_as == Some(Status::Error),
            now,
            commands: Vec::new(),
            plan,
            run,
            steps,
        }
    }

    /// An input that no longer applies, such as a `Start` after a cancel, does nothing.
    pub fn handle(&mut self, input: Input, now: Timestamp) -> Vec<Command> {
        // A clock that is set back must not give a step a negative duration.
        self.now = self.now.max(now);
        if self.run.status.has_ended() {
            return Vec::new();
        }
        match input {
            Input::Keep(steps) => {
                for (step, record) in steps {
                    self.run.counts.add(record.status, 1);
                    self.steps[step] = record;
                    self.commands.push(Command::SaveStep(step));
                }
                return std::mem::take(&mut self.commands);
            }
            Input::Begin if self.run.status == Status::Waiting => {
                self.run.status = Status::Queued;
                self.commands.push(Command::SaveRun);
                self.release_roots();
            }
            Input::Begin => {}
            Input::Hold => self.commands.push(Command::SaveRun),
            Input::Skip(reason) => self.stop_run(Status::Skipped, reason),
            Input::Start(step) => self.start_attempt(step, None),
            Input::StartOn(step, worker) => self.start_attempt(step, Some(worker)),
            Input::Called(step, child) => self.wait_for_child(step, child),
            Input::Asked(step, instructions) => self.wait_for_answer(step, instructions),
            Input::ActsAs(step, user) => self.act_as(step, user),
            Input::Finished(step, outcome) => {
                if self.finish_attempt(step, outcome) {
                    self.release([step].into());
                }
            }
            Input::Wake => self.fire_timers(),
            Input::Cancel(reason) => self.stop_run(Status::Killed, reason),
        }
        if now < self.now {
            self.bring_retries_forward(now);
        }
        self.settle()
    }

    pub fn next_wake(&self) -> Option<Timestamp> {
        self.timers.first().map(|&(at, _)| at)
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    pub fn run(&self) -> &RunRecord {
        &self.run
    }

    pub fn steps(&self) -> &[StepRecord] {
        &self.steps
    }

    pub fn is_offered(&self, step: usize) -> bool {
        self.phases[step] == Phase::Offered
    }

    /// Whether the step has an attempt under way that has not been told to stop.
    pub fn is_working(&self, step: usize) -> bool {
        self.phases[step] == Phase::Working && self.run.stopping_as.is_none()
    }

    /// The user whose rights the step has.
    pub fn acting_user(&self, step: usize) -> &str {
        self.steps[step].run_as.as_deref().unwrap_or(&self.run.origin.executed_by)
    }

    /// The context whose variables the step gets.
    pub fn context(&self, step: usize) -> Option<&String> {
        let name = self.run.origin.inputs.context.as_ref().or(self.plan.workflow.context.as_ref());
        name.filter(|_| self.plan.workflow.steps[step].job_type.about().uses_env)
    }

    pub fn event(&self, action: Action, step: Option<usize>, message: Option<String>) -> RunEvent {
        let attempt = step.map_or(0, |step| self.steps[step].attempts.len());
        let step = step.map(|step| self.plan.workflow.steps[step].id.clone());
        RunEvent { at: self.now, workflow: self.run.origin.workflow, run: self.run.id, action, step, attempt, message }
    }

    /// Offers what `max_parallel` now has room for, and ends the run if its last step has ended.
    fn settle(&mut self) -> Vec<Command> {
        let max_parallel = self.run.origin.inputs.max_parallel.or(self.plan.workflow.max_parallel);
        while self.under_way < max_parallel.map_or(usize::MAX, |steps| steps as usize)
            && let Some(step) = self.ready.pop_front()
        {
            self.set_phase(step, Phase::Offered);
            self.commands.push(Command::Offer(step));
        }
        if self.run.counts.executed + self.run.counts.skipped == self.run.counts.total {
            self.end_run();
        }
        std::mem::take(&mut self.commands)
    }

    fn set_phase(&mut self, step: usize, phase: Phase) {
        if self.plan.workflow.steps[step].job_type != jobgrid_model::JobType::Manual {
            self.under_way -= usize::from(self.phases[step] != Phase::Idle);
            self.under_way += usize::from(phase != Phase::Idle);
        }
        self.phases[step] = phase;
    }

    fn set_run_timeout(&mut self) {
        if let (Status::Running, None, Some(timeout)) =
            (self.run.status, self.run.stopping_as, self.plan.workflow.timeout)
        {
            self.timers.insert((self.run.started_at + timeout.0, Timer::RunTimeout));
        }
    }

    fn fire_timers(&mut self) {
        while self.next_wake().is_some_and(|at| at <= self.now)
            && let Some((_, timer)) = self.timers.pop_first()
        {
            match timer {
                Timer::RunSla => {
                    self.run.is_late = true;
                    self.commands.push(Command::SaveRun);
                    self.raise_late(None, self.plan.workflow.sla);
                }
                Timer::StepSla(step) => self.raise_late(Some(step), self.plan.workflow.steps[step].sla),
                Timer::Retry(step) => self.ready.push_back(step),
                Timer::StepTimeout(step) => {
                    self.set_phase(step, Phase::Overdue);
                    self.commands.push(Command::Stop(step));
                }
                Timer::RunTimeout => {
                    let reason = attempts::timed_out("the run", self.plan.workflow.timeout);
                    self.raise_first_error(None, &reason);
                    self.stop_run(Status::Error, reason);
                }
            }
        }
    }

    fn stop_run(&mut self, ending: Status, reason: String) {
        if self.run.stopping_as.is_some() {
            return;
        }
        self.run.stopping_as = Some(ending);
        self.run.error = Some(reason.clone());
        self.commands.push(Command::SaveRun);
        self.timers.clear();
        self.ready.clear();
        for step in 0..self.steps.len() {
            match self.phases[step] {
                Phase::Working => self.commands.push(Command::Stop(step)),
                Phase::Overdue => {}
                Phase::Idle | Phase::Offered if self.steps[step].status.has_ended() => {}
                Phase::Idle | Phase::Offered => {
                    let status = if self.steps[step].attempts.is_empty() { Status::Skipped } else { Status::Killed };
                    self.set_phase(step, Phase::Idle);
                    self.end_step(step, status, Some(reason.clone()));
                }
            }
        }
    }

    fn end_run(&mut self) {
        let steps = || self.plan.workflow.steps.iter().zip(&self.steps);
        let failed = || steps().filter(|(_, record)| record.status == Status::Error);
        let fatal = failed().filter(|(step, _)| !step.continue_on_failure).min_by_key(|(_, record)| record.ended_at);
        let fell_short = steps().find(|(_, record)| matches!(record.status, Status::Error | Status::PartialSuccess));
        let (status, cause) = match (self.run.stopping_as, fatal, fell_short) {
            (Some(ending), _, _) => (ending, None),
            (None, Some(cause), _) => (Status::Error, Some(cause)),
            (None, None, Some(cause)) => (Status::PartialSuccess, Some(cause)),
            (None, None, None) => (Status::Success, None),
        };
        let message = cause.and_then(|(_, record)| record.reason.clone());
        let step = cause.map(|(step, _)| step.id.clone());
        if let (Status::Error, Some(step), Some(message)) = (status, &step, &message) {
            self.run.error = Some(format!("step `{step}` failed: {message}"));
        }
        self.run.status = status;
        self.run.ended_at = Some(self.now);
        self.timers.clear();
        let action = if self.run.origin.inputs.task.is_some() { Action::TaskEnded } else { Action::Ended };
        let ended = RunEvent { step, ..self.event(action(status), None, message) };
        self.commands.extend([Command::SaveRun, Command::Raise(ended)]);
    }

    fn raise_late(&mut self, step: Option<usize>, sla: Option<jobgrid_model::Duration>) {
        let message = sla.map(|sla| format!("It has not ended within its SLA of {sla}."));
        self.commands.push(Command::Raise(self.event(Action::Late, step, message)));
    }

    fn raise_first_error(&mut self, step: Option<usize>, message: &str) {
        if !std::mem::replace(&mut self.has_raised_error, true) {
            self.commands.push(Command::Raise(self.event(Action::FirstError, step, Some(message.to_owned()))));
        }
    }
}
