//! Data Sync.

mod cursors;
mod modes;
mod types;

use jobgrid_jobs::Outcome;
use jobgrid_model::{
    JobType,
    api::ConnectionKind::{self, File, Mysql, Postgres, Sqlite},
};
use serde_json::{Value, json};

use crate::support::{Attempt, succeeded};

const DATABASES: [ConnectionKind; 3] = [Sqlite, Postgres, Mysql];

/// A new, empty target of each of these kinds that there is a server for.
async fn targets(kinds: &[ConnectionKind]) -> Vec<Attempt> {
    futures::future::join_all(kinds.iter().map(|&kind| Attempt::on_new(kind))).await.into_iter().flatten().collect()
}

async fn every_target() -> Vec<Attempt> {
    targets(&[Sqlite, Postgres, Mysql, File]).await
}

/// Syncs into the table `copy`, unless `to` names another.
async fn sync_from(state: &Value, source: &Attempt, target: &Attempt, mut with: Value) -> Outcome {
    let mut attempt = Attempt { stop: source.stop.clone(), params: source.params.clone(), ..source.beside() };
    attempt.other_sources.insert("other".into(), target.source.clone().unwrap());
    attempt.recall.state = state.clone();
    with["to"] = json!({"connection": "other", "table": with["to"].as_str().unwrap_or("copy")});
    attempt.step(JobType::Sync, with).await
}

async fn sync(source: &Attempt, target: &Attempt, with: Value) -> Outcome {
    sync_from(&Value::Null, source, target, with).await
}

async fn written(source: &Attempt, target: &Attempt, with: Value) -> Value {
    succeeded(sync(source, target, with).await)["written"].take()
}

async fn table_count(target: &Attempt) -> Value {
    succeeded(target.step(JobType::CrawlerConnector, json!({})).await)["tables"].take()
}
