//! `jobgrid.workflow`. The delivery's ID is the run's idempotency key, so a delivery starts one run at most.

use jobgrid_model::{
    RunId,
    api::{Method, StartRun},
};
use serde_json::Value;

use crate::{
    Engine, NewRun,
    automations::{
        attempt::{Miss, Receipt, Sent},
        letter::Letter,
    },
    recall::Called,
};

pub(in crate::automations) async fn start(engine: &Engine, letter: &Letter<'_>) -> Sent {
    let (store, name) = (&engine.shared.store, letter.automation.starts().unwrap_or_default());
    let receipt =
        |run: RunId| Receipt { result: format!("started execution {run} of `{name}`"), run: Some(run), event: None };
    let Called { workflow, version, .. } = engine.shared.published(name).await?;
    if let Some(by) = store.who_paused(workflow).await? {
        // It may have started just before a crash.
        let started = store.run_with_key(workflow, letter.key()).await?;
        return started
            .map(|run| receipt(run.id))
            .ok_or_else(|| Miss::Skipped(format!("workflow `{name}` is paused, by {by}")));
    }
    let params = letter.automation.properties.get("params").and_then(Value::as_object);
    let params = params.map(|params| letter.scope.resolve(params)).transpose()?.unwrap_or_default();
    let inputs = StartRun { params, ..StartRun::default() };

    // An event that is for a date hands it on, so that a backfill carries through.
    let event = &letter.due.delivery.event;
    let date = event.get("data").and_then(|data| data.get("ondate")).or(event.get("run").and(event.get("ondate")));
    let run = NewRun {
        date: date.and_then(|date| date.as_str()?.parse().ok()),
        idempotency_key: Some(letter.key().to_owned()),
        event: letter.event.clone(),
        chain: letter.due.chain.clone().one_link_longer(),
        ..NewRun::new(workflow, version, inputs, Method::Automation, &letter.automation.owner)
    };
    Ok(receipt(engine.start_run(run).await?))
}
