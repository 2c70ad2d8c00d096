//! How the rest of Jobgrid talks to the driver.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use chrono::{NaiveDate, Utc};
use jobgrid_model::{
    RunId, Status, VersionId, WorkflowId,
    api::{Method, Run, StartRun},
    inputs,
    record::{RunOrigin, RunRecord},
};
use jobgrid_store::Store;
use tokio::sync::{broadcast, mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::{
    DataFolder, EngineError, Result, Vault,
    driver::{Driver, Message},
    plans::Plans,
    progress::Progress,
};

pub struct Config {
    pub store: Store,
    /// The caller holds its lock.
    pub folder: DataFolder,
    pub vault: Vault,
    /// How many steps run at once.
    pub slots: usize,
    /// A server carries on with the runs that the last one left unfinished; a command that runs one file does not.
    pub is_server: bool,
}

#[derive(Clone, Debug)]
pub struct NewRun {
    pub workflow: WorkflowId,
    pub version: VersionId,
    pub inputs: StartRun,
    /// Today by default.
    pub date: Option<NaiveDate>,
    pub method: Method,
    pub executed_by: String,
    pub repeats: Option<RunId>,
    /// A second start of the workflow with the same key gives the first one's run.
    pub idempotency_key: Option<String>,
}

impl NewRun {
    pub fn new(workflow: WorkflowId, version: VersionId, inputs: StartRun, method: Method, executed_by: &str) -> Self {
        let executed_by = executed_by.to_owned();
        Self { workflow, version, inputs, date: None, method, executed_by, repeats: None, idempotency_key: None }
    }

    /// The same version, inputs and date as an earlier run.
    pub fn repeating(run: &RunRecord, method: Method, executed_by: &str) -> Self {
        let origin = &run.origin;
        let is_restart = matches!(method, Method::Restart | Method::AutomaticRestart);
        Self {
            date: Some(origin.date),
            repeats: Some(run.id),
            // However many people press the button, a run is restarted once.
            idempotency_key: is_restart.then(|| format!("restart {}", run.id)),
            ..Self::new(origin.workflow, origin.version, origin.inputs.clone(), method, executed_by)
        }
    }

    pub fn into_origin(self) -> RunOrigin {
        RunOrigin {
            workflow: self.workflow,
            version: self.version,
            inputs: self.inputs,
            date: self.date.unwrap_or_else(|| Utc::now().date_naive()),
            method: self.method,
            executed_by: self.executed_by,
            parent: None,
            repeats: self.repeats,
            automatic_restarts: 0,
            chain: 0,
            is_local: false,
            idempotency_key: self.idempotency_key,
        }
    }
}

/// What one commit changed.
#[derive(Clone, Debug, Default)]
pub struct Update {
    pub runs: Vec<RunId>,
}

/// What the driver and its handles both use.
pub(crate) struct Shared {
    pub store: Store,
    pub vault: Vault,
    pub plans: Plans,
    pub folder: DataFolder,
    pub progress: Progress,
    pub stopping: CancellationToken,
    /// While a commit fails and is being tried again.
    pub is_on_hold: AtomicBool,
    logs: PathBuf,
    pub updates: broadcast::Sender<Arc<Update>>,
}

impl Shared {
    pub fn log_path(&self, run: RunId, step: usize, attempt: usize) -> PathBuf {
        // A thousand runs to a folder keeps each folder quick to list.
        self.logs.join(format!("{}/{run}/{step}-{attempt}.log", run.0 / 1000))
    }
}

#[derive(Clone)]
pub struct Engine {
    shared: Arc<Shared>,
    driver: mpsc::UnboundedSender<Message>,
}

impl Engine {
    pub async fn start(Config { store, folder, vault, slots, is_server }: Config) -> Result<Self> {
        let shared = Arc::new(Shared {
            plans: Plans::new(store.clone()),
            progress: Progress::default(),
            stopping: CancellationToken::new(),
            is_on_hold: AtomicBool::new(false),
            logs: folder.logs(store.installation().await?),
            updates: broadcast::Sender::new(1024),
            folder,
            store,
            vault,
        });
        let driver = Driver::spawn(shared.clone(), slots, is_server).await?;
        Ok(Self { shared, driver })
    }

    pub fn vault(&self) -> &Vault {
        &self.shared.vault
    }

    /// Returns once the run is stored: from then on it will end, whatever happens to this process.
    pub async fn start_run(&self, mut run: NewRun) -> Result<RunId> {
        let plan = self.shared.plans.get(run.version).await?;
        if run.method == Method::Restart {
            inputs::drop_unknown(&plan.workflow, &mut run.inputs.params);
        }
        run.inputs = match (inputs::check(&plan.workflow, run.inputs), &run.idempotency_key) {
            (Ok(inputs), _) => inputs,
            (Err(refusal), None) => return Err(EngineError::Invalid(refusal)),
            // The version that took these inputs the first time may have been replaced since.
            (Err(refusal), Some(key)) => {
                let first = self.shared.store.run_with_key(run.workflow, key).await?;
                return first.map(|first| first.id).ok_or(EngineError::Invalid(refusal));
            }
        };
        self.ask(|reply| Message::Start { plan, origin: run.into_origin().into(), reply }).await?
    }

    /// Returns once the cancel is stored; the run ends when its steps have stopped. A run that has ended stays as it is.
    pub async fn cancel(&self, run: RunId, by: &str) -> Result<()> {
        self.ask(|reply| Message::Cancel { run, reason: format!("cancelled by {by}"), reply }).await
    }

    /// Returns once the run has ended and that is stored, or at once if there is no such live run.
    pub async fn ended(&self, run: RunId) -> Result<()> {
        self.ask(|reply| Message::Watch { run, reply }).await
    }

    /// Interrupts the steps that are running, and returns when that is stored. The next start carries the runs on.
    pub async fn shut_down(&self) {
        self.shared.stopping.cancel();
        self.driver.send(Message::ShutDown).ok();
        self.stopped().await;
    }

    /// Whether runs are standing still because their changes can't be stored.
    pub fn is_on_hold(&self) -> bool {
        self.shared.is_on_hold.load(Ordering::Relaxed)
    }

    pub async fn stopped(&self) {
        self.driver.closed().await;
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Arc<Update>> {
        self.shared.updates.subscribe()
    }

    /// Says how far the run's running steps have come.
    pub fn add_progress(&self, run: &mut Run) {
        for (position, step) in run.steps.iter_mut().enumerate().filter(|(_, step)| step.status == Status::Running) {
            step.progress = self.shared.progress.get(run.id, position);
        }
    }

    /// Attempts count from 1. The file exists only if the attempt has written something.
    pub fn log_path(&self, run: RunId, step: usize, attempt: usize) -> PathBuf {
        self.shared.log_path(run, step, attempt)
    }

    async fn ask<T>(&self, message: impl FnOnce(oneshot::Sender<T>) -> Message) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        self.driver.send(message(reply)).ok();
        answer.await.map_err(|_| EngineError::ShuttingDown)
    }
}
