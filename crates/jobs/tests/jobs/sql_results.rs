//! Outputs, logs and errors.

use std::fs;

use jobgrid_model::{
    api::ConnectionKind::{Mysql, Postgres, Sqlite},
    limits::OUTPUT_BYTES,
};
use serde_json::json;

use crate::support::{Attempt, exact, failed, on_every_database, succeeded};

on_every_database!(
    chinook_gives_its_known_figures,
    only_changes_count_as_affected,
    columns_keep_their_order_and_distinct_names,
    rows_are_a_preview_and_the_count_is_whole,
    the_log_and_the_error_name_each_statement,
    triggers_and_routines_can_be_defined,
);

async fn chinook_gives_its_known_figures(attempt: Attempt) {
    let Some(attempt) = attempt.with_chinook().await else { return };
    let country = if attempt.kind() == Postgres { "billing_country" } else { "BillingCountry" };
    let attempt = attempt.param("country", country).param("top", 3);
    let query = "SELECT {{ params.country | identifier }} AS country, sum(Total) AS total
                 FROM Invoice GROUP BY 1 ORDER BY 2 DESC LIMIT {{ params.top }}";
    let (france, all) = if attempt.kind() == Sqlite { ("195.1", "2328.6") } else { ("195.10", "2328.60") };
    let expected = [("USA", "523.06"), ("Canada", "303.96"), ("France", france)];
    let expected = expected.map(|(country, total)| json!({"country": country, "total": exact(total)}));
    assert_eq!(attempt.rows(query).await, json!(expected));
    let totals = attempt.rows("SELECT count(*) AS n, sum(Total) AS total FROM Invoice").await;
    assert_eq!(totals, json!([{"n": 412, "total": exact(all)}]));
}

async fn only_changes_count_as_affected(attempt: Attempt) {
    let query = "CREATE TABLE t (n int); INSERT INTO t VALUES (1), (2), (3); CREATE TABLE u AS SELECT * FROM t;
                 SELECT * FROM t; UPDATE t SET n = n WHERE n > 1";
    assert_eq!(succeeded(attempt.sql(query).await), json!({"rows": [], "row_count": 0, "rows_affected": 5}));
    let outputs = succeeded(attempt.sql("WITH w AS (SELECT n FROM t) SELECT n FROM w WHERE n = 1").await);
    assert_eq!(outputs, json!({"rows": [{"n": 1}], "row_count": 1, "rows_affected": 0}));
    let outputs = succeeded(attempt.sql("DELETE FROM t WHERE n = 1 RETURNING n").await);
    assert_eq!(outputs, json!({"rows": [{"n": 1}], "row_count": 1, "rows_affected": 1}));
}

async fn columns_keep_their_order_and_distinct_names(attempt: Attempt) {
    let rows = attempt.rows("SELECT 1 AS z, 2 AS id, 3 AS id, 4 AS id_2").await;
    assert_eq!(rows.to_string(), r#"[{"z":1,"id":2,"id_3":3,"id_2":4}]"#);
}

async fn rows_are_a_preview_and_the_count_is_whole(attempt: Attempt) {
    let select = |column| {
        format!(
            "WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 50) SELECT {column} FROM s, s b"
        )
    };
    let outputs = succeeded(attempt.sql(&select("s.n")).await);
    assert_eq!((outputs["rows"].as_array().unwrap().len(), &outputs["row_count"]), (1_000, &json!(2_500)));
    assert!(attempt.log().contains("The outputs hold only the first 1,000 rows."));

    let outputs = succeeded(attempt.beside().param("v", "x".repeat(5_000)).sql(&select("{{ params.v }} AS v")).await);
    assert_eq!(outputs["row_count"], 2_500);
    assert!((OUTPUT_BYTES - 6_000..=OUTPUT_BYTES).contains(&outputs.to_string().len()));
}

async fn the_log_and_the_error_name_each_statement(attempt: Attempt) {
    let outcome =
        attempt.sql("CREATE TABLE t (n int); INSERT INTO t VALUES (1);\n-- Next\nSELECT nope\n  FROM t").await;
    failed(&outcome, "statement 3 on line 3 (`SELECT nope FROM t`) failed: ");
    assert!(outcome.error.unwrap().split_once("failed: ").unwrap().1.contains("nope"));
    let log = attempt.log();
    assert!(
        log.contains("Statement 2: INSERT INTO t VALUES (1)\n  1 row affected in ") && log.contains("Error: "),
        "{log}"
    );
}

async fn triggers_and_routines_can_be_defined(attempt: Attempt) {
    let body = "INSERT INTO u VALUES (1); INSERT INTO u VALUES (CASE WHEN true THEN 2 END); END";
    let definition = match attempt.kind() {
        Postgres => format!("CREATE PROCEDURE p() BEGIN ATOMIC {body}; CALL p()"),
        _ => format!("CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW BEGIN {body}; INSERT INTO t VALUES (0)"),
    };
    let query = format!("CREATE TABLE t (n int); CREATE TABLE u (n int); {definition}; SELECT n FROM u ORDER BY 1");
    assert_eq!(attempt.column(&query).await, json!([1, 2]));
}

#[tokio::test]
async fn d3_two_statements_run_in_order_and_notices_are_logged() {
    let Some(attempt) = Attempt::on_new(Postgres).await else { return };
    let query = "DO $$ BEGIN RAISE NOTICE 'a;$'; END $$; SELECT $q$b;c$q$; -- end;";
    assert_eq!(attempt.column(query).await, json!(["b;c"]));
    let log = attempt.log();
    assert_eq!(log.matches("Statement ").count(), 2);
    assert!(log.split_once("Statement 2").unwrap().0.contains("\n  Notice: a;$\n"), "{log}");
    failed(&attempt.sql("COPY pg_class TO STDOUT").await, "no STDIN or STDOUT");
}

#[tokio::test]
async fn pagilas_schema_loads() {
    let (Some(attempt), Some(file)) = (Attempt::on_new(Postgres).await, jobgrid_testing::data("pagila")) else {
        return;
    };
    succeeded(attempt.sql(&fs::read_to_string(file.join("pagila-schema.sql")).unwrap()).await);
    assert_eq!(attempt.column("SELECT count(*) FROM pg_views WHERE schemaname = 'public'").await, json!([7]));
}

#[tokio::test]
async fn a_mysql_procedure_gives_its_last_result() {
    let Some(attempt) = Attempt::on_new(Mysql).await else { return };
    let query = "CREATE PROCEDURE p() BEGIN SELECT 1 AS a UNION SELECT 2; SELECT 3 AS b; END; CALL p()";
    assert_eq!(succeeded(attempt.sql(query).await), json!({"rows": [{"b": 3}], "row_count": 1, "rows_affected": 0}));
}

#[tokio::test]
async fn sqlite_has_its_math_functions() {
    let attempt = Attempt::on_new(Sqlite).await.unwrap();
    assert_eq!(attempt.column("SELECT CAST(sqrt(power(3, 2) + 16) AS INTEGER)").await, json!([5]));
}
