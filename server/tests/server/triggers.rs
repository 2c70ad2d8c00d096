use std::io::Write;

use jobgrid_model::{Status, api::*};
use serde_json::{Value, json};

use crate::{
    access::{Row, admins},
    support::{Jobgrid, binary, eventually, run, succeeded},
};

pub fn routes() -> Vec<Row> {
    vec![
        ("GET /api/workflows/{name}/triggers", Value::Null, admins(200)),
        ("POST /api/workflows/{name}/webhook", Value::Null, admins(201)),
        ("POST /api/hooks/{id}", Value::Null, [401; 4]),
        ("DELETE /api/workflows/{name}/webhook", Value::Null, admins(204)),
    ]
}

fn watching(jobgrid: &Jobgrid, step: &str) -> String {
    let folder = jobgrid.path("incoming");
    std::fs::create_dir_all(&folder).unwrap();
    let arrival = format!("{{path: {}, pattern: '*.csv', wait_seconds: 1}}", folder.display());
    format!("name: w\nconcurrency: wait\ntriggers: {{file_arrival: {arrival}}}\nsteps: [{step}]")
}

async fn all_ended(jobgrid: &Jobgrid, count: usize) -> Vec<Run> {
    let admin = jobgrid.admin();
    eventually(async || admin.run(jobgrid_model::RunId(count as i64), &RunQuery::default()).await.ok()).await;
    admin.ended(jobgrid_model::RunId(count as i64)).await;
    admin.all_runs().await
}

#[tokio::test]
async fn e4_a_csv_file_that_is_written_slowly_is_loaded_once_and_whole() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let sync = "{table: '{{ event.stem }}', to: {connection: shop, table: loaded}}";
    let yaml = watching(&jobgrid, &format!("{{id: load, type: sync, connection: incoming, with: {sync}}}"));
    std::fs::write(jobgrid.path("shop.db"), "").unwrap();
    for (name, url) in [("incoming", "file://incoming"), ("shop", "sqlite://shop.db")] {
        admin
            .add_connection(&NewConnection { name: name.into(), url: url.into(), ..Default::default() })
            .await
            .unwrap();
    }
    admin.deploy(&yaml).await;

    // The writer is slow on purpose: it takes twice as long as the file must be quiet.
    let mut file = std::fs::File::create(jobgrid.path("incoming/a.csv")).unwrap();
    writeln!(file, "id,note").unwrap();
    std::fs::write(jobgrid.path("incoming/b.csv.part"), "id,note\n0,b\n").unwrap();
    for id in 1..=40 {
        writeln!(file, "{id},a").unwrap();
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
    std::fs::rename(jobgrid.path("incoming/b.csv.part"), jobgrid.path("incoming/b.csv")).unwrap();

    let runs = all_ended(&jobgrid, 2).await;
    let mut written: Vec<_> =
        runs.iter().map(|run| run.steps[0].outputs.as_ref().unwrap()["written"].as_u64()).collect();
    written.sort_unstable();
    assert_eq!((written, runs[0].method), (vec![Some(1), Some(40)], Method::FileArrival));
}

#[tokio::test]
async fn e5_each_of_many_files_is_handled_once_through_restarts() {
    let mut jobgrid = Jobgrid::start();
    let yaml = watching(&jobgrid, "{id: a, type: alert, with: {message: '{{ event.path }}', to: [author]}}");
    jobgrid.admin().deploy(&yaml).await;
    let folder = jobgrid.path("incoming");
    let path = |number: usize| folder.join(format!("{number:03}.csv")).display().to_string();
    (0..200).for_each(|number| std::fs::write(path(number), "a").unwrap());
    eventually(async || jobgrid.user("author").me().await.ok().filter(|me| me.unread > 0)).await;
    jobgrid.crash();
    (200..203).for_each(|number| std::fs::write(path(number), "a").unwrap());
    jobgrid.serve(&[]);
    jobgrid.crash();
    jobgrid.serve(&[]);

    assert!(all_ended(&jobgrid, 203).await.iter().all(|run| run.status == Status::Success));
    let mut handled: Vec<_> = jobgrid.user("author").notices().await.into_iter().filter_map(|it| it.message).collect();
    handled.sort_unstable();
    assert_eq!(handled, (0..203).map(path).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_webhook_starts_its_workflow_with_its_own_secret_only() {
    let jobgrid = Jobgrid::start();
    let (admin, sender) = (jobgrid.admin(), jobgrid.nobody());
    admin.deploy("name: w\nsteps: [{id: a, type: alert, with: {message: '{{ event.order.id }}'}}]").await;
    let (old, hook) = (admin.create_webhook("w").await.unwrap(), admin.create_webhook("w").await.unwrap());
    let route = hook.url.replace(&jobgrid.url, "POST ");
    let body = json!({"order": {"id": 7}});
    assert_eq!(sender.call(&format!("{route}?secret={}", old.secret), body.clone()).await.status, 401);

    let signed = sender.with(&[("authorization", &format!("Bearer {}", hook.secret)), ("idempotency-key", "7")]);
    for _ in 0..2 {
        assert_eq!(signed.call(&route, body.clone()).await.text, r#"{"run":1}"#);
    }
    assert_eq!(all_ended(&jobgrid, 1).await[0].steps[0].outputs.as_ref().unwrap()["message"], "7");
    assert_eq!(signed.call("GET /api/runs/1", Value::Null).await.status, 401);
    admin.set_paused("w", true).await.unwrap();
    assert_eq!(signed.call(&route, body).await.status, 409);
}

#[tokio::test]
async fn e1_a_loop_through_an_http_step_and_a_webhook_ends() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    admin.deploy("name: first\nsteps: [{id: a, type: alert, with: {message: hello, to: [viewer]}}]").await;
    let hook = admin.create_webhook("first").await.unwrap();
    let call = format!("{{url: '{}?secret={}', method: post}}", hook.url, hook.secret);
    admin.deploy(&format!("name: second\nsteps: [{{id: a, type: http, with: {call}}}]")).await;
    let conditions = json!([{"service": "workflow", "action": "success", "id": "first"}]);
    let automation =
        json!({"target": "jobgrid.workflow", "conditions": conditions, "properties": {"workflow": "second"}});
    admin.call("POST /api/automations", automation).await;
    admin.start("first").await;
    eventually(async || admin.notices().await.into_iter().find(|notice| notice.kind == NoticeKind::Automation)).await;
    assert_eq!(admin.all_runs().await.len(), 21);
}

#[tokio::test]
async fn a_workflow_that_calls_its_own_webhook_twice_ends_after_a_hundred_runs() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    admin.deploy("name: w\nsteps: [{id: a, type: alert, with: {message: hello}}]").await;
    let hook = admin.create_webhook("w").await.unwrap();
    let call = format!("type: http, with: {{url: '{}?secret={}', method: post}}", hook.url, hook.secret);
    admin.run_to_end(&format!("name: w\nsteps: [{{id: a, {call}}}, {{id: b, {call}}}]")).await;
    let last = all_ended(&jobgrid, 101).await.into_iter().max_by_key(|run| run.id).unwrap();
    assert_eq!((last.id.0, last.status), (101, Status::Error));
    assert!(last.error.as_ref().unwrap().contains("422"), "{last:?}");
}

#[tokio::test]
async fn a_script_hands_its_chain_on_through_the_command_line() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let command = format!("echo $JOBGRID_CHAIN $JOBGRID_CHAIN_HEADER > {}", jobgrid.path("chain").display());
    admin.deploy(&format!("name: w\nsteps: [{{id: a, type: script, with: {{command: '{command}'}}}}]")).await;
    let token = succeeded(&jobgrid.local(&["token", "create", "admin"], ""));
    let mut start = binary(&jobgrid.path(""));
    start.args(["schedule-dag", "w"]).env("JOBGRID_URL", &jobgrid.url).env("JOBGRID_TOKEN", token.trim());
    succeeded(&run(start.env("JOBGRID_CHAIN_HEADER", "2;a7=9"), ""));
    all_ended(&jobgrid, 1).await;
    assert_eq!(jobgrid.lines("chain")[0].split_once(";in=").unwrap().0, "2 2;a7=9;w1=1");
}
