use jobgrid_model::{
    Pins, RunId, Workflow,
    api::{CatalogFilter, CatalogTable, SaveQuery},
    catalog::*,
};
use jobgrid_store::{Batch, Publication, StepFindings, Store, StoreError};
use serde_json::json;

use crate::fixture::{Fixture, all, at, workflow};

crate::on_both!(
    a_crawl_is_recalled_searched_and_followed_by_its_changes,
    all_of_many_tables_are_recalled_and_named,
    a_profile_needs_no_crawl_and_leaves_a_history,
    lineage_reaches_three_tables_each_way_and_follows_changes,
    a_frequent_check_hides_no_other_until_that_step_is_gone,
    grants_and_state_are_replaced,
    a_version_pins_its_saved_queries,
);

/// Twice, as after a commit whose answer was lost.
async fn keep(store: &Store, second: i64, findings: Findings) {
    let workflow = store.find_workflow("w").await.unwrap().map(|(id, _)| id).unwrap_or_default();
    let found = StepFindings {
        workflow,
        run: RunId(second),
        step: "a".into(),
        connection: "shop".into(),
        at: at(second),
        findings,
    };
    let batch = Batch { findings: vec![found], ..Default::default() };
    store.commit(&batch).await.unwrap();
    store.commit(&batch).await.unwrap();
}

async fn page(store: &Store, table: &str) -> CatalogTable {
    store.catalog_table("shop", table).await.unwrap().unwrap()
}

fn table(name: &str, column: &str) -> TableShape {
    TableShape {
        name: name.into(),
        columns: vec![ColumnShape { name: column.into(), ..Default::default() }],
        ..Default::default()
    }
}

fn crawled(changed: Vec<TableShape>) -> Findings {
    Findings { crawl: Some(Crawl { changed, ..Default::default() }), ..Default::default() }
}

async fn a_crawl_is_recalled_searched_and_followed_by_its_changes(Fixture { store, .. }: Fixture) {
    assert_eq!(store.crawled_tables("shop").await.unwrap(), None);
    keep(&store, 1, crawled(vec![table("Album", "Title"), table("Track", "Größe")])).await;
    let change = SchemaChange { kind: ChangeKind::TableRemoved, table: "Album".into(), column: None, detail: None };
    let crawl = Crawl { changed: vec![], removed: vec!["Album".into()], changes: vec![change.clone()] };
    keep(&store, 2, Findings { crawl: Some(crawl), ..Default::default() }).await;

    assert_eq!(store.crawled_tables("shop").await.unwrap(), Some(vec![table("Track", "Größe")]));
    assert_eq!(store.table_names("shop").await.unwrap(), ["Track"]);
    let found = async |search: &str| {
        let filter = CatalogFilter { connection: Some("shop".into()), search: Some(search.into()) };
        store.catalog(&filter, &all()).await.unwrap().items.into_iter().map(|entry| entry.name).collect::<Vec<_>>()
    };
    assert_eq!((found("").await, found("GRÖ").await), (vec!["Album".into(), "Track".into()], vec!["Track".into()]));
    let album = page(&store, "album").await;
    assert_eq!((album.entry.removed_at, album.changes.len(), &album.changes[0].change), (Some(at(2)), 1, &change));

    store.delete_connection("shop", "admin").await.unwrap();
    assert!(found("").await.is_empty());
}

async fn all_of_many_tables_are_recalled_and_named(Fixture { store, .. }: Fixture) {
    let tables: Vec<_> = (0..1_001).map(|number| table(&format!("t{number:04}"), "id")).collect();
    keep(&store, 1, crawled(tables.clone())).await;
    let mut recalled = store.crawled_tables("shop").await.unwrap().unwrap();
    recalled.sort_by(|a, b| a.name.cmp(&b.name));
    assert_eq!(recalled, tables);
    assert_eq!(store.table_names("shop").await.unwrap().len(), 1_001);
}

async fn a_profile_needs_no_crawl_and_leaves_a_history(Fixture { store, .. }: Fixture) {
    let profile = |rows| {
        let column = ColumnProfile { top: vec![TopValue { value: json!("x"), count: rows }], ..Default::default() };
        TableProfile { rows, columns: [("Name".to_owned(), column)].into() }
    };
    for rows in 1..=3 {
        keep(
            &store,
            rows as i64,
            Findings { profiles: [("Track".to_owned(), profile(rows))].into(), ..Default::default() },
        )
        .await;
    }
    let track = page(&store, "Track").await;
    assert_eq!((track.profile, track.shape, track.entry.columns[0].name.as_str()), (Some(profile(3)), None, "Name"));
    assert_eq!(track.row_counts.iter().map(|count| count.rows).collect::<Vec<_>>(), [3, 2, 1]);
    assert_eq!(store.profiled_tables("shop").await.unwrap(), ["Track"]);
    assert_eq!(
        store.profile_history("shop", "Track", 2).await.unwrap(),
        [(at(2), profile(2).figures()), (at(3), profile(3).figures())]
    );
    assert_eq!(store.crawled_tables("shop").await.unwrap(), None);
}

async fn lineage_reaches_three_tables_each_way_and_follows_changes(Fixture { store, .. }: Fixture) {
    let query = |n: u64| ParsedQuery {
        origin: QueryOrigin::File,
        name: format!("{n}.sql"),
        fingerprint: String::new(),
        flows: vec![Flow { sources: vec![format!("t{n}")], target: Some(format!("t{}", n + 1)) }],
        calls: n,
        error: None,
    };
    let queries = |changed, removed| Findings {
        queries: Some(QueryChanges { changed, removed }),
        ..crawled(vec![table("t4", "id")])
    };
    let sources = async || page(&store, "t4").await.lineage.into_iter().map(|edge| edge.source).collect::<Vec<_>>();
    keep(&store, 1, queries((0..9).map(query).collect(), vec![])).await;
    assert_eq!(sources().await, ["t1", "t2", "t3", "t4", "t5", "t6"]);
    let uses: Vec<_> =
        page(&store, "t4").await.queries.into_iter().map(|used| (used.query, used.writes, used.calls)).collect();
    assert_eq!(uses, [("4.sql".to_owned(), false, 4), ("3.sql".to_owned(), true, 3)]);

    keep(&store, 2, queries(vec![], vec![(QueryOrigin::File, "2.sql".into())])).await;
    assert_eq!(sources().await, ["t3", "t4", "t5", "t6"]);
    assert_eq!(store.parsed_queries("shop").await.unwrap().len(), 8);
}

async fn grants_and_state_are_replaced(fixture: Fixture) {
    let (id, _) = fixture.publish(&workflow("w", &[])).await;
    let store = fixture.store;
    let access = |table: &str| Access {
        principals: vec![Principal { name: "reader".into(), ..Default::default() }],
        grants: vec![Grant { table: table.into(), principal: "reader".into(), read: true, ..Default::default() }],
    };
    for (second, name) in [(1, "old"), (2, "new")] {
        keep(
            &store,
            second,
            Findings { access: Some(access(name)), state: Some(json!(name)), ..crawled(vec![table(name, "id")]) },
        )
        .await;
    }
    assert_eq!(store.access("shop").await.unwrap(), Some(access("new")));
    assert_eq!((page(&store, "old").await.access, page(&store, "new").await.access), (vec![], access("new").grants));
    assert_eq!(
        (store.step_state(id, "a").await.unwrap(), store.step_state(id, "b").await.unwrap()),
        (json!("new"), json!(null))
    );
}

async fn a_frequent_check_hides_no_other_until_that_step_is_gone(Fixture { store, author, .. }: Fixture) {
    let id = store.create_workflow(&workflow("w", &[]), (&author).into()).await.unwrap();
    let touch = |step: &str| (step.into(), Touch { connection: "shop".into(), table: "track".into(), writes: false });
    let touches = vec![touch("rare"), touch("often")];
    store.publish(id, 1, "admin", &Publication { at: at(0), pins: Pins::default(), touches }).await.unwrap();
    let check = async |step: &str, second: i64, passed: bool| {
        let rule = json!({"check": "sql", "rule": step, "severity": "error", "passed": passed, "checked_rows": 1,
            "failing_rows": 1, "sample": [{"id": 7}]});
        let checks = Some(("Track".into(), vec![serde_json::from_value(rule).unwrap()]));
        let (run, findings) = (RunId(second), Findings { checks, ..Default::default() });
        let found =
            StepFindings { workflow: id, run, step: step.into(), connection: "shop".into(), at: at(second), findings };
        store.commit(&Batch { findings: vec![found], ..Default::default() }).await.unwrap();
    };
    check("rare", 1, false).await;
    for second in 1..=31 {
        check("often", second, true).await;
    }
    let track = page(&store, "Track").await;
    assert_eq!((track.entry.rules_passed, track.entry.rules_failed, track.checks.len()), (1, 1, 31));
    let with_samples = track.checks.iter().filter(|check| !check.rules[0].sample.is_empty());
    assert_eq!(
        with_samples.map(|check| (check.run.0, &*check.rules[0].rule)).collect::<Vec<_>>(),
        [(31, "often"), (1, "rare")]
    );

    store.delete_workflow(id, "admin").await.unwrap();
    check("often", 32, true).await;
    let track = page(&store, "Track").await;
    assert_eq!((track.entry.rules_passed, track.entry.rules_failed, track.checks.len()), (1, 0, 30));
}

async fn a_version_pins_its_saved_queries(Fixture { store, author, .. }: Fixture) {
    let save = async |sql: &str, revision| {
        store
            .save_query("top \"ten\"", &SaveQuery { description: String::new(), sql: sql.into(), revision }, "author")
            .await
    };
    save("SELECT 1", Some(0)).await.unwrap();
    assert!(matches!(save("SELECT 2", Some(0)).await, Err(StoreError::Taken { .. })));
    let mut draft: Workflow = workflow("w", &[]);
    draft.steps[0].with.insert(Pins::QUERY_KEY.into(), "top \"ten\"".into());
    let id = store.create_workflow(&draft, (&author).into()).await.unwrap();
    let publish = async |revision| {
        let touch = Touch { connection: "shop".into(), table: "tr*".into(), writes: false };
        let publication = Publication {
            at: Default::default(),
            pins: store.pins(Some(&draft)).await.unwrap(),
            touches: vec![("a".into(), touch)],
        };
        store.publish(id, revision, "admin", &publication).await
    };
    let first = publish(1).await.unwrap();

    save("SELECT 2", Some(1)).await.unwrap();
    assert!(matches!(save("SELECT 3", Some(1)).await, Err(StoreError::Stale)));
    assert!(store.workflow_detail(id, &author).await.unwrap().unpublished_changes);
    assert!(matches!(publish(1).await, Err(StoreError::Stale)));
    let second = publish(2).await.unwrap();
    for (version, text) in [(first, "SELECT 1"), (second, "SELECT 2")] {
        assert_eq!(store.version(version).await.unwrap().1.queries["top \"ten\""], text);
    }

    keep(&store, 1, crawled(vec![table("Track", "id"), table("Album", "id")])).await;
    assert_eq!((page(&store, "Track").await.workflows.len(), page(&store, "Album").await.workflows.len()), (1, 0));
}
