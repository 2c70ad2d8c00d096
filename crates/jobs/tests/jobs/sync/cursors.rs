use super::*;
use crate::support::{failed, on_every_database};

on_every_database!(
    d9_each_row_arrives_exactly_once,
    a_lost_state_doubles_no_rows,
    an_upsert_writes_only_what_changed,
    another_route_starts_afresh,
    a_run_reads_only_its_window,
);

const NOON: &str = "'2027-01-01 12:00:00'";
const NOTES: &str = "SELECT note FROM copy ORDER BY note";

/// A step that keeps its state, as it does in a workflow.
struct Repeated {
    with: Value,
    state: Value,
}

impl Repeated {
    fn new(with: Value) -> Self {
        Self { with, state: Value::Null }
    }

    async fn run(&mut self, source: &Attempt, target: &Attempt) -> Value {
        let outcome = sync_from(&self.state, source, target, self.with.clone()).await;
        self.state = outcome.findings.state.clone().unwrap_or_default();
        succeeded(outcome)
    }
}

async fn create_events(source: &Attempt, rows: &str) {
    source
        .rows(&format!(
            "DROP TABLE IF EXISTS t; CREATE TABLE t (note text, at timestamp NULL); INSERT INTO t VALUES {rows}"
        ))
        .await;
}

async fn d9_each_row_arrives_exactly_once(source: Attempt) {
    for target in every_target().await {
        create_events(
            &source,
            &format!("('a', {NOON}), ('a', {NOON}), ('b', {NOON}), ('c', {NOON}), ('d', {NOON}), ('n', NULL)"),
        )
        .await;
        let mut step = Repeated::new(json!({"table": "t", "cursor": "AT"}));
        assert_eq!(step.run(&source, &target).await["written"], 6);
        source.rows(&format!("INSERT INTO t VALUES ('a', {NOON})")).await;
        assert_eq!(step.run(&source, &target).await["written"], 1);
        source.rows("INSERT INTO t VALUES ('late', '2027-01-01 11:30:00'), ('o', NULL)").await;
        assert_eq!(step.run(&source, &target).await["written"], 2);
        assert_eq!(step.run(&source, &target).await["written"], 0);
        assert_eq!(target.column(NOTES).await, json!(["a", "a", "a", "b", "c", "d", "late", "n", "o"]));
    }
}

#[tokio::test]
async fn d9_a_row_that_is_committed_late_arrives() {
    use sqlx::{Connection, Executor};
    let Some(url) = jobgrid_testing::postgres().await else { return };
    let (both, mut slow) = (Attempt::on(&url), sqlx::PgConnection::connect(&url).await.unwrap());
    both.rows("CREATE TABLE t (id serial, note text)").await;
    slow.execute("BEGIN; INSERT INTO t (note) VALUES ('slow')").await.unwrap();
    both.rows("INSERT INTO t (note) VALUES ('quick')").await;
    let mut step = Repeated::new(json!({"table": "t", "cursor": "id"}));
    assert_eq!(step.run(&both, &both).await, json!({"read": 1, "written": 1, "cursor": 2}));
    slow.execute("COMMIT").await.unwrap();
    step.run(&both, &both).await;
    assert_eq!(both.column(NOTES).await, json!(["quick", "slow"]));
}

async fn a_lost_state_doubles_no_rows(source: Attempt) {
    let query = "SELECT note, at, 1.50 AS price, 1 = 1 AS flag, CAST('10:00:00' AS time) AS clock, '' AS blank FROM t";
    for target in every_target().await {
        create_events(&source, &format!("('old', '2026-01-01 00:00:00'), ('a', {NOON}), ('a', {NOON}), ('n', NULL)"))
            .await;
        let mut step = Repeated::new(json!({"query": query, "cursor": "at"}));
        step.run(&source, &target).await;
        step.state = Value::Null;
        assert_eq!(step.run(&source, &target).await["written"], 0, "{:?}", target.kind());
        let stored = step.state.clone();
        source.rows(&format!("INSERT INTO t VALUES ('a', {NOON}), ('z', '2027-01-02 00:00:00')")).await;
        step.run(&source, &target).await;
        step.state = stored;
        step.run(&source, &target).await;
        assert_eq!(target.column(NOTES).await, json!(["a", "a", "a", "n", "old", "z"]));
    }
}

async fn an_upsert_writes_only_what_changed(both: Attempt) {
    both.rows(
        "CREATE TABLE t (id int PRIMARY KEY, note text, day date);
               INSERT INTO t VALUES (1, 'a', '2027-01-01'), (2, 'b', '2027-01-02'), (3, 'c', '2027-01-02')",
    )
    .await;
    let mut step = Repeated::new(json!({"table": "t", "cursor": "day", "mode": "upsert"}));
    assert_eq!(step.run(&both, &both).await, json!({"read": 3, "written": 3, "cursor": "2027-01-02"}));
    both.rows("UPDATE t SET note = 'x' WHERE id = 1").await;
    assert_eq!(step.run(&both, &both).await["written"], 1);
    assert_eq!(both.column(NOTES).await, json!(["b", "c", "x"]));
}

async fn another_route_starts_afresh(both: Attempt) {
    both.rows("CREATE TABLE t (note text, n int, m int); INSERT INTO t VALUES ('a', 9000, 1), ('b', 1, 9000)").await;
    let query = "SELECT * FROM t WHERE note = {{ params.note }}";
    let (first, second) = (both.beside().param("note", "a"), both.beside().param("note", "b"));
    let mut step = Repeated::new(json!({"query": query, "cursor": "n"}));
    step.run(&first, &both).await;
    assert_eq!(step.run(&second, &both).await["written"], 1);
    step.run(&first, &both).await;
    step.with["cursor"] = "m".into();
    assert_eq!(step.run(&first, &both).await["cursor"], 1);

    let mut step = Repeated::new(json!({"table": "t", "cursor": "n", "to": "whole"}));
    step.run(&both, &both).await;
    let other = Attempt::on_new(both.kind()).await.unwrap();
    other.rows("CREATE TABLE whole (note text, n int, m int)").await;
    assert_eq!(step.run(&both, &other).await["written"], 2);
    other.rows("DELETE FROM whole").await;
    assert_eq!(step.run(&both, &other).await["written"], 0, "rows that were taken away are not sent again");
    other.rows("DROP TABLE whole").await;
    assert_eq!(step.run(&both, &other).await["written"], 2);
}

async fn a_run_reads_only_its_window(both: Attempt) {
    create_events(
        &both,
        &format!("('old', '2026-01-01 00:00:00'), ('a', {NOON}), ('mistaken', '2037-01-01 00:00:00')"),
    )
    .await;
    let mut step = Repeated::new(json!({"query": "SELECT * FROM t", "cursor": "at", "lookback": "10m"}));
    step.run(&both, &both).await;
    both.rows("INSERT INTO t VALUES ('b', '2027-01-01 13:00:00'), ('too late', '2026-06-01 00:00:00')").await;
    let outputs = step.run(&both, &both).await;
    assert_eq!([&outputs["read"], &outputs["written"]], [3, 1]);
    failed(&sync(&both, &both, json!({"table": "t", "cursor": "note"})).await, "the cursor `note` holds text");
    failed(&sync(&both, &both, json!({"table": "t", "cursor": "at", "lookback": 5})).await, "must be a duration");
}

#[tokio::test]
async fn d9_a_value_that_is_no_time_is_copied_like_a_null() {
    for both in targets(&DATABASES).await {
        let none = match both.kind() {
            Postgres => "-infinity",
            Mysql => "0000-00-00 00:00:00",
            _ => "1/2/2027",
        };
        create_events(&both, &format!("('a', {NOON})")).await;
        let mut step = Repeated::new(json!({"table": "t", "cursor": "at"}));
        step.run(&both, &both).await;
        let lenient = if both.kind() == Mysql { "SET sql_mode = '';" } else { "" };
        both.rows(&format!("{lenient} INSERT INTO t VALUES ('b', '{none}')")).await;
        for expected in [1, 0] {
            assert_eq!(step.run(&both, &both).await["written"], expected, "{none}");
        }
    }
}

#[tokio::test]
async fn d9_rows_of_one_time_may_span_batches_and_outnumber_the_state() {
    let both = Attempt::on_new(Sqlite).await.unwrap();
    both.rows(&format!(
        "CREATE TABLE t AS WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 5000)
         SELECT n % 4000 AS n, printf('%300s', 'x') AS note, {NOON} AS at FROM s"
    ))
    .await;
    let mut step = Repeated::new(json!({"table": "t", "cursor": "at"}));
    assert_eq!(step.run(&both, &both).await["written"], 5_000);
    both.rows("INSERT INTO t SELECT * FROM t LIMIT 1").await;
    assert_eq!(step.run(&both, &both).await["written"], 1);
}
