//! Which rows a Rule tests, and which match.

use std::sync::{Arc, Mutex};

use axum::{Json, response::IntoResponse};
use jobgrid_jobs::Outcome;
use jobgrid_model::{JobType::Rule, api::ConnectionKind::Sqlite};
use serde_json::{Value, json};

use crate::{
    support::{Attempt, failed, on_every_database, succeeded},
    web::{Server, status},
};

on_every_database!(
    conditions_read_the_row_and_a_null_is_neither_less_nor_greater,
    only_changed_rows_are_tested,
    an_action_finds_its_row_again_by_a_time
);

fn alerting(mut with: Value) -> Value {
    with["action"] = json!({"alert": "{{ row.id }}"});
    with
}

fn alerted(outcome: &Outcome) -> String {
    assert_eq!(outcome.error, None);
    outcome.findings.alert.clone().unwrap_or_default().0.replace('\n', " ")
}

async fn conditions_read_the_row_and_a_null_is_neither_less_nor_greater(attempt: Attempt) {
    let attempt = attempt.param("least", 10);
    let fill = "CREATE TABLE sale (id int, total decimal(10,2), due date);
        INSERT INTO sale VALUES (1, 9.5, '2027-01-01'), (2, 100.25, '2027-01-03'), (3, NULL, NULL)";
    succeeded(attempt.sql(fill).await);
    let test = async |condition| {
        attempt.step(Rule, alerting(json!({"query": "SELECT * FROM sale ORDER BY id", "match": condition}))).await
    };
    for (condition, expected) in [
        ("row.total > params.least", "2"),
        ("{{ row.total < 100 }}", "1"),
        ("100.25 >= row.total", "1 2"),
        ("row.due < run.date", "1"),
        ("row.total is none or row.total <= 0", "3"),
        ("row.total * 2 > 100", "2"),
        ("", "1 2 3"),
    ] {
        assert_eq!(alerted(&test(condition).await), expected, "{condition}");
    }
    failed(&test("row.totl > 1").await, "unknown column `totl`; did you mean `total`?");
    let untestable = test("row.id < 3 or row.id > 'many'").await;
    failed(&untestable, "row 3 can't be tested, so no action was taken");
    assert_eq!(untestable.findings.alert, None);
}

async fn only_changed_rows_are_tested(mut attempt: Attempt) {
    succeeded(attempt.sql("CREATE TABLE t (id int, n int); INSERT INTO t VALUES (1, 5), (2, 0), (3, 5)").await);
    let with = alerting(json!({"query": "SELECT * FROM t ORDER BY id", "match": "row.n > 0", "only_changed": true}));
    for (change, tested, expected) in [
        ("SELECT 1", 3, "1 3"),
        ("SELECT 1", 0, ""),
        ("UPDATE t SET n = 1 WHERE id = 2; INSERT INTO t VALUES (3, 5)", 2, "2 3"),
        ("UPDATE t SET n = 0 WHERE id = 1", 1, ""),
        ("UPDATE t SET n = 5 WHERE id = 1", 1, "1"),
    ] {
        succeeded(attempt.sql(change).await);
        let outcome = attempt.step(Rule, with.clone()).await;
        assert_eq!((&outcome.outputs["rows"], &*alerted(&outcome)), (&json!(tested), expected), "{change}");
        attempt.recall.state = outcome.findings.state.unwrap();
    }
    succeeded(attempt.sql("INSERT INTO t VALUES (4, 0)").await);
    attempt.recall.state = attempt.step(Rule, with.clone()).await.findings.state.unwrap();
    let wider = alerting(json!({"query": with["query"], "match": "row.n >= 0", "only_changed": true}));
    assert_eq!(alerted(&attempt.step(Rule, wider).await), "4");
}

async fn an_action_finds_its_row_again_by_a_time(attempt: Attempt) {
    succeeded(
        attempt.sql("CREATE TABLE t (at timestamp, n int); INSERT INTO t VALUES ('2024-01-01T09:00:00', 0)").await,
    );
    let action = json!({"sql": "UPDATE t SET n = 1 WHERE at = {{ row.at }}"});
    succeeded(
        attempt
            .step(Rule, json!({"query": "SELECT * FROM t", "match": "row.at > '2024-01-01T08:00'", "action": action}))
            .await,
    );
    assert_eq!(attempt.column("SELECT n FROM t").await, json!([1]));
}

#[tokio::test]
async fn an_apis_rows_are_its_list_wherever_that_is() {
    let answer = Arc::new(Mutex::new(Value::Null));
    let served = answer.clone();
    let server = Server::new(move |asked| match asked.headers.get("x-key") {
        Some(_) => Json(served.lock().unwrap().clone()).into_response(),
        None => status(401),
    })
    .await;
    let test = async |json: Value, list: &str| {
        *answer.lock().unwrap() = json;
        let with = json!({"url": server.url, "headers": {"X-Key": "k"}, "list": list, "match": "row.n < 5"});
        Attempt::new().step(Rule, alerting(with)).await
    };
    let rows = json!([{"id": 1, "n": 1}, {"id": 2, "n": 9}, {"id": 3}]);
    for json in [
        rows.clone(),
        json!({"count": 3, "tags": ["a"], "orders": rows}),
        json!({"links": [{}], "page": {"items": rows}}),
        json!({"id": 1, "n": 1}),
    ] {
        assert_eq!(alerted(&test(json, "").await), "1");
    }
    assert_eq!(succeeded(test(json!({"data": [], "links": [{"n": 1}]}), "").await)["rows"], 0);
    let two = json!({"new": [], "old": {"all": rows}});
    failed(&test(two.clone(), "").await, "several lists, such as `new` and `old.all`");
    assert_eq!(alerted(&test(two.clone(), "old.all").await), "1");
    failed(&test(two, "gone").await, "has no list at `gone`");
    failed(&test(json!("down"), "").await, "is not a JSON list or object");
    failed(&Attempt::new().step(Rule, alerting(json!({"url": server.url}))).await, "401 Unauthorized");
}

async fn rule_on_answer(answer: String, mut with: Value) -> Outcome {
    let server = Server::new(move |_| answer.clone().into_response()).await;
    with["url"] = json!(server.url);
    Attempt::new().step(Rule, with).await
}

#[tokio::test]
async fn each_item_of_an_answer_is_one_row_however_it_is_written() {
    let answer = " {\"a\\\"]\" : 1 ,\n\"d\\u0061ta\":[ 1.50,\"],\" ,\t[2],true, {\"value\": \"}\"},-3] , \"z\": [4]} ";
    let with = json!({"action": {"alert": "x"}});
    let matches = succeeded(rule_on_answer(answer.into(), with.clone()).await)["matches"].take();
    let values: Value = matches.as_array().unwrap().iter().map(|found| found["row"]["value"].clone()).collect();
    assert_eq!(values.to_string(), r#"[1.50,"],",[2],true,"}",-3]"#);

    failed(&rule_on_answer("[1, 2".into(), with.clone()).await, "is not a JSON list or object");
    let bottomless = format!("{}1{}", r#"{"a":"#.repeat(5_000), "}".repeat(5_000));
    failed(&rule_on_answer(bottomless, with).await, "nested over 64 deep");
}

#[tokio::test]
async fn no_answer_takes_gigabytes() {
    let with = json!({"action": {"alert": "x"}});
    failed(&rule_on_answer(format!("[[{}0]]", "0,".repeat(2_000_000)), with.clone()).await, "has over 4 MB");
    let lists: String = (0..100_000).map(|at| format!(r#""{at}":[],"#)).collect();
    let below_a_long_key = format!(r#"{{"{}":{{{lists}"data":[{{}}]}}}}"#, "k".repeat(1_000_000));
    assert_eq!(succeeded(rule_on_answer(below_a_long_key, with).await)["rows"], 1);
}

#[tokio::test]
async fn a_field_that_few_rows_have_is_null_in_the_others_whatever_it_is_called() {
    let answer = json!([{"id": 1}, {"id": 2, "is_default": true}]).to_string();
    let test = async |condition: &str| rule_on_answer(answer.clone(), alerting(json!({"match": condition}))).await;
    assert_eq!(alerted(&test("row.is_default is none").await), "1");
    assert_eq!(alerted(&test("row.is_default is defined").await), "2");
    assert_eq!(alerted(&test("row.absent | default(true)").await), "1 2");
    failed(&test("row.is_defaults").await, "did you mean `is_default`?");
}

#[tokio::test]
async fn many_rows_beside_large_values_take_a_few_bytes_of_state_each() {
    let attempt = Attempt::on_new(Sqlite).await.unwrap().param("large", Vec::from_iter(0..50_000));
    let query = "WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 20000) SELECT id FROM n";
    let with = json!({"query": query, "match": "row.id % 10000 == params.large[7]", "only_changed": true});
    let outcome = attempt.step(Rule, alerting(with)).await;
    assert_eq!(alerted(&outcome), "7 10007");
    assert!(outcome.findings.state.unwrap().to_string().len() < 20_000 * 11);
}
