use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};

use super::*;
use crate::support::{exact, failed, seeded};

const LONG: &str = "1234567890123456789012345678.9012345678";

#[tokio::test]
async fn pagila_has_the_same_rows_and_sums_everywhere() {
    let Some(source) = Attempt::on_pagila().await else { return };
    let tables = "actor address category city country customer film film_actor film_category inventory language payment \
                  rental staff store";
    let figures = "SELECT count(*) AS n, round(sum(amount), 2) AS total FROM payment
                   UNION ALL SELECT count(*), count(*) - count(return_date) FROM rental
                   UNION ALL SELECT count(DISTINCT rating), sum(length) FROM film";
    for target in targets(&DATABASES).await {
        for table in tables.split_whitespace() {
            written(&source, &target, json!({"table": table, "to": table, "mode": "replace"})).await;
            let count = format!("SELECT count(*) FROM {table}");
            assert_eq!(target.column(&count).await, source.column(&count).await, "{table}");
        }
        let rows = target.rows(figures).await;
        let figures = [0, 1, 2].map(|row| (rows[row]["n"].as_u64().unwrap(), rows[row]["total"].as_f64().unwrap()));
        assert_eq!(figures, [(16_049, 67_416.51), (16_044, 183.0), (5, 115_272.0)], "{:?}", target.kind());
        // And back again, to compare each value.
        let back = format!("back_{:?}", target.kind()).to_lowercase();
        source.rows(&format!("CREATE TABLE {back} (LIKE film)")).await;
        written(&target, &source, json!({"table": "film", "to": back})).await;
        assert_eq!(source.rows(&format!("TABLE film EXCEPT TABLE {back}")).await, json!([]));
    }
}

#[tokio::test]
async fn d4_each_value_survives_exactly_or_its_column_is_named() {
    let Some(source) = Attempt::on_new(Postgres).await else { return };
    source.rows(&format!(
        r#"CREATE TYPE mood AS ENUM ('calm');
           CREATE TABLE t AS SELECT 'infinity'::timestamp AS never, 'NaN'::numeric AS nan, {LONG}::numeric(38,10) AS exact,
             'calm'::mood AS mood, ARRAY['a,b', NULL] AS list, '-1 mon 2 days 00:00:00.000003'::interval AS span,
             '\x00ff5c27'::bytea AS bytes, '0044-03-15 BC'::date AS ides, '12345-01-02 03:04:05.5Z'::timestamptz AS far,
             0.1::real AS single, 1e-300::float8 AS tiny, '-Infinity'::float8 AS endless, true AS flag,
             '-9223372036854775808'::bigint AS least, '{{"a": 1.10}}'::jsonb AS doc, gen_random_uuid() AS id,
             '24:00'::time AS midnight, '2027-03-28 02:30:00.000001+02'::timestamptz AS instant, '' AS empty"#
    )).await;
    source.rows("CREATE TABLE back (LIKE t)").await;
    let original = source.rows("SELECT * FROM t").await;
    let usual =
        "SELECT exact, mood, list, span, bytes, single, tiny, flag, \"least\", doc, id, midnight, instant, empty FROM";
    for target in targets(&DATABASES).await {
        let mut select = "SELECT * FROM";
        if target.kind() == Mysql {
            for (column, type_name) in
                [("never", "datetime(6)"), ("nan", "decimal(65,30)"), ("ides", "date"), ("endless", "double")]
            {
                let outcome = sync(&source, &target, json!({"query": format!("SELECT {column} FROM t")})).await;
                failed(&outcome, &format!("column `{column}` of type {type_name} can't hold"));
            }
            select = usual;
        }
        written(&source, &target, json!({"query": format!("{select} t")})).await;
        written(&target, &source, json!({"table": "copy", "to": "back", "mode": "replace"})).await;
        let copied = source.rows(&format!("{select} back")).await;
        for (name, value) in copied[0].as_object().unwrap() {
            assert_eq!(value, &original[0][name], "{name} through {:?}", target.kind());
        }
    }
}

#[tokio::test]
async fn mysql_s_own_types_survive() {
    let Some(source) = Attempt::on_new(Mysql).await else { return };
    source.rows(
        "CREATE TABLE t (big bigint unsigned, bits bit(64), single float, choice enum('a', 'b\\\\'), span time(2), y year,
                         padded int(5) zerofill, at timestamp(3) NULL, flag boolean, twice int AS (padded * 2));
         SET time_zone = '+02:00';
         INSERT INTO t VALUES (18446744073709551615, ~0, 16777216, 2, '-838:00:00.25', 2027, 7, '2027-01-02 03:04:05.678', 2, DEFAULT);
         CREATE TABLE same LIKE t",
    ).await;
    for to in ["copy", "same"] {
        written(&source, &source, json!({"table": "t", "to": to})).await;
        let all = |table| format!("SELECT *, single + 0e0 AS whole FROM {table}");
        assert_eq!(source.rows(&all(to)).await, source.rows(&all("t")).await);
    }
    let target = Attempt::on_new(Sqlite).await.unwrap();
    written(&source, &target, json!({"query": "SELECT big, single, padded, at, 1.50 AS price FROM t ORDER BY 1"}))
        .await;
    let expected = json!({"big": "18446744073709551615", "single": 16777216.0, "padded": 7, "at": "2027-01-02T01:04:05.678Z", "price": 1.5});
    assert_eq!(target.rows("SELECT * FROM copy").await, json!([expected]));
}

#[tokio::test]
async fn sqlite_to_sqlite_changes_nothing() {
    let both = Attempt::on_new(Sqlite).await.unwrap();
    both.rows(
        "CREATE TABLE t (at DATETIME, n INTEGER, anything);
               INSERT INTO t VALUES ('2027-01-02T03:04:05.000Z', 'many', '007'), (5, 1.5, x''), (NULL, 1, 0.1 + 0.2)",
    )
    .await;
    written(&both, &both, json!({"table": "t"})).await;
    assert_eq!(both.rows("SELECT * FROM copy").await, both.rows("SELECT * FROM t").await);
}

#[tokio::test]
async fn a_value_that_would_be_rounded_or_cut_names_its_column() {
    let source = Attempt::on_new(Sqlite).await.unwrap();
    for target in targets(&DATABASES).await {
        let (single, time) = if target.kind() == Mysql { ("float", "datetime") } else { ("real", "timestamp(0)") };
        target.rows(&format!(
            "CREATE TABLE copy (price decimal(30,2), whole smallint, single {single}, at {time}, day date, code varchar(3),
                                wide double precision)"
        )).await;
        let mut misfits = vec![("price", "'1234567890123456789012345.678'"), ("wide", "9007199254740993")];
        if target.kind() != Sqlite {
            misfits.extend([
                ("price", "1.005"),
                ("whole", "1.5"),
                ("whole", "70000"),
                ("single", "0.123456789"),
                ("code", "'abc '"),
                ("at", "'2027-01-02 03:04:05.5'"),
                ("day", "'2027-01-02 03:00'"),
                ("day", "'today'"),
                ("code", "1234"),
            ]);
        }
        for (column, value) in misfits {
            let outcome = sync(&source, &target, json!({"query": format!("SELECT {value} AS {column}")})).await;
            failed(&outcome, column);
        }
        let fitting =
            "SELECT 1.5 AS price, 2.0 AS whole, 0.1 AS single, '2027-01-02T03:04:05Z' AS at, '2027-01-02 00:00' AS day";
        written(&source, &target, json!({"query": fitting})).await;
        assert_eq!(
            target.rows("SELECT whole, single FROM copy WHERE price = 1.5").await,
            json!([{"whole": 2, "single": 0.1}])
        );
    }
}

#[tokio::test]
async fn any_decimal_keeps_its_digits_through_postgres() {
    let Some(both) = Attempt::on_new(Postgres).await else { return };
    both.rows("CREATE TABLE copy (at int, n numeric, written text)").await;
    let mut runner = TestRunner::new(seeded());
    // The short ones go in binary, and the long ones as text.
    for pattern in
        [r"(0|-?[1-9][0-9]{0,6})(\.0{0,4}[0-9]{1,4})?", r"(0|-?[1-9][0-9]{0,24}0{0,9})(\.0{0,20}[0-9]{1,20})?"]
    {
        let numbers = prop::collection::vec(pattern, 300).new_tree(&mut runner).unwrap().current();
        let query = format!(
            "SELECT at, n, n AS written FROM unnest('{{{}}}'::numeric[]) WITH ORDINALITY u (n, at)",
            numbers.join(",")
        );
        written(&both, &both, json!({"query": query, "mode": "replace"})).await;
        let expected: Value = numbers.iter().map(|number| json!({"n": exact(number), "written": number})).collect();
        assert_eq!(both.rows("SELECT n, written FROM copy ORDER BY at").await, expected);
    }
}

#[tokio::test]
async fn a_csv_file_becomes_a_typed_table() {
    let Some(file) = jobgrid_testing::data("csv/penguins.csv") else { return };
    let source = Attempt::on(&format!("file://{}", file.display()));
    for target in targets(&DATABASES).await {
        assert_eq!(written(&source, &target, json!({"table": "penguins"})).await, 344);
        let masses = target.rows("SELECT count(body_mass_g) AS n, max(body_mass_g) AS most FROM copy").await;
        assert_eq!(masses, json!([{"n": 342, "most": 6_300}]));
    }
}

#[tokio::test]
async fn the_items_of_an_array_are_not_rounded() {
    let Some(both) = Attempt::on_new(Postgres).await else { return };
    for (type_name, fitting, rounded) in [
        ("numeric(10,2)[]", "{{1.5,NULL},{2,NaN}}", "{{1.5,NULL},{2,1.005}}"),
        ("real[]", "{0.5,0.1}", "[0:0]={0.123456789012}"),
        ("date[]", "{2027-01-02}", r#"{"2027-01-02 03:04:05"}"#),
        ("timestamptz(0)[]", r#"{"2027-01-02 03:04:05+00"}"#, r#"{"2027-01-02 03:04:05.6+00"}"#),
    ] {
        both.rows(&format!("DROP TABLE IF EXISTS copy; CREATE TABLE copy (v {type_name})")).await;
        let with = json!({"query": "SELECT {{ params.v }}::text AS v"});
        assert_eq!(written(&both.beside().param("v", fitting), &both, with.clone()).await, 1);
        failed(&sync(&both.beside().param("v", rounded), &both, with).await, "would be rounded");
    }
    let bottomless = json!({"query": "SELECT repeat('{', 500000) AS v"});
    failed(&sync(&both.beside(), &both, bottomless).await, "dimensions");
}

#[tokio::test]
async fn a_query_s_columns_are_named_as_in_a_sql_step() {
    let both = Attempt::on_new(Sqlite).await.unwrap();
    let query = r#"SELECT 1 AS id, 2 AS id, 3 AS id_2, 4 AS """#;
    written(&both, &both, json!({"query": query})).await;
    let expected = json!([{"id": 1, "id_3": 2, "id_2": 3, "column_4": 4}]);
    assert_eq!([&both.rows("SELECT * FROM copy").await, &both.rows(query).await], [&expected; 2]);
}

#[tokio::test]
async fn intervals_ranges_and_composite_values_are_not_rounded() {
    let Some(both) = Attempt::on_new(Postgres).await else { return };
    both.rows(
        "CREATE DOMAIN price AS numeric(10,2); CREATE DOMAIN fee AS price; CREATE TYPE prices AS RANGE (subtype = price);
         CREATE TYPE sale AS (note text, gone int, total fee, days daterange); ALTER TYPE sale DROP ATTRIBUTE gone",
    )
    .await;
    for (type_name, fitting, rounded) in [
        ("interval", "1.5 years -2.5 weeks 04:05:06.000001", "0.0000001 s"),
        ("interval", "P1Y2M3DT4H5M6.5S", "1.05 years"),
        ("interval(0)", "1 day 02:03:04 ago", "02:03:04.5"),
        ("interval year", "24 months", "1-6"),
        ("interval month", "P1Y1M", "PT1M"),
        ("interval day", "1.5 months", "24 hours"),
        ("interval day to hour", "3 120:00", "1.5"),
        ("interval hour to second(1)[]", r#"{"1500 ms", null}"#, "{00:00:01.25}"),
        ("timetz(0)", "03:04:05+02", "03:04:05.5+02"),
        ("daterange", "[2027-01-02, 2027-01-05 00:00)", r#"(,"2027-01-02 03:04"]"#),
        ("tsrange", "[2027-01-02 03:04:05+00,infinity)", "[2027-01-02 03:04:05+02,)"),
        ("tstzrange[]", r#"{empty, "[2027-01-02 03:04:05+02,)"}"#, r#"{"[2027-01-02 03:04:05.0000001Z,)"}"#),
        ("datemultirange", "{[2027-01-02,2027-01-03]}", "{[2027-01-02,2027-01-03],[2027-02-02 03:04,)}"),
        ("prices", "[1.5,2.25]", "[1.5,2.255]"),
        ("fee", "1.5", "1.005"),
        ("sale", r#"("a"",1.005)",1.5,"[2027-01-02,)")"#, "(a],1.005,)"),
    ] {
        both.rows(&format!("DROP TABLE IF EXISTS copy; CREATE TABLE copy (v {type_name})")).await;
        let with = json!({"query": "SELECT {{ params.v }}::text AS v"});
        assert_eq!(written(&both.beside().param("v", fitting), &both, with.clone()).await, 1);
        failed(&sync(&both.beside().param("v", rounded), &both, with).await, "can't hold the value in row 1");
    }
}

#[tokio::test]
async fn a_type_of_the_same_name_may_hold_less_in_the_target() {
    let [source, target] = &targets(&[Postgres, Postgres]).await[..] else { return };
    for (database, scale) in [(source, 3), (target, 2)] {
        database.rows(&format!("CREATE DOMAIN price AS numeric(10,{scale}); CREATE TYPE sale AS (total price)")).await;
    }
    for (type_name, value) in [("price", "1.005"), ("sale", "(1.005)"), ("sale[]", "{(1.005)}")] {
        let fill = |value: &str| format!("DROP TABLE IF EXISTS t; CREATE TABLE t AS SELECT '{value}'::{type_name} v");
        target.rows("DROP TABLE IF EXISTS copy").await;
        for fitting in ["1.5", "1.25"] {
            source.rows(&fill(value)).await;
            failed(&sync(source, target, json!({"table": "t"})).await, "would be rounded");
            source.rows(&fill(&value.replace("1.005", fitting))).await;
            assert_eq!(written(source, target, json!({"table": "t"})).await, 1);
        }
    }
}

#[tokio::test]
async fn a_domain_of_a_domain_is_copied_as_the_type_beneath_both() {
    let Some(both) = Attempt::on_new(Postgres).await else { return };
    both.rows(
        "CREATE DOMAIN image AS bytea; CREATE DOMAIN logo AS image; CREATE TABLE plain (v bytea);
         CREATE TABLE t AS SELECT decode('00ff', 'hex')::logo AS v",
    )
    .await;
    for to in ["plain", "copy"] {
        written(&both, &both, json!({"table": "t", "to": to})).await;
        assert_eq!(both.rows(&format!("SELECT encode(v, 'hex') AS v FROM {to}")).await, json!([{"v": "00ff"}]));
    }
}
