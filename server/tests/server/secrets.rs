use std::path::Path;

use jobgrid_model::{Status, api::*};
use serde_json::{Value, json};

use crate::support::{Caller, Jobgrid, PASSWORD, exited};

const SECRET: &str = "k9/Tz+q@71";

async fn set_secret(admin: &Caller) {
    admin.set_secret("KEY", &SecretValue { value: SECRET.into() }).await.unwrap();
}

fn files_holding(folder: &Path, text: &str) -> Vec<String> {
    let holds = |path: &Path| std::fs::read(path).unwrap().windows(text.len()).any(|window| window == text.as_bytes());
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: &Path| {
        if path.is_dir() {
            files_holding(path, text)
        } else {
            Vec::from_iter(holds(path).then(|| path.display().to_string()))
        }
    };
    paths.flat_map(|path| within(&path)).collect()
}

#[tokio::test]
async fn x5_a_secret_reaches_its_step_and_nothing_that_is_kept_or_shown() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    set_secret(&admin).await;
    let run = admin
        .run_to_end(
            "name: w
steps:
- id: leak
  type: script
  env: {KEY: '{{ secrets.KEY }}'}
  with: {command: 'printf \"key=$KEY\\nlength=${#KEY}\\n\" > $JOBGRID_OUTPUT; echo $KEY | sed s,/,%2F,\\;s,+,%2B,\\;s,@,%40,; echo bad $KEY; exit 1'}
- {id: tell, type: alert, when: always, with: {message: 'It is {{ secrets.KEY }}'}}
- {id: slip, type: alert, when: always, with: {message: '{{ secrets.KEY > 1 }}'}}",
        )
        .await;
    assert_eq!(json!(run.steps[0].outputs), json!({"exit_code": 1, "key": "***", "length": "10"}));
    assert_eq!(run.steps[2].status, Status::Error);
    for path in ["runs", "runs/1/steps/leak/log", "inbox", "secrets", "workflows/w/history"] {
        let shown = admin.call(&format!("GET /api/{path}"), Value::Null).await.text;
        assert!(!shown.contains("Tz"), "{path}: {shown}");
    }
    let token = admin.create_token(&NewToken { name: "t".into() }).await.unwrap().secret;
    for hidden in [SECRET, "k9%2FTz", PASSWORD, &token] {
        assert_eq!(files_holding(jobgrid.folder.path(), hidden), [""; 0], "{hidden}");
    }
}

#[tokio::test]
async fn x6_a_missing_or_wrong_key_stops_the_start_and_changes_nothing() {
    let mut jobgrid = Jobgrid::start();
    set_secret(&jobgrid.admin()).await;
    jobgrid.stop();
    let path = jobgrid.path("jobgrid-data/key");
    let key = std::fs::read(&path).unwrap();
    let refusal = || exited(&jobgrid.local(&["serve", "--listen", "127.0.0.1:0"], ""), 1);

    std::fs::remove_file(&path).unwrap();
    assert!(refusal().contains("key") && refusal().contains("is missing") && !path.exists());
    std::fs::write(&path, "ab".repeat(32)).unwrap();
    assert!(refusal().contains("is not the one"));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "ab".repeat(32));

    std::fs::write(&path, key).unwrap();
    jobgrid.serve(&[]);
    let step = "{id: a, type: script, env: {KEY: '{{ secrets.KEY }}'}, with: {command: 'test ${#KEY} = 10'}}";
    assert_eq!(jobgrid.admin().run_to_end(&format!("name: w\nsteps: [{step}]")).await.status, Status::Success);
}

#[tokio::test]
async fn x8_a_connection_keeps_its_password_through_an_edit_and_never_shows_it() {
    let Some(url) = jobgrid_testing::postgres().await else { return };
    let password = url::Url::parse(&url).unwrap().password().expect("the test server has a password").to_owned();
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let mut shown = admin.call("POST /api/connections", json!({"name": "db", "url": url})).await.text;
    shown += &admin.call("PATCH /api/connections/db", json!({"description": "Reporting"})).await.text;
    shown += &admin.call("GET /api/connections", Value::Null).await.text;
    assert!(shown.contains("Reporting") && !shown.contains(&password), "{shown}");
    assert_eq!(jobgrid.user("viewer").connections().await.unwrap(), [Connection { name: "db".into(), details: None }]);

    assert!(admin.test_connection(&ConnectionTest::Name("db".into())).await.unwrap().server.starts_with("PostgreSQL"));
    let run =
        admin.run_to_end("name: w\nsteps: [{id: a, type: sql, connection: db, with: {query: SELECT 1 AS n}}]").await;
    assert_eq!(run.steps[0].outputs.as_ref().unwrap()["rows"], json!([{"n": 1}]));
    assert_eq!(files_holding(jobgrid.folder.path(), &password), [""; 0]);
}

#[tokio::test]
async fn no_connection_opens_jobgrids_own_database() {
    let refusal = async |jobgrid: Jobgrid, url: String| {
        jobgrid.admin().test_connection(&ConnectionTest::Url(url)).await.unwrap_err().detail
    };
    assert!(refusal(Jobgrid::start(), "sqlite://jobgrid-data/jobgrid.db".into()).await.contains("Jobgrid's own"));
    let Some(url) = jobgrid_testing::postgres().await else { return };
    assert!(refusal(Jobgrid::start_with(Some(url.clone()), &[]), url).await.contains("Jobgrid's own"));
}
