//! The driver's side of the workers. It answers their beats by itself, so they carry on while the database is away.

mod board;
mod loan;
mod posting;

use std::{
    sync::{Arc, Mutex, MutexGuard, OnceLock, atomic::AtomicU64},
    time::Duration,
};

use async_nats::Client;
use board::{Board, Lent};
use futures::StreamExt;
pub(crate) use loan::Loan;
use tokio::{
    sync::{Notify, mpsc, oneshot, watch},
    time::Instant,
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    BEAT, lock,
    parcels::Parcels,
    protocol::{About, Answer, Names, Request, Ticket, encode},
};
use crate::{Result, automations::Endpoint, driver::Message, handle::Shared};

const BETWEEN_TRIES: Duration = Duration::from_millis(500);

/// Without NATS it has no workers, and only waits out the attempts that an earlier server gave to some.
pub(crate) struct Desk {
    shared: Arc<Shared>,
    driver: mpsc::UnboundedSender<Message>,
    server: Option<Endpoint>,
    board: Mutex<Board>,
    /// Tells that the board has tickets to publish.
    posted: Notify,
    parcels: Parcels,
    line: OnceLock<Line>,
    closed: CancellationToken,
}

/// The desk's place on NATS.
struct Line {
    client: Client,
    is_connected: watch::Receiver<bool>,
    names: Names,
    installation: i64,
    term: i64,
    round: AtomicU64,
    /// Held while a bundle is put into the object store, so that it goes there once.
    upload: tokio::sync::Mutex<()>,
}

impl Desk {
    /// It works until the guard is dropped.
    pub fn new(shared: &Arc<Shared>, driver: mpsc::UnboundedSender<Message>) -> Result<(Arc<Self>, DropGuard)> {
        let closed = CancellationToken::new();
        let desk = Arc::new(Self {
            shared: shared.clone(),
            driver,
            server: shared.workers.nats.server()?,
            board: Mutex::default(),
            posted: Notify::new(),
            parcels: Parcels::default(),
            line: OnceLock::new(),
            closed: closed.clone(),
        });
        *lock(&shared.workers.desk) = Arc::downgrade(&desk);
        Ok((desk, closed.drop_guard()))
    }

    /// Begins to answer workers. It doesn't wait for NATS.
    pub fn open(self: &Arc<Self>) {
        let (desk, Some(server)) = (self.clone(), self.server.clone()) else { return };
        self.spawn(async move {
            while let Err(error) = desk.serve(&server).await {
                desk.set_problem(Some(error.to_string()));
                tokio::time::sleep(BETWEEN_TRIES).await;
            }
        });
    }

    pub fn board(&self) -> MutexGuard<'_, Board> {
        lock(&self.board)
    }

    pub fn post(&self, ticket: Ticket) {
        self.board().post(ticket);
        self.posted.notify_one();
    }

    /// Follows an attempt that is stored as this worker's, and tells the driver of its end.
    pub fn lend(self: &Arc<Self>, loan: Loan, worker: &str) {
        let (inbox, requests) = mpsc::unbounded_channel();
        let (worker, stop) = (worker.to_owned(), loan.stop.clone());
        let lent = Lent { worker: worker.clone(), heard: Instant::now(), stop, inbox, shown: loan.shown() };
        self.board().loans.insert(loan.id, lent);
        self.spawn(loan.follow(self.clone(), worker, requests));
    }

    fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        tokio::spawn(self.closed.clone().run_until_cancelled_owned(task));
    }

    /// Fails only before it has connected.
    async fn serve(self: &Arc<Self>, server: &Endpoint) -> std::result::Result<(), async_nats::Error> {
        let (nats, installation) = (&self.shared.workers.nats, self.shared.installation);
        let (client, is_connected) = nats.stay_connected(server).await?;
        let (names, term) = (Names(nats.namespace.clone()), chrono::Utc::now().timestamp_micros());
        let mut requests = client.subscribe(names.desk(term)).await?;
        let mut hellos = client.subscribe(names.hello()).await?;
        let (round, upload) = Default::default();
        let line = self.line.get_or_init(|| Line { client, is_connected, names, installation, term, round, upload });
        let answering = async {
            while let Some(message) = requests.next().await {
                let (desk, client) = (self.clone(), line.client.clone());
                self.spawn(async move { desk.parcels.serve(&client, message, |request| desk.read(request)).await });
            }
        };
        let greeting = async {
            while hellos.next().await.is_some() {
                line.announce().await;
            }
        };
        tokio::join!(answering, greeting, self.keep_posting(line), self.keep_tidy());
        Ok(())
    }

    async fn keep_tidy(&self) {
        loop {
            tokio::time::sleep(BEAT).await;
            self.parcels.forget_old();
            if self.board().forget_silent() {
                self.workers_changed();
            }
        }
    }

    async fn read(&self, request: Vec<u8>) -> Option<Vec<u8>> {
        let request = serde_json::from_slice(&request);
        let request = request.inspect_err(|error| tracing::error!("a worker's request can't be read: {error}")).ok()?;
        Some(encode(&self.answer(request).await?))
    }

    /// Gives nothing if the worker is to ask again.
    async fn answer(&self, Request { worker, about }: Request) -> Option<Answer> {
        let id = match &about {
            About::Beat(profile, attempts) => {
                if self.board().hear(&worker, profile) {
                    self.workers_changed();
                }
                return Some(Answer::Orders(self.board().orders(&worker, attempts)));
            }
            About::Farewell => {
                self.board().forget(&worker);
                self.workers_changed();
                return Some(Answer::Gone);
            }
            About::Claim(ticket) => {
                // A worker that has the attempt asks again only if it has missed the reply.
                if self.board().renew(ticket.id, &worker).is_none() {
                    let (reply, stored) = oneshot::channel();
                    self.driver.send(Message::Claim { ticket: ticket.clone(), worker: worker.clone(), reply }).ok()?;
                    stored.await.ok()?;
                }
                ticket.id
            }
            About::Bundle(id, _) | About::Report(id, _) => *id,
        };
        let Some(inbox) = self.board().renew(id, &worker).map(|lent| lent.inbox.clone()) else {
            return Some(Answer::Gone);
        };
        let (reply, answer) = oneshot::channel();
        inbox.send((about, reply)).ok()?;
        answer.await.ok()
    }

    fn workers_changed(&self) {
        self.driver.send(Message::WorkersChanged).ok();
        self.refresh_waiting();
    }

    fn set_problem(&self, problem: Option<String>) {
        if std::mem::replace(&mut self.board().problem, problem.clone()) != problem {
            problem.inspect(|problem| tracing::error!("steps can't reach workers: {problem}"));
            self.refresh_waiting();
        }
    }

    fn refresh_waiting(&self) {
        let runs = self.board().waiting_runs();
        if !runs.is_empty() {
            self.shared.refresh_pages(runs);
        }
    }
}
