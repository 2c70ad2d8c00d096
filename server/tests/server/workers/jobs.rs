use std::io::Write;

use super::*;

#[tokio::test]
async fn x5_a_log_streams_live_with_every_secret_hidden_though_the_worker_gets_only_its_steps() {
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let (jobgrid, admin) = server_on(&nats);
    let _worker = Worker::start(&nats.url, &[]);
    for (name, value) in [("OWN", "k9/Tz+q@71"), ("OTHER", "not-this-steps")] {
        assert_eq!(admin.call(&format!("PUT /api/secrets/{name}"), json!({"value": value})).await.status, 200);
    }
    let gate = jobgrid.gate("gate");
    let rest = "echo -steps; echo v=not-this-steps >> $JOBGRID_OUTPUT; exit 1";
    let command = format!("printf \"$KEY ${{#KEY}} not-this\"; {}; {rest}", gate.trim_matches('\''));
    let run =
        start(&admin, "w", [with_keys(script("a", &command), json!({"env": {"KEY": "{{ secrets.OWN }}"}}))]).await;
    eventually(async || (log(&admin, run, "a").await == "*** 10 ").then_some(())).await;
    jobgrid.open("gate");
    let step = admin.ended(run).await.steps.remove(0);
    assert_eq!(log(&admin, run, "a").await, "*** 10 **************\n");
    assert_eq!(step.outputs.unwrap()["v"], "***");
    assert!(step.error.as_ref().unwrap().ends_with("*** 10 ***"), "{:?}", step.error);
}

#[tokio::test]
async fn a_log_that_the_server_cannot_write_for_a_while_has_no_gap() {
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let (mut jobgrid, admin) = server_on(&nats);
    let _worker = Worker::start(&nats.url, &[]);
    let obstacle = jobgrid.path("jobgrid-data/logs");
    std::fs::write(&obstacle, "").unwrap();
    let command = format!("echo one; {}; echo two", jobgrid.gate("gate").trim_matches('\''));
    let run = start(&admin, "w", [script("a", &command)]).await;
    jobgrid.process().wait_for("can't be written");
    std::fs::remove_file(obstacle).unwrap();
    jobgrid.open("gate");
    assert_eq!(admin.ended(run).await.status, Status::Success);
    assert_eq!(log(&admin, run, "a").await, "one\ntwo\n");
}

#[tokio::test]
async fn values_logs_and_bundles_may_be_larger_than_a_nats_message() {
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let (_jobgrid, admin) = server_on(&nats);
    let _worker = Worker::start(&nats.url, &[]);
    admin.call("POST /api/connections", json!({"name": "memory", "url": "sqlite::memory:"})).await;
    let lines: String = (0..300_000).map(|line| format!("é{line}\n")).collect();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    zip.start_file("lines", stored).unwrap();
    zip.write_all(lines.as_bytes()).unwrap();
    admin.upload_bundle("tools", zip.finish().unwrap().into_inner()).await.unwrap();

    let command = "cat lines; printf 'v=%0990000d\\n' 7 >> $JOBGRID_OUTPUT";
    let print = |id| with_keys(script(id, ""), json!({"with": {"command": command, "bundle": "tools"}}));
    let query = "SELECT length({{ steps.a.outputs.v }}) + length({{ steps.b.outputs.v }}) AS n";
    let add = json!({"id": "c", "type": "sql", "needs": ["a", "b"], "connection": "memory", "with": {"query": query}});
    let run = admin.ended(start(&admin, "w", [print("a"), print("b"), add]).await).await;
    assert_eq!(run.error, None);
    assert_eq!(run.steps[2].outputs.as_ref().unwrap()["rows"], json!([{"n": 1_980_000}]));
    assert!(log(&admin, run.id, "a").await == lines && log(&admin, run.id, "b").await == lines);
}

#[tokio::test]
async fn data_jobs_remember_on_a_worker_as_on_the_server_which_runs_those_on_its_own_files() {
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let other = Jobgrid::start_with(None, &["--nats-url", &nats.url, "--nats-namespace", "no-workers"]);
    let (with_own_files, (jobgrid, admin)) = (other.admin(), server_on(&nats));
    let _worker = Worker::start(&nats.url, &[]);
    with_own_files.add_sample().await.unwrap();
    // Relative to the server's working folder, which is not the worker's.
    std::fs::write(jobgrid.path("shop.db"), "").unwrap();
    std::fs::create_dir(jobgrid.path("my files")).unwrap();
    for (name, url) in [("sample-shop", "sqlite://shop.db"), ("sample-files", "file://my%20files")] {
        assert_eq!(admin.call("POST /api/connections", json!({"name": name, "url": url})).await.status, 201);
    }
    admin.add_sample().await.unwrap();
    let shop = json!({"query": include_str!("../../../../examples/shop.sql")});
    let fill = json!({"id": "fill", "type": "sql", "connection": "sample-shop", "with": shop});
    assert_eq!(admin.ended(start(&admin, "fill", [fill]).await).await.error, None);

    for name in ["Shop health", "Export orders", "Shop health", "Export orders"] {
        let run = async |admin: &Caller| admin.ended(admin.start(name).await).await;
        let (remote, local) = tokio::join!(run(&admin), run(&with_own_files));
        assert!(matches!(remote.status, Status::Success | Status::PartialSuccess), "{remote:#?}");
        for (remote, local) in remote.steps.iter().zip(&local.steps).filter(|(step, _)| step.job_type.takes_a_slot()) {
            assert_eq!((worker_of(remote) == "the server", worker_of(local)), (false, "the server"));
            assert_eq!(remote.status, local.status, "{}", remote.id);
            // One shop has the query that filled it too.
            assert!(remote.outputs == local.outputs || remote.id == "lineage", "{remote:?}\n{local:?}");
        }
    }
}

#[tokio::test]
async fn the_server_opens_no_connection_that_is_meant_for_a_queues_workers() {
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let (_jobgrid, admin) = server_on(&nats);
    admin.upload_file("up", "codes.csv", b"n\n1\n".to_vec()).await.unwrap();
    admin.call("POST /api/connections", json!({"name": "inside", "url": "sqlite::memory:"})).await;
    let copy = |to: &str| {
        let with = json!({"table": "codes", "to": {"connection": to, "table": "copy"}});
        json!({"id": to, "type": "sync", "queue": "private", "needs": [], "connection": "up", "with": with})
    };
    let run = admin.ended(start(&admin, "w", [copy("up"), copy("inside")]).await).await;
    assert_eq!(endings(&run.steps[0]), ["success"]);
    assert!(endings(&run.steps[1])[0].starts_with("only the server can open `up`"), "{run:?}");
}

#[tokio::test]
async fn a_worker_opens_none_of_the_servers_own_files() {
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let (jobgrid, admin) = server_on(&nats);
    let _worker = Worker::start(&nats.url, &[]);
    admin.call("POST /api/connections", json!({"name": "memory", "url": "sqlite::memory:"})).await;
    let attach = |id: &str, file: &str| {
        let query =
            format!("ATTACH '{}' AS other; SELECT count(*) FROM other.sqlite_master", jobgrid.path(file).display());
        json!({"id": id, "type": "sql", "needs": [], "connection": "memory", "with": {"query": query}})
    };
    std::fs::write(jobgrid.path("other.db"), "").unwrap();
    let steps = [attach("other", "other.db"), attach("own", "jobgrid-data/jobgrid.db")];
    let run = admin.ended(start(&admin, "w", steps).await).await;
    assert_eq!([run.steps[0].status, run.steps[1].status], [Status::Success, Status::Error], "{run:#?}");
    assert_ne!(worker_of(&run.steps[1]), "the server");
}

#[tokio::test]
async fn a_rule_on_a_worker_starts_workflows_and_progress_reaches_the_run() {
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let (_jobgrid, admin) = server_on(&nats);
    let _worker = Worker::start(&nats.url, &[]);
    admin.call("POST /api/connections", json!({"name": "memory", "url": "sqlite::memory:"})).await;
    admin.deploy("name: child\nparams: {n: 0}\nsteps: [{id: a, type: script, with: {command: 'echo $n'}}]").await;
    let action = json!({"workflow": {"workflow": "child", "params": {"n": "{{ row.n }}"}}});
    let with = json!({"query": "SELECT 41 AS n", "action": action});
    let rule = json!({"id": "rule", "type": "rule", "connection": "memory", "with": with});
    assert_eq!(admin.ended(start(&admin, "w", [rule.clone()]).await).await.error, None);
    let child = admin.ended(admin.all_runs().await[1].id).await;
    assert_eq!(log(&admin, child.id, "a").await, "41\n");

    let query = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers) SELECT n FROM numbers";
    let with = json!({"query": query, "match": "row.n < 0", "action": action});
    let run = start(&admin, "endless", [with_keys(rule, json!({"with": with}))]).await;
    when(&admin, run, |run| run.steps[0].progress.as_ref().is_some_and(|text| text.contains("rows"))).await;
    admin.cancel_run(run).await.unwrap();
    assert_eq!(admin.ended(run).await.status, Status::Killed);
}

#[tokio::test]
async fn x5_what_a_worker_finds_reaches_the_catalog_without_any_secret() {
    const SECRET: &str = "zq7-not-this-steps";
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let (jobgrid, admin) = server_on(&nats);
    let _worker = Worker::start(&nats.url, &[]);
    admin.call("PUT /api/secrets/OTHER", json!({"value": SECRET})).await;
    std::fs::write(jobgrid.path("shop.db"), "").unwrap();
    admin.call("POST /api/connections", json!({"name": "shop", "url": "sqlite://shop.db"})).await;
    let step =
        |job_type: &str, with: Value| json!({"id": job_type, "type": job_type, "connection": "shop", "with": with});
    let run = async |name: &str, step: Value| admin.ended(start(&admin, name, [step]).await).await.steps.remove(0);
    let crawl =
        async || run("crawl", step("crawler_connector", json!({}))).await.outputs.unwrap()["change_count"].clone();

    // A profile cuts the second value within the secret.
    let fill = format!(
        "CREATE TABLE t (note text); INSERT INTO t VALUES ('{SECRET}'), ('{}{SECRET}');
         CREATE VIEW v AS SELECT '{SECRET}' AS note",
        "x".repeat(195)
    );
    assert_eq!(run("fill", step("sql", json!({"query": fill}))).await.error, None);
    assert_eq!([crawl().await, crawl().await], [0, 0]);
    let change = format!("DROP VIEW v; CREATE VIEW v AS SELECT '{SECRET}!' AS note");
    run("change", step("sql", json!({"query": change}))).await;
    assert_eq!(crawl().await, 1);
    let rules = json!([{"check": "length", "column": "note", "max": 1}]);
    let profiled = run("profile", step("profile", json!({"tables": ["t"]}))).await;
    let checked = run("check", step("data_quality", json!({"table": "t", "rules": rules}))).await;
    assert_ne!(worker_of(&checked), "the server");

    let mut shown = vec![json!(profiled.outputs).to_string(), json!(checked.outputs).to_string()];
    for table in ["t", "v"] {
        shown.push(admin.call(&format!("GET /api/catalog/shop/{table}"), Value::Null).await.text);
    }
    assert!(shown.iter().all(|text| text.contains("***") && !text.contains(&SECRET[..4])), "{shown:#?}");
}
