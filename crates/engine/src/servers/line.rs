//! Telling the other servers what has changed here, and hearing what has changed there.

use std::{
    collections::BTreeSet,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use chrono::TimeDelta;
use jobgrid_model::RunId;
use jobgrid_store::{Line, Survey};
use serde::{Deserialize, Serialize};
use tokio::{
    sync::{broadcast::error::TryRecvError, mpsc},
    time::{Instant, sleep, timeout, timeout_at},
};

use super::{AFTER_A_FAILURE, BETWEEN_LOOKS, News, Servers, term::Role};
use crate::{Result, Update, errand::Errand};

const BETWEEN_SURVEYS: Duration = Duration::from_millis(400);
/// After the database was away, the driver gets this long to take its lock again, and so keeps its running steps.
const HEAD_START: Duration = Duration::from_secs(4);
/// A driver that takes longer to get a free lock back is stuck on a dead connection, and begins afresh.
const LONGEST_WITHOUT_LOCK: Duration = Duration::from_secs(15);
/// How long a driver that has others beside it lets its own steps run without word from the database.
const LONGEST_CUT_OFF: Duration = Duration::from_secs(10);
/// For the end of that time it asks through the lock's own connection, as a full database refuses only new ones.
const LAST_CHANCE: Duration = Duration::from_secs(2);
/// The least time between two rounds of announcements.
const PACE: Duration = Duration::from_millis(20);
/// An announcement holds 8,000 bytes.
const RUNS_AT_ONCE: usize = 300;
/// After missed announcements, open pages read again the runs that were live within this time.
const RECENT: TimeDelta = TimeDelta::minutes(5);

#[derive(Serialize, Deserialize)]
pub(super) enum Signal {
    Joined,
    /// Events were stored, or someone signed out.
    Happened,
    Runs(Vec<RunId>),
    /// Some signals were not sent.
    Missed,
    News(News),
    Posted,
    Answered(i64),
}

impl Servers {
    pub(super) async fn announce(&self, signal: Signal) -> Result<()> {
        Ok(self.shared.store.announce(&serde_json::json!((self.id, signal)).to_string()).await?)
    }

    pub(super) async fn speak(self: Arc<Self>, mut told: mpsc::UnboundedReceiver<News>) {
        let (mut updates, mut happenings) = (self.shared.updates.subscribe(), self.shared.store.own_happenings());
        loop {
            let (mut signals, mut runs, mut has_lagged) = (Vec::new(), BTreeSet::<RunId>::new(), false);
            tokio::select! {
                Some(news) = told.recv() => signals.push(Signal::News(news)),
                Ok(()) = happenings.changed() => happenings.mark_changed(),
                update = updates.recv() => match update {
                    Ok(update) => runs.extend(&update.runs),
                    Err(_) => has_lagged = true,
                },
            }
            loop {
                match updates.try_recv() {
                    Ok(update) => runs.extend(&update.runs),
                    Err(TryRecvError::Lagged(_)) => has_lagged = true,
                    Err(TryRecvError::Empty | TryRecvError::Closed) => break,
                }
            }
            // A standby's updates are only those that it has heard.
            if !matches!(*self.role.borrow(), Role::Standby) {
                signals.extend(Vec::from_iter(runs).chunks(RUNS_AT_ONCE).map(|runs| Signal::Runs(runs.to_vec())));
                signals.extend(has_lagged.then_some(Signal::Missed));
            }
            signals.extend(std::iter::from_fn(|| told.try_recv().ok()).map(Signal::News));
            signals.extend(happenings.borrow_and_update().has_changed().then_some(Signal::Happened));
            if self.has_company() {
                self.announce_or_own_up(signals).await;
            }
            sleep(PACE).await;
        }
    }

    async fn announce_or_own_up(&self, signals: Vec<Signal>) {
        for signal in signals {
            if self.announce(signal).await.is_err() {
                while self.announce(Signal::Missed).await.is_err() {
                    sleep(AFTER_A_FAILURE).await;
                }
                return;
            }
        }
    }

    pub(super) async fn listen(self: Arc<Self>, mut line: Line, first: Survey) {
        let (mut others, mut contends_from, mut held_at) = (first.others, Instant::now(), Instant::now());
        loop {
            let survey = match self.listen_a_while(&mut line).await {
                Ok(survey) => survey,
                Err(error) => {
                    tracing::warn!("the connection for hearing other servers is lost: {error}");
                    drop(line);
                    line = self.reconnect().await;
                    (contends_from, held_at) = (Instant::now() + HEAD_START, Instant::now());
                    continue;
                }
            };
            let term = self.term();
            if survey.is_lock_held || term.is_none() {
                held_at = Instant::now();
            }
            if let Some(store) = term.as_ref().map(|term| &term.shared.store)
                && (store.is_superseded(&survey) || held_at.elapsed() > LONGEST_WITHOUT_LOCK)
            {
                store.count_lock_as_lost();
            }
            if !survey.is_lock_held && Instant::now() >= contends_from {
                self.vacant.notify_waiters();
            }
            // One that has gone may have changed something without a word, and one that is back may not have been heard.
            if others.len() != survey.others.len() || others.iter().any(|other| !survey.others.contains(other)) {
                self.doubted.notify_one();
            }
            self.has_company.store(!survey.others.is_empty(), Ordering::Relaxed);
            self.saw_others.send_replace(!survey.others.is_empty());
            others = survey.others;
        }
    }

    /// A firewall that refuses this server looks like a database that is down, so another may have taken over.
    pub(super) async fn stop_steps_when_cut_off(self: Arc<Self>) {
        let mut saw_others = self.saw_others.subscribe();
        loop {
            if timeout(LONGEST_CUT_OFF - LAST_CHANCE, saw_others.changed()).await.is_ok() || !*saw_others.borrow() {
                continue;
            }
            let Some(term) = self.term() else { continue };
            // Dropping it halfway could close that connection.
            let store = term.shared.store.clone();
            let confirmed = tokio::spawn(async move { store.confirm_lock().await });
            let is_cut_off = tokio::select! {
                biased;
                _ = saw_others.changed() => false,
                Ok(Ok(())) = confirmed => false,
                () = sleep(LAST_CHANCE) => true,
            };
            if is_cut_off {
                tracing::warn!("the database is away and another server may take over, so steps here are stopped");
                term.shared.cut_off.notify_waiters();
            }
        }
    }

    async fn reconnect(&self) -> Line {
        self.has_company.store(true, Ordering::Relaxed);
        let line = loop {
            match self.shared.store.open_line(&self.shared.vault.key().id()).await {
                Ok(line) => break line,
                Err(_) => sleep(AFTER_A_FAILURE).await,
            }
        };
        self.doubted.notify_one();
        line
    }

    async fn listen_a_while(&self, line: &mut Line) -> Result<Survey> {
        let until = Instant::now() + BETWEEN_SURVEYS;
        // The timeout alone would never come while announcements keep arriving.
        while Instant::now() < until
            && let Ok(heard) = timeout_at(until, line.hear()).await
        {
            if let Ok((from, signal)) = serde_json::from_str(&heard?) {
                self.receive(from, signal);
            }
        }
        Ok(line.survey().await?)
    }

    fn receive(&self, from: u64, signal: Signal) {
        if from != self.id {
            self.has_company.store(true, Ordering::Relaxed);
        }
        match signal {
            Signal::Posted => self.posted.notify_one(),
            Signal::Answered(errand) => drop(self.answered.send(errand)),
            _ if from == self.id => {}
            Signal::Joined => _ = self.saw_others.send_replace(true),
            Signal::Happened => self.happened_elsewhere.notify_one(),
            Signal::Missed => self.doubted.notify_one(),
            Signal::News(news) => drop(self.heard.send(news)),
            Signal::Runs(runs) => self.show(runs),
        }
    }

    /// Tells open pages. A driver has its own updates, and would announce these again.
    fn show(&self, runs: Vec<RunId>) {
        if self.term().is_none() {
            self.shared.updates.send(Update { runs, with_sla: Vec::new() }.into()).ok();
        }
    }

    /// The part of listening that takes queries.
    pub(super) async fn catch_up(self: Arc<Self>) {
        loop {
            let doubts_all = tokio::select! {
                () = self.doubted.notified() => true,
                () = self.happened_elsewhere.notified() => false,
            };
            while let Err(error) = self.look_again(doubts_all).await {
                tracing::error!("other servers' changes were not taken up: {error}");
                sleep(BETWEEN_LOOKS).await;
            }
        }
    }

    async fn look_again(&self, doubts_all: bool) -> Result<()> {
        let (store, term) = (&self.shared.store, self.term());
        // A standby needs its vault only for requests, and each of those refreshes it.
        if doubts_all || term.is_some() {
            self.shared.vault.refresh().await?;
        }
        store.note_happening_elsewhere();
        match term {
            Some(term) if doubts_all => {
                for errand in [Errand::Reschedule(None), Errand::Datasets, Errand::Listen] {
                    term.carry_out(errand).await?;
                }
            }
            None if doubts_all => self.show(store.recent_runs(0..=i64::MAX, self.shared.clock.now() - RECENT).await?),
            _ => {}
        }
        Ok(())
    }
}
