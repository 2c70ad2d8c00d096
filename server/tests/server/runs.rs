use futures::future::join_all;
use jobgrid_model::{Status::*, api::*};
use serde_json::{Value, json};

use crate::support::{Jobgrid, eventually, is_alive};

/// A step of each kind of ending.
pub const ENDINGS: &str = "name: endings
steps:
- {id: tolerated, type: script, cell: A1, retries: 1, retry_delay: 10ms, continue_on_failure: true, with: {command: exit 4}}
- {id: fatal, type: script, cell: B1, with: {command: 'echo out of cheese; exit 1'}}
- {id: blocked, type: script, cell: C1, with: {command: 'true'}}
- {id: branch, type: script, cell: C2, needs: [tolerated], with: {command: 'true'}}
- {id: warn, type: alert, cell: D1, when: failure, with: {message: Not loaded.}}
- {id: last, type: script, cell: D2, when: always, with: {command: 'true'}}";

async fn ends_by_the_rules(jobgrid: Jobgrid) {
    let run = jobgrid.admin().run_to_end(ENDINGS).await;
    let steps: Vec<_> = run.steps.iter().map(|step| (step.status, step.attempts)).collect();
    assert_eq!(steps, [(Error, 2), (Error, 1), (Skipped, 0), (Success, 1), (Success, 1), (Success, 1)]);
    assert_eq!(
        run.counts,
        StepCounts { total: 6, executed: 5, success: 3, error: 2, skipped: 1, ..Default::default() }
    );
    assert!(run.status == Error && run.error.unwrap().contains("out of cheese"));
}

#[tokio::test]
async fn failures_block_only_what_is_downstream() {
    ends_by_the_rules(Jobgrid::start()).await;
}

#[tokio::test]
async fn failures_block_only_what_is_downstream_on_postgres() {
    let Some(url) = jobgrid_testing::postgres().await else { return };
    ends_by_the_rules(Jobgrid::start_with(Some(url), &[])).await;
}

#[tokio::test]
async fn values_pass_from_sql_to_a_script_to_an_alert() {
    let Some(chinook) = jobgrid_testing::data("chinook/Chinook_Sqlite.sqlite") else { return };
    let jobgrid = Jobgrid::start();
    std::fs::copy(chinook, jobgrid.path("shop.db")).unwrap();
    let admin = jobgrid.admin();
    admin.call("POST /api/connections", json!({"name": "shop", "url": "sqlite://shop.db"})).await;
    let name = admin
        .deploy(
            "name: w
params: {top: 3}
env: {A: workflow, B: workflow, C: workflow}
steps:
- id: top-sales
  type: sql
  connection: shop
  with:
    query: SELECT BillingCountry AS country, sum(Total) AS total FROM Invoice GROUP BY 1 ORDER BY 2 DESC LIMIT {{ params.top }}
- id: report
  type: script
  env: {BEST: '{{ steps.top-sales.outputs.rows[0].country }}', B: step, C: step}
  with: {command: 'echo \"text=$BEST of $top, $A $B $C\" >> $JOBGRID_OUTPUT'}
- {id: tell, type: alert, with: {message: '{{ steps.report.outputs.text }} in run {{ run.id }}'}}",
        )
        .await;
    let started = admin
        .call(&format!("POST /api/workflows/{name}/runs"), json!({"params": {"top": 2}, "env": {"C": "start"}}))
        .await;
    let run = admin.ended(serde_json::from_str::<Run>(&started.text).unwrap().id).await;
    let rows = &run.steps[0].outputs.as_ref().unwrap()["rows"];
    assert_eq!(rows.to_string(), r#"[{"country":"USA","total":523.06},{"country":"Canada","total":303.96}]"#);
    assert_eq!(admin.notices().await[0].message.as_deref(), Some("USA of 2, workflow step start in run 1"));
}

#[tokio::test]
async fn a_log_is_live_and_a_cancel_ends_the_process() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let command = jobgrid.gate("gate").replacen('\'', "'echo één; ", 1);
    let id = admin
        .start(&admin.deploy(&format!("name: w\nsteps: [{{id: a, type: script, with: {{command: {command}}}}}]")).await)
        .await;
    let pids = jobgrid.arrivals("gate", 1).await;
    let log = async |part| admin.log(id, "a", &part).await.unwrap();
    assert_eq!(eventually(async || Some(log(LogQuery::default()).await).filter(|log| log.end > 0)).await.text, "één\n");
    assert_eq!(log(LogQuery { tail: Some(5), ..Default::default() }).await.text, "én\n");
    assert_eq!(log(LogQuery { from: Some(6), ..Default::default() }).await.text, "");
    assert_eq!(admin.run(id, &RunQuery { wait: Some(0.01), outputs: None }).await.unwrap().status, Running);

    admin.cancel_run(id).await.unwrap();
    let run = admin.ended(id).await;
    assert_eq!((run.status, run.steps[0].status, run.error.as_deref()), (Killed, Killed, Some("cancelled by admin")));
    assert!(!is_alive(&pids[0]));
}

#[tokio::test]
async fn timeouts_stop_a_step_and_a_run() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let of_step =
        admin.run_to_end("name: a\nsteps: [{id: a, type: script, timeout: 50ms, with: {command: sleep 300}}]").await;
    assert_eq!(
        (of_step.steps[0].status, of_step.steps[0].error.as_deref()),
        (Error, Some("the step timed out after 50ms"))
    );
    let of_run =
        admin.run_to_end("name: b\ntimeout: 50ms\nsteps: [{id: a, type: script, with: {command: sleep 300}}]").await;
    assert_eq!((of_run.status, of_run.steps[0].status), (Error, Killed));
}

#[tokio::test]
async fn x1_a_timeout_ends_detached_and_stubborn_descendants() {
    let jobgrid = Jobgrid::start();
    let sleeper = format!("sh -c 'echo $$ >> {}; exec sleep 300'", jobgrid.path("pids").display());
    let command = format!("setsid {sleeper} & (trap '' TERM; {sleeper}) & wait");
    let step = json!({"id": "a", "type": "script", "timeout": "2s", "with": {"command": command}});
    let run = jobgrid.admin().run_to_end(&json!({"name": "w", "steps": [step]}).to_string()).await;
    assert_eq!(run.steps[0].error.as_deref(), Some("the step timed out after 2s"));
    assert_eq!(jobgrid.lines("pids").iter().map(|pid| is_alive(pid)).collect::<Vec<_>>(), [false; 2]);
}

#[tokio::test]
async fn d2_a_timeout_ends_the_query_and_the_next_step_works() {
    let Some(url) = jobgrid_testing::postgres().await else { return };
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    admin.add_connection(&NewConnection { name: "db".into(), url, ..Default::default() }).await.unwrap();
    let yaml = "name: w
steps:
- {id: slow, type: sql, connection: db, timeout: 1s, with: {query: SELECT pg_sleep(300)}}
- id: sleepers
  type: sql
  connection: db
  when: always
  with:
    query: SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
    let run = admin.run_to_end(yaml).await;
    assert_eq!((run.steps[0].status, run.steps[0].error.as_deref()), (Error, Some("the step timed out after 1s")));
    assert_eq!(run.steps[1].outputs.as_ref().unwrap()["rows"], json!([]));
}

#[tokio::test]
async fn r3_a_cancel_during_a_retry_delay_lets_the_next_run_start() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let steps = "[{id: a, type: script, retries: 3, retry_delay: 1h, with: {command: exit 1}}]";
    let name = admin.deploy(&format!("name: w\nconcurrency: wait\nsteps: {steps}")).await;
    let (first, second) = (admin.start(&name).await, admin.start(&name).await);
    eventually(async || admin.now(first).await.steps[0].retry_at).await;
    assert_eq!(admin.now(second).await.status, Waiting);
    let cancelled = admin.cancel_run(first).await.unwrap();
    assert_eq!((cancelled.status, cancelled.steps[0].status, cancelled.steps[0].attempts), (Killed, Killed, 1));
    assert_eq!(admin.now(second).await.status, Running);
}

#[tokio::test]
async fn r5_a_live_run_keeps_the_version_that_it_started_with() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let with_second = |id| {
        let first = format!("{{id: a, type: script, with: {{command: {}}}}}", jobgrid.gate("gate"));
        format!("name: w\nsteps: [{first}, {{id: {id}, type: script, with: {{command: 'true'}}}}]")
    };
    let live = admin.start(&admin.deploy(&with_second("b")).await).await;
    jobgrid.arrivals("gate", 1).await;
    let next = admin.start(&admin.deploy(&with_second("c")).await).await;
    jobgrid.open("gate");
    let again = admin.re_execute(live).await.unwrap();
    assert_eq!((again.repeats, again.method), (Some(live), Method::ReExecute));
    for (id, second) in [(live, "b"), (next, "c"), (again.id, "b")] {
        let run = admin.ended(id).await;
        assert_eq!((run.steps[1].id.as_str(), run.steps[1].status), (second, Success));
        assert_eq!(admin.run_definition(id).await.unwrap().steps[1].id, second);
    }
}

#[tokio::test]
async fn r9_many_starts_at_once_follow_the_concurrency_policy() {
    for policy in ["skip", "wait"] {
        let jobgrid = Jobgrid::start();
        let admin = jobgrid.admin();
        let with_command = |command: &str| {
            format!("name: w\nconcurrency: {policy}\nsteps: [{{id: a, type: script, with: {{command: {command}}}}}]")
        };
        let failed = admin.run_to_end(&with_command("exit 1")).await;
        let name = admin.deploy(&with_command(&jobgrid.gate("gate"))).await;
        let mut ids = join_all((0..20).map(|_| admin.start(&name))).await;
        ids.push(admin.restart_run(failed.id).await.unwrap().id);
        ids.sort();
        jobgrid.open("gate");
        let runs = join_all(ids.iter().map(|&id| admin.ended(id))).await;
        if policy == "skip" {
            assert_eq!(
                runs.iter().map(|run| run.status).collect::<Vec<_>>(),
                [vec![Success], vec![Skipped; 20]].concat()
            );
        } else {
            assert!(runs.iter().all(|run| run.status == Success));
            assert!(runs.windows(2).all(|pair| pair[0].ended_at.unwrap() <= pair[1].started_at));
        }
    }
}

#[tokio::test]
async fn r12_many_runs_and_saves_together_meet_no_lock() {
    let jobgrid = Jobgrid::start();
    let (admin, author) = (jobgrid.admin(), jobgrid.user("author"));
    let name =
        admin.deploy("name: w\nnotify: [success]\nsteps: [{id: a, type: script, with: {command: 'true'}}]").await;
    let runs = join_all((0..50).map(|_| async { admin.ended(admin.start(&name).await).await.status }));
    let edit = async |name: &str| {
        for edit in 1..=20 {
            assert_eq!(author.save(&format!("name: {name}\ndescription: edit {edit}")).await.revision, edit);
        }
    };
    let (statuses, (), ()) = tokio::join!(runs, edit("one"), edit("two"));
    assert_eq!((statuses, admin.me().await.unwrap().unread), (vec![Success; 50], 50));
}

#[tokio::test]
async fn an_idempotency_key_starts_one_run() {
    let jobgrid = Jobgrid::start();
    let name =
        jobgrid.admin().deploy("name: w\nparams: {n: 1}\nsteps: [{id: a, type: alert, with: {message: m}}]").await;
    let keyed = jobgrid.admin().with(&[("idempotency-key", "order-7")]);
    let ids = join_all((0..10).map(|_| keyed.start(&name))).await;
    assert!(ids.iter().all(|id| id.0 == 1));
    assert_eq!(keyed.start(&name).await.0, 1);
    assert_eq!(keyed.call("POST /api/workflows/w/runs", json!({"params": {"n": 2}})).await.status, 422);
    assert_eq!(jobgrid.admin().call("POST /api/workflows/w/runs", Value::Null).await.status, 201);
    assert_eq!(keyed.all_runs().await.len(), 2);
}

#[tokio::test]
async fn no_more_steps_run_than_there_are_slots() {
    let jobgrid = Jobgrid::start_with(None, &["--slots", "2"]);
    let admin = jobgrid.admin();
    let step =
        |row| format!("- {{id: s{row}, type: script, cell: A{row}, with: {{command: {}}}}}\n", jobgrid.gate("gate"));
    let id =
        admin.start(&admin.deploy(&format!("name: w\nsteps:\n{}", (1..=3).map(step).collect::<String>())).await).await;
    assert_eq!(
        admin.now(id).await.steps.iter().map(|step| step.status).collect::<Vec<_>>(),
        [Running, Running, Queued]
    );
    jobgrid.open("gate");
    assert_eq!(admin.ended(id).await.status, Success);
}
