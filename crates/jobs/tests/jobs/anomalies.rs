use chrono::{DateTime, TimeDelta, Utc};
use jobgrid_jobs::Outcome;
use jobgrid_model::{
    JobType, Status,
    api::ConnectionKind,
    catalog::{ColumnProfile, TableProfile},
};
use jobgrid_testing::nab;
use serde_json::{Value, json};

use crate::support::{Attempt, failed, on_every_database, succeeded};

on_every_database!(d11_a_spike_is_flagged_and_does_not_hide_the_next);

const METHODS: [&str; 3] = ["seasonal", "deviation", "iqr"];

fn day(number: usize) -> DateTime<Utc> {
    "2026-01-05T00:00:00Z".parse::<DateTime<Utc>>().unwrap() + TimeDelta::days(number as i64)
}

/// Between -1 and 1, and the same every time.
fn noise(number: usize) -> f64 {
    let mixed = (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 11) as f64 / (1_u64 << 52) as f64 - 1.0
}

fn steady(count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(|number| (100.0 + 2.4 * noise(number)).round())
}

async fn sqlite() -> Attempt {
    Attempt::on_new(ConnectionKind::Sqlite).await.unwrap()
}

/// Judges values that are `hours` apart, the first of them `skip` steps late.
async fn judge(attempt: &Attempt, method: &str, hours: usize, skip: usize, values: &[f64]) -> Outcome {
    let query = format!(
        "SELECT {} + (key + {skip}) * {hours} * 3600, value FROM json_each('{}')",
        day(0).timestamp(),
        json!(values)
    );
    attempt.step(JobType::AnomalyDetection, json!({"query": query, "method": method})).await
}

fn each(outcome: &Outcome, name: &str) -> Value {
    outcome.outputs["anomalies"]
        .as_array()
        .unwrap_or_else(|| panic!("{outcome:?}"))
        .iter()
        .map(|it| it[name].clone())
        .collect()
}

async fn d11_a_spike_is_flagged_and_does_not_hide_the_next(attempt: Attempt) {
    let counts = steady(20).chain([1000.0, 100.0, 130.0]).enumerate();
    let rows: Vec<_> = counts.map(|(number, count)| format!("('{}', {count})", day(number).date_naive())).collect();
    let fill = format!("INSERT INTO counts VALUES {}, (NULL, 5), ('2027-01-01', NULL)", rows.join(", "));
    attempt.rows(&format!("CREATE TABLE counts (day date, n integer); {fill}")).await;
    for method in METHODS {
        let with = json!({"query": "SELECT day, n FROM counts ORDER BY n DESC", "method": method});
        let outcome = attempt.step(JobType::AnomalyDetection, with).await;
        assert_eq!(
            (outcome.status, each(&outcome, "value")),
            (Status::PartialSuccess, json!([1000.0, 130.0])),
            "{method}"
        );
        assert_eq!(each(&outcome, "at"), json!([day(20), day(22)]));
        assert!(
            each(&outcome, "expected").as_array().unwrap().iter().all(|it| (it.as_f64().unwrap() - 100.0).abs() < 2.0)
        );
        assert!(outcome.error.unwrap().starts_with("2 new anomalies: n was 130 at 2026-01-27"));
        assert!(attempt.log().contains("Left out 2 rows"));
    }
}

#[tokio::test]
async fn d12_too_little_history_is_said_and_a_flat_series_has_no_nan() {
    let attempt = sqlite().await;
    for method in METHODS {
        let outputs = succeeded(judge(&attempt, method, 24, 0, &[100.0, 101.0, 9000.0]).await);
        assert_eq!(outputs["anomalies"], json!([]));
        assert!(outputs["series"][0]["note"].as_str().unwrap().starts_with("too little history"));

        let outcome = judge(&attempt, method, 24, 0, &[&[50.0; 21][..], &[0.0]].concat()).await;
        assert_eq!((each(&outcome, "value"), each(&outcome, "expected")), (json!([0.0]), json!([50.0])), "{method}");
    }
}

#[tokio::test]
async fn seasons_and_trends_are_learned() {
    let attempt = sqlite().await;
    let is_weekend = |day: usize| day % 7 > 4;
    let hourly = |hour: usize| {
        (100.0 + 50.0 * (hour as f64 * std::f64::consts::TAU / 24.0).sin())
            * if is_weekend(hour / 24) { 0.4 } else { 1.0 }
    };
    let mut traffic: Vec<f64> = (0..24 * 42).map(|hour| hourly(hour) + 3.0 * noise(hour)).collect();
    // A value that is usual at other hours. The first weekend is a surprise too.
    traffic[24 * 37 + 6] = 70.0;
    let found = each(&judge(&attempt, "seasonal", 1, 0, &traffic).await, "at");
    let late: Vec<_> = found.as_array().unwrap().iter().filter(|at| at.as_str() > json!(day(8)).as_str()).collect();
    assert_eq!(late, [&json!(day(37) + TimeDelta::hours(6))]);

    for loads_on_weekends in [true, false] {
        let load =
            |day| if day == 45 || is_weekend(day) && !loads_on_weekends { 0.0 } else { 1000.0 + 50.0 * noise(day) };
        let rows: Vec<f64> = (0..60).map(|day| (0..=day).map(load).sum::<f64>().round()).collect();
        assert_eq!(
            each(&judge(&attempt, "seasonal", 24, 0, &rows).await, "at"),
            json!([day(45)]),
            "{loads_on_weekends}"
        );
    }
}

#[tokio::test]
async fn later_points_change_no_verdict() {
    let attempt = sqlite().await;
    let values: Vec<f64> = (0..200).map(|number| 10.0 / (1.05 + noise(number))).collect();
    for method in METHODS {
        let whole = judge(&attempt, method, 6, 0, &values).await.findings.series.remove(0).points;
        let start = judge(&attempt, method, 6, 0, &values[..120]).await.findings.series.remove(0).points;
        assert_eq!(start, whole[..120]);
    }
}

#[tokio::test]
async fn an_incident_is_new_only_once_even_as_the_query_moves_on() {
    for method in METHODS {
        let mut attempt = sqlite().await;
        let values: Vec<f64> = steady(40).chain([500.0; 3]).chain(steady(40)).chain([0.0]).collect();
        let runs =
            [(0..41, json!([true])), (0..41, json!([false])), (5..60, json!([false])), (9..84, json!([false, true]))];
        for (days, new) in runs {
            let outcome = judge(&attempt, method, 24, days.start, &values[days]).await;
            assert_eq!(each(&outcome, "new"), new, "{method}");
            assert_eq!(outcome.status == Status::PartialSuccess, new.as_array().unwrap().contains(&json!(true)));
            attempt.recall.state = outcome.findings.state.unwrap();
        }
    }
}

#[tokio::test]
async fn profiles_are_judged_and_a_jump_in_rows_is_one_incident() {
    let mut attempt = sqlite().await;
    let profile = |(number, rows): (usize, f64)| {
        let rows = if number == 20 { 1000 } else { rows as u64 };
        let id =
            ColumnProfile { distinct: rows, max: rows.into(), mean: Some(rows as f64 / 2.0), ..Default::default() };
        let email =
            ColumnProfile { nulls: if number == 25 { 90 } else { rows / 10 }, distinct: 7, ..Default::default() };
        (day(number), TableProfile { rows, columns: [("id".to_owned(), id), ("email".to_owned(), email)].into() })
    };
    attempt.recall.profiles.insert("Orders".into(), steady(30).enumerate().map(profile).collect());
    let outcome = attempt.step(JobType::AnomalyDetection, json!({"tables": ["orders", "later"]})).await;
    assert_eq!(
        (each(&outcome, "series"), each(&outcome, "value")),
        (json!(["rows", "email: nulls"]), json!([1000.0, 90.0]))
    );
    assert_eq!(outcome.findings.series.len(), 7);
    assert!(attempt.log().contains("later, rows: too little history"));
}

#[tokio::test]
async fn times_come_in_many_forms_and_what_is_none_is_refused() {
    let attempt = sqlite().await;
    let run = async |query: String| attempt.step(JobType::AnomalyDetection, json!({"query": query})).await;
    let times = "'2026-02-01'|'2026-02'|'2026/02/01 00:00'|'2026-02-01T01:00:00+01:00'|'2026-02-01 00:00:00.000000001 UTC'|1769904000|1769904000000|1769904000.0|'1769904000'";
    for time in times.split('|') {
        assert_eq!(
            succeeded(run(format!("SELECT {time}, '1.5'")).await)["series"][0]["points"][0]["at"],
            json!(day(27)),
            "{time}"
        );
    }
    failed(&run("SELECT 'soon', 1".into()).await, r#"gives "soon" where it should give a time"#);
    failed(&run("SELECT 1, 'many'".into()).await, "should give a number");
    failed(&run("SELECT 1".into()).await, "select just a time and a value");
}

#[tokio::test]
async fn the_default_scores_above_numenta_htm() {
    let Some(folder) = jobgrid_testing::data("nab") else { return };
    let attempt = Attempt::on(&format!("file://{}", folder.display()));
    let mut sum = 0.0;
    for series in nab::read(&folder).unwrap() {
        let query = format!(r#"SELECT timestamp, value FROM "{}""#, series.name);
        let outcome = attempt.step(JobType::AnomalyDetection, json!({"query": query})).await;
        assert!(outcome.findings.series[0].points.len() < 800, "a long series is thinned");
        sum += series.score(&outcome.outputs["anomalies"]).raw;
    }
    assert!(sum > 7.0, "{sum} is still to be above HTM's 3.93");
}

#[test]
fn nab_scores_early_late_false_and_missed() {
    let time = |row: usize| format!("{row:019}");
    let series = nab::Labelled::new("it", (0..1000).map(time).collect(), &[[time(400), time(499)]]);
    let score = |rows: &[usize]| series.score(&rows.iter().map(|&row| json!({"at": time(row)})).collect()).raw;
    for (rows, expected) in [(&[149, 400, 410][..], 1.0), (&[450], 0.8598), (&[150], -1.11), (&[400, 900], 0.89)] {
        assert!((score(rows) - expected).abs() < 1e-4, "{rows:?}: {}", score(rows));
    }
}
