//! Loops that branch, whichever way they go.

use chrono::TimeDelta;
use jobgrid_engine::NewRun;
use jobgrid_model::{VersionId, WorkflowId};

use super::*;

/// As a request with this `Jobgrid-Chain` would.
async fn start(
    rig: &Rig,
    (workflow, version): (WorkflowId, VersionId),
    chain: &str,
    key: usize,
) -> Result<i64, String> {
    let run = NewRun::new(workflow, version, StartRun::default(), Method::Webhook, "admin");
    let run = NewRun { chain: Chain::read(chain), idempotency_key: Some(key.to_string()), ..run };
    rig.engine.start_run(run).await.map(|run| run.0).map_err(|error| error.to_string())
}

#[tokio::test]
async fn a_loops_count_is_exact_and_holds_through_pruning_and_a_restart() {
    let mut rig = Rig::start(NOW).await;
    let workflow = rig.deploy("name: f\nsteps: [{id: a, type: alert, with: {message: hi}}]").await;
    let published = (workflow, rig.store.find_workflow("f").await.unwrap().unwrap().1.unwrap());
    let first = start(&rig, published, "", 0).await.unwrap();
    let chain = format!("1; w{workflow}={first}");
    let started = async |rig: &Rig, keys: std::ops::Range<usize>| {
        let answers = futures::future::join_all(keys.map(|key| start(rig, published, &chain, key))).await;
        answers.into_iter().flatten().count()
    };
    assert_eq!(started(&rig, 1..61).await, 60);
    rig.until(async || rig.store.unfinished_runs().await.unwrap().is_empty().then_some(())).await;
    rig.restart_at(rig.engine.now() + TimeDelta::days(2)).await;
    assert_eq!(rig.engine.clear_history(1, "admin").await.unwrap(), 61);

    let last = start(&rig, published, &chain, 61).await;
    assert_eq!(started(&rig, 62..122).await, 39);
    assert!(start(&rig, published, &chain, 200).await.unwrap_err().contains("limit of 100 runs of `f`"));
    assert_eq!(start(&rig, published, &chain, 61).await, last, "a start that is repeated gets its run");
    assert!(start(&rig, published, &format!("1;w{workflow}={}", last.unwrap()), 201).await.is_ok());
}

#[test]
fn a_chain_is_read_from_any_text() {
    for (text, read) in [("", "0"), ("3", "3"), ("99; w1=2;é;x1=1;w=;a4=5", "11;w1=2;a4=5"), ("-1;w1=2", "0;w1=2")] {
        assert_eq!(Chain::read(text).to_string(), read);
    }
    assert_eq!(Chain::read(&";w1=2".repeat(1_000)).marks().split(';').count(), 200);
}

#[test]
fn only_the_links_of_another_installations_chain_count() {
    let header = Chain::read("3;w1=2").header(7);
    assert_eq!([7, 8].map(|installation| Chain::from_header(&header, installation).to_string()), ["3;w1=2", "3"]);
}
