//! Which files are tables, and SQL on them.

use std::{fs, os::unix::fs::symlink};

use jobgrid_jobs::{Fence, Source};
use jobgrid_model::{JobType, Status};
use serde_json::json;

use super::{csv, folder, shapes};
use crate::support::{Attempt, failed};

#[tokio::test]
async fn a_folder_or_one_file() {
    let files: [(_, &[u8]); 5] =
        [("a b.tsv", b"x\n1"), ("c.csv", b"y\n"), ("c.json", b"[]"), (".d.csv", b""), ("README.txt", b"")];
    let attempt = folder("", &files);
    assert_eq!(shapes(&attempt).await, ["a b(x integer)", "c.csv(y text)", "c.json()"]);
    let test = async |path: &str| {
        let source = Source::new(&format!("file://{}", attempt.path(path).display()), &Fence::default()).unwrap();
        source.test().await.unwrap_or_else(|error| error.to_string())
    };
    assert_eq!(test("files").await, "A folder with 3 data files");
    assert_eq!(test("files/a%20b.tsv").await, "The file a b.tsv");
    assert!(test("files/README.txt").await.contains("it is empty"));
    assert!(test("nowhere").await.contains("there is no file or folder"));
    let one = Attempt::on(&format!("file://{}", attempt.path("files/c.csv").display()));
    assert_eq!(shapes(&one).await, ["c(y text)"]);
}

#[tokio::test]
async fn jobgrids_own_files_are_neither_read_nor_written() {
    let mut attempt = folder("", &[("key.csv", b"secret\nhunter2\n"), ("t.csv", b"a\n1\n")]);
    let own = attempt.path("files/key.csv");
    symlink(&own, attempt.path("files/link.csv")).unwrap();
    fs::hard_link(&own, attempt.path("files/twin.csv")).unwrap();
    let fence = Fence { files: vec![own.clone()] };
    let source = |path| Source::new(&format!("file://{}", attempt.path(path).display()), &fence);
    assert!(source("files/link.csv").unwrap_err().to_string().contains("Jobgrid's own"));
    let source = source("files").unwrap();
    attempt.other_sources.insert("out".into(), source.clone());
    attempt.source = Some(source);
    assert_eq!(shapes(&attempt).await, ["t(a integer)"]);
    for name in ["key", "link", "twin"] {
        failed(&attempt.sql(&format!("SELECT * FROM {name}")).await, "there is no table");
        let sync = json!({"table": "t", "to": {"connection": "out", "table": name}, "mode": "replace"});
        failed(&attempt.step(JobType::Sync, sync).await, "Jobgrid's own");
    }
    assert_eq!(fs::read_to_string(own).unwrap(), "secret\nhunter2\n");
}

#[tokio::test]
async fn sql_copies_only_the_tables_that_it_names() {
    let files: [(_, &[u8]); 3] = [
        ("Orders.csv", b"who,total\n1,20.00\n"),
        ("people.json", br#"[{"id": 1, "name": "Ann"}]"#),
        ("broken.csv", b""),
    ];
    let attempt = folder("", &files).param("table", "people");
    let query = "WITH broken AS (SELECT * FROM orders)
                 SELECT name, total / 8 AS part FROM broken JOIN {{ params.table | identifier }} ON id = who";
    assert_eq!(attempt.rows(query).await, json!([{"name": "Ann", "part": 2.5}]));
    failed(&attempt.sql("SELECT * FROM order_s").await, "`Orders`");
    failed(&attempt.sql("SELECT cost FROM orders").await, "no such column: cost");
}

#[tokio::test]
async fn sql_keeps_the_digits_of_long_whole_numbers() {
    assert_eq!(csv("a\n123456789012345678901\n").column("SELECT a FROM t").await, json!(["123456789012345678901"]));
}

#[tokio::test]
async fn sql_compares_long_whole_numbers_as_numbers() {
    let sorted = ["-100000000000000000001", "-9", "0", "9", "10", "100000000000000000001", "100000000000000000002"];
    let attempt = csv(&format!("n\n{}\n", [5, 3, 0, 6, 2, 4, 1].map(|at| sorted[at]).join("\n")));
    assert_eq!(attempt.column("SELECT n FROM t ORDER BY n").await, json!(sorted));
    assert_eq!(attempt.column("SELECT n FROM t WHERE n > 9.5 ORDER BY n").await, json!(sorted[4..]));
    assert_eq!(attempt.column("SELECT max(n) FROM t WHERE n < '100000000000000000002'").await, json!([sorted[5]]));
}

#[tokio::test]
async fn sql_that_would_write_is_refused() {
    let attempt = csv("a\n1\n");
    for query in ["DELETE FROM t", "SELECT 1; CREATE TABLE u (a)", "WITH n AS (SELECT 2) INSERT INTO t SELECT * FROM n"]
    {
        failed(&attempt.sql(query).await, "can only read");
    }
}

#[tokio::test]
async fn an_endless_query_on_files_stops() {
    let attempt = csv("a\n1\n");
    let query = "WITH RECURSIVE n AS (SELECT a FROM t UNION ALL SELECT a FROM n) SELECT count(*) FROM n";
    let stop = async {
        attempt.logged("Statement 1").await;
        attempt.stop.cancel();
    };
    assert_eq!(tokio::join!(attempt.sql(query), stop).0.status, Status::Killed);
}

#[tokio::test]
async fn files_are_named_without_being_read() {
    let attempt = folder("", &[("broken.csv", b""), ("orders.csv", b"id\n1\n")]);
    let source = attempt.source.as_ref().unwrap();
    assert_eq!(source.table_names().await.unwrap(), ["broken", "orders"]);
    assert_eq!(source.table("orders").await.unwrap().unwrap().columns[0].name, "id");
}
