//! What statements read and write.

use jobgrid_jobs::touched_tables;
use jobgrid_model::{
    JobType,
    api::ConnectionKind::{self, Mysql, Postgres, Sqlite},
    catalog::Touch,
};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::seeded;

fn touches(kind: ConnectionKind, job_type: JobType, with: Value) -> Vec<Touch> {
    let settings = job_type.read_settings(serde_json::from_value(with).unwrap()).unwrap();
    touched_tables(Some("main"), &settings, &|_| Some(kind))
}

/// As "written < read".
fn tables(kind: ConnectionKind, query: &str) -> String {
    let touches = touches(kind, JobType::Sql, json!({"query": query}));
    let names = |writes| {
        touches.iter().filter(|touch| touch.writes == writes).map(|touch| &*touch.table).collect::<Vec<_>>().join(" ")
    };
    format!("{} < {}", names(true), names(false)).trim().to_owned()
}

#[track_caller]
fn check(kinds: &[ConnectionKind], cases: &[(&str, &str)]) {
    let found = kinds
        .iter()
        .flat_map(|&kind| cases.iter().map(move |&(query, expected)| (kind, query, expected, tables(kind, query))));
    let wrong: Vec<_> = found.filter(|(_, _, expected, found)| expected != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn d10_no_with_query_or_alias_is_a_table() {
    let query = "INSERT INTO report(total) WITH sales AS (SELECT amount FROM raw.sales), b AS (SELECT * FROM sales)
        SELECT x.amount FROM b x";
    check(
        &[Postgres, Mysql, Sqlite],
        &[
            (query, "report < raw.sales"),
            ("WITH RECURSIVE r AS (SELECT * FROM a UNION SELECT * FROM R) SELECT * FROM r", "< a"),
            ("SELECT * FROM (WITH a AS (SELECT * FROM b) SELECT * FROM a) x, a", "< a b"),
            ("WITH c AS (SELECT * FROM b) UPDATE a SET n = (SELECT n FROM c)", "a < b"),
        ],
    );
    check(&[Postgres, Mysql], &[("WITH a AS (SELECT * FROM a, b), b AS (SELECT 1) SELECT * FROM a", "< a b")]);
}

#[test]
fn a_target_is_a_source_only_if_it_is_also_read_separately() {
    check(
        &[Postgres, Mysql, Sqlite],
        &[
            ("UPDATE a SET n = n + 1 WHERE n > 0", "a <"),
            ("UPDATE a SET n = (SELECT max(n) FROM a)", "a < a"),
            ("DELETE FROM a WHERE id IN (SELECT id FROM b)", "a < b"),
            ("INSERT INTO a SELECT * FROM a JOIN b USING (id)", "a < a b"),
            (
                "CREATE TABLE a AS SELECT * FROM b; CREATE VIEW v AS SELECT * FROM c; CREATE TABLE d (n int)",
                "a v < b c",
            ),
        ],
    );
}

#[test]
fn each_dialect_has_its_own_forms() {
    check(
        &[Postgres],
        &[
            (
                r#"SELECT * FROM Public.Film, "Mixed", ONLY Other.T, generate_series(1, 2), pg_class"#,
                "< Mixed film other.t",
            ),
            ("UPDATE a x SET n = y.n FROM b y WHERE x.id = y.id", "a < b"),
            ("DELETE FROM a USING a other, b WHERE true", "a < a b"),
            ("MERGE INTO a USING b ON a.id = b.id WHEN MATCHED THEN DELETE", "a < b"),
            ("WITH gone AS (DELETE FROM a RETURNING *) INSERT INTO b SELECT * FROM gone", "a b < a"),
            ("INSERT INTO a VALUES (1) ON CONFLICT (id) DO UPDATE SET n = excluded.n", "a <"),
            ("SELECT * INTO s.a FROM b; TRUNCATE c; COPY d TO '/x'; COPY e FROM '/x'", "c e s.a < b d"),
            ("CREATE MATERIALIZED VIEW m AS SELECT * FROM a WITH NO DATA", "m < a"),
            ("CREATE VIEW v AS SELECT * FROM a WITH LOCAL CHECK OPTION", "v < a"),
            ("TABLE a", "< a"),
            ("INSERT INTO a TABLE b", "a < b"),
            ("SELECT extract($1 FROM t), date $2 + interval $3 FROM a FOR UPDATE OF a", "< a"),
        ],
    );
    check(
        &[Mysql],
        &[
            ("UPDATE a JOIN `B` x ON a.id = x.id SET x.n = a.n", "B < a"),
            ("DELETE x FROM a x JOIN b ON x.id = b.id", "a < b"),
            ("DELETE FROM a USING a JOIN b ON a.id = b.id", "a < b"),
            ("REPLACE INTO a SELECT 1 FROM DUAL; SELECT n INTO @n FROM b, mysql.user", "a < b"),
        ],
    );
    check(&[Sqlite], &[("INSERT OR REPLACE INTO main.[a b] SELECT * FROM c, sqlite_schema WHERE id = :id", "a b < c")]);
}

#[test]
fn templates_are_values_and_a_templated_name_is_unknown() {
    let query = "INSERT INTO a SELECT * FROM b JOIN {{ params.s | identifier }}.c ON n IN ({{ params.ids }})
        WHERE due < {{ run.date }} LIMIT {{ params.top }}";
    check(&[Postgres, Mysql, Sqlite], &[(query, "a < b")]);
}

#[test]
fn very_long_and_very_deep_statements_do_no_harm() {
    assert_eq!(tables(Postgres, &format!("SELECT 1{} FROM a", "+1".repeat(60_000))), "< a");
    assert_eq!(tables(Postgres, &format!("SELECT {}1{} FROM a", "(".repeat(900), ")".repeat(900))), "<");
}

#[test]
fn settings_name_tables_too() {
    let of = |job_type, with| {
        let show =
            |Touch { connection, table, writes }| format!("{connection}:{table}{}", if writes { "!" } else { "" });
        touches(Sqlite, job_type, with).into_iter().map(show).collect::<Vec<_>>().join(" ")
    };
    let to = json!({"connection": "out", "table": "sales_{{ run.date }}"});
    assert_eq!(of(JobType::Profile, json!({})), "main:*");
    assert_eq!(of(JobType::CrawlerConnector, json!({"tables": ["a*", "{{ params.t }}"]})), "main:a*");
    assert_eq!(of(JobType::AnomalyDetection, json!({"query": "SELECT * FROM a"})), "main:a");
    assert_eq!(of(JobType::Sync, json!({"table": "a", "to": to})), "main:a out:sales_*!");
    assert_eq!(of(JobType::Crawler, json!({"url": "", "to": to})), "out:sales_*!");
    assert_eq!(
        of(JobType::Rule, json!({"query": "SELECT * FROM a", "action": {"sql": "DELETE FROM b"}})),
        "main:a main:b!"
    );
    let rules =
        json!([{"check": "references", "column": "n", "to": "s.b.id"}, {"check": "sql", "query": "SELECT * FROM c"}]);
    assert_eq!(of(JobType::DataQuality, json!({"table": "a", "rules": rules})), "main:a main:c main:s.b");
    assert_eq!(of(JobType::Script, json!({"command": "true"})), "");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn wrapping_a_query_never_changes_its_sources(wrappers in prop::collection::vec(0..4_usize, 0..7)) {
        let forms = [
            "SELECT * FROM (@) t",
            "WITH t AS (@) SELECT * FROM t",
            "WITH w AS (@), t AS (SELECT * FROM w) SELECT * FROM t JOIN w ON true",
            "SELECT 1 WHERE EXISTS (@)",
        ];
        let query = wrappers.iter().fold("SELECT * FROM t".to_owned(), |inner, &form| forms[form].replace('@', &inner));
        prop_assert_eq!(tables(Postgres, &query), "< t");
    }
}
