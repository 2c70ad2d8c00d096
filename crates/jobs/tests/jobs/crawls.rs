//! The Crawler Connector.

use jobgrid_jobs::Outcome;
use jobgrid_model::{
    JobType,
    api::ConnectionKind::{Postgres, Sqlite},
    catalog::{ForeignKey, TableKind, TableShape},
};
use serde_json::{Value, json};

use crate::support::{Attempt, failed, on_every_database, succeeded, until};

on_every_database!(chinook_has_its_known_counts, d6_awkward_names_stay_intact, changes_since_the_last_crawl_are_listed);

/// Crawls, and keeps what it found as the catalog does.
async fn crawl(attempt: &mut Attempt, tables: &[&str]) -> Outcome {
    let outcome = attempt.step(JobType::CrawlerConnector, json!({"tables": tables})).await;
    if let Some(crawl) = outcome.findings.crawl.clone() {
        let known = attempt.recall.tables.get_or_insert_default();
        known.retain(|old| !crawl.removed.contains(&old.name) && crawl.changed.iter().all(|new| new.name != old.name));
        known.extend(crawl.changed);
    }
    outcome
}

async fn changes(attempt: &mut Attempt, tables: &[&str]) -> Vec<String> {
    let words = |change: &Value| ["kind", "table", "column"].map(|key| change[key].as_str().unwrap_or("")).join(" ");
    let outputs = succeeded(crawl(attempt, tables).await);
    outputs["changes"].as_array().unwrap().iter().map(|change| words(change).trim().to_owned()).collect()
}

fn shape<'a>(attempt: &'a Attempt, name: &str) -> &'a TableShape {
    attempt.recall.tables.iter().flatten().find(|table| table.name.eq_ignore_ascii_case(name)).unwrap()
}

async fn chinook_has_its_known_counts(attempt: Attempt) {
    let Some(mut attempt) = attempt.with_chinook().await else { return };
    let expected =
        json!({"tables": 11, "views": 0, "columns": 64, "foreign_keys": 11, "changes": [], "change_count": 0});
    assert_eq!(succeeded(crawl(&mut attempt, &[]).await), expected);
    assert_eq!(crawl(&mut attempt, &[]).await.findings.crawl, Some(Default::default()));
    let album = shape(&attempt, "album");
    let artist = shape(&attempt, "artist");
    let key = ForeignKey {
        columns: artist.primary_key.clone(),
        table: artist.name.clone(),
        references: artist.primary_key.clone(),
    };
    assert_eq!((&album.foreign_keys[..], album.columns[1].nullable), (&[key][..], false));
    assert_eq!(succeeded(crawl(&mut attempt, &["ALBUM", "invoice*"]).await)["tables"], 3);
    failed(&crawl(&mut attempt, &["albun"]).await, "there is no table named `albun`; did you mean");
}

async fn d6_awkward_names_stay_intact(mut attempt: Attempt) {
    attempt.create_awkward_table().await;
    succeeded(crawl(&mut attempt, &["sales 2027"]).await);
    let table = shape(&attempt, "Sales 2027");
    assert_eq!(table.name, "Sales 2027");
    assert_eq!(table.columns.iter().map(|column| &column.name).collect::<Vec<_>>(), ["group", "2nd", "a\"b"]);
    assert_eq!(table.primary_key, ["2nd", "group"]);
}

async fn changes_since_the_last_crawl_are_listed(mut attempt: Attempt) {
    attempt.rows("CREATE TABLE a (n int, gone int, m int); CREATE TABLE b (n int); CREATE TABLE c (n int)").await;
    assert_eq!(changes(&mut attempt, &[]).await, [""; 0]);
    attempt
        .rows("DROP TABLE a; CREATE TABLE a (n int, m text, more int); DROP TABLE b; CREATE VIEW v AS SELECT n FROM c")
        .await;
    assert_eq!(
        changes(&mut attempt, &["a*"]).await,
        ["column_changed a m", "column_added a more", "column_removed a gone"]
    );
    assert_eq!(changes(&mut attempt, &[]).await, ["table_added v", "table_removed b"]);
    assert_eq!((shape(&attempt, "v").kind, shape(&attempt, "v").columns.len()), (TableKind::View, 1));
    attempt.rows("DROP VIEW v; CREATE VIEW v AS SELECT n FROM c WHERE n > 0").await;
    assert_eq!(changes(&mut attempt, &[]).await, ["table_changed v"]);
}

#[tokio::test]
async fn pagila_has_its_known_counts() {
    let Some(mut attempt) = Attempt::on_pagila().await else { return };
    attempt.rows("COMMENT ON TABLE film IS 'Films'; COMMENT ON COLUMN film.title IS 'As on the box'").await;
    let outputs = succeeded(crawl(&mut attempt, &[]).await);
    assert_eq!((&outputs["tables"], &outputs["views"]), (&json!(15), &json!(8)));
    assert_eq!(shape(&attempt, "payment").partitions.len(), 7);
    assert_eq!(shape(&attempt, "rental_by_category").kind, TableKind::MaterializedView);
    assert!(shape(&attempt, "film_list").definition.as_ref().unwrap().contains("film_actor"));
    let film = shape(&attempt, "film");
    assert_eq!((film.comment.as_deref(), film.columns[1].comment.as_deref()), (Some("Films"), Some("As on the box")));
    assert_eq!(succeeded(crawl(&mut attempt, &["public.film", "public.pay*"]).await)["tables"], 2);
}

#[tokio::test]
async fn a_broken_view_does_not_hide_the_rest() {
    let mut attempt = Attempt::on_new(Sqlite).await.unwrap();
    attempt
        .rows("CREATE TABLE t (n int); CREATE TABLE u (n int); CREATE VIEW v AS SELECT n FROM u; DROP TABLE u")
        .await;
    let outputs = succeeded(crawl(&mut attempt, &[]).await);
    assert_eq!([&outputs["tables"], &outputs["views"], &outputs["columns"]], [1, 1, 1]);
}

#[tokio::test]
async fn each_of_many_views_has_its_columns_once() {
    for kind in [Sqlite, Postgres] {
        let Some(mut attempt) = Attempt::on_new(kind).await else { continue };
        let views: String = (0..1_001).map(|at| format!("CREATE VIEW v{at} AS SELECT {at} AS n{at};")).collect();
        attempt.rows(&views).await;
        assert_eq!(succeeded(crawl(&mut attempt, &[]).await)["views"], 1_001);
        for view in attempt.recall.tables.iter().flatten() {
            let names: Vec<_> = view.columns.iter().map(|column| column.name.as_str()).collect();
            assert_eq!(names, [view.name.replace('v', "n")]);
        }
    }
}

#[tokio::test]
async fn the_tables_behind_a_virtual_one_are_left_out() {
    let attempt = Attempt::on_new(Sqlite).await.unwrap();
    attempt.rows("CREATE VIRTUAL TABLE notes USING fts5(body); CREATE TABLE notes_read (n int)").await;
    assert_eq!(attempt.source.unwrap().table_names().await.unwrap(), ["notes", "notes_read"]);
}

/// An attempt as a new user, who is named after the database, and that name.
fn as_user(url: &str) -> (Attempt, String) {
    let mut url = url::Url::parse(url).unwrap();
    let name = url.path()[1..].to_owned();
    url.set_username(&name).unwrap();
    url.set_password(Some("a-password")).unwrap();
    (Attempt::on(url.as_str()), name)
}

async fn fails_and_removes_nothing(user: &mut Attempt, tables: &[&str], schema: &str) {
    let outcome = crawl(user, tables).await;
    failed(&outcome, &format!("`{schema}`"));
    assert_eq!(outcome.findings.crawl, None);
}

#[tokio::test]
async fn d8_a_denied_or_dropped_listing_on_postgres_removes_nothing() {
    let Some(url) = jobgrid_testing::postgres().await else { return };
    let (admin, (mut user, name)) = (Attempt::on(&url), as_user(&url));
    admin
        .rows(&format!(
            "CREATE USER {name} PASSWORD 'a-password'; CREATE SCHEMA hr; GRANT USAGE ON SCHEMA hr TO {name};
         CREATE TABLE t (n int); CREATE TABLE hr.pay (n int); CREATE VIEW hr.paid AS SELECT n FROM hr.pay"
        ))
        .await;
    assert_eq!(succeeded(crawl(&mut user, &[]).await)["tables"], 2);

    // Reading a view's query waits for this lock.
    let holder = admin.beside();
    let drop_connection = async {
        holder.logged("Statement 2").await;
        let end = format!(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '{name}' AND wait_event_type = 'Lock'"
        );
        tokio::join!(
            fails_and_removes_nothing(&mut user, &[], "hr"),
            until(async || admin.column(&end).await == json!([true]))
        );
        holder.stop.cancel();
    };
    tokio::join!(holder.sql("LOCK TABLE hr.pay; SELECT pg_sleep(300)"), drop_connection);

    admin.rows(&format!("REVOKE USAGE ON SCHEMA hr FROM {name}")).await;
    fails_and_removes_nothing(&mut user, &[], "hr").await;
    assert_eq!(changes(&mut user, &["public.*"]).await, [""; 0]);
}

#[tokio::test]
async fn d8_tables_that_rights_hide_on_mysql_are_not_removed() {
    let Some(url) = jobgrid_testing::mysql().await else { return };
    let (admin, (mut user, name)) = (Attempt::on(&url), as_user(&url));
    let hr = format!("{name}_hr");
    admin
        .rows(&format!(
        "CREATE USER {name} IDENTIFIED BY 'a-password'; CREATE DATABASE {hr}; CREATE TABLE t (n int COMMENT 'Some');
         CREATE TABLE {hr}.pay (n int, secret int); CREATE TABLE {hr}.staff (n int);
         GRANT SELECT ON {name}.* TO {name}; GRANT SELECT ON {hr}.* TO {name}"
    ))
        .await;
    let both = ["*", &format!("{hr}.*")];
    assert_eq!(succeeded(crawl(&mut user, &both).await)["tables"], 3);
    assert_eq!(shape(&user, "t").columns[0].comment.as_deref(), Some("Some"));
    assert_eq!(changes(&mut user, &[]).await, [""; 0]);

    admin.rows(&format!("REVOKE SELECT ON {hr}.* FROM {name}")).await;
    fails_and_removes_nothing(&mut user, &both, &hr).await;
    fails_and_removes_nothing(&mut user, &["*.*"], &hr).await;
    admin.rows(&format!("GRANT SELECT ON {hr}.staff TO {name}; GRANT SELECT (n) ON {hr}.pay TO {name}")).await;
    fails_and_removes_nothing(&mut user, &both, &hr).await;
    fails_and_removes_nothing(&mut user, &[&format!("{hr}.pay")], &hr).await;
    assert_eq!(changes(&mut user, &[&format!("{hr}.staff")]).await, [""; 0]);
}

#[tokio::test]
async fn a_view_is_reported_as_a_view() {
    let mut attempt = Attempt::on_new(Sqlite).await.unwrap();
    attempt.rows("CREATE TABLE t (n int); CREATE VIEW old AS SELECT 1 AS n").await;
    crawl(&mut attempt, &[]).await;
    attempt.rows("CREATE TABLE u (n int); CREATE VIEW v AS SELECT n FROM t; DROP VIEW old").await;
    let changes = crawl(&mut attempt, &[]).await.findings.crawl.unwrap().changes;
    let words: Vec<_> = changes.iter().map(|change| change.in_words().0).collect();
    assert_eq!(words, ["Table added", "View added", "View removed"]);
}
