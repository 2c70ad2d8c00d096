//! What the engine adds to the data jobs: memory from run to run, the catalog, the library and uploads.

use jobgrid_model::{RunId, Status::*, api::*, catalog::ChangeKind};
use serde_json::{Value, json};

use crate::support::{Caller, Jobgrid, exited, succeeded, zipped};

/// With empty SQLite databases of these names.
async fn with_databases(names: &[&str]) -> (Jobgrid, Caller) {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    for name in names {
        std::fs::write(jobgrid.path(name), "").unwrap();
        admin.call("POST /api/connections", json!({"name": name, "url": format!("sqlite://{name}")})).await;
    }
    (jobgrid, admin)
}

/// Runs a workflow of one step, named after its type, and gives that step's outputs.
async fn outputs(admin: &Caller, job_type: &str, connection: &str, with: Value) -> Value {
    let step = json!({"id": "it", "type": job_type, "connection": connection, "with": with});
    let run = admin.run_to_end(&json!({"name": job_type, "steps": [step]}).to_string()).await;
    assert!(matches!(run.status, Success | PartialSuccess), "{:?}", run.error);
    json!(run.steps[0].outputs)
}

async fn sql(admin: &Caller, connection: &str, query: &str) -> Value {
    outputs(admin, "sql", connection, json!({"query": query})).await["rows"].take()
}

#[tokio::test]
async fn the_catalog_gathers_what_each_job_finds() {
    let (_jobgrid, admin) = with_databases(&["shop"]).await;
    let run = async |job_type, with| outputs(&admin, job_type, "shop", with).await;
    sql(
        &admin,
        "shop",
        "CREATE TABLE sale (id INTEGER PRIMARY KEY, total REAL); INSERT INTO sale VALUES (1, 2.5), (2, NULL)",
    )
    .await;
    sql(&admin, "shop", "CREATE TABLE other (id); CREATE VIEW big AS SELECT * FROM sale WHERE total > 1").await;
    assert_eq!(run("crawler_connector", json!({})).await["changes"], json!([]));
    assert_eq!(run("profile_unprofiled", json!({})).await["profiled"], 2);
    assert_eq!(run("profile_unprofiled", json!({})).await["profiled"], 0);

    sql(&admin, "shop", "ALTER TABLE sale ADD note TEXT").await;
    assert_eq!(run("profile_unprofiled", json!({})).await["profiled"], 1);
    run("crawler_connector", json!({})).await;
    run(
        "data_quality",
        json!({"table": "SALE", "rules": [{"check": "not_null", "column": "total", "severity": "warning"}]}),
    )
    .await;
    run("anomaly_detection", json!({"tables": ["sale"]})).await;
    assert!(run("process_queries", json!({})).await["processed"].as_u64() >= Some(2));
    assert_eq!(run("process_queries", json!({})).await["processed"], 0);

    let sale = admin.catalog_table("shop", "sale").await.unwrap();
    assert_eq!((sale.entry.rows, sale.entry.rules_failed, sale.row_counts.len()), (Some(2), 1, 2));
    assert_eq!((sale.changes[0].change.kind, sale.checks[0].rules[0].failing_rows), (ChangeKind::ColumnAdded, 1));
    assert_eq!(sale.lineage, [LineageEdge { source: "sale".into(), target: "big".into() }]);
    assert!(sale.series[0].note.is_some());
    assert!(sale.workflows.iter().any(|used| used.workflow == "data_quality" && !used.writes));
    let suggested = admin.suggested_rules("shop", "sale").await.unwrap().rules;
    assert_eq!(run("data_quality", json!({"table": "sale", "rules": suggested})).await["failed"], 0);
}

#[tokio::test]
async fn d5_a_profile_of_extreme_values_is_stored_and_displays() {
    let (_jobgrid, admin) = with_databases(&["shop"]).await;
    let rows = format!("(1, '{{}}', {0}), (9e999, '[1]', {0}), (-9e999, NULL, NULL)", i64::MAX);
    sql(&admin, "shop", &format!("CREATE TABLE t (f real, j json, b bigint); INSERT INTO t VALUES {rows}")).await;
    outputs(&admin, "profile", "shop", json!({})).await;

    let stored = json!(admin.catalog_table("shop", "t").await.unwrap().profile.unwrap().columns);
    assert_eq!(json!([stored["f"]["non_finite"], stored["j"]["mean"], stored["b"]["max"]]), json!([2, null, i64::MAX]));
    let page = admin.call("GET /catalog/shop/t", Value::Null).await.text;
    // Its scripts hold the profile as data.
    let table = page.split_once("<tbody").unwrap().1.split_once("</tbody>").unwrap().0;
    assert!(table.replace(',', "").contains(&i64::MAX.to_string()[..8]), "{table}");
}

#[tokio::test]
async fn a_cursor_outlasts_a_crash() {
    let (mut jobgrid, admin) = with_databases(&["from", "to"]).await;
    let sync = json!({"table": "t", "to": {"connection": "to", "table": "t"}, "cursor": "id"});
    sql(&admin, "from", "CREATE TABLE t (id INTEGER PRIMARY KEY); INSERT INTO t VALUES (1), (2)").await;
    assert_eq!(outputs(&admin, "sync", "from", sync.clone()).await["written"], 2);
    jobgrid.crash();
    jobgrid.serve(&[]);
    let admin = jobgrid.admin();
    sql(&admin, "from", "INSERT INTO t VALUES (3)").await;
    assert_eq!(outputs(&admin, "sync", "from", sync).await["written"], 1);
    assert_eq!(sql(&admin, "to", "SELECT count(*) AS n FROM t").await, json!([{"n": 3}]));
}

#[tokio::test]
async fn a_rule_alerts_and_starts_workflows_in_a_chain_that_ends() {
    let (_jobgrid, admin) = with_databases(&["shop"]).await;
    let alert = json!({"query": "VALUES (1), (5), (7)", "match": "row.column1 > 2", "action": {"alert": "Saw {{ row.column1 }}"}});
    outputs(&admin, "rule", "shop", alert).await;
    assert_eq!(admin.notices().await[0].message.as_deref(), Some("Saw 5\nSaw 7"));

    let again =
        "{query: 'SELECT {{ params.n }} + 1 AS n', action: {workflow: {workflow: loop, params: {n: '{{ row.n }}'}}}}";
    let first = admin
        .run_to_end(&format!(
            "name: loop\nparams: {{n: 0}}\nsteps: [{{id: a, type: rule, connection: shop, with: {again}}}]"
        ))
        .await;
    let mut last = first.clone();
    for _ in 0..10 {
        last = admin.ended(RunId(last.id.0 + 1)).await;
    }
    assert_eq!((last.method, last.status, json!(last.params)), (Method::Rule, Error, json!({"n": 10})));
    assert!(last.error.unwrap().contains("limit of 10") && admin.all_runs().await.len() == 12);
}

#[tokio::test]
async fn a_rule_that_branches_into_its_own_workflow_ends_after_a_hundred_runs() {
    let (_jobgrid, admin) = with_databases(&["shop"]).await;
    let rows =
        "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n + 1 FROM r WHERE n < {{ params.rows }}) SELECT n FROM r";
    let mut runs = 0;
    // A run may itself start more than a loop may.
    for (name, matches, started) in [("twice", 2, 100), ("wide", 101, 101)] {
        let rule = json!({"query": rows, "action": {"workflow": {"workflow": name}}});
        let step = json!({"id": "a", "type": "rule", "connection": "shop", "with": rule});
        admin.run_to_end(&json!({"name": name, "params": {"rows": matches}, "steps": [step]}).to_string()).await;
        let mut error = None;
        for id in runs + 1..=runs + 1 + started {
            error = admin.ended(RunId(id)).await.error;
        }
        runs += 1 + started;
        assert!(error.unwrap().contains(&format!("limit of 100 runs of `{name}`")));
        assert_eq!(admin.all_runs().await.len() as i64, runs);
    }
}

#[tokio::test]
async fn a_published_workflow_runs_the_saved_query_that_was_approved() {
    let (jobgrid, admin) = with_databases(&["shop"]).await;
    let save = async |sql: &str| {
        jobgrid
            .user("author")
            .save_query("q", &SaveQuery { description: String::new(), sql: sql.into(), revision: None })
            .await
            .unwrap()
    };
    save("SELECT 'approved' AS text").await;
    outputs(&admin, "sql", "shop", json!({"saved_query": "q"})).await;
    save("SELECT {{ params.missing }} AS text").await;
    let run = admin.ended(admin.start("sql").await).await;
    assert_eq!(run.steps[0].outputs.as_ref().unwrap()["rows"], json!([{"text": "approved"}]));

    let draft = admin.workflow("sql").await.unwrap();
    let refusal = admin.publish("sql", &Publish { revision: draft.revision }).await.unwrap_err();
    assert!(draft.unpublished_changes && refusal.problems[0].field == "with.saved_query", "{refusal:?}");
}

#[tokio::test]
async fn a3_a_script_gets_its_pinned_bundle_and_a_bad_zip_leaves_nothing() {
    let (jobgrid, admin) = with_databases(&[]).await;
    let refusal = admin.upload_bundle("tools", zipped(&[("../outside.txt", "")])).await.unwrap_err();
    assert!(refusal.detail.contains("../outside.txt") && admin.bundles().await.unwrap().is_empty(), "{refusal}");
    assert_eq!(std::fs::read_dir(jobgrid.path("jobgrid-data/work")).unwrap().count(), 0);

    admin.upload_bundle("tools", zipped(&[("go.sh", "echo v=1 >> $JOBGRID_OUTPUT; rm go.sh")])).await.unwrap();
    let yaml = "name: w\nsteps: [{id: a, type: script, with: {command: sh go.sh, bundle: tools}}]";
    let version = |run: Run| run.steps[0].outputs.as_ref().unwrap()["v"].clone();
    assert_eq!(version(admin.run_to_end(yaml).await), "1");
    admin.upload_bundle("tools", zipped(&[("go.sh", "echo v=2 >> $JOBGRID_OUTPUT")])).await.unwrap();
    assert_eq!(version(admin.ended(admin.start("w").await).await), "1");
    assert_eq!(version(admin.run_to_end(yaml).await), "2");
}

#[tokio::test]
async fn uploaded_files_are_a_connections_tables() {
    let (jobgrid, admin) = with_databases(&["shop"]).await;
    let upload = async |connection, name| admin.upload_file(connection, name, b"zip;n\n007;1\n010;2\n".to_vec()).await;
    let (first, second) = tokio::join!(upload("my files", "Codes 2027.csv"), upload("my files", "more.CSV"));
    assert_eq!((first.unwrap().bytes, second.unwrap().name.as_str()), (18, "more.CSV"));
    for (connection, name, status) in
        [("my files", "../key.csv", 422), ("my files", "a.exe", 422), ("shop", "a.csv", 409)]
    {
        assert_eq!(upload(connection, name).await.unwrap_err().status, status, "{name}");
    }
    assert_eq!(
        sql(&admin, "my files", "SELECT min(zip) AS zip, sum(n) AS n FROM \"Codes 2027\"").await,
        json!([{"zip": "007", "n": 3}])
    );

    admin.delete_file("my files", "more.CSV").await.unwrap();
    assert_eq!(admin.uploaded_files("my files").await.unwrap().len(), 1);
    admin.delete_connection("my files").await.unwrap();
    assert_eq!(std::fs::read_dir(jobgrid.path("jobgrid-data/uploads")).unwrap().count(), 0);
}

#[test]
fn the_reference_workflows_end_as_their_first_lines_say() {
    let Some(chinook) = jobgrid_testing::data("chinook/Chinook_Sqlite.sqlite") else { return };
    let machine = Jobgrid::without_users(None);
    std::fs::write(machine.path("shop.db"), std::fs::read(chinook).unwrap()).unwrap();
    let run = |name: &str, code, connections: &[&str]| {
        let file = jobgrid_testing::data(&format!("../workflows/{name}.yaml")).unwrap();
        let connections: Vec<String> =
            connections.iter().map(|name| format!("--connection={name}=sqlite://{name}.db")).collect();
        let arguments =
            ["run", file.to_str().unwrap(), "--json"].into_iter().chain(connections.iter().map(String::as_str));
        let output = machine.local(&arguments.collect::<Vec<_>>(), "");
        exited(&output, code);
        serde_json::from_slice::<Run>(&output.stdout).unwrap().steps
    };
    let endings: Vec<_> = run("failure-paths", 1, &[]).iter().map(|step| (step.status, step.attempts)).collect();
    assert_eq!(endings, [(Error, 2), (Error, 1), (Success, 1), (Skipped, 0), (Success, 1), (Success, 1)]);

    let health: Vec<Value> = run("store-health", 3, &["shop"]).iter().map(|step| json!(step.outputs)).collect();
    assert_eq!([&health[0]["tables"], &health[0]["columns"], &health[0]["foreign_keys"]], [11, 64, 11]);
    assert_eq!(health[1]["tables"]["Track"]["columns"]["Composer"]["distinct"], 853);
    assert_eq!((&health[2]["rules"][3]["failing_rows"], &health[4]["best"]), (&json!(7), &json!("USA")));

    std::fs::write(machine.path("plans.db"), "").unwrap();
    let seed = "CREATE TABLE project (id INTEGER PRIMARY KEY, name TEXT, due DATE, risk TEXT);
        INSERT INTO project VALUES (1, 'late', '2020-01-01', NULL), (2, 'far off', '2999-01-01', NULL)";
    let step = json!({"id": "a", "type": "sql", "connection": "plans", "with": {"query": seed}});
    std::fs::write(machine.path("seed.json"), json!({"name": "seed", "steps": [step]}).to_string()).unwrap();
    succeeded(&machine.local(&["run", "seed.json", "--connection=plans=sqlite://plans.db"], ""));
    for _ in 0..2 {
        assert_eq!(run("project-risk", 0, &["plans", "tasks"])[1].outputs.as_ref().unwrap()["written"], 1);
    }
}
