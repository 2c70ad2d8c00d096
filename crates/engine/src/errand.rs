//! What only the driving server can do, in a form that can be passed to it.

use std::time::Duration;

use chrono::NaiveDate;
use jobgrid_model::{
    BackfillId, RunId, WorkflowId,
    api::{Run, TaskAnswer, User, Workers},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};

use crate::{Engine, EngineError, NewRun, Result, driver::Message, handle::Reach};

/// A run is shown without its progress rather than late.
const PATIENCE_FOR_PROGRESS: Duration = Duration::from_millis(500);

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Errand {
    Start(Box<NewRun>),
    Rerun { earlier: RunId, step: Option<String>, by: String },
    Backfill { run: Box<NewRun>, first: NaiveDate, last: NaiveDate },
    Cancel { run: RunId, by: String },
    CancelBackfill { backfill: BackfillId, by: String },
    Answer { run: RunId, step: String, user: User, is_expert: bool, answer: TaskAnswer, key: String },
    Reschedule(Option<WorkflowId>),
    Datasets,
    Listen,
    Progress { run: RunId, steps: Vec<usize> },
    Workers,
}

impl Errand {
    /// Gives a start an idempotency key, unless it has one.
    pub fn make_repeatable(&mut self) {
        if let Self::Start(run) = self {
            run.idempotency_key.get_or_insert_with(new_key);
        }
    }

    /// Whether the driver may find it done, or only look. Otherwise its success shows that the driver had the lock.
    pub fn may_store_nothing(&self) -> bool {
        !matches!(self, Self::Start(_) | Self::Rerun { .. } | Self::Backfill { .. } | Self::Answer { .. })
    }

    /// Whether doing it twice is the same as doing it once.
    pub fn is_repeatable(&self) -> bool {
        !matches!(self, Self::Start(run) if run.idempotency_key.is_none())
    }
}

impl Engine {
    pub(crate) async fn send<T: DeserializeOwned>(&self, errand: Errand) -> Result<T> {
        let answer = match &self.reach {
            Reach::Here(_) => self.carry_out(errand).await?,
            Reach::Among(servers) => servers.send(errand).await?,
        };
        serde_json::from_value(answer).map_err(|_| versions_differ())
    }

    /// On the engine that has the driver.
    pub(crate) async fn carry_out(&self, errand: Errand) -> Result<Value> {
        match errand {
            Errand::Start(run) => return Ok(json!(self.start_keeping(*run, Vec::new()).await?)),
            Errand::Rerun { earlier, step, by } => {
                return Ok(json!(self.rerun_here(earlier, step.as_deref(), &by).await?));
            }
            Errand::Backfill { run, first, last } => return Ok(json!(self.backfill_here(*run, first, last).await?)),
            Errand::Progress { run, steps } => {
                return Ok(steps.into_iter().map(|step| self.shared.progress_of(run, step)).collect());
            }
            Errand::Workers => return Ok(json!(self.workers())),
            Errand::Cancel { run, by } => self.ask(|reply| Message::Cancel { run, by, reply }).await?,
            Errand::CancelBackfill { backfill, by } => {
                self.ask(|reply| Message::CancelBackfill { backfill, by, reply }).await?;
            }
            Errand::Answer { run, step, user, is_expert, answer, key } => {
                if !self.shared.store.has_event(&key).await? {
                    self.ask(|reply| Message::Answer { run, step, user, is_expert, answer, key, reply }).await??;
                }
            }
            Errand::Reschedule(workflow) => {
                self.shared.republished.send_replace(());
                self.ask(|reply| Message::Reschedule { workflow, reply }).await?;
            }
            Errand::Datasets => self.shared.datasets_changed.send_replace(()),
            Errand::Listen => self.listen_anew().await,
        }
        Ok(Value::Null)
    }

    /// As the driving server sees them.
    pub async fn driver_s_workers(&self) -> Result<Workers> {
        self.send(Errand::Workers).await
    }

    /// Says how far the run's steps have come, if this server drives it.
    pub fn add_progress(&self, run: &mut Run) {
        let Some(engine) = self.driving() else { return };
        for position in live_steps(run) {
            run.steps[position].progress = engine.shared.progress_of(run.id, position);
        }
    }

    /// Asks the server that drives it, if that is another.
    pub async fn add_progress_from_elsewhere(&self, run: &mut Run) {
        let steps = if self.is_driving() { Vec::new() } else { live_steps(run) };
        if steps.is_empty() {
            return;
        }
        let asking = self.send::<Vec<Option<String>>>(Errand::Progress { run: run.id, steps: steps.clone() });
        if let Ok(Ok(texts)) = tokio::time::timeout(PATIENCE_FOR_PROGRESS, asking).await {
            steps.into_iter().zip(texts).for_each(|(position, text)| run.steps[position].progress = text);
        }
    }
}

/// Stored with what an errand does, so that the next driver can tell whether it is done.
pub(crate) fn new_key() -> String {
    format!("errand {:032x}", rand::random::<u128>())
}

fn live_steps(run: &Run) -> Vec<usize> {
    (0..run.steps.len()).filter(|&position| !run.steps[position].status.has_ended()).collect()
}

pub(crate) fn versions_differ() -> EngineError {
    EngineError::Conflict("the driving server is another version of Jobgrid; upgrade all servers".to_owned())
}
