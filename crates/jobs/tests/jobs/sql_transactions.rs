use jobgrid_model::api::ConnectionKind::{Mysql, Postgres, Sqlite};
use serde_json::json;

use crate::support::{Attempt, failed, on_every_database, succeeded};

on_every_database!(
    a_failure_leaves_no_half,
    statements_may_control_transactions,
    an_open_transaction_is_an_error,
    steps_that_read_and_write_run_side_by_side,
);

const TABLE: &str = "CREATE TABLE t (n int PRIMARY KEY)";
const ROWS: &str = "SELECT n FROM t ORDER BY 1";

async fn a_failure_leaves_no_half(attempt: Attempt) {
    succeeded(attempt.sql(TABLE).await);
    let query = "CREATE TABLE u (n int); INSERT INTO t VALUES (1);
                 SAVEPOINT s; ROLLBACK TO s; INSERT INTO t VALUES (2); INSERT INTO t VALUES (1)";
    failed(&attempt.sql(query).await, "statement 6");
    assert_eq!(attempt.column(ROWS).await, json!([]));
}

async fn statements_may_control_transactions(attempt: Attempt) {
    succeeded(attempt.sql(TABLE).await);
    succeeded(attempt.sql("BEGIN; INSERT INTO t VALUES (1); ROLLBACK; BEGIN; INSERT INTO t VALUES (2); COMMIT").await);
    failed(&attempt.sql("BEGIN; INSERT INTO t VALUES (3); COMMIT; SELECT nope").await, "nope");
    assert_eq!(attempt.column(ROWS).await, json!([2, 3]));
}

async fn an_open_transaction_is_an_error(attempt: Attempt) {
    succeeded(attempt.sql(TABLE).await);
    failed(&attempt.sql("BEGIN; INSERT INTO t VALUES (1)").await, "left a transaction open");
    assert_eq!(attempt.column(ROWS).await, json!([]));
}

async fn steps_that_read_and_write_run_side_by_side(attempt: Attempt) {
    succeeded(attempt.sql(TABLE).await);
    let insert = async |n: i32| {
        succeeded(attempt.beside().param("n", n).sql("SELECT * FROM t; INSERT INTO t VALUES ({{ params.n }})").await)
    };
    futures::future::join_all((0..8).map(insert)).await;
    assert_eq!(attempt.column("SELECT count(*) FROM t").await, json!([8]));
}

#[tokio::test]
async fn postgres_runs_what_no_transaction_can_hold() {
    let Some(attempt) = Attempt::on_new(Postgres).await else { return };
    succeeded(attempt.sql(&format!("{TABLE}; CREATE TYPE mood AS ENUM ('ok')")).await);
    for query in [
        "INSERT INTO t VALUES (1); VACUUM t",
        "INSERT INTO t VALUES (2); CREATE INDEX CONCURRENTLY ON t (n); SELECT 1",
        "INSERT INTO t VALUES (3); DO $$ BEGIN COMMIT; END $$",
        "INSERT INTO t VALUES (4); REINDEX SCHEMA public",
        "INSERT INTO t VALUES (5); ALTER TYPE mood ADD VALUE 'new'; SELECT 'new'::mood",
        "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; INSERT INTO t VALUES (6)",
    ] {
        assert_eq!(succeeded(attempt.sql(query).await)["rows_affected"], 1, "{query}");
    }
    succeeded(attempt.sql("DO $$ BEGIN RAISE NOTICE 'once'; COMMIT; END $$").await);
    assert_eq!(attempt.log().matches("Notice: once").count(), 1);
    let deferred = "CREATE TABLE u (n int UNIQUE INITIALLY DEFERRED); INSERT INTO u VALUES (1), (1)";
    failed(&attempt.sql(deferred).await, "the commit failed: duplicate key");
    assert_eq!(attempt.column(ROWS).await, json!([1, 2, 3, 4, 5, 6]));
}

#[tokio::test]
async fn sqlite_runs_what_no_transaction_can_hold_around_the_transaction() {
    let Some(attempt) = Attempt::on_new(Sqlite).await else { return };
    succeeded(attempt.sql("PRAGMA journal_mode = wal; CREATE TABLE t (n int PRIMARY KEY REFERENCES t); VACUUM").await);
    succeeded(attempt.sql("CREATE TABLE u (n REFERENCES t)").await);
    failed(&attempt.sql("INSERT INTO u VALUES (1)").await, "FOREIGN KEY");
    failed(&attempt.sql("PRAGMA foreign_keys = off; INSERT INTO u VALUES (1); SELECT nope; VACUUM").await, "nope");
    succeeded(attempt.sql("PRAGMA foreign_keys = off; INSERT INTO u VALUES (2); VACUUM; SELECT 1").await);
    assert_eq!(attempt.column("SELECT n FROM u").await, json!([2]));
}

#[tokio::test]
async fn mysql_keeps_the_servers_settings() {
    let Some(attempt) = Attempt::on_new(Mysql).await else { return };
    let query = "SELECT @@sql_mode = @@GLOBAL.sql_mode AND @@time_zone = @@GLOBAL.time_zone";
    assert_eq!(attempt.column(query).await, json!([1]));
}
