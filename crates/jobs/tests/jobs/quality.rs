use jobgrid_jobs::{Outcome, suggest_rules};
use jobgrid_model::{
    JobType, Plan, Status, Step, Workflow,
    api::ConnectionKind,
    catalog::{ColumnShape, ForeignKey, TableShape},
};
use serde_json::{Value, json};

use crate::support::{Attempt, exact, failed, on_every_database, succeeded};

on_every_database!(
    chinook_has_seven_odd_tracks,
    d7_nulls_and_an_empty_table,
    every_check_counts_exactly,
    a_rule_that_cannot_be_checked_is_an_error_and_the_rest_run
);

async fn check(attempt: &Attempt, table: &str, rules: Value) -> Outcome {
    attempt.step(JobType::DataQuality, json!({"table": table, "rules": rules})).await
}

fn each(outcome: &Outcome, name: &str) -> Value {
    assert!(outcome.outputs.contains_key("rules"), "{outcome:?}");
    outcome.outputs["rules"].as_array().unwrap().iter().map(|rule| rule[name].clone()).collect()
}

async fn chinook_has_seven_odd_tracks(attempt: Attempt) {
    let Some(attempt) = attempt.with_chinook().await else { return };
    let id = if attempt.kind() == ConnectionKind::Postgres { "_id" } else { "Id" };
    let rules = json!([
        {"check": "unique", "column": format!("Track{id}")},
        {"check": "not_null", "column": "Name"},
        {"check": "references", "column": format!("Album{id}"), "to": format!("Album.Album{id}")},
        {"check": "between", "column": "Milliseconds", "min": 10000, "max": 3600000, "severity": "warning"},
    ]);
    let outcome = check(&attempt, "Track", rules).await;
    assert_eq!((outcome.status, each(&outcome, "failing_rows")), (Status::PartialSuccess, json!([0, 0, 0, 7])));
    assert_eq!((&outcome.outputs["passed"], &outcome.outputs["failed"]), (&json!(3), &json!(1)));
    assert!(
        outcome.error.unwrap().ends_with("Milliseconds is between 10,000 and 3,600,000 (broken by 7 of 3,503 rows)")
    );
    let sample = &outcome.findings.checks.unwrap().1[3].sample;
    assert_eq!((sample.len(), sample[0].values().collect::<Vec<_>>()), (5, vec![&json!(168), &json!(4884)]));
    let sum = json!([{"check": "sum", "column": "Total", "min": 2328.6, "max": 2328.6}]);
    succeeded(check(&attempt, "Invoice", sum).await);
}

async fn d7_nulls_and_an_empty_table(attempt: Attempt) {
    attempt.rows("CREATE TABLE t (n integer); INSERT INTO t VALUES (NULL), (NULL), (NULL)").await;
    let not_null = json!({"check": "not_null", "column": "n"});
    let outcome = check(&attempt, "t", json!([not_null])).await;
    failed(&outcome, "1 rule failed on t: n has no nulls (broken by 3 of 3 rows)");
    assert_eq!((each(&outcome, "failing_rows"), outcome.findings.checks.unwrap().1.len()), (json!([3]), 1));
    attempt.rows("DELETE FROM t").await;
    let outcome = check(&attempt, "t", json!([not_null, {"check": "row_count", "min": 1}])).await;
    failed(&outcome, "The number of rows is at least 1 (it has 0 rows)");
    assert_eq!((each(&outcome, "passed"), each(&outcome, "checked_rows")), (json!([true, false]), json!([0, 0])));
    assert!(attempt.log().contains("n has no nulls (0 rows checked)"));
}

const ROWS: &str = "1,2,0.10,ann@example.com,2027-01-01 09:00:00,2027-01-02,true
2,2,0.20,Ann@example.com,2027-01-02 11:00:00,2027-01-02,false
3,9,5.00,né,2026-12-01 00:00:00,,true
4,,,né,,2027-01-05,
5,2,0.10,,2026-12-01 00:00:00,2026-12-01,true";

async fn every_check_counts_exactly(attempt: Attempt) {
    let time = if attempt.kind() == ConnectionKind::Mysql { "datetime" } else { "timestamp" };
    let columns = format!(
        "id integer, parent integer, price numeric(6, 2), email varchar(40), made {time}, due date, ok boolean"
    );
    let literal = |cell: &str| match cell {
        "" => "NULL".to_owned(),
        "true" | "false" => cell.to_owned(),
        _ => format!("'{cell}'"),
    };
    let rows: Vec<_> = ROWS.lines().map(|row| row.split(',').map(literal).collect::<Vec<_>>().join(", ")).collect();
    attempt.rows(&format!("CREATE TABLE t ({columns}); INSERT INTO t VALUES ({})", rows.join("), ("))).await;
    check_everything(attempt).await;
}

#[tokio::test]
async fn every_check_counts_exactly_in_a_file() {
    let attempt = Attempt::on_new(ConnectionKind::File).await.unwrap();
    std::fs::write(attempt.path("files/t.csv"), format!("id,parent,price,email,made,due,ok\n{ROWS}")).unwrap();
    check_everything(attempt).await;
}

async fn check_everything(attempt: Attempt) {
    let attempt = attempt.param("most", 2).param("allowed", json!([2, 3]));
    let cases = [
        (json!({"check": "not_null", "column": "EMAIL"}), 1, false),
        (json!({"check": "not_null", "column": "email", "tolerance": "20%"}), 1, true),
        (json!({"check": "unique", "column": "parent", "tolerance": 1}), 2, false),
        (json!({"check": "unique", "column": "email", "tolerance": 1}), 1, true),
        (json!({"check": "unique", "columns": ["parent", "price"]}), 1, false),
        (json!({"check": "between", "column": "price", "min": 0.1, "max": 0.2}), 1, false),
        (json!({"check": "between", "column": "id", "max": "{{ params.most }}"}), 3, false),
        (json!({"check": "between", "column": "made", "min": "2027-01-01", "max": "{{ run.date }}"}), 3, false),
        (json!({"check": "one_of", "column": "price", "values": [0.1, 5]}), 1, false),
        (json!({"check": "one_of", "column": "parent", "values": "{{ params.allowed }}"}), 1, false),
        (json!({"check": "one_of", "column": "email", "values": ["ann@example.com", "né"]}), 1, false),
        (json!({"check": "one_of", "column": "ok", "values": [true]}), 1, false),
        (json!({"check": "matches", "column": "email", "pattern": "^[a-z]"}), 1, false),
        (json!({"check": "format", "column": "email", "format": "email"}), 2, false),
        (json!({"check": "length", "column": "email", "max": 2}), 2, false),
        (json!({"check": "references", "column": "parent", "to": "t.id"}), 1, false),
        (json!({"check": "compare", "column": "made", "is": "at_most", "other": "due"}), 1, false),
        (json!({"check": "sql", "query": "SELECT id FROM t WHERE id > {{ params.most }}"}), 3, false),
        (json!({"check": "sum", "column": "price", "min": 5.4, "max": 5.4}), 0, true),
        (json!({"check": "mean", "column": "price", "min": 1.35, "max": 1.35}), 0, true),
        (json!({"check": "mean", "column": "parent", "max": 3.7}), 0, false),
        (json!({"check": "sum", "column": "email", "min": 0}), 0, false),
        (json!({"check": "fresh", "column": "made", "within": "1h"}), 0, true),
        (json!({"check": "fresh", "column": "made", "within": "59m"}), 0, false),
        (json!({"check": "row_count", "min": 5, "max": 5}), 0, true),
        (json!({"check": "columns", "columns": ["id", "Due"]}), 0, true),
        (json!({"check": "columns", "columns": ["id", "gone"]}), 0, false),
    ];
    let outcome = check(&attempt, "T", cases.iter().map(|(rule, ..)| rule.clone()).collect()).await;
    failed(&outcome, "20 rules failed on t: ");
    for ((rule, failing, passed), result) in cases.iter().zip(outcome.findings.checks.unwrap().1) {
        let found = (result.failing_rows, result.sample.len() as u64, result.passed, result.checked_rows);
        assert_eq!(found, (*failing, *failing, *passed, 5), "{rule}: {result:?}");
    }
}

async fn a_rule_that_cannot_be_checked_is_an_error_and_the_rest_run(attempt: Attempt) {
    attempt.rows("CREATE TABLE t (amount integer); INSERT INTO t VALUES (1)").await;
    let mut rules = json!([
        {"check": "not_null", "column": "amonut"},
        {"check": "between", "column": "amount", "min": "low"},
        {"check": "references", "column": "amount", "to": "gone.id"},
        {"check": "sql", "query": "SELECT nothing FROM t"},
        {"check": "sql", "query": "SELECT amount FROM t WHERE amount > 1"},
        {"check": "unique", "column": "amount"},
    ]);
    rules.as_array_mut().unwrap().iter_mut().for_each(|rule| rule["severity"] = "warning".into());
    let outcome = check(&attempt, "t", rules).await;
    failed(&outcome, "did you mean `amount`");
    failed(&outcome, "`low` doesn't fit the column, which holds numbers");
    assert_eq!(each(&outcome, "passed"), json!([false, false, false, false, true, true]));
}

#[tokio::test]
async fn formats_tell_good_from_bad() {
    let attempt = Attempt::on_new(ConnectionKind::Sqlite).await.unwrap();
    let cases = [
        ("email", "a.b+c@mail.example.org|stanisław@example.pl", "a@b|a b@example.org|a..b@example.org|a@@example.org"),
        ("url", "https://example.org/a?b=1|HTTP://example.org", "example.org|https://|https://example.org/a b"),
        ("uuid", "123e4567-e89b-12d3-A456-426614174000", "123e4567e89b12d3a456426614174000x"),
        ("ip", "192.0.2.1|2001:db8::1", "192.0.2|192.0.2.256"),
        ("phone", "+1 (555) 010-0199|030/1234567", "12345|call me|(555 0100199"),
        ("date", "2028-02-29", "2027-02-29|2027-1-5|2027-01-05 09:00"),
        ("integer", "-12|007", "1.0|-|1e3"),
        ("number", "-1.5|1e3|.5", "NaN|inf|1,5"),
        ("json", r#"{"a": [1]}|null"#, "{a: 1}|[1"),
    ];
    for (format, good, bad) in cases {
        let values: Vec<_> = good.split('|').chain(bad.split('|')).map(|value| format!("('{value}')")).collect();
        attempt
            .rows(&format!("CREATE TABLE is_{format} (v text); INSERT INTO is_{format} VALUES {}", values.join(", ")))
            .await;
        let outcome =
            check(&attempt, &format!("is_{format}"), json!([{"check": "format", "column": "v", "format": format}]))
                .await;
        assert_eq!(each(&outcome, "sample")[0], bad.split('|').map(|value| json!({"v": value})).collect::<Value>());
    }
}

#[tokio::test]
async fn long_numbers_are_compared_by_every_digit() {
    let Some(attempt) = Attempt::on_new(ConnectionKind::Postgres).await else { return };
    let long = "-12345678901234567890123456789.1";
    attempt.rows(&format!("CREATE TABLE t AS SELECT unnest(ARRAY[{long}, {long}0, {long}1, 'NaN']) AS n")).await;
    let rules = json!([{"check": "between", "column": "n", "min": exact(long)}, {"check": "unique", "column": "n"}]);
    assert_eq!(each(&check(&attempt, "t", rules).await, "failing_rows"), json!([2, 1]));
}

#[tokio::test]
async fn keys_that_outgrow_their_memory_are_counted_exactly_and_samples_are_masked() {
    let attempt = Attempt::on_new(ConnectionKind::Sqlite).await.unwrap().secret("hunter2");
    let numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30000)";
    let select = "printf('%0400d', i) AS wide, printf('%0400d', i + 3) AS next, min(i, 29990) AS n, 'hunter2' AS s";
    attempt.rows(&format!("CREATE TABLE t AS {numbers} SELECT {select} FROM n")).await;
    let rules = json!([
        {"check": "references", "column": "next", "to": "t.wide"},
        {"check": "unique", "columns": ["n", "s"]},
        {"check": "unique", "column": "wide"},
    ]);
    let outcome = attempt.step(JobType::DataQuality, json!({"table": "t", "rules": rules, "memory_mb": 1})).await;
    assert_eq!(each(&outcome, "failing_rows"), json!([3, 10, 0]));
    assert_eq!(json!(outcome.findings.checks.unwrap().1[1].sample[0]), json!({"n": 29990, "s": "***"}));
    assert_eq!(std::fs::read_dir(attempt.path("work")).unwrap().count(), 0);
}

#[tokio::test]
async fn keys_that_look_like_one_number_stay_apart() {
    let attempt = Attempt::on_new(ConnectionKind::Sqlite).await.unwrap();
    let apart = "(7), ('7'), ('07'), (-7), (71), (0), ('00'), (''), (999999999999999999), (9223372036854775807)";
    attempt.rows(&format!("CREATE TABLE t (a); INSERT INTO t VALUES {apart}, (7.0), ('07'), (0)")).await;
    attempt.rows("CREATE TABLE allowed (a); INSERT INTO allowed VALUES ('7'), (0), (9223372036854775807)").await;
    let rules = json!([{"check": "unique", "column": "a"}, {"check": "references", "column": "a", "to": "allowed.a"}]);
    assert_eq!(each(&check(&attempt, "t", rules).await, "failing_rows"), json!([3, 7]));
}

#[tokio::test]
async fn scattered_numbers_that_outgrow_their_memory_are_counted_exactly() {
    let attempt = Attempt::on_new(ConnectionKind::Sqlite).await.unwrap();
    let numbers = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 39999)";
    attempt.rows(&format!("CREATE TABLE t AS {numbers} SELECT i % 39000 * 64 AS a, i * 64 AS b FROM n")).await;
    let rules = json!([{"check": "unique", "column": "a"}, {"check": "references", "column": "b", "to": "t.a"}]);
    let outcome = attempt.step(JobType::DataQuality, json!({"table": "t", "rules": rules, "memory_mb": 1})).await;
    assert_eq!(each(&outcome, "failing_rows"), json!([1000, 1000]));
}

#[test]
fn settings_that_do_not_fit_their_check_are_problems() {
    let cases = [
        (json!({"check": "not_null"}), "rules.0.column"),
        (json!({"check": "between", "column": "a"}), "needs its `min` or `max`"),
        (json!({"check": "between", "column": "a", "min": 2, "max": 1}), "less than `min`"),
        (json!({"check": "unique", "column": "a", "columns": ["b"]}), "only one of"),
        (json!({"check": "length", "column": "a", "max": 1.5}), "a whole number"),
        (json!({"check": "matches", "column": "a", "pattern": "("}), "unclosed group"),
        (json!({"check": "references", "column": "a", "to": "Album"}), "Table.Column"),
        (json!({"check": "not_null", "column": "a", "tolerance": 0.5}), "a share such as `1%`"),
        (json!({"check": "row_count", "min": 1, "pattern": "a"}), "takes no `pattern`"),
    ];
    for (rule, expected) in cases {
        let with = serde_json::from_value(json!({"table": "t", "rules": [rule]})).unwrap();
        let step = Step { connection: Some("main".into()), with, ..Step::new("it", JobType::DataQuality) };
        let problems = format!("{:?}", Plan::new(Workflow { steps: vec![step], ..Workflow::new("test") }).err());
        assert!(problems.contains(expected), "{problems}");
    }
}

#[tokio::test]
async fn suggested_rules_hold_today_and_tomorrow() {
    let attempt = Attempt::on_new(ConnectionKind::Sqlite).await.unwrap();
    let add = |from: u32| {
        let numbers =
            format!("WITH RECURSIVE n(i) AS (SELECT {from} UNION ALL SELECT i + 1 FROM n WHERE i < {from} + 99)");
        let row = "i, 1, iif(i % 2, 'new', 'paid'), i * 1.5, date('2027-01-01', (i / 50) || ' days'), printf('S%04d', i % 40 + i / 100), nullif('note ' || i, 'note 5')";
        format!("{numbers} INSERT INTO t SELECT {row} FROM n")
    };
    attempt
        .rows(&format!("CREATE TABLE t (id integer PRIMARY KEY, parent, status, total, day, sku, note); {}", add(1)))
        .await;
    let profile = attempt.step(JobType::Profile, json!({})).await.findings.profiles.swap_remove("t").unwrap();
    let shape = TableShape {
        columns: profile
            .columns
            .keys()
            .map(|name| ColumnShape { name: name.clone(), nullable: true, ..Default::default() })
            .collect(),
        primary_key: vec!["id".into()],
        foreign_keys: vec![ForeignKey {
            columns: vec!["parent".into()],
            table: "t".into(),
            references: vec!["id".into()],
        }],
        ..Default::default()
    };
    let rules = json!(suggest_rules(&profile, Some(&shape)));
    attempt.rows(&add(101)).await;
    let outcome = check(&attempt, "t", rules).await;
    let words = each(&outcome, "rule");
    let words: Vec<_> =
        words.as_array().unwrap().iter().filter_map(Value::as_str).filter(|it| !it.ends_with("no nulls")).collect();
    let expected = "The number of rows is at least 1; id is unique; parent refers to t.id; status is one of new, paid; \
        total is at least 0; The length of sku is 5";
    assert_eq!(words.join("; "), expected);
    succeeded(outcome);

    let Some(chinook) = attempt.with_chinook().await else { return };
    for (table, profile) in chinook.step(JobType::Profile, json!({})).await.findings.profiles {
        succeeded(check(&chinook, &table, json!(suggest_rules(&profile, None))).await);
    }
}

#[tokio::test]
async fn a_mean_is_shown_rounded_but_never_across_its_bound() {
    let attempt = Attempt::on_new(ConnectionKind::Sqlite).await.unwrap();
    attempt.rows("CREATE TABLE t (n int); INSERT INTO t VALUES (4000), (0), (0)").await;
    let rules = [2000.0, 1333.33].map(|max| json!({"check": "mean", "column": "n", "max": max}));
    let outcome = check(&attempt, "t", json!(rules)).await;
    assert_eq!(each(&outcome, "found"), json!(["the mean is 1,333.33", "the mean is 1,333.333"]));
    assert_eq!(each(&outcome, "passed"), json!([true, false]));
}
