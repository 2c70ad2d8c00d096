//! Every table and column, found without the help of the code under test.

use std::{collections::BTreeMap, fs, path::Path};

use sqlx::{AnyConnection, AssertSqlSafe, Connection, Executor};

use super::{command, contents};
use crate::support::succeeded;

/// Past 32 bits, and more than one statement inserts.
const IDS: std::ops::RangeInclusive<i64> = 5_000_000_000..=5_000_000_100;
/// Tables that hold no rows of a backup. The tests of moves cover the files.
const NOT_COPIED: [&str; 4] = ["_sqlx_migrations", "sqlite_sequence", "file_chunks", "errands"];

/// By table: each column's name and type, and whether it may be null.
type Layout = BTreeMap<String, Vec<(String, String, i64)>>;

pub(super) async fn connect(folder: &Path, database_url: Option<&String>) -> AnyConnection {
    sqlx::any::install_default_drivers();
    let file = format!("sqlite://{}/jobgrid.db?mode=rwc", folder.display());
    AnyConnection::connect(database_url.unwrap_or(&file)).await.unwrap()
}

pub(super) async fn texts(on: &mut AnyConnection, select: &str) -> Vec<String> {
    sqlx::query_scalar(AssertSqlSafe(select.to_owned())).fetch_all(on).await.unwrap()
}

/// A SQLite database after that many migrations, with rows in every table. The last row of each is deleted again.
pub(super) async fn filled(folder: &Path, migrations: usize) -> (AnyConnection, Layout) {
    fs::create_dir(folder).unwrap();
    let mut on = connect(folder, None).await;
    on.execute("PRAGMA foreign_keys = OFF; BEGIN; CREATE TABLE _sqlx_migrations (version BIGINT)").await.unwrap();
    let files = contents(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../migrations"));
    for (version, text) in (1..).zip(files.into_values().take(migrations)) {
        let text = String::from_utf8(text).unwrap().replace("IDENTITY_KEY", "INTEGER PRIMARY KEY AUTOINCREMENT");
        on.execute(AssertSqlSafe(format!("{text}\nINSERT INTO _sqlx_migrations VALUES ({version})"))).await.unwrap();
    }
    let mut layout = Layout::new();
    for table in texts(&mut on, "SELECT name FROM sqlite_master WHERE type = 'table'").await {
        let select = sqlx::query_as("SELECT name, type, NOT (\"notnull\" OR pk) FROM pragma_table_info($1)");
        layout.insert(table.clone(), select.bind(table).fetch_all(&mut on).await.unwrap());
    }
    layout.retain(|table, _| !NOT_COPIED.contains(&table.as_str()));
    for (table, columns) in &layout {
        let ids = if table == "jobgrid_installation" { *IDS.start()..=IDS.start() + 1 } else { IDS };
        for id in ids {
            let value = |(name, kind, may_be_null): &(String, String, i64)| match kind.as_str() {
                _ if *may_be_null == 1 && id % 3 == 0 => "NULL".to_owned(),
                "TEXT" => format!("'[\"{name} é😀 '' $1 ? \\\\\",\r\n\t{id}]'"),
                "BIGINT" | "INTEGER" => id.to_string(),
                other => panic!("backups don't carry {table}.{name}, of the type {other}"),
            };
            let values: Vec<String> = columns.iter().map(value).collect();
            on.execute(AssertSqlSafe(format!("INSERT INTO {table} VALUES ({})", values.join(", ")))).await.unwrap();
        }
        on.execute(AssertSqlSafe(format!("DELETE FROM {table} WHERE rowid = last_insert_rowid()"))).await.unwrap();
    }
    on.execute("DELETE FROM items WHERE name = 'Hourly'; COMMIT").await.unwrap();
    (on, layout)
}

/// Without the audit trail's entries for restores.
async fn rows(on: &mut AnyConnection, layout: &Layout) -> BTreeMap<String, Vec<String>> {
    let mut rows = BTreeMap::new();
    for (table, columns) in layout {
        let cells: Vec<String> =
            columns.iter().map(|(name, ..)| format!("coalesce(CAST({name} AS TEXT), '∅')")).collect();
        let mut found = texts(on, &format!("SELECT {} FROM {table}", cells.join(" || '|' || "))).await;
        found.retain(|row| !row.contains("|restore|backup|"));
        found.sort();
        assert!(!found.is_empty(), "{table}");
        rows.insert(table.clone(), found);
    }
    rows
}

#[tokio::test]
async fn every_row_of_every_table_and_the_next_ids_survive_in_every_direction() {
    let (first, second) = (jobgrid_testing::postgres().await, jobgrid_testing::postgres().await);
    let folder = tempfile::tempdir().unwrap();
    let (mut original, layout) = filled(&folder.path().join("0"), usize::MAX).await;
    let expected = rows(&mut original, &layout).await;
    let numbered = texts(&mut original, "SELECT name FROM sqlite_sequence").await;

    let mut from = None;
    for (hop, to) in (1..).zip([None, first.as_ref(), second.as_ref(), None]) {
        succeeded(&command(folder.path(), &format!("backup b --data {}", hop - 1), from));
        succeeded(&command(folder.path(), &format!("restore b --data {hop}"), to));
        let mut restored = connect(&folder.path().join(hop.to_string()), to).await;
        for (table, found) in rows(&mut restored, &layout).await {
            assert_eq!(found, expected[&table], "{table}, from {from:?} to {to:?}");
        }
        for table in &numbered {
            let next = match to {
                Some(_) => format!("SELECT nextval(pg_get_serial_sequence('{table}', 'id'))::text"),
                None => format!("SELECT CAST(seq + 1 AS TEXT) FROM sqlite_sequence WHERE name = '{table}'"),
            };
            assert!(texts(&mut restored, &next).await[0].parse::<i64>().unwrap() > *IDS.end(), "{table}");
        }
        from = to;
    }

    let is_sealed = |(_, column): &(&str, &str)| column.starts_with("sealed");
    let columns = layout.iter().flat_map(|(table, columns)| columns.iter().map(move |(name, ..)| (&**table, &**name)));
    assert_eq!(columns.filter(is_sealed).collect::<Vec<_>>(), jobgrid_store::SEALED_COLUMNS, "rotation covers each");
}

#[tokio::test]
async fn an_older_jobgrids_data_is_backed_up_untouched_and_restored_through_the_migrations() {
    let folder = tempfile::tempdir().unwrap();
    let (mut old, layout) = filled(&folder.path().join("old"), 5).await;
    let expected = rows(&mut old, &layout).await;
    let before = contents(&folder.path().join("old"));
    succeeded(&command(folder.path(), "backup b --data old", None));
    assert!(contents(&folder.path().join("old")) == before);

    for (data, to) in [("a", None), ("c", jobgrid_testing::postgres().await)] {
        succeeded(&command(folder.path(), &format!("restore b --data {data}"), to.as_ref()));
        let mut restored = connect(&folder.path().join(data), to.as_ref()).await;
        let mut found = rows(&mut restored, &layout).await;
        // A later migration adds this row.
        let items = found.get_mut("items").unwrap();
        items.remove(items.iter().position(|row| row.contains("Monday to Friday")).unwrap());
        assert_eq!(found, expected);
        let refusal = command(folder.path(), &format!("token create nobody --data {data}"), to.as_ref()).stderr;
        assert!(String::from_utf8_lossy(&refusal).contains("no user named"), "it opens as any other database");
    }
}

#[tokio::test]
async fn an_upgrade_keeps_the_loops_and_the_subjects_that_are_under_way() {
    let folder = tempfile::tempdir().unwrap();
    let (mut old, _) = filled(&folder.path().join("old"), 10).await;
    let id = IDS.start();
    let changes = format!(
        "UPDATE runs SET idempotency_key = 'dlv_1f_34 in the loop of 56' WHERE id = {id};
         UPDATE automations SET enabled = 1;
         UPDATE automation_conditions SET service = 'queue', item = 'orders'"
    );
    old.execute(AssertSqlSafe(changes)).await.unwrap();
    succeeded(&command(folder.path(), "backup b --data old", None));
    for (data, to) in [("a", None), ("c", jobgrid_testing::postgres().await)] {
        succeeded(&command(folder.path(), &format!("restore b --data {data}"), to.as_ref()));
        let mut new = connect(&folder.path().join(data), to.as_ref()).await;
        let turns =
            "SELECT idempotency_key || ' ' || mark FROM loop_turns JOIN runs ON id = turn AND chain_marks = mark";
        assert_eq!(texts(&mut new, turns).await, [format!("dlv_1f_34 w{id}=56")]);
        assert_eq!(texts(&mut new, "SELECT subject || ' ' || hearing FROM queue_subjects").await, ["orders waiting"]);
    }
}
