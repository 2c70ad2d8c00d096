//! Automations: when something happens, act.
//!
//! The store queues a delivery in the transaction that stores its event. Here deliveries are made, at least once each,
//! and messages from NATS become events.

mod attempt;
mod channels;
mod dispatch;
mod letter;
mod listener;
mod manage;
mod streams;
mod targets;

use std::time::Duration;

pub(crate) use channels::Endpoint;
pub use channels::Presets;
use chrono::TimeDelta;
use tokio::sync::{OnceCell, watch};

use crate::{Engine, Result};

const DELIVERY_HEADER: &str = "Jobgrid-Delivery";
/// As long as a loop's message can wait in a stream.
const LOOP_MEMORY_DAYS: u32 = 30;

/// What deliveries and the engine's handles share.
pub(crate) struct Hub {
    presets: Presets,
    plain_web: OnceCell<reqwest::Client>,
    secure_web: OnceCell<reqwest::Client>,
    /// Counts the changes that concern the listener, and those that it has taken up.
    queue_changes: watch::Sender<u64>,
    queue_changes_followed: watch::Sender<u64>,
}

impl Hub {
    pub fn new(presets: Presets) -> Self {
        Self {
            presets,
            plain_web: OnceCell::new(),
            secure_web: OnceCell::new(),
            queue_changes: watch::Sender::new(0),
            queue_changes_followed: watch::Sender::new(0),
        }
    }
}

pub(crate) async fn deliver(engine: Engine) {
    tokio::join!(dispatch::dispatch(&engine), listener::listen(&engine), remove_old(&engine));
}

/// Deliveries are kept as long as runs are.
async fn remove_old(engine: &Engine) {
    let store = &engine.shared.store;
    loop {
        let ago = |days: u32| engine.now().checked_sub_signed(TimeDelta::days(days.into())).unwrap_or_default();
        until_it_answers(|| async {
            if let Some(days) = store.settings().await?.retention_days {
                store.delete_old_deliveries(ago(days)).await?;
            }
            store.delete_old_loops(ago(LOOP_MEMORY_DAYS)).await?;
            Ok(store.delete_old_messages(ago(1)).await?)
        })
        .await;
        engine.shared.clock.sleep_until(Some(engine.now() + TimeDelta::hours(1))).await;
    }
}

/// Automations stand still while the database is away, and lose nothing by it.
async fn until_it_answers<T, F: Future<Output = Result<T>>>(attempt: impl Fn() -> F) -> T {
    loop {
        match attempt().await {
            Ok(answer) => return answer,
            Err(error) => tracing::error!("automations are on hold: {error}"),
        }
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
}
