//! Real servers and workers, on a real NATS.

mod access;
mod jobs;
mod limits;
mod outages;
mod queues;

use jobgrid_model::{RunId, Status, api::*};
use jobgrid_testing::Nats;
use serde_json::{Value, json};

use crate::{
    access::{Row, authors},
    support::{Caller, Jobgrid, Worker, eventually, is_alive},
};

pub fn routes() -> Vec<Row> {
    vec![("GET /api/workers", Value::Null, authors(200))]
}

fn server_on(nats: &Nats) -> (Jobgrid, Caller) {
    let jobgrid = Jobgrid::start_with(None, &["--nats-url", &nats.url, "--slots", "1"]);
    let admin = jobgrid.admin();
    (jobgrid, admin)
}

async fn connected(admin: &Caller, workers: usize) -> Workers {
    eventually(async || admin.workers().await.ok().filter(|seen| seen.workers.len() == workers)).await
}

async fn when(admin: &Caller, run: RunId, holds: impl Fn(&Run) -> bool) -> Run {
    eventually(async || Some(admin.now(run).await).filter(&holds)).await
}

async fn log(admin: &Caller, run: RunId, step: &str) -> String {
    admin.log(run, step, &LogQuery::default()).await.unwrap().text
}

async fn until_ended(pid: &str) {
    eventually(async || (!is_alive(pid)).then_some(())).await;
}

fn script(id: &str, command: &str) -> Value {
    json!({"id": id, "type": "script", "needs": [], "with": {"command": command}})
}

/// A step that runs until the gate of its own name is opened, with `more` keys.
fn gated(jobgrid: &Jobgrid, id: &str, more: Value) -> Value {
    with_keys(script(id, jobgrid.gate(id).trim_matches('\'')), more)
}

fn with_keys(mut step: Value, more: Value) -> Value {
    step.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    step
}

async fn start(admin: &Caller, name: &str, steps: impl IntoIterator<Item = Value>) -> RunId {
    let steps = Vec::from_iter(steps);
    admin.start(&admin.deploy(&json!({"name": name, "steps": steps}).to_string()).await).await
}

/// Each attempt's error, or else its status.
fn endings(step: &StepRun) -> Vec<String> {
    step.history.iter().map(|attempt| attempt.error.clone().unwrap_or(attempt.status.to_string())).collect()
}

fn worker_of(step: &StepRun) -> &str {
    step.history.last().unwrap().worker.as_deref().unwrap_or("the server")
}
