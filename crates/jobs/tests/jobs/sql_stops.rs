//! A stop reaches the database.

use std::time::{Duration, Instant};

use jobgrid_model::{
    Status,
    api::ConnectionKind::{File, Mysql, Postgres, Sqlite},
};
use serde_json::json;

use crate::support::{Attempt, on_every_database, succeeded, until};

on_every_database!(
    d2_a_stop_ends_the_query_and_undoes_the_step,
    a_stop_ends_a_wait_for_a_lock,
    a_stop_ends_endless_rows
);

const COUNTING: &str = "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s)";

fn endless(attempt: &Attempt) -> String {
    match attempt.kind() {
        Sqlite | File => format!("{COUNTING} SELECT count(*) FROM s"),
        Postgres => "SELECT pg_sleep(300)".to_owned(),
        Mysql => "SELECT sleep(300)".to_owned(),
    }
}

/// How many other sessions on the same server database are asleep in a query.
async fn sleepers(attempt: &Attempt) -> Option<u64> {
    let query = match attempt.kind() {
        Sqlite | File => return None,
        Postgres => {
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
        }
        Mysql => "SELECT count(*) FROM information_schema.processlist WHERE db = database() AND state = 'User sleep'",
    };
    attempt.beside().column(query).await[0].as_u64()
}

async fn stop_when(attempt: &Attempt, query: &str, ready: impl Future<Output = ()>) {
    let stop = async {
        ready.await;
        attempt.stop.cancel();
        Instant::now()
    };
    let (outcome, stopped) = tokio::join!(attempt.sql(query), stop);
    assert_eq!(outcome.status, Status::Killed, "{outcome:?}");
    assert!(stopped.elapsed() < Duration::from_secs(5));
    assert!(attempt.log().ends_with("Stopped.\n"), "{}", attempt.log());
}

async fn d2_a_stop_ends_the_query_and_undoes_the_step(attempt: Attempt) {
    succeeded(attempt.beside().sql("CREATE TABLE t (n int)").await);
    let is_running = async {
        attempt.logged("Statement 2").await;
        until(async || sleepers(&attempt).await != Some(0)).await;
    };
    stop_when(&attempt, &format!("INSERT INTO t VALUES (1); {}", endless(&attempt)), is_running).await;
    assert_eq!(sleepers(&attempt).await.unwrap_or(0), 0);
    assert_eq!(attempt.beside().column("INSERT INTO t VALUES (2); SELECT n FROM t").await, json!([2]));
}

async fn a_stop_ends_a_wait_for_a_lock(holder: Attempt) {
    succeeded(holder.beside().sql("CREATE TABLE t (n int); INSERT INTO t VALUES (1)").await);
    let wait_and_stop = async {
        holder.logged("Statement 2").await;
        let waiter = holder.beside();
        stop_when(&waiter, "BEGIN; UPDATE t SET n = 3; COMMIT", waiter.logged("Statement 2")).await;
    };
    stop_when(&holder, &format!("UPDATE t SET n = 2; {}", endless(&holder)), wait_and_stop).await;
    assert_eq!(holder.beside().column("SELECT n FROM t").await, json!([1]));
}

async fn a_stop_ends_endless_rows(attempt: Attempt) {
    let query = match attempt.kind() {
        Mysql => format!(
            "SELECT 1 FROM {}",
            ["a", "b", "c", "d"].map(|t| format!("information_schema.collations {t}")).join(",")
        ),
        _ => format!("{COUNTING} SELECT n FROM s"),
    };
    stop_when(&attempt, &query, attempt.logged("Statement 1")).await;
}

#[tokio::test]
async fn a_postgres_session_that_renames_itself_is_stopped_too() {
    let Some(attempt) = Attempt::on_new(Postgres).await else { return };
    let is_running = until(async || sleepers(&attempt).await == Some(1));
    stop_when(&attempt, "SET application_name = 'load'; SELECT pg_sleep(300)", is_running).await;
    assert_eq!(sleepers(&attempt).await, Some(0));
}
