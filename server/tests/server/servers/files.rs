//! Logs, bundles and uploads, on servers that share no folder.

use jobgrid_model::{Status::*, api::*};
use serde_json::{Value, json};
use sqlx::Connection;

use super::pair;
use crate::{
    nesting::running,
    support::{Caller, Jobgrid, binary, eventually, exited, run, succeeded, zipped},
};

/// With its data folder.
fn lose(mut server: Jobgrid) {
    server.crash();
}

async fn preview(admin: &Caller, connection: &str, query: &str) -> String {
    let preview = admin.call("POST /api/query-previews", json!({"connection": connection, "query": query})).await;
    assert_eq!(preview.status, 200, "{}", preview.text);
    preview.text
}

async fn rows(admin: &Caller, connection: &str, query: &str) -> Value {
    let step = json!({"id": "a", "type": "sql", "connection": connection, "with": {"query": query}});
    let run = admin.run_to_end(&json!({"name": "query", "steps": [step]}).to_string()).await;
    assert_eq!(run.status, Success, "{run:#?}");
    run.steps[0].outputs.as_ref().unwrap()["rows"].clone()
}

#[tokio::test]
async fn a_log_is_followed_on_a_standby_outlasts_its_server_and_goes_with_its_run() {
    let Some(database) = jobgrid_testing::postgres().await else { return };
    let (driver, mut standby) = pair(database.clone());
    let admin = standby.admin();
    let script =
        driver.gate("gate").replacen('\'', "'echo début; ", 1).replace("done'", "done; yes é€ | head -n 500000'");
    let id = admin.start(&admin.deploy(&running("w", &script)).await).await;
    let log = async |from| admin.log(id, "work", &LogQuery { from, ..Default::default() }).await.unwrap();
    let start = eventually(async || Some(log(None).await).filter(|part| !part.text.is_empty())).await;
    assert_eq!(start.text, "début\n");
    driver.open("gate");
    admin.ended(id).await;
    lose(driver);
    let rest = "é€\n".repeat(500_000);
    assert!(log(Some(start.end)).await.text == rest);

    standby.stop();
    std::fs::remove_dir_all(standby.path("jobgrid-data/logs")).unwrap();
    standby.serve(&[]);
    let admin = standby.admin();
    assert!(admin.log(id, "work", &LogQuery::default()).await.unwrap().text == start.text + &rest);

    assert_eq!(admin.clear_history(&ClearHistory { days: 0 }).await.unwrap().runs, 1);
    let mut connection = sqlx::PgConnection::connect(&database).await.unwrap();
    let left: i64 = sqlx::query_scalar("SELECT count(*) FROM file_chunks").fetch_one(&mut connection).await.unwrap();
    assert_eq!(left, 0);
}

#[tokio::test]
async fn uploads_bundles_and_what_steps_write_outlast_their_server() {
    let Some(database) = jobgrid_testing::postgres().await else { return };
    let (driver, standby) = pair(database);
    let (first, admin) = (driver.admin(), standby.admin());

    // Each server has a copy, which must not outlive a change through the other.
    for (uploader, word) in [(&admin, "apple"), (&first, "melon"), (&admin, "lemon")] {
        uploader.upload_file("files", "t.csv", format!("fruit\n{word}\n").into_bytes()).await.unwrap();
        assert_eq!(rows(&admin, "files", "SELECT * FROM t").await, json!([{"fruit": word}]));
        assert!(preview(&admin, "files", "SELECT * FROM t").await.contains(word));
    }
    first.upload_file("files", "empty.csv", Vec::new()).await.unwrap();
    first.delete_file("files", "t.csv").await.unwrap();
    assert!(!preview(&admin, "files", "SELECT * FROM t").await.contains("lemon"));
    let listed = admin.uploaded_files("files").await.unwrap();
    assert_eq!(listed.iter().map(|file| (file.name.as_str(), file.bytes)).collect::<Vec<_>>(), [("empty.csv", 0)]);

    first.upload_bundle("tools", zipped(&[("go.sh", "echo v=1 >> $JOBGRID_OUTPUT")])).await.unwrap();
    first.add_sample().await.unwrap();
    rows(&first, "sample-shop", "CREATE TABLE note AS SELECT 'kept' AS text").await;
    assert_eq!(first.ended(first.start("Export orders").await).await.status, Success);
    let count = "SELECT count(*) AS n FROM orders";
    let orders = rows(&first, "sample-shop", count).await;
    lose(driver);

    assert_eq!(rows(&admin, "sample-shop", "SELECT * FROM note").await, json!([{"text": "kept"}]));
    assert_eq!(rows(&admin, "sample-files", count).await, orders);
    let run = admin.run_to_end(&running("bundled", "sh go.sh, bundle: tools")).await;
    assert_eq!(run.steps[0].outputs.as_ref().unwrap()["v"], "1");

    admin.delete_connection("files").await.unwrap();
    admin.upload_file("files", "new.csv", b"a\n1\n".to_vec()).await.unwrap();
    assert_eq!(admin.uploaded_files("files").await.unwrap().len(), 1);
}

#[tokio::test]
async fn after_a_restore_no_run_shows_the_log_of_a_forgotten_one_with_its_id() {
    let Some(database) = jobgrid_testing::postgres().await else { return };
    let mut server = Jobgrid::start_with(Some(database), &[]);
    let before = server.admin().run_to_end(&running("before", "echo kept")).await.id;
    succeeded(&server.local(&["backup", "b"], ""));
    let forgotten = server.admin().run_to_end(&running("after", "echo forgotten")).await.id;
    server.stop();

    let restored = jobgrid_testing::postgres().await.unwrap();
    let restore = ["restore", "b", "--data", "elsewhere", "--database-url", &restored];
    succeeded(&run(binary(server.folder.path()).args(restore), ""));
    server.reach_database_at(&restored);
    let mut first_up = server.second_server();
    first_up.serve(&[]);
    assert_eq!(first_up.admin().run_to_end(&running("silent", "'true'")).await.id, forgotten);
    server.serve(&[]);
    let admin = server.admin();
    for (id, text) in [(before, "kept\n"), (forgotten, "")] {
        assert_eq!(admin.log(id, "work", &LogQuery::default()).await.unwrap().text, text);
    }
}

#[tokio::test]
async fn a_copy_on_postgres_is_refused_the_folder_of_its_sqlite_original() {
    let Some(copy) = jobgrid_testing::postgres().await else { return };
    let mut server = Jobgrid::start();
    succeeded(&server.local(&["backup", "b"], ""));
    let later = server.admin().run_to_end(&running("later", "echo only here")).await.id;
    server.stop();
    succeeded(&server.local(&["restore", "b", "--data", "elsewhere", "--database-url", &copy], ""));

    let refusal = exited(&server.local(&["serve", "--listen", "127.0.0.1:0", "--database-url", &copy], ""), 1);
    assert!(refusal.contains("would lose its logs"), "{refusal}");
    server.serve(&[]);
    assert_eq!(server.admin().log(later, "work", &LogQuery::default()).await.unwrap().text, "only here\n");
}
