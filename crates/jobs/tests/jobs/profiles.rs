use std::collections::BTreeMap;

use jobgrid_model::{JobType, Status, api::ConnectionKind, catalog::ColumnProfile};
use proptest::{collection::vec, prelude::*};
use serde_json::{Value, json};

use crate::support::{Attempt, exact, failed, on_every_database, seeded, succeeded, until};

on_every_database!(
    chinook_has_its_known_figures,
    d5_extreme_values_are_profiled,
    d6_odd_names_and_an_empty_table,
    views_are_profiled_only_by_name_and_one_failure_loses_nothing_else,
    only_new_and_changed_tables_are_unprofiled,
);

async fn profile(attempt: &Attempt, table: &str) -> Value {
    let mut outputs = succeeded(attempt.step(JobType::Profile, json!({"tables": [table]})).await);
    outputs["tables"].as_object_mut().unwrap().values_mut().next().unwrap().take()
}

/// Its figures, in any spelling of its name.
fn figures(table: &Value, column: &str, names: &str) -> Value {
    let columns = table["columns"].as_object().unwrap();
    let (_, column) =
        columns.iter().find(|(name, _)| name.replace('_', "").eq_ignore_ascii_case(&column.replace('_', ""))).unwrap();
    let round = |value: &Value| {
        if value.is_f64() { json!((value.as_f64().unwrap() * 1e3).round() / 1e3) } else { value.clone() }
    };
    names.split(' ').map(|name| round(&column[name])).collect()
}

async fn sqlite(rows: usize, select: &str) -> Attempt {
    let attempt = Attempt::on_new(ConnectionKind::Sqlite).await.unwrap();
    let numbers = format!("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})");
    attempt.rows(&format!("CREATE TABLE t AS {numbers} SELECT {select} FROM n")).await;
    attempt
}

async fn chinook_has_its_known_figures(attempt: Attempt) {
    let Some(attempt) = attempt.with_chinook().await else { return };
    let (track, customer) = (profile(&attempt, "Track").await, profile(&attempt, "Customer").await);
    assert_eq!((&track["rows"], &customer["rows"]), (&json!(3503), &json!(59)));
    assert_eq!(figures(&track, "Composer", "nulls distinct mean"), json!([977, 853, null]));
    assert_eq!(figures(&track, "Name", "distinct estimated"), json!([3257, []]));
    assert_eq!(figures(&track, "Milliseconds", "min max mean"), json!([1071, 5286953, 393599.212]));
    assert_eq!(
        figures(&track, "UnitPrice", "top")[0],
        json!([{"value": 0.99, "count": 3290}, {"value": 1.99, "count": 213}])
    );
    assert_eq!(
        [figures(&customer, "PostalCode", "nulls"), figures(&customer, "Company", "nulls")],
        [json!([4]), json!([49])]
    );
    let invoice = profile(&attempt, "Invoice").await;
    assert_eq!(figures(&invoice, "InvoiceDate", "min"), json!(["2021-01-01 00:00:00"]));
    assert_eq!(figures(&invoice, "Total", "mean"), json!([5.652]));
}

#[tokio::test]
async fn files_have_their_known_figures() {
    let Some(folder) = jobgrid_testing::data("csv") else { return };
    let attempt = Attempt::on(&format!("file://{}", folder.display()));
    let penguins = profile(&attempt, "penguins").await;
    assert_eq!(
        figures(&penguins, "body_mass_g", "nulls min max mean stddev"),
        json!([2, 2700, 6300, 4201.754, 801.955])
    );
    assert_eq!(figures(&penguins, "body_mass_g", "histogram")[0][0], json!({"from": 2600, "to": 2800, "count": 1}));
    assert_eq!(figures(&penguins, "sex", "nulls distinct"), json!([0, 3]));
    assert_eq!(figures(&profile(&attempt, "airports").await, "iata", "distinct mean"), json!([3376, null]));
}

async fn d5_extreme_values_are_profiled(attempt: Attempt) {
    let (odd, non_finite) = match attempt.kind() {
        ConnectionKind::Postgres => (["'NaN'", "'Infinity'"], 2),
        ConnectionKind::Sqlite => (["-9e999", "9e999"], 2),
        _ => (["NULL", "NULL"], 0),
    };
    let rows = format!("(1, '{{}}', {0}), ({1}, '[1]', {0}), ({2}, '[1]', NULL)", i64::MAX, odd[0], odd[1]);
    attempt.rows(&format!("CREATE TABLE t (f double precision, j json, b bigint); INSERT INTO t VALUES {rows}")).await;
    let table = profile(&attempt, "t").await;
    assert_eq!(figures(&table, "f", "non_finite min max mean stddev"), json!([non_finite, 1, 1, 1.0, null]));
    assert_eq!(figures(&table, "j", "distinct mean"), json!([2, null]));
    assert_eq!(figures(&table, "b", "min max stddev"), json!([i64::MAX, i64::MAX, 0.0]));
    assert_eq!(
        (table["columns"]["b"]["mean"].as_f64(), &table["columns"]["b"]["histogram"][0]["count"]),
        (Some(i64::MAX as f64), &json!(2))
    );
}

#[tokio::test]
async fn numbers_keep_their_digits_and_times_get_a_histogram() {
    let Some(attempt) = Attempt::on_new(ConnectionKind::Postgres).await else { return };
    let long = "12345678901234567890123456789012345.67";
    let rows = format!(
        "(2, '2027-01-01'::date), (2.00, '2027-01-03'), (2.00000000000000000000, 'infinity'), ({long}8, NULL), ({long}9, NULL), ('NaN', NULL)"
    );
    attempt.rows(&format!("CREATE TABLE t AS SELECT n, d, '{{}}'::jsonb AS j FROM (VALUES {rows}) AS v (n, d)")).await;
    let table = profile(&attempt, "t").await;
    assert_eq!(
        (figures(&table, "n", "distinct non_finite min"), &table["columns"]["n"]["max"]),
        (json!([4, 1, 2]), &exact(&format!("{long}9")))
    );
    assert_eq!(figures(&table, "d", "max non_finite"), json!(["2027-01-03", 1]));
    assert_eq!(table["columns"]["d"]["histogram"][1], json!({"from": "2027-01-02", "to": "2027-01-03", "count": 0}));
    assert_eq!(figures(&table, "j", "min histogram"), json!([null, []]));
}

async fn d6_odd_names_and_an_empty_table(attempt: Attempt) {
    let create = match attempt.kind() {
        ConnectionKind::Mysql => "CREATE TABLE `Sales 2027` (`group` text, `2nd` integer, `a\"b` integer)",
        _ => r#"CREATE TABLE "Sales 2027" ("group" text, "2nd" integer, "a""b" integer)"#,
    };
    attempt.rows(create).await;
    let empty = profile(&attempt, "Sales 2027").await;
    assert_eq!(empty["columns"].as_object().unwrap().keys().collect::<Vec<_>>(), ["group", "2nd", "a\"b"]);
    assert_eq!(
        (&empty["rows"], figures(&empty, "2nd", "nulls distinct min mean top")),
        (&json!(0), json!([0, 0, null, null, []]))
    );
    attempt.rows("INSERT INTO {{ 'Sales 2027' | identifier }} VALUES ('x', 2, NULL)").await;
    let one = profile(&attempt, "Sales 2027").await;
    assert_eq!((figures(&one, "2nd", "mean stddev"), figures(&one, "a\"b", "nulls")), (json!([2.0, null]), json!([1])));
}

async fn views_are_profiled_only_by_name_and_one_failure_loses_nothing_else(attempt: Attempt) {
    let tables = "CREATE TABLE z (n bigint); INSERT INTO z VALUES (1), (-9223372036854775807)";
    attempt
        .rows(&format!(
            "{tables}; CREATE VIEW good AS SELECT n FROM z; CREATE VIEW bad AS SELECT abs(n - 1) AS n FROM z"
        ))
        .await;
    assert_eq!(succeeded(attempt.step(JobType::Profile, json!({})).await)["profiled"], 1);
    let outcome = attempt.step(JobType::Profile, json!({"tables": ["*", "bad", "GOOD"]})).await;
    assert_eq!(outcome.findings.profiles.keys().collect::<Vec<_>>(), ["good", "z"]);
    assert_eq!((outcome.status, &outcome.outputs["profiled"]), (Status::PartialSuccess, &json!(2)));
    assert!(outcome.error.unwrap().starts_with("`bad` could not be profiled"));
    failed(&attempt.step(JobType::Profile, json!({"tables": ["bad"]})).await, "`bad` could not be profiled");
}

async fn only_new_and_changed_tables_are_unprofiled(mut attempt: Attempt) {
    attempt.rows("CREATE TABLE same (n numeric(8, 2), s varchar(9)); CREATE TABLE wider (n integer)").await;
    let first = attempt.step(JobType::ProfileUnprofiled, json!({})).await.findings.profiles;
    let now = attempt.job("1").now;
    attempt.recall.profiles = first.into_iter().map(|(name, profile)| (name, vec![(now, profile.figures())])).collect();
    assert_eq!(succeeded(attempt.step(JobType::ProfileUnprofiled, json!({})).await)["profiled"], 0);
    attempt.rows("ALTER TABLE wider ADD m integer; CREATE TABLE later (n integer)").await;
    let second = attempt.step(JobType::ProfileUnprofiled, json!({})).await.findings.profiles;
    assert_eq!(second.keys().collect::<Vec<_>>(), ["later", "wider"]);
}

#[tokio::test]
async fn past_its_memory_only_the_largest_columns_are_estimated_and_marked() {
    let select = "i % 7 AS few, i * 7919 % 100003 AS many, iif(i % 10 = 0, 'common', 'text ' || i) AS words";
    let attempt = sqlite(100_000, select).await;
    let run =
        async |with| attempt.step(JobType::Profile, with).await.findings.profiles.swap_remove("t").unwrap().columns;
    let (exact, rough) = (run(json!({})).await, run(json!({"memory_mb": 1})).await);
    assert_eq!((exact["many"].distinct, exact["words"].distinct, &exact["few"]), (100_000, 90_001, &rough["few"]));
    for name in ["many", "words"] {
        let (exact, rough) = (&exact[name], &rough[name]);
        assert_eq!((exact.estimated.len(), rough.estimated.join(" ")), (0, "distinct top histogram".into()));
        assert!(exact.distinct.abs_diff(rough.distinct) < 2_500, "{}", rough.distinct);
        assert_eq!((&exact.min, &exact.max, &exact.top[0]), (&rough.min, &rough.max, &rough.top[0]));
        assert!((exact.stddev.unwrap_or_default() - rough.stddev.unwrap_or_default()).abs() < 1e-6);
        assert!(
            exact
                .histogram
                .iter()
                .zip(&rough.histogram)
                .all(|(a, b)| a.from == b.from && a.count.abs_diff(b.count) < 1_000)
        );
    }
}

#[tokio::test]
async fn long_text_is_told_apart_and_cut_without_showing_part_of_a_secret() {
    let attempt =
        sqlite(3, "printf('%.195c', 'x') || 'hunter2-hunter2' || (i % 2) AS long, 'hunter2-hunter2' AS short")
            .await
            .secret("hunter2-hunter2");
    let columns = attempt.step(JobType::Profile, json!({})).await.findings.profiles.swap_remove("t").unwrap().columns;
    assert_eq!((columns["long"].distinct, &columns["long"].histogram[0].from), (2, &json!(211)));
    assert_eq!((&columns["long"].max, &columns["short"].top[0].value), (&json!("x".repeat(195) + "…"), &json!("***")));
}

#[tokio::test]
async fn a_thousand_columns_fit_the_outputs_as_a_preview() {
    let columns: Vec<String> = (0..1000).map(|number| format!("i AS c{number}")).collect();
    let outcome = sqlite(50, &columns.join(", ")).await.step(JobType::Profile, json!({})).await;
    assert_eq!(outcome.findings.profiles["t"].columns["c999"].top.len(), 50);
    let outputs = succeeded(outcome);
    assert!(outputs["preview"].as_str().unwrap().contains("top"));
    assert_eq!(outputs["tables"]["t"]["columns"]["c999"]["distinct"], 50);
}

#[tokio::test]
async fn a_stop_ends_the_query_and_keeps_the_finished_tables() {
    let Some(attempt) = Attempt::on_new(ConnectionKind::Postgres).await else { return };
    attempt.rows("CREATE TABLE quick (n integer); CREATE VIEW slow AS SELECT pg_sleep(300)::text AS n").await;
    let watcher = attempt.beside();
    let sleepers =
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
    let stop = async {
        until(async || watcher.column(sleepers).await == json!([1])).await;
        attempt.stop.cancel();
    };
    let (outcome, ()) = tokio::join!(attempt.step(JobType::Profile, json!({"tables": ["quick", "slow"]})), stop);
    assert_eq!((outcome.status, outcome.findings.profiles.len()), (Status::Killed, 1));
    assert_eq!(watcher.column(sleepers).await, json!([0]));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, ..seeded() })]

    /// The filler makes for many batches, and little memory for several merges of their keys.
    #[test]
    fn figures_are_those_of_plain_counting(seeds in vec(-2_000_i32..2_000, 1..200), rows in 1_usize..10_000, power in -9_i32..12) {
        let values: Vec<f64> = (0..rows).map(|row| f64::from(seeds[row * row % seeds.len()]) / 8.0 * 2_f64.powi(3 * power)).collect();
        let column: ColumnProfile = tokio::runtime::Runtime::new().unwrap().block_on(async {
            let attempt = Attempt::on_new(ConnectionKind::Sqlite).await.unwrap();
            let eighths: Vec<i32> = (0..rows).map(|row| seeds[row * row % seeds.len()]).collect();
            let value = format!("value / 8.0 {} {}", if power < 0 { "/" } else { "*" }, 1_i64 << (3 * power.abs()));
            attempt.rows(&format!("CREATE TABLE t AS SELECT {value} AS n, zeroblob(300) AS filler FROM json_each('{}')", json!(eighths))).await;
            let mut outcome = attempt.step(JobType::Profile, json!({"memory_mb": 1})).await;
            outcome.findings.profiles[0].columns.swap_remove("n").unwrap()
        });
        let mut counts = BTreeMap::<u64, u64>::new();
        values.iter().for_each(|value| *counts.entry(value.to_bits()).or_default() += 1);
        let mut top: Vec<(f64, u64)> = counts.iter().map(|(bits, count)| (f64::from_bits(*bits), *count)).collect();
        top.sort_by(|a, b| b.1.cmp(&a.1).then(a.0.total_cmp(&b.0)));
        top.truncate(50);
        prop_assert_eq!(column.distinct, counts.len() as u64);
        prop_assert_eq!(column.top.iter().map(|top| (top.value.as_f64().unwrap(), top.count)).collect::<Vec<_>>(), top);
        prop_assert!((column.mean.unwrap() - values.iter().sum::<f64>() / rows as f64).abs() < 1e-9 * 2_f64.powi(3 * power));
        prop_assert_eq!(column.histogram.iter().map(|bin| bin.count).sum::<u64>(), rows as u64);
        for bin in column.histogram {
            let range = bin.from.as_f64().unwrap()..bin.to.as_f64().unwrap();
            prop_assert_eq!(bin.count, values.iter().filter(|value| range.contains(*value)).count() as u64);
        }
    }
}
