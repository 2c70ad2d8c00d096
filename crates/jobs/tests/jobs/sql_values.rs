//! A value stays a value.

use jobgrid_model::api::ConnectionKind::{Mysql, Postgres, Sqlite};
use serde_json::{Value, json};

use crate::support::{Attempt, exact, failed, on_every_database, succeeded};

on_every_database!(
    d1_text_arrives_unchanged,
    values_compare_as_literals_would,
    a_list_expands_in_in,
    names_and_values_work_in_definitions,
    a_bad_template_fails_before_anything_runs,
    secrets_are_masked_in_rows_errors_and_the_log,
);

const PEOPLE: &str = "CREATE TABLE t (id int, name text, born date, active boolean);
    INSERT INTO t VALUES (1, 'a', '2026-12-31', true), (2, 'b''', '2027-01-02', false), (3, 'c', '2027-02-01', NULL)";

async fn d1_text_arrives_unchanged(attempt: Attempt) {
    let cast = if attempt.kind() == Postgres { "::text" } else { "" };
    let mut values = json!(["l'eau, 5%; --", "", null, "\\", "\\'; DROP TABLE t; --", "a\r\n\"é😀` $$ {{ run.id }} ?"]);
    values.as_array_mut().unwrap().extend((attempt.kind() != Postgres).then(|| "a\0'b".into()));
    for value in values.as_array().unwrap() {
        let query = format!("SELECT {{{{ params.v }}}}{cast} AS v, '$1 :x'{cast} AS literal");
        let rows = attempt.beside().param("v", value.clone()).rows(&query).await;
        assert_eq!(rows, json!([{"v": value, "literal": "$1 :x"}]));
    }
}

async fn values_compare_as_literals_would(attempt: Attempt) {
    let attempt = attempt.param("two", 2).param("text", "2").param("minus", -1).param("yes", true);
    succeeded(attempt.sql(PEOPLE).await);
    for (clause, ids) in [
        ("WHERE born < {{ run.date }}", json!([1])),
        ("WHERE id = {{ params.text }}", json!([2])),
        ("WHERE id = 2-{{ params.minus }}", json!([3])),
        ("WHERE active = {{ params.yes }}", json!([1])),
        ("WHERE name LIKE {{ 'b' ~ '%' }}", json!([2])),
        ("ORDER BY id LIMIT {{ params.two }}", json!([1, 2])),
        ("ORDER BY id LIMIT{{ params.text }}OFFSET {{ params.text }}", json!([3])),
    ] {
        assert_eq!(attempt.column(&format!("SELECT id FROM t {clause}")).await, ids, "{clause}");
    }
    if attempt.kind() != Sqlite {
        let long = exact("1234567890123456789012345678.0123456789");
        assert_eq!(attempt.beside().param("n", long.clone()).column("SELECT {{ params.n }}").await[0], long);
    }
}

async fn a_list_expands_in_in(attempt: Attempt) {
    let attempt = attempt.param("ids", json!([1, 3])).param("names", json!(["b'"])).param("none", json!([]));
    let attempt = attempt.param("rows", json!([{"id": 2}])).param("pairs", json!([[1, "a"], [2, "x"]]));
    succeeded(attempt.sql(PEOPLE).await);
    for (condition, ids) in [
        ("id IN ({{ params.ids }})", json!([1, 3])),
        ("name IN ( {{ params.names }} )", json!([2])),
        ("id IN ({{ params.none }})", json!([])),
        ("id NOT IN ({{ params.none }})", json!([1, 2, 3])),
        ("(id, name) IN ({{ params.pairs }})", json!([1])),
        ("id IN ({{ params.rows | map(attribute='id') | list }})", json!([2])),
    ] {
        assert_eq!(attempt.column(&format!("SELECT id FROM t WHERE {condition} ORDER BY 1")).await, ids, "{condition}");
    }
    failed(&attempt.sql("SELECT 1 IN ({{ params.rows }})").await, "map(attribute=");
    assert_eq!(attempt.column("SELECT {{ params.rows }}").await, json!([r#"[{"id":2}]"#]));
}

async fn names_and_values_work_in_definitions(attempt: Attempt) {
    let name = "a\"b`c; --";
    let attempt = attempt.param("name", name).param("v", "it's");
    let query = "CREATE TABLE {{ params.name | identifier }} AS SELECT {{ params.v }} AS {{ params.name|identifier }};
        CREATE VIEW v AS SELECT t.{{ params.name | identifier }}, {{ run.id }} AS n
        FROM {{ params.name | identifier }} t;
        SELECT * FROM v";
    assert_eq!(attempt.rows(query).await, json!([{name: "it's", "n": 7}]));
    failed(&attempt.sql("SELECT {{ params.v | identifier }} FROM v").await, "it's");
}

async fn a_bad_template_fails_before_anything_runs(attempt: Attempt) {
    failed(&attempt.sql("CREATE TABLE t (n int);\nSELECT {{ params.gone }}").await, "statement 2 on line 2");
    failed(&attempt.sql("CREATE TABLE t (n int); SELECT '{{ run.id }}'").await, "inside quotes");
    succeeded(attempt.sql("CREATE TABLE t (n int)").await);
}

async fn secrets_are_masked_in_rows_errors_and_the_log(attempt: Attempt) {
    let attempt = attempt.secret("k9/Tz'q\\71");
    assert_eq!(attempt.rows("SELECT {{ params.SECRET }} AS s").await, json!([{"s": "***"}]));
    let outcome = attempt.sql("SELECT 1 FROM t WHERE 1 {{ params.SECRET }}").await;
    failed(&outcome, "***");
    assert!(!attempt.log().contains("k9/Tz") && !outcome.error.unwrap().contains("k9/Tz"));

    // A database may quote only the beginning of a long one.
    let attempt = attempt.beside().secret(&format!("k9/Tz{}", "q".repeat(300)));
    let outcome = attempt.sql("SELECT 1 WHERE 1 {{ secrets.KEY }}").await;
    failed(&outcome, "syntax");
    assert!(!outcome.error.unwrap().contains("k9/Tz"));
}

#[tokio::test]
async fn postgres_gives_text_the_type_that_it_is_compared_with() {
    let Some(attempt) = Attempt::on_new(Postgres).await else { return };
    let attempt =
        attempt.param("id", "A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11").param("n", -5).param("ids", json!([1, 2]));
    let query =
        "SELECT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid = {{ params.id }} AS same, {{ params.n }}::text AS n,
        DATE {{ run.date }} + 1 AS day, ARRAY[{{ params.ids }}] AS ids, '{{1,2},{3,4}}'::int[] AS grid";
    let expected = json!([{"same": true, "n": "-5", "day": "2027-01-03", "ids": [1, 2], "grid": [[1, 2], [3, 4]]}]);
    assert_eq!(attempt.rows(query).await, expected);

    let advised = "SELECT set_config('my.value', {{ params.n }}::text, false);
                   DO $$ BEGIN RAISE 'got %', current_setting('my.value'); END $$";
    failed(&attempt.sql(advised).await, "got -5");
    failed(&attempt.sql("DO $$ BEGIN PERFORM {{ params.n }}; END $$").await, "set_config('my.value', {{ params.n }}");
    failed(&attempt.param("v", "a\0").sql("SELECT {{ params.v }}").await, "`params.v` holds a NUL");
}

#[tokio::test]
async fn mysql_never_reads_a_value_as_a_comment_or_under_other_quoting_rules() {
    let Some(attempt) = Attempt::on_new(Mysql).await else { return };
    let attempt = attempt.param("v", "2\n+ 100");
    assert_eq!(attempt.column("SELECT 1--{{ params.v }}").await, json!([3]));
    let query = "SET sql_mode = 'NO_BACKSLASH_ESCAPES'; SELECT {{ params.v }}";
    failed(&attempt.sql(query).await, "changed how quotes are read");
}

#[tokio::test]
async fn postgres_is_read_by_its_sessions_own_quoting_rules() {
    let Some(url) = jobgrid_testing::postgres().await else { return };
    let attempt = Attempt::on(&format!("{url}?options=-c%20standard_conforming_strings%3Doff")).param("v", r"\';");
    assert_eq!(attempt.column(r"SELECT 'a\';' || {{ params.v }}").await, json!([r"a';\';"]));
}

#[tokio::test]
async fn sqlite_refuses_a_placeholder_that_would_be_null() {
    let attempt = Attempt::on("sqlite::memory:");
    failed(&attempt.sql("SELECT :top").await, "`{{ params.NAME }}`");
    assert_eq!(attempt.column("SELECT {{ none }}").await[0], Value::Null);
}
