//! What is kept of runs and schedules: all that it takes to carry on after a crash.

use chrono::NaiveDate;

use crate::{
    BackfillId, JobType, RunId, Schedule, Status, Strategy, Timestamp, Values, VersionId, WorkflowId,
    api::{Attempt, Method, NoticeKind, StartRun, StepCounts, StepRun, TickOutcome},
    chain::{Chain, Member},
    event::{Audience, Event},
};

/// What a run is of, and how it came about. None of it changes.
#[derive(Clone, Debug, PartialEq)]
pub struct RunOrigin {
    pub workflow: WorkflowId,
    pub version: VersionId,
    pub inputs: StartRun,
    /// The date that the run is for.
    pub date: NaiveDate,
    pub method: Method,
    pub executed_by: String,
    /// The run, and the position of its step, that waits for this one.
    pub parent: Option<(RunId, usize)>,
    pub repeats: Option<RunId>,
    /// How many automatic restarts led to this run.
    pub automatic_restarts: u32,
    /// What led to this run.
    pub chain: Chain,
    /// Part of a `jobgrid run`, whose connections last only as long as that command. No server carries it on.
    pub is_local: bool,
    pub idempotency_key: Option<String>,
    /// The tick that it is for.
    pub tick: Option<Timestamp>,
    pub backfill: Option<BackfillId>,
    /// What triggered it, for `{{ event }}`.
    pub event: Values,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RunRecord {
    pub id: RunId,
    pub origin: std::sync::Arc<RunOrigin>,
    pub status: Status,
    /// Set by a cancel or the run's timeout: the status that it ends in once its steps have stopped.
    pub stopping_as: Option<Status>,
    pub error: Option<String>,
    /// Whether it has missed its SLA.
    pub is_late: bool,
    pub accepted_at: Timestamp,
    /// When its first step began; until then, when it was accepted.
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub counts: StepCounts,
}

impl RunRecord {
    /// The chain of whatever it sets off.
    pub fn next_chain(&self) -> Chain {
        self.origin.chain.through(Member::Workflow(self.origin.workflow), self.id.0)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepRecord {
    pub status: Status,
    pub attempts: Vec<Attempt>,
    pub ended_at: Option<Timestamp>,
    /// Its error, or why it was skipped.
    pub reason: Option<String>,
    pub outputs: Values,
    pub retry_at: Option<Timestamp>,
    pub child_run: Option<RunId>,
    /// The user that its `run_as` stood for.
    pub run_as: Option<String>,
    /// In a rerun, the run that did its work.
    pub kept_from: Option<RunId>,
}

impl StepRecord {
    pub fn into_api(self, id: String, job_type: JobType, with_outputs: bool) -> StepRun {
        let (skip_reason, error) =
            if self.status == Status::Skipped { (self.reason, None) } else { (None, self.reason) };
        StepRun {
            id,
            job_type,
            status: self.status,
            attempts: self.attempts.len() as u32,
            started_at: self.attempts.first().map(|attempt| attempt.started_at),
            ended_at: self.ended_at,
            error,
            skip_reason,
            outputs: with_outputs.then_some(self.outputs),
            progress: None,
            retry_at: self.retry_at,
            child_run: self.child_run,
            run_as: self.run_as,
            kept_from: self.kept_from,
            awaits_answer: job_type == JobType::Manual && self.status == Status::Waiting && self.retry_at.is_none(),
            history: self.attempts,
        }
    }
}

/// A published workflow's schedule, and how far its ticks have been recorded.
#[derive(Clone, Debug, PartialEq)]
pub struct ScheduleRecord {
    pub workflow: WorkflowId,
    pub version: VersionId,
    pub strategy: Strategy,
    pub schedule: Schedule,
    pub paused_by: Option<String>,
    /// Its next tick is the first after this.
    pub recorded_through: Timestamp,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TickRecord {
    pub workflow: WorkflowId,
    pub at: Timestamp,
    pub date: NaiveDate,
    pub outcome: TickOutcome,
    pub reason: Option<String>,
}

/// What one run of a backfill is for.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Occasion(pub NaiveDate, pub Option<Timestamp>);

#[derive(Clone, Debug, PartialEq)]
pub struct BackfillRecord {
    pub id: BackfillId,
    pub workflow: WorkflowId,
    pub version: VersionId,
    /// A backfill or a catch-up.
    pub method: Method,
    pub started_by: String,
    pub inputs: StartRun,
    /// At least one, in order.
    pub occasions: std::sync::Arc<[Occasion]>,
    /// How many of them have their run.
    pub started: usize,
    pub created_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub cancelled_by: Option<String>,
    pub idempotency_key: Option<String>,
}

/// Something that happened in a run.
#[derive(Clone, Debug, PartialEq)]
pub struct RunEvent {
    pub at: Timestamp,
    pub workflow: WorkflowId,
    pub run: RunId,
    pub action: Action,
    pub step: Option<String>,
    /// Which of that step's attempts.
    pub attempt: usize,
    pub message: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// The run's first error: a step failed for good, or the run's own time ran out.
    FirstError,
    /// An Alert step, for these users, or with none named for the admins and experts.
    Alert {
        to: Vec<String>,
    },
    /// A Manual Task, for these users, or with none named for the experts.
    Ask {
        assignees: Vec<String>,
    },
    /// The run, or the step, has missed its SLA.
    Late,
    Ended(Status),
    /// A run for one step has ended, which is not the workflow's success.
    TaskEnded(Status),
    /// What a person did to the run or the step, for the audit trail.
    Deed {
        action: &'static str,
        by: String,
    },
}

impl From<RunEvent> for Event {
    fn from(RunEvent { at, workflow, run, action, step, attempt, message }: RunEvent) -> Self {
        let event = |action| Self::of_workflow(at, workflow, action);
        // A step misses its SLA once, however many attempts it takes.
        let attempt = if action == Action::Late { 0 } else { attempt };
        let event = match action {
            Action::FirstError => event("error").telling(Audience::Subscribers, NoticeKind::Error),
            Action::Alert { to } => {
                event("alert").telling(Audience::named_or(&to, Audience::AdminsAndExperts), NoticeKind::Alert)
            }
            Action::Ask { assignees } => {
                event("ask").telling(Audience::named_or(&assignees, Audience::Experts), NoticeKind::Task)
            }
            Action::Late => event("late").telling(Audience::AdminsAndExperts, NoticeKind::SlaMissed),
            Action::Ended(Status::Success) => event("success").telling(Audience::Subscribers, NoticeKind::Success),
            Action::Ended(Status::PartialSuccess) => {
                event("warning").telling(Audience::Subscribers, NoticeKind::PartialSuccess)
            }
            Action::TaskEnded(Status::Success) => event("task").telling(Audience::Subscribers, NoticeKind::Success),
            Action::TaskEnded(Status::PartialSuccess) => {
                event("task").telling(Audience::Subscribers, NoticeKind::PartialSuccess)
            }
            Action::Ended(Status::Error) | Action::TaskEnded(Status::Error) => event("failed"),
            Action::Ended(status) | Action::TaskEnded(status) => event(status.into()),
            Action::Deed { action, by } => event(action).by(&by),
        };
        // A commit whose answer was lost is sent again, and must not double its events.
        let key = format!("run {run} {} {} {attempt}", event.action, step.as_deref().unwrap_or_default());
        Self { run: Some(run), step, message, ..event.once(key) }
    }
}
