//! How the rest of Jobgrid talks to the driver.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use jobgrid_model::{
    BackfillId, RunId, Timestamp, WorkflowId,
    api::{TaskAnswer, User},
    chain::Chain,
};
use jobgrid_store::Store;
use tokio::sync::{Notify, broadcast, mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

use crate::{
    Clock, DataFolder, EngineError, Files, Result, Vault,
    automations::{Hub, Presets},
    driver::{Driver, Message},
    errand::{Errand, new_key},
    plans::Plans,
    progress::Progress,
    servers::Servers,
    workers::Workers,
};

pub struct Config {
    /// The caller holds its lock, unless this is a server on PostgreSQL: that takes its turn at the lock by itself.
    pub store: Store,
    /// The caller holds its lock.
    pub folder: DataFolder,
    pub vault: Vault,
    /// How many steps run at once.
    pub slots: usize,
    /// A server carries on with the runs that the last one left unfinished; a command that runs one file does not.
    pub is_server: bool,
    /// Where the server is reached, for scripts and for links.
    pub url: Option<String>,
    pub clock: Clock,
    pub channels: Presets,
}

/// What one commit changed.
#[derive(Clone, Debug, Default)]
pub struct Update {
    pub runs: Vec<RunId>,
    /// Those of them that are still live and have an SLA.
    pub with_sla: Vec<RunId>,
}

/// What the driver and its handles both use. On PostgreSQL, each term of driving has its own.
pub(crate) struct Shared {
    pub store: Store,
    pub installation: i64,
    pub vault: Arc<Vault>,
    pub files: Files,
    pub plans: Plans,
    pub folder: DataFolder,
    pub url: Option<String>,
    pub clock: Clock,
    pub slots: usize,
    pub progress: Progress,
    pub hub: Hub,
    pub workers: Workers,
    /// Tells of a workflow that was published, paused, resumed or deleted.
    pub republished: watch::Sender<()>,
    pub datasets_changed: watch::Sender<()>,
    pub stopping: CancellationToken,
    /// While a commit fails and is being tried again.
    pub is_on_hold: AtomicBool,
    /// Ticks before this fell while no server was up.
    pub up_since: Timestamp,
    /// Whether the driver before may be another server, and still alive.
    pub is_takeover: bool,
    /// Stops the steps that are running on this server, even while the driver waits for the database.
    pub cut_off: Notify,
    /// Once it starts no more steps.
    pub leaving: CancellationToken,
    pub logs: PathBuf,
    channels: Presets,
    pub updates: broadcast::Sender<Arc<Update>>,
}

impl Shared {
    /// `store` holds the lock.
    pub fn for_term(&self, store: Store, up_since: Timestamp, is_takeover: bool) -> Self {
        Self {
            installation: self.installation,
            vault: self.vault.clone(),
            files: self.files.on(store.clone()),
            plans: Plans::new(store.clone()),
            folder: self.folder.clone(),
            url: self.url.clone(),
            clock: self.clock.clone(),
            slots: self.slots,
            progress: Progress::default(),
            hub: Hub::new(self.channels.clone()),
            workers: Workers::new(&self.channels),
            republished: watch::Sender::new(()),
            datasets_changed: watch::Sender::new(()),
            stopping: self.stopping.child_token(),
            is_on_hold: AtomicBool::new(false),
            cut_off: Notify::new(),
            leaving: self.leaving.clone(),
            logs: self.logs.clone(),
            channels: self.channels.clone(),
            updates: self.updates.clone(),
            store,
            up_since,
            is_takeover,
        }
    }

    pub fn log_path(&self, run: RunId, step: usize, attempt: usize) -> PathBuf {
        self.log_folder(run).join(format!("{step}-{attempt}.log"))
    }

    pub fn log_folder(&self, run: RunId) -> PathBuf {
        // A thousand runs to a folder keeps each folder quick to list.
        self.logs.join(format!("{}/{run}", run.0 / 1000))
    }
}

#[derive(Clone)]
pub struct Engine {
    pub(crate) shared: Arc<Shared>,
    pub(crate) reach: Reach,
}

/// Where an engine's driver is.
#[derive(Clone)]
pub(crate) enum Reach {
    Here(mpsc::UnboundedSender<Message>),
    /// On whichever server holds the lock.
    Among(Arc<Servers>),
}

impl Engine {
    pub async fn start(
        Config { store, folder, vault, slots, is_server, url, clock, channels }: Config,
    ) -> Result<Self> {
        let (stopping, installation) = (CancellationToken::new(), store.installation().await?);
        if store.can_be_shared() {
            folder.cache_logs_of(installation, &store.made_at().await?)?;
        }
        let shared = Arc::new(Shared {
            installation,
            files: vault.files.clone(),
            vault: vault.into(),
            up_since: clock.now(),
            is_takeover: false,
            cut_off: Notify::new(),
            leaving: stopping.child_token(),
            plans: Plans::new(store.clone()),
            progress: Progress::default(),
            workers: Workers::new(&channels),
            hub: Hub::new(channels.clone()),
            republished: watch::Sender::new(()),
            datasets_changed: watch::Sender::new(()),
            is_on_hold: AtomicBool::new(false),
            logs: folder.logs(installation),
            updates: broadcast::Sender::new(1024),
            folder,
            store,
            stopping,
            channels,
            url,
            clock,
            slots,
        });
        let engine = if is_server && shared.store.can_be_shared() {
            Servers::join(shared).await?
        } else {
            Self::drive(shared, is_server).await?
        };
        if is_server {
            engine.keep_running(engine.clone().keep_folder_tidy());
        }
        Ok(engine)
    }

    pub(crate) async fn drive(shared: Arc<Shared>, is_server: bool) -> Result<Self> {
        let driver = Driver::spawn(shared.clone(), shared.slots, is_server).await?;
        let engine = Self { shared, reach: Reach::Here(driver) };
        if is_server {
            engine.keep_running(engine.clone().keep_retention());
            engine.keep_running(crate::foresight::watch_slas(engine.clone()));
            engine.keep_running(crate::automations::deliver(engine.clone()));
            engine.keep_running(crate::triggers::watch_folders(engine.clone()));
            engine.keep_running(crate::datasets::watch_deadlines(engine.clone()));
        }
        Ok(engine)
    }

    /// Until the engine is shut down.
    pub(crate) fn keep_running(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.shared.stopping.clone().run_until_cancelled_owned(task));
    }

    /// What led to a request or a message with this `Jobgrid-Chain`.
    pub fn chain_in(&self, header: Option<&str>) -> Chain {
        Chain::from_header(header.unwrap_or_default(), self.shared.installation)
    }

    /// Where the server is reached; empty without a server.
    pub fn url(&self) -> &str {
        self.shared.url.as_deref().unwrap_or_default()
    }

    pub fn now(&self) -> Timestamp {
        self.shared.clock.now()
    }

    pub fn vault(&self) -> &Vault {
        &self.shared.vault
    }

    pub fn files(&self) -> &Files {
        &self.shared.files
    }

    /// The engine that has the driver, if that is in this process.
    pub(crate) fn driving(&self) -> Option<Self> {
        match &self.reach {
            Reach::Here(_) => Some(self.clone()),
            Reach::Among(servers) => servers.term(),
        }
    }

    /// Whether this server drives the runs and the schedules. If not, it stands by.
    pub fn is_driving(&self) -> bool {
        self.driving().is_some()
    }

    /// Takes up what the store now says of one workflow's schedule, or of all. Until then, ticks follow what it said.
    pub async fn reschedule(&self, workflow: Option<WorkflowId>) -> Result<()> {
        self.send(Errand::Reschedule(workflow)).await
    }

    /// Returns when the driving server listens to the queues that the store now names, or is about to.
    pub(crate) async fn reach_listener(&self) {
        self.send::<()>(Errand::Listen).await.ok();
    }

    /// `is_expert` is whether the user is one of the workflow's experts.
    pub async fn answer(
        &self,
        run: RunId,
        step: String,
        user: User,
        is_expert: bool,
        answer: TaskAnswer,
    ) -> Result<()> {
        self.send(Errand::Answer { run, step, user, is_expert, answer, key: new_key() }).await
    }

    /// Cancels its live run, and starts no more.
    pub async fn cancel_backfill(&self, backfill: BackfillId, by: &str) -> Result<()> {
        self.send(Errand::CancelBackfill { backfill, by: by.to_owned() }).await
    }

    /// Returns once the cancel is stored; the run ends when its steps have stopped. A run that has ended stays as it is.
    pub async fn cancel(&self, run: RunId, by: &str) -> Result<()> {
        self.send(Errand::Cancel { run, by: by.to_owned() }).await
    }

    /// Returns once the run has ended and that is stored, or at once if there is no such live run.
    pub async fn ended(&self, run: RunId) -> Result<()> {
        match &self.reach {
            Reach::Here(_) => self.ask(|reply| Message::Watch { run, reply }).await,
            Reach::Among(servers) => servers.ended(run).await,
        }
    }

    /// Starts no more steps, and returns when those that are running have ended or the time is up. Runs are still
    /// accepted; whoever drives next starts them.
    pub async fn let_steps_finish(&self, grace: Duration) {
        self.shared.leaving.cancel();
        let finishing = async {
            if let Reach::Among(servers) = &self.reach {
                servers.settled().await;
            }
            let has_heir = matches!(&self.reach, Reach::Among(servers) if servers.has_company());
            self.driving()?.ask(|reply| Message::Drain { has_heir, reply }).await.ok()
        };
        tokio::time::timeout(grace, finishing).await.ok();
    }

    /// From `let_steps_finish` on.
    pub fn is_stopping(&self) -> bool {
        self.shared.leaving.is_cancelled()
    }

    /// Interrupts the steps that are running, and returns when that is stored. The next driver carries the runs on.
    pub async fn shut_down(&self) {
        self.shared.stopping.cancel();
        if let Reach::Here(driver) = &self.reach {
            driver.send(Message::ShutDown).ok();
        }
        self.stopped().await;
    }

    /// Whether runs are standing still because their changes can't be stored.
    pub fn is_on_hold(&self) -> bool {
        self.driving().is_some_and(|engine| engine.shared.is_on_hold.load(Ordering::Relaxed))
    }

    pub async fn stopped(&self) {
        match &self.reach {
            Reach::Here(driver) => driver.closed().await,
            Reach::Among(servers) => servers.has_left.cancelled().await,
        }
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Arc<Update>> {
        self.shared.updates.subscribe()
    }

    /// Attempts count from 1. The file exists only if the attempt has written something.
    pub fn log_path(&self, run: RunId, step: usize, attempt: usize) -> PathBuf {
        self.shared.log_path(run, step, attempt)
    }

    pub(crate) async fn ask<T>(&self, message: impl FnOnce(oneshot::Sender<T>) -> Message) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let Reach::Here(driver) = &self.reach else { return Err(EngineError::NoDriver) };
        driver.send(message(reply)).ok();
        answer.await.map_err(|_| EngineError::ShuttingDown)
    }
}
