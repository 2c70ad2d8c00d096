//! What is kept of a run: all that it takes to carry on after a crash.

use chrono::NaiveDate;

use crate::{
    JobType, RunId, Status, Timestamp, Values, VersionId, WorkflowId,
    api::{Attempt, Method, NoticeKind, StartRun, StepCounts, StepRun},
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
    /// How many Rule steps, each in a run that the one before started, led to this run.
    pub chain: u32,
    /// Part of a `jobgrid run`, whose connections last only as long as that command. No server carries it on.
    pub is_local: bool,
    pub idempotency_key: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RunRecord {
    pub id: RunId,
    pub origin: std::sync::Arc<RunOrigin>,
    pub status: Status,
    /// Set by a cancel or the run's timeout: the status that it ends in once its steps have stopped.
    pub stopping_as: Option<Status>,
    pub error: Option<String>,
    /// When its first step began; until then, when it was accepted.
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    pub counts: StepCounts,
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
            history: self.attempts,
        }
    }
}

/// Something that happened in a run. It is stored in the transaction that caused it.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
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
    Ended(Status),
}

impl Action {
    pub fn name(&self) -> &'static str {
        match self {
            Self::FirstError => "first_error",
            Self::Alert { .. } => "alert",
            Self::Ended(status) => status.into(),
        }
    }

    pub fn notice(&self) -> Option<NoticeKind> {
        match self {
            Self::FirstError => Some(NoticeKind::Error),
            Self::Alert { .. } => Some(NoticeKind::Alert),
            Self::Ended(Status::Success) => Some(NoticeKind::Success),
            Self::Ended(Status::PartialSuccess) => Some(NoticeKind::PartialSuccess),
            Self::Ended(_) => None,
        }
    }
}
