//! Several servers on one real PostgreSQL.

mod files;
mod limits;
mod stopping;
mod takeover;
mod ticks;

use jobgrid_model::{Status::*, api::*};
use serde_json::json;

use crate::{
    nesting::running,
    support::{Jobgrid, PASSWORD, eventually, exited},
};

/// The driver, and a standby with a folder of its own.
fn pair(database: String) -> (Jobgrid, Jobgrid) {
    let driver = Jobgrid::start_with(Some(database), &[]);
    let mut standby = driver.second_server();
    standby.serve(&[]);
    (driver, standby)
}

async fn drives(server: &Jobgrid) -> bool {
    server.nobody().call("GET /healthz", json!(null)).await.headers["jobgrid-role"] == "driver"
}

/// A script at the server's gate, with one retry.
fn retried(name: &str, server: &Jobgrid) -> String {
    running(name, &server.gate(name)).replace("type:", "retries: 1, retry_delay: 0s, type:")
}

#[tokio::test]
async fn a_standby_serves_all_that_needs_the_driver() {
    let Some(database) = jobgrid_testing::postgres().await else { return };
    let (driver, standby) = pair(database);
    assert_eq!((drives(&driver).await, drives(&standby).await), (true, false));
    let admin = standby.admin();
    let mut events = admin.events().await;

    let gated = admin.start(&admin.deploy(&running("gated", &driver.gate("gate"))).await).await;
    let mut streamed = String::new();
    while !streamed.contains(&format!("\"runs\":[{gated}]")) {
        streamed += &String::from_utf8_lossy(&events.chunk().await.unwrap().unwrap());
    }
    driver.arrivals("gate", 1).await;
    let (killed, _) = tokio::join!(admin.ended(gated), admin.cancel_run(gated));
    assert_eq!(killed.status, Killed);
    driver.open("gate");
    let again = admin.rerun(gated, &Rerun { step: None }).await.unwrap();
    assert_eq!(admin.ended(again.id).await.status, Success);

    let keyed = [&standby, &driver].map(|server| server.admin().with(&[("idempotency-key", "once")]));
    assert_eq!(keyed[0].start("gated").await, keyed[1].start("gated").await);
    let refused = admin.call("POST /api/workflows/gated/runs", json!({"params": {"unknown": 1}})).await;
    assert!(refused.status == 422 && refused.text.contains("unknown"), "{}", refused.text);

    let hook = admin.create_webhook("gated").await.unwrap();
    let call = format!("POST {}?secret={}", hook.url.trim_start_matches(&standby.url), hook.secret);
    assert_eq!(standby.nobody().call(&call, json!({})).await.status, 201);

    let days = json!({"start_date": "2027-01-01", "end_date": "2027-01-02"});
    let backfill = admin.start_backfill("gated", &serde_json::from_value(days).unwrap()).await.unwrap().id;
    eventually(async || (admin.backfill(backfill).await.unwrap().counts.success == 2).then_some(())).await;

    let task = "name: task\nsteps: [{id: ask, type: manual, with: {instructions: Look}}]";
    let (task, yes) =
        (admin.start(&admin.deploy(task).await).await, TaskAnswer { approved: true, comment: "ok".into() });
    assert_eq!(standby.user("author").answer_step(task, "ask", &yes).await.unwrap_err().status, 403);
    admin.answer_step(task, "ask", &yes).await.unwrap();
    assert_eq!(admin.ended(task).await.status, Success);
    assert_eq!(admin.answer_step(task, "ask", &yes).await.unwrap_err().status, 409);

    assert!(!admin.workers().await.unwrap().enabled);
    assert!(admin.call(&format!("GET /runs/{task}"), json!(null)).await.text.contains("task"));
    assert_eq!(admin.all_runs().await.len(), 7);
}

#[tokio::test]
async fn what_a_server_keeps_in_memory_follows_the_others() {
    let Some(database) = jobgrid_testing::postgres().await else { return };
    let (driver, standby) = pair(database);

    // A secret is known to the very next request, whichever server gets that.
    for (round, (writer, user)) in
        [(&standby, &driver), (&driver, &standby), (&standby, &standby)].into_iter().enumerate()
    {
        let value = "x".repeat(10 + round);
        writer.admin().set_secret(&format!("S{round}"), &SecretValue { value }).await.unwrap();
        let script = running("w", "'echo n=${#S} >> $JOBGRID_OUTPUT'");
        let run = user.admin().run_to_end(&format!("env: {{S: '{{{{ secrets.S{round} }}}}'}}\n{script}")).await;
        assert_eq!(run.steps[0].outputs.as_ref().unwrap()["n"], (10 + round).to_string());
    }

    // A2: a stream ends on one server when its reader signs out on the other.
    let signed_in = driver.nobody().call("POST /api/session", json!({"name": "author", "password": PASSWORD})).await;
    let mut events = standby.nobody().with_cookie_of(&signed_in).events().await;
    events.chunk().await.unwrap().unwrap();
    driver.nobody().with_cookie_of(&signed_in).sign_out().await.unwrap();
    while events.chunk().await.unwrap().is_some() {}

    // An automation that one server saves is set off by what happens on it, and delivered by the driver.
    let receiver = jobgrid_testing::Receiver::start(&[200]);
    let condition = AutomationCondition::new(Service::Secret, "delete", "S0");
    let automation =
        json!({"conditions": [condition], "target": "jobgrid.webhook", "properties": {"url": receiver.url}});
    let saved = standby.admin().call("POST /api/automations", automation).await;
    assert_eq!(saved.status, 201, "{}", saved.text);
    standby.admin().delete_secret("S0").await.unwrap();
    eventually(async || (!receiver.calls().is_empty()).then_some(())).await;

    let guess = async |server: &Jobgrid| {
        server.nobody().call("POST /api/session", json!({"name": "viewer", "password": "wrong"})).await.status
    };
    for _ in 0..10 {
        assert_eq!(guess(&driver).await, 401);
    }
    // The last guess may still be on its way.
    assert!([guess(&standby).await, guess(&standby).await].contains(&429));
}

#[tokio::test]
async fn servers_that_start_together_agree_on_the_driver_the_key_and_the_setup_link() {
    let Some(database) = jobgrid_testing::postgres().await else { return };
    let mut servers = [(); 3].map(|()| Jobgrid::without_users(Some(database.clone())));
    let shared = servers[0].path("jobgrid-data").display().to_string();
    std::thread::scope(|scope| {
        servers.iter_mut().for_each(|server| drop(scope.spawn(|| server.serve(&["--data", &shared]))));
    });
    let roles = futures::future::join_all(servers.iter().map(drives)).await;
    assert_eq!(roles.iter().filter(|&&drives| drives).count(), 1);

    let token = servers[0].setup_link.as_ref().unwrap().split_once("token=").unwrap().1;
    let setup = json!({"token": token, "name": "first", "password": PASSWORD});
    assert_eq!(servers[1].nobody().call("POST /api/setup", setup.clone()).await.status, 201);
    assert_eq!(servers[2].nobody().call("POST /api/setup", setup).await.status, 403);

    let stranger = servers[1].local(&["serve", "--listen", "127.0.0.1:0"], "");
    assert!(exited(&stranger, 1).contains("different encryption key"));
}
