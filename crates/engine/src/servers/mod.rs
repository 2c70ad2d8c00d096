//! Several servers on one PostgreSQL database. One of them holds the lock and drives; the others stand by. They talk
//! through the database alone.

mod line;
mod relay;
mod term;

use std::{
    net::IpAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use chrono::TimeDelta;
use futures::{StreamExt, stream::BoxStream};
use jobgrid_model::{RunId, Timestamp, UserId, WorkflowId};
use serde::{Deserialize, Serialize};
use term::Role;
use tokio::sync::{
    Notify,
    broadcast::{self, error::RecvError},
    mpsc, watch,
};
use tokio_util::sync::CancellationToken;

use crate::{
    Engine, EngineError, Result, Update,
    driver::Message,
    handle::{Reach, Shared},
};

/// Longer than any takeover.
const TAKEOVER: TimeDelta = TimeDelta::seconds(15);
/// Whatever waits for another server also looks by itself this often, since an announcement can be lost.
const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
const AFTER_A_FAILURE: Duration = Duration::from_millis(250);

/// What servers tell each other about things that each keeps only in memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum News {
    /// A password is being tried for the name with this digest.
    Guess {
        from: IpAddr,
        name: String,
    },
    RightGuess {
        from: IpAddr,
        name: String,
    },
    StopTests {
        user: UserId,
        workflow: Option<WorkflowId>,
    },
}

pub(crate) struct Servers {
    /// This process's own, whose store needs no lock.
    shared: Arc<Shared>,
    id: u64,
    up_since: Timestamp,
    role: watch::Sender<Role>,
    /// Whether there may be other servers. A lone one announces nothing.
    has_company: AtomicBool,
    /// Whether there were others at the last look. Each look counts as a change.
    saw_others: watch::Sender<bool>,
    /// The lock was free at the last look.
    vacant: Notify,
    happened_elsewhere: Notify,
    /// Announcements may have been missed, or a server may have died before it made one.
    doubted: Notify,
    posted: Notify,
    answered: broadcast::Sender<i64>,
    told: mpsc::UnboundedSender<News>,
    heard: broadcast::Sender<News>,
    pub has_left: CancellationToken,
}

impl Servers {
    /// If nobody has the lock, the engine that it gives is already driving.
    pub async fn join(shared: Arc<Shared>) -> Result<Engine> {
        let key = shared.vault.key().id();
        let mut line = shared.store.open_line(&key).await?;
        let survey = line.survey().await?;
        if survey.others.iter().any(|(_, other)| *other != key) {
            return Err(EngineError::KeysDiffer);
        }
        let (has_company, (told, to_tell)) = (!survey.others.is_empty(), mpsc::unbounded_channel());
        let servers = Arc::new(Self {
            id: rand::random(),
            // It may be replacing a driver that has just died, and the ticks since then are late but not missed.
            up_since: shared.up_since - if has_company { TAKEOVER } else { TimeDelta::zero() },
            role: watch::Sender::new(Role::Standby),
            has_company: has_company.into(),
            saw_others: watch::Sender::new(has_company),
            vacant: Notify::new(),
            happened_elsewhere: Notify::new(),
            doubted: Notify::new(),
            posted: Notify::new(),
            answered: broadcast::Sender::new(1024),
            told,
            heard: broadcast::Sender::new(1024),
            has_left: CancellationToken::new(),
            shared: shared.clone(),
        });
        servers.announce(line::Signal::Joined).await?;
        let engine = Engine { shared, reach: Reach::Among(servers.clone()) };
        let has_driver = has_company && survey.is_lock_held;
        engine.keep_running(servers.clone().listen(line, survey));
        engine.keep_running(servers.clone().speak(to_tell));
        engine.keep_running(servers.clone().catch_up());
        engine.keep_running(servers.clone().stop_steps_when_cut_off());
        let term = if has_driver { Ok(None) } else { servers.try_to_drive(has_company).await };
        let term = term.inspect_err(|_| engine.shared.stopping.cancel())?;
        if term.is_none() {
            tracing::info!("standing by");
        }
        tokio::spawn(servers.take_turns(term));
        Ok(engine)
    }

    pub fn has_company(&self) -> bool {
        self.has_company.load(Ordering::Relaxed)
    }

    /// It waits through a takeover, and through a restart of the database.
    pub async fn ended(&self, run: RunId) -> Result<()> {
        let mut updates = self.shared.updates.subscribe();
        let waiting = async {
            loop {
                if let Some(term) = self.term() {
                    term.ask(|reply| Message::Watch { run, reply }).await.ok();
                }
                if let Ok(false) = self.shared.store.is_live(run).await {
                    return;
                }
                let concerns_it = |update: Arc<Update>| update.runs.contains(&run);
                let changed = async { while updates.recv().await.is_ok_and(|update| !concerns_it(update)) {} };
                tokio::time::timeout(BETWEEN_LOOKS, changed).await.ok();
            }
        };
        self.shared.stopping.run_until_cancelled(waiting).await.ok_or(EngineError::ShuttingDown)
    }
}

impl Engine {
    fn servers(&self) -> Option<&Servers> {
        match &self.reach {
            Reach::Here(_) => None,
            Reach::Among(servers) => Some(servers),
        }
    }

    /// Takes up the connections and secrets that other servers have changed.
    pub async fn follow_other_servers(&self) -> Result<()> {
        if self.servers().is_some_and(Servers::has_company) { self.shared.vault.refresh().await } else { Ok(()) }
    }

    /// The same on all servers of this database; none, where there can't be several.
    pub fn common_secret(&self, purpose: &str) -> Option<String> {
        let shared = &self.servers()?.shared;
        Some(shared.vault.key().derive(&format!("{purpose} {}", shared.installation)))
    }

    pub fn tell_others(&self, news: News) {
        if let Some(servers) = self.servers().filter(|servers| servers.has_company()) {
            servers.told.send(news).ok();
        }
    }

    /// What the other servers tell from now on.
    pub fn news(&self) -> BoxStream<'static, News> {
        let next = async |heard: Option<broadcast::Receiver<News>>| {
            let mut heard = heard?;
            loop {
                match heard.recv().await {
                    Ok(news) => return Some((news, Some(heard))),
                    Err(RecvError::Lagged(_)) => {}
                    Err(RecvError::Closed) => return None,
                }
            }
        };
        futures::stream::unfold(self.servers().map(|servers| servers.heard.subscribe()), next).boxed()
    }
}
