//! Job Workflow steps.

use futures::future::join_all;
use jobgrid_model::{Status::*, api::Method};
use serde_json::json;

use crate::support::{Jobgrid, is_alive};

pub fn calling(name: &str, other: &str) -> String {
    format!("name: {name}\nnotify: [success]\nsteps: [{{id: call, type: workflow, with: {{workflow: {other}}}}}]")
}

pub fn running(name: &str, command: &str) -> String {
    format!("name: {name}\nsteps: [{{id: work, type: script, with: {{command: {command}}}}}]")
}

#[tokio::test]
async fn a_child_gets_typed_parameters_and_gives_its_ending() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    admin.deploy("name: child\nparams: {n: 0}\nsteps: [{id: a, type: script, continue_on_failure: true, with: {command: exit $n}}]").await;
    let call = "{id: call, type: workflow, with: {workflow: child, params: {n: '{{ params.n + 1 }}'}}}";
    let parent = admin.run_to_end(&format!("name: parent\nparams: {{n: 6}}\nsteps: [{call}]")).await;
    let child = admin.now(parent.steps[0].child_run.unwrap()).await;
    assert_eq!((parent.status, json!(parent.steps[0].outputs)), (PartialSuccess, json!({"run": child.id})));
    assert_eq!((child.parent, child.method, json!(child.params)), (Some(parent.id), Method::Workflow, json!({"n": 7})));
}

#[tokio::test]
async fn r6_a_waiting_parent_holds_no_slot() {
    let jobgrid = Jobgrid::start_with(None, &["--slots", "2"]);
    let admin = jobgrid.admin();
    admin.deploy(&running("child", &jobgrid.gate("gate"))).await;
    let parent = admin.deploy(&calling("parent", "child")).await;
    let ids = join_all((0..3).map(|_| admin.start(&parent))).await;
    jobgrid.arrivals("gate", 2).await;
    jobgrid.open("gate");
    join_all(ids.into_iter().map(|id| admin.ended(id))).await;
    assert_eq!(admin.statuses().await, [Success; 6]);
}

#[tokio::test]
async fn r7_a_cycle_or_an_unpublished_workflow_is_named() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    admin.save(&calling("b", "a")).await;
    assert!(admin.run_to_end(&calling("a", "b")).await.error.unwrap().contains("`b` is not published"));
    assert!(admin.run_to_end(&calling("b", "a")).await.error.unwrap().contains("cycle (b → a → b)"));
    assert_eq!(admin.statuses().await, [Error; 3]);
}

#[tokio::test]
async fn workflows_that_wait_and_call_each_other_do_not_hang() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let mut ids = Vec::new();
    for (name, other) in [("a", "b"), ("b", "a")] {
        let first = format!("{{id: gate, type: script, with: {{command: {}}}}}", jobgrid.gate("gate"));
        let steps = format!("[{first}, {{id: call, type: workflow, with: {{workflow: {other}}}}}]");
        ids.push(admin.start(&admin.deploy(&format!("name: {name}\nconcurrency: wait\nsteps: {steps}")).await).await);
    }
    jobgrid.open("gate");
    for id in ids {
        assert!(admin.ended(id).await.error.unwrap().contains("cycle"));
    }
}

#[tokio::test]
async fn workflows_nest_ten_deep() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    admin.deploy(&running("w11", "'true'")).await;
    for depth in 0..11 {
        admin.deploy(&calling(&format!("w{depth}"), &format!("w{}", depth + 1))).await;
    }
    assert_eq!(admin.ended(admin.start("w1").await).await.status, Success);
    assert!(admin.ended(admin.start("w0").await).await.error.unwrap().contains("limit of 10 deep"));
}

#[tokio::test]
async fn r8_killing_a_parent_kills_its_descendants() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    admin.deploy(&running("grandchild", &jobgrid.gate("gate"))).await;
    admin.deploy(&calling("child", "grandchild")).await;
    let parent = admin.start(&admin.deploy(&calling("parent", "child")).await).await;
    let pids = jobgrid.arrivals("gate", 1).await;
    admin.cancel_run(parent).await.unwrap();
    admin.ended(parent).await;
    assert_eq!(admin.statuses().await, [Killed; 3]);
    assert!(!is_alive(&pids[0]) && admin.notices().await.is_empty());
}

#[tokio::test]
async fn a_parent_waits_for_its_childs_automatic_restart() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let fails_once = format!("'! mkdir {}'", jobgrid.path("once").display());
    admin.deploy(&format!("run_on_error: {{restarts: 3}}\n{}", running("child", &fails_once))).await;
    admin.run_to_end(&calling("parent", "child")).await;
    assert_eq!(admin.statuses().await, [Success, Error, Success]);
}
