//! Getting an errand to the driver, wherever that is, and its answer back.

use std::{collections::HashMap, sync::Arc, time::Duration};

use jobgrid_store::{ErrandState, StoreError, TakenErrand};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::{
    task::JoinSet,
    time::{sleep, timeout},
};

use super::{AFTER_A_FAILURE, BETWEEN_LOOKS, Servers, line::Signal};
use crate::{
    Engine, EngineError, Result,
    errand::{Errand, versions_differ},
};

/// How long an errand waits for a driver.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Serialize, Deserialize)]
enum Answer {
    Done(Value),
    Invalid(String),
    Conflict(String),
    Forbidden(String),
}

impl Servers {
    pub async fn send(&self, mut errand: Errand) -> Result<Value> {
        if self.has_company() {
            errand.make_repeatable();
        }
        if let Some(term) = self.term() {
            let outcome = term.carry_out(errand.clone()).await;
            let has_stored = outcome.is_ok() && !errand.may_store_nothing();
            let was_cut_off = matches!(outcome, Err(EngineError::ShuttingDown | EngineError::Store(StoreError::InUse)));
            // A driver that has been replaced, and doesn't know it yet, answers from what it remembers.
            let holds =
                !was_cut_off && (has_stored || !self.has_company() || term.shared.store.confirm_lock().await.is_ok());
            if holds {
                return outcome;
            }
            if !errand.is_repeatable() {
                return Err(EngineError::DriverChanged);
            }
        }
        if self.shared.stopping.is_cancelled() && !self.has_company() {
            return Err(EngineError::ShuttingDown);
        }
        errand.make_repeatable();
        self.relay(&errand).await
    }

    async fn relay(&self, errand: &Errand) -> Result<Value> {
        let (id, store) = (rand::random(), self.shared.store.clone());
        let Ok(answer) = timeout(PATIENCE, self.await_answer(id, &json!(errand).to_string())).await else {
            let is_untouched = matches!(timeout(BETWEEN_LOOKS, store.remove_errand(id)).await, Ok(Ok(false)));
            return Err(if is_untouched { EngineError::NoDriver } else { EngineError::DriverChanged });
        };
        tokio::spawn(async move { store.remove_errand(id).await });
        match serde_json::from_str(&answer).map_err(|_| versions_differ())? {
            Answer::Done(value) => Ok(value),
            Answer::Invalid(cause) => Err(EngineError::Invalid(cause)),
            Answer::Conflict(cause) => Err(EngineError::Conflict(cause)),
            Answer::Forbidden(cause) => Err(EngineError::Forbidden(cause)),
        }
    }

    async fn await_answer(&self, id: i64, body: &str) -> String {
        let (store, mut answered) = (&self.shared.store, self.answered.subscribe());
        let mut state = ErrandState::Missing;
        loop {
            match state {
                ErrandState::Answered(answer) => return answer,
                ErrandState::Missing => drop(store.post_errand(id, body).await),
                ErrandState::Waiting => {}
            }
            self.announce(Signal::Posted).await.ok();
            timeout(BETWEEN_LOOKS, async { while answered.recv().await.is_ok_and(|other| other != id) {} }).await.ok();
            state = store.errand_state(id).await.unwrap_or(ErrandState::Waiting);
        }
    }

    /// For as long as the term lasts. What it leaves unanswered, the next driver takes.
    pub(super) async fn run_errands(self: Arc<Self>, term: Engine) {
        let (mut running, mut in_hand) = (JoinSet::new(), HashMap::new());
        loop {
            while let Some(ended) = running.try_join_next_with_id() {
                in_hand.remove(&ended.map_or_else(|panic| panic.id(), |(task, ())| task));
            }
            // After a failure, those who wait announce their errands again.
            let taken = term.shared.store.take_errands(in_hand.values().copied().collect()).await;
            for errand in taken.unwrap_or_default() {
                let id = errand.id;
                in_hand.insert(running.spawn(self.clone().run_errand(term.clone(), errand)).id(), id);
            }
            self.posted.notified().await;
        }
    }

    async fn run_errand(self: Arc<Self>, term: Engine, taken: TakenErrand) {
        let answer = match serde_json::from_str::<Errand>(&taken.body) {
            Ok(errand) => {
                // Its step may need a connection that was added a moment ago.
                let is_ready = errand.may_store_nothing() || term.vault().refresh().await.is_ok();
                match if is_ready { term.carry_out(errand).await } else { return } {
                    Ok(value) => Answer::Done(value),
                    Err(EngineError::Invalid(cause)) => Answer::Invalid(cause),
                    Err(EngineError::Conflict(cause)) => Answer::Conflict(cause),
                    Err(EngineError::Forbidden(cause)) => Answer::Forbidden(cause),
                    Err(error) => return tracing::warn!("another server's request is left for later: {error}"),
                }
            }
            Err(_) => Answer::Conflict(versions_differ().to_string()),
        };
        let answer = json!(answer).to_string();
        while term.shared.store.answer_errand(taken.id, &answer).await.is_err() {
            sleep(AFTER_A_FAILURE).await;
        }
        self.announce(Signal::Answered(taken.id)).await.ok();
    }
}
