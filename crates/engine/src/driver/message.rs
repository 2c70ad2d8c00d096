//! What the driver is told.

use std::sync::Arc;

use jobgrid_jobs::Outcome;
use jobgrid_model::{
    BackfillId, Plan, RunId, WorkflowId,
    api::{TaskAnswer, User},
    record::{RunOrigin, StepRecord},
};
use tokio::sync::oneshot;

use crate::{NewBackfill, Result, recall::Called, workers::Ticket};

pub(super) type Reply<T> = oneshot::Sender<T>;

pub(crate) enum Message {
    Start {
        plan: Arc<Plan>,
        origin: Box<RunOrigin>,
        kept: Vec<(usize, StepRecord)>,
        reply: Reply<Result<RunId>>,
    },
    Cancel {
        run: RunId,
        by: String,
        reply: Reply<()>,
    },
    Answer {
        run: RunId,
        step: String,
        user: User,
        is_expert: bool,
        answer: TaskAnswer,
        /// Of the event that tells of it.
        key: String,
        reply: Reply<Result<()>>,
    },
    Watch {
        run: RunId,
        reply: Reply<()>,
    },
    Finished {
        run: RunId,
        step: usize,
        outcome: Outcome,
        called: Option<Called>,
        reply: Option<Reply<()>>,
    },
    /// If the claim has succeeded, the desk has the attempt by the time of the reply.
    Claim {
        ticket: Ticket,
        worker: String,
        reply: Reply<()>,
    },
    /// A worker has come or is going.
    WorkersChanged,
    /// From now on no step that takes a slot starts. The reply comes once none is running.
    Drain {
        /// Whether another server will adopt the steps on workers, so that they need not be waited for.
        has_heir: bool,
        reply: Reply<()>,
    },
    Backfill {
        new: Box<NewBackfill>,
        reply: Reply<Result<BackfillId>>,
    },
    CancelBackfill {
        backfill: BackfillId,
        by: String,
        reply: Reply<()>,
    },
    Reschedule {
        workflow: Option<WorkflowId>,
        reply: Reply<()>,
    },
    /// `Shared::stopping` has been cancelled.
    ShutDown,
}
