//! The driver dies, hangs or is cut off, or its database restarts.

use jobgrid_model::{RunId, Status::*, api::*};
use jobgrid_testing::{Postgres, Relay, Signal};
use serde_json::json;
use sqlx::{AssertSqlSafe, Connection, Executor, PgConnection};

use super::{drives, pair, retried};
use crate::{
    nesting::running,
    support::{Jobgrid, eventually, is_alive},
};

fn errors(run: &Run) -> Vec<Option<&str>> {
    run.steps[0].history.iter().map(|attempt| attempt.error.as_deref()).collect()
}

#[tokio::test]
async fn r2_after_kill_9_the_standby_ends_what_is_left_in_a_shared_folder_and_carries_on() {
    let Some(database) = jobgrid_testing::postgres().await else { return };
    let mut driver = Jobgrid::start_with(Some(database), &[]);
    let (mut standby, folder) = (driver.second_server(), driver.path("jobgrid-data").display().to_string());
    let id = driver.admin().start(&driver.admin().deploy(&retried("w", &driver)).await).await;
    let first = driver.arrivals("w", 1).await.remove(0);
    standby.serve(&["--data", &folder]);
    assert!(is_alive(&first), "a server that joins leaves the driver's steps alone");

    let admin = standby.admin();
    let killed_at = chrono::Utc::now();
    let takeover = async {
        driver.crash();
        driver.arrivals("w", 2).await;
        assert!(!is_alive(&first));
        driver.open("w");
    };
    let (run, ()) = tokio::join!(admin.ended(id), takeover);
    assert_eq!((run.status, errors(&run)), (Success, vec![Some("interrupted"), None]));
    assert!((run.steps[0].history[1].started_at - killed_at).num_seconds() >= 15);
    driver.serve(&[]);
    assert_eq!((drives(&driver).await, drives(&standby).await), (false, true));
}

#[tokio::test]
async fn r2_a_script_ends_with_its_killed_server_though_no_other_can_reach_it() {
    let Some(database) = jobgrid_testing::postgres().await else { return };
    let mut driver = Jobgrid::start_with(Some(database), &[]);
    driver.admin().start(&driver.admin().deploy(&running("w", &driver.gate("w"))).await).await;
    let script = driver.arrivals("w", 1).await.remove(0);
    driver.crash();
    eventually(async || (!is_alive(&script)).then_some(())).await;
}

#[tokio::test]
async fn a_driver_that_hangs_is_replaced_and_then_writes_nothing_more() {
    let Some(database) = jobgrid_testing::postgres().await else { return };
    let (mut driver, mut standby) = pair(database);
    let admin = standby.admin();
    admin.start(&admin.deploy(&running("ending", &driver.gate("ending"))).await).await;
    admin.start(&admin.deploy(&running("endless", &driver.gate("endless"))).await).await;
    admin.deploy(&running("quick", "'true'")).await;
    let pids = [driver.arrivals("ending", 1).await.remove(0), driver.arrivals("endless", 1).await.remove(0)];

    driver.process().signal(Signal::STOP);
    // It has a success to store when it wakes.
    driver.open("ending");
    let quick = admin.start("quick").await;
    assert_eq!(admin.ended(quick).await.status, Success);
    assert!(drives(&standby).await);

    driver.process().signal(Signal::CONT);
    let through_the_old = driver.admin().start("quick").await;
    assert_eq!(driver.admin().ended(through_the_old).await.status, Success);
    eventually(async || (!pids.iter().any(|pid| is_alive(pid)) && !drives(&driver).await).then_some(())).await;
    let statuses = admin.statuses().await;
    assert!(matches!(statuses[..], [Running | Error, Running | Error, Success, Success]), "{statuses:?}");

    standby.crash();
    let admin = driver.admin();
    assert_eq!(admin.ended(admin.start("quick").await).await.status, Success);
    assert!(drives(&driver).await);
}

/// A driver that reaches its database through a relay, with a script that runs. Gives the script's process ID too.
async fn running_behind_a_relay(database: &str, settings: &str) -> (Relay, Jobgrid, String) {
    let (relay, mut driver) = (Relay::to(database), Jobgrid::with_users(Some(database.to_owned())));
    driver.reach_database_at(&relay.url);
    driver.serve(&[]);
    let workflow = format!("{settings}\n{}", running("w", &driver.gate("w")));
    driver.admin().start(&driver.admin().deploy(&workflow).await).await;
    let script = driver.arrivals("w", 1).await.remove(0);
    (relay, driver, script)
}

#[tokio::test]
async fn a_driver_that_is_cut_off_stops_its_steps_before_the_next_run_begins_unless_it_is_alone() {
    let Some(database) = jobgrid_testing::postgres().await else { return };
    let (lone_relay, lone, lone_script) = running_behind_a_relay(&database, "").await;
    let mut pairs = Vec::new();
    for fault in [Relay::cut, Relay::silence] {
        let database = jobgrid_testing::postgres().await.unwrap();
        let (relay, driver, script) = running_behind_a_relay(&database, "concurrency: wait").await;
        let mut standby = driver.second_server();
        standby.reach_database_at(&database);
        standby.serve(&[]);
        standby.admin().start("w").await;
        lone_relay.cut();
        fault(&relay);
        pairs.push((relay, driver, script, standby));
    }

    let (_, refused, script, standby) = &pairs[0];
    refused.arrivals("w", 2).await;
    assert!(!is_alive(script));
    assert_eq!(errors(&standby.admin().now(RunId(1)).await), [Some("interrupted")]);
    for (_, driver, script, standby) in &mut pairs {
        eventually(async || (!is_alive(script) && drives(standby).await).then_some(())).await;
        assert!(driver.process().exit().is_none());
        driver.crash();
    }

    assert!(is_alive(&lone_script));
    lone_relay.mend();
    lone.open("w");
    let run = eventually(async || lone.admin().all_runs().await.pop().filter(|run| run.status.has_ended())).await;
    assert_eq!(run.status, Success);
}

#[tokio::test]
async fn a_driver_that_keeps_its_lock_keeps_its_steps_while_the_database_takes_no_new_connections() {
    let Some(database) = jobgrid_testing::postgres().await else { return };
    let (driver, _standby) = pair(database.clone());
    let admin = driver.admin();
    // It outlasts the time after which a driver that is cut off stops it.
    let script = driver.gate("w").replace("done'", "done; sleep 11'");
    let id = admin.start(&admin.deploy(&running("w", &script)).await).await;
    let script = driver.arrivals("w", 1).await.remove(0);

    let name = database.rsplit('/').next().unwrap();
    let mut elsewhere = PgConnection::connect(&jobgrid_testing::postgres().await.unwrap()).await.unwrap();
    let allow = |is_allowed: bool| AssertSqlSafe(format!("ALTER DATABASE {name} ALLOW_CONNECTIONS {is_allowed}"));
    elsewhere.execute(allow(false)).await.unwrap();
    let end_lines = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = $1 AND application_name LIKE 'jobgrid server%'";
    assert_eq!(sqlx::query(end_lines).bind(name).fetch_all(&mut elsewhere).await.unwrap().len(), 2);
    driver.open("w");
    eventually(async || (!is_alive(&script)).then_some(())).await;
    elsewhere.execute(allow(true)).await.unwrap();
    assert_eq!(errors(&admin.ended(id).await), [None]);
}

#[tokio::test]
async fn a_crash_of_postgres_interrupts_no_step_and_leaves_one_driver() {
    let Some(mut postgres) = Postgres::start() else { return };
    let (driver, standby) = pair(postgres.url.clone());
    let admin = standby.admin();
    let script = driver.gate("w").replace("done'", "done; echo after the crash'");
    let id = admin.start(&admin.deploy(&running("w", &script)).await).await;
    driver.arrivals("w", 1).await;

    postgres.crash();
    driver.open("w");
    postgres.restart();
    let run = admin.ended(id).await;
    assert_eq!((run.status, errors(&run)), (Success, vec![None]));
    let log = admin.call(&format!("GET /api/runs/{id}/steps/work/log"), json!(null)).await;
    assert_eq!(log.text, "after the crash\n");
    assert_eq!(admin.ended(admin.start("w").await).await.status, Success);
    assert_ne!(drives(&driver).await, drives(&standby).await);
}

#[tokio::test]
async fn each_start_through_a_standby_gives_one_run_while_drivers_are_killed() {
    let Some(database) = jobgrid_testing::postgres().await else { return };
    let (mut driver, mut standby) = pair(database);
    standby.admin().deploy("name: w\nsteps: [{id: a, type: alert, with: {message: hello}}]").await;
    let mut accepted = Vec::new();
    for round in 0..4 {
        let admin = standby.admin();
        let kill = async {
            eventually(async || (admin.all_runs().await.len() > accepted.len() + round).then_some(())).await;
            driver.crash();
        };
        let caller = async || [admin.start("w").await, admin.start("w").await, admin.start("w").await];
        let (started, ()) = tokio::join!(futures::future::join_all((0..8).map(|_| caller())), kill);
        accepted.extend(started.into_iter().flatten());
        eventually(async || drives(&standby).await.then_some(())).await;
        driver.serve(&[]);
        std::mem::swap(&mut driver, &mut standby);
    }
    accepted.sort();
    assert_eq!(accepted, standby.admin().all_runs().await.iter().map(|run| run.id).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_backfill_and_an_answer_count_once_though_their_driver_dies_before_it_says_so() {
    let Some(database) = jobgrid_testing::postgres().await else { return };
    let (mut driver, standby) = pair(database.clone());
    let admin = standby.admin();
    admin.deploy("name: w\nsteps: [{id: a, type: alert, with: {message: hello}}]").await;
    let task = "name: task\nsteps: [{id: ask, type: manual, retries: 1, retry_delay: 0s, with: {instructions: Look}}]";
    let task = admin.start(&admin.deploy(task).await).await;
    let mut database = PgConnection::connect(&database).await.unwrap();
    database.execute("ALTER TABLE errands ADD CONSTRAINT unanswered CHECK (answer IS NULL) NOT VALID").await.unwrap();

    let days = serde_json::from_value(json!({"start_date": "2027-01-01", "end_date": "2027-01-02"})).unwrap();
    let no = TaskAnswer { approved: false, comment: "Not yet".into() };
    let dies = async {
        eventually(async || (admin.statuses().await == [Running, Success, Success]).then_some(())).await;
        eventually(async || (admin.now(task).await.steps[0].attempts == 2).then_some(())).await;
        driver.crash();
        database.execute("ALTER TABLE errands DROP CONSTRAINT unanswered").await.unwrap();
    };
    let (backfill, answered, ()) =
        tokio::join!(admin.start_backfill("w", &days), admin.answer_step(task, "ask", &no), dies);
    answered.unwrap();
    assert_eq!(backfill.unwrap().id.0, 1);
    assert_eq!(admin.statuses().await, [Running, Success, Success]);
    assert_eq!(errors(&admin.now(task).await), [Some("rejected by admin: Not yet"), None]);
}
