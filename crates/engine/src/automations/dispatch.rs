//! Which deliveries are made when. Each automation is a lane: its deliveries go out one at a time and in order, and
//! lanes don't wait for each other.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use jobgrid_model::api::AutomationTarget;
use jobgrid_store::Errand;
use tokio::{sync::Semaphore, task::JoinSet};

use super::{attempt, until_it_answers};
use crate::Engine;

/// How many deliveries to each kind of target are under way at once. Mail servers refuse many connections.
fn places(target: AutomationTarget) -> usize {
    match target {
        AutomationTarget::Email => 8,
        AutomationTarget::Webhook => 128,
        AutomationTarget::Workflow | AutomationTarget::Inbox | AutomationTarget::Queue => 32,
    }
}

type Places = HashMap<AutomationTarget, Semaphore>;

pub(super) async fn dispatch(engine: &Engine) {
    let store = &engine.shared.store;
    let places: Arc<Places> = Arc::new(AutomationTarget::ALL.map(|it| (it, Semaphore::new(places(it)))).into());
    let mut happenings = store.happenings();
    let (mut workers, mut lane_of) = (JoinSet::new(), HashMap::new());
    let mut busy = HashSet::new();
    loop {
        happenings.mark_unchanged();
        let lanes = until_it_answers(|| async { Ok(store.delivery_lanes().await?) }).await;
        let now = engine.now();
        let (due, later): (Vec<_>, Vec<_>) =
            lanes.into_iter().filter(|(lane, _)| !busy.contains(lane)).partition(|&(_, at)| at <= now);
        for (lane, _) in due {
            busy.insert(lane);
            lane_of.insert(workers.spawn(empty_lane(engine.clone(), lane, places.clone())).id(), lane);
        }
        let mut ended = tokio::select! {
            _ = happenings.changed() => None,
            () = engine.shared.clock.sleep_until(later.into_iter().map(|(_, at)| at).min()) => None,
            Some(ended) = workers.join_next_with_id() => Some(ended),
        };
        while let Some(worker) = ended.take().or_else(|| workers.try_join_next_with_id()) {
            match worker {
                Ok((worker, ())) => busy.remove(&lane_of.remove(&worker).unwrap_or_default()),
                // Its lane stays busy: the same delivery would only panic again.
                Err(error) => {
                    tracing::error!("an automation's deliveries have stopped until the next start: {error}");
                    false
                }
            };
        }
    }
}

async fn empty_lane(engine: Engine, lane: i64, places: Arc<Places>) {
    let (store, mut awaited) = (&engine.shared.store, None);
    while let Some(due) = until_it_answers(|| async { Ok(store.next_due_delivery(lane, engine.now()).await?) }).await {
        let target =
            if let Errand::Automation(automation) = &due.errand { automation.target } else { AutomationTarget::Email };
        let in_hand = awaited.take().filter(|(kind, _)| *kind == target).and_then(|(_, place)| place);
        let Some(_place) = in_hand.or_else(|| places[&target].try_acquire().ok()) else {
            // It is read again, since its automation may be paused, changed or deleted during the wait.
            awaited = Some((target, places[&target].acquire().await.ok()));
            continue;
        };
        let settlement = attempt::make(&engine, &due).await;
        until_it_answers(|| async { Ok(store.settle_delivery(&due, &settlement).await?) }).await;
    }
}
