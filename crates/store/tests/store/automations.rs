use jobgrid_model::{
    Workflow, WorkflowId,
    api::*,
    catalog::{Findings, Flow, ParsedQuery, QueryChanges, QueryOrigin, Touch},
    chain::{Chain, Member},
    event::{Audience, Event},
};
use jobgrid_store::{Batch, Errand, LoopTurn, Publication, SealedConnection, StepFindings};
use serde_json::{Value, json};

use crate::fixture::{Fixture, all, at, workflow};

crate::on_both!(
    an_event_gives_one_delivery_for_each_automation_that_it_matches,
    a_property_narrows_and_a_dependent_item_stands_in,
    a_renamed_workflow_keeps_its_automations,
    only_an_admin_moves_automations_by_renaming_a_draft,
    automations_follow_the_lineage,
    a_pause_outlasts_the_last_writer,
    connections_and_saved_queries_say_which_properties_they_set,
    a_notice_is_queued_for_whoever_has_them_by_email,
    a_loops_turns_are_counted_once_each,
    how_a_subject_is_heard_is_forgotten_with_its_last_listener,
);

async fn add(fixture: &Fixture, conditions: Value, properties: Value) -> i64 {
    let document = json!({"target": "jobgrid.workflow", "conditions": conditions, "properties": properties});
    let saved = fixture.store.save_automation(None, &serde_json::from_value(document).unwrap(), "admin").await;
    saved.unwrap().unwrap().id.unwrap()
}

/// Oldest first.
async fn events(fixture: &Fixture, automation: i64) -> Vec<Value> {
    let deliveries = fixture.store.automation_deliveries(automation, &all()).await.unwrap().items;
    deliveries.into_iter().rev().map(|delivery| delivery.event.into()).collect()
}

async fn names(fixture: &Fixture) -> Vec<String> {
    let automations = fixture.store.automations(&Default::default(), &all()).await.unwrap().items;
    automations.into_iter().map(|automation| automation.name).collect()
}

async fn an_event_gives_one_delivery_for_each_automation_that_it_matches(fixture: Fixture) {
    let late = |id: &str| json!({"service": "dataset", "action": "late", "id": id});
    let both = add(&fixture, json!([late("a"), late("*")]), json!({})).await;
    let (other, paused) =
        (add(&fixture, json!([late("b")]), json!({})).await, add(&fixture, json!([late("a")]), json!({})).await);
    let watcher = add(&fixture, json!([{"service": "automation", "action": "update", "id": "*"}]), json!({})).await;
    fixture.store.enable_automation(paused, false, "admin").await.unwrap();
    let event = Event::new(at(0), Service::Dataset, "late", "a").once("a is late");
    for event in [event.clone(), event, Event::new(at(0), Service::Table, "late", "a")] {
        fixture.store.record(event).await.unwrap();
    }

    for (automation, count) in [(both, 1), (other, 0), (paused, 0)] {
        assert_eq!(events(&fixture, automation).await.len(), count);
    }
    assert_eq!(events(&fixture, watcher).await[0]["data"], json!({"enabled": false}));
    let about_b =
        AutomationFilter { service: Some(Service::Dataset), item: Some("b".into()), search: Some("LATE".into()) };
    let listed = fixture.store.automations(&about_b, &all()).await.unwrap().items;
    assert_eq!(
        listed.iter().map(|it| (it.id, it.last_delivery.is_some())).collect::<Vec<_>>(),
        [(Some(other), false), (Some(both), true)]
    );

    fixture.store.delete_old_deliveries(at(1)).await.unwrap();
    assert_eq!(events(&fixture, both).await.len(), 1, "it is still to be made");
    assert!(fixture.store.delete_automation(both, "admin").await.unwrap());
    assert_eq!(
        fixture.store.delivery_lanes().await.unwrap().iter().map(|(lane, _)| *lane).collect::<Vec<_>>(),
        [watcher]
    );
}

async fn a_property_narrows_and_a_dependent_item_stands_in(fixture: Fixture) {
    let save = async |name: &str, description: &str, domain: &str| {
        let package = Package { name: name.into(), description: description.into(), domain: domain.into() };
        fixture.store.save_item(&package, "admin").await.unwrap();
    };
    save("Sales", "", "General").await;
    save("Reports", "For the board", "General").await;
    let condition = json!([{"service": "package", "action": "update", "id": "Sales", "did": "Reports"}]);
    let automation = add(&fixture, condition, json!({"@propertyName": "domain", "@propertyValue": "Finance"})).await;
    save("Sales", "", "Retail").await;
    save("Sales", "", "Finance").await;
    save("Sales", "Only the description changes", "Finance").await;

    let [event] = &events(&fixture, automation).await[..] else { panic!("one delivery") };
    assert_eq!((&event["id"], &event["data"]["description"]), (&json!("Reports"), &json!("For the board")));
    assert_eq!(event["cause"], json!({"id": "Sales", "data": {"domain": "Finance"}}));
}

async fn a_renamed_workflow_keeps_its_automations(fixture: Fixture) {
    let store = &fixture.store;
    let (id, _) = fixture.publish(&workflow("old", &[])).await;
    let automation =
        add(&fixture, json!([{"service": "workflow", "action": "rename", "id": "old"}]), json!({"workflow": "old"}))
            .await;
    store.save_draft(id, None, &workflow("new", &[]), (&fixture.author).into()).await.unwrap();
    assert_eq!(names(&fixture).await, ["When 'new' is renamed, run 'new'"]);
    assert_eq!(store.automation(automation).await.unwrap().unwrap().owner, "admin");
    assert_eq!(events(&fixture, automation).await[0]["data"]["from"], "old");

    store.delete_workflow(id, "admin").await.unwrap();
    for service in Service::ALL {
        let names = store.names_to_pick(*service).await.unwrap();
        assert_eq!(names == ["admin", "author", "viewer"], *service == Service::User);
        assert!(!names.contains(&"new".to_owned()));
    }
    let draft = store.create_workflow(&workflow("new", &[]), (&fixture.viewer).into()).await.unwrap();
    store.save_draft(draft, None, &workflow("mine", &[]), (&fixture.viewer).into()).await.unwrap();
    assert_eq!(names(&fixture).await, ["When 'new' is renamed, run 'new'"]);
}

async fn only_an_admin_moves_automations_by_renaming_a_draft(fixture: Fixture) {
    let store = &fixture.store;
    add(&fixture, json!([{"service": "workflow", "action": "success", "id": "future"}]), json!({"workflow": "w"}))
        .await;
    for (renamer, to, named) in [(&fixture.author, "mine", "future"), (&fixture.admin, "ours", "ours")] {
        let draft = store.create_workflow(&workflow("future", &[]), (&fixture.author).into()).await.unwrap();
        store.save_draft(draft, None, &workflow(to, &[]), renamer.into()).await.unwrap();
        assert_eq!(names(&fixture).await, [format!("When '{named}' is successful, run 'w'")]);
    }
}

fn touching(reads: &[&str], writes: &[&str]) -> Publication {
    let touch =
        |table: &&str, writes| ("a".to_owned(), Touch { connection: "shop".into(), table: table.to_string(), writes });
    let touches = reads.iter().map(|it| touch(it, false)).chain(writes.iter().map(|it| touch(it, true))).collect();
    Publication { touches, ..Publication::default() }
}

async fn automations_follow_the_lineage(fixture: Fixture) {
    let store = &fixture.store;
    let publish = async |workflow: &Workflow, publication: Publication| -> WorkflowId {
        let id = store.create_workflow(workflow, (&fixture.author).into()).await.unwrap();
        store.publish(id, 1, "admin", &publication).await.unwrap();
        id
    };
    let mut report = workflow("report", &[]);
    report.triggers.inputs_change = true;
    let follower = publish(&report, touching(&["Sales", "top_customers", "report"], &["report"])).await;
    assert!(names(&fixture).await.is_empty());
    let load = publish(&workflow("load", &[]), touching(&[], &["sal*"])).await;
    let crm = publish(&workflow("crm", &[]), touching(&["Sales"], &["customers"])).await;
    assert_eq!(names(&fixture).await, ["When 'load' is successful, run 'report'"]);
    store.enable_automation(1, false, "admin").await.unwrap();

    let flows = vec![Flow { target: Some("top_customers".into()), sources: vec!["Customers".into()] }];
    let view = ParsedQuery {
        origin: QueryOrigin::View,
        name: "top_customers".into(),
        fingerprint: "1".into(),
        flows,
        calls: 1,
        error: None,
    };
    let findings =
        Findings { queries: Some(QueryChanges { changed: vec![view], ..Default::default() }), ..Default::default() };
    let findings = StepFindings {
        workflow: crm,
        run: Default::default(),
        step: "a".into(),
        connection: "shop".into(),
        at: at(0),
        findings,
    };
    store.commit(&Batch { findings: vec![findings], ..Batch::default() }).await.unwrap();
    store.save_draft(load, None, &workflow("sales", &[]), (&fixture.admin).into()).await.unwrap();
    assert_eq!(names(&fixture).await, ["When 'crm' is successful or 'sales' is successful, run 'report'"]);
    let managed = store.automation(1).await.unwrap().unwrap();
    assert!(managed.managed && !managed.enabled);

    store.delete_workflow(crm, "admin").await.unwrap();
    assert_eq!(names(&fixture).await, ["When 'sales' is successful, run 'report'"]);
    store.roll_back(follower, 1, &workflow("report", &[]), "admin", &touching(&["Sales"], &[])).await.unwrap();
    assert!(names(&fixture).await.is_empty());
}

async fn a_pause_outlasts_the_last_writer(fixture: Fixture) {
    let store = &fixture.store;
    let mut report = workflow("report", &[]);
    report.triggers.inputs_change = true;
    let follower = store.create_workflow(&report, (&fixture.author).into()).await.unwrap();
    store.publish(follower, 1, "admin", &touching(&["sales"], &[])).await.unwrap();
    for (writer, enabled) in [("first", true), ("second", false), ("third", true)] {
        let load = store.create_workflow(&workflow(writer, &[]), (&fixture.author).into()).await.unwrap();
        store.publish(load, 1, "admin", &touching(&[], &["sales"])).await.unwrap();
        let managed = store.automations(&Default::default(), &all()).await.unwrap().items.remove(0);
        assert_eq!(managed.enabled, enabled);
        store.enable_automation(managed.id.unwrap(), !enabled, "admin").await.unwrap();
        store.delete_workflow(load, "admin").await.unwrap();
        assert!(names(&fixture).await.is_empty());
        store.roll_back(follower, 1, &report, "admin", &touching(&["sales"], &[])).await.unwrap();
    }
}

async fn connections_and_saved_queries_say_which_properties_they_set(fixture: Fixture) {
    let store = &fixture.store;
    let sets =
        |service: &str, name: &str| json!({"service": service, "action": "update", "id": "*", "@propertyName": name});
    let conditions = json!([sets("connection", "max_steps"), sets("connection", "url"), sets("query", "sql")]);
    let automation = add(&fixture, conditions, json!({})).await;

    let details = ConnectionDetails {
        kind: ConnectionKind::Sqlite,
        description: String::new(),
        holds_uploads: false,
        max_steps: 1,
        has_test_url: false,
        users: Vec::new(),
        updated_at: at(0),
    };
    let mut shop = SealedConnection { name: "shop".into(), details, sealed_url: "a".into(), sealed_test_url: None };
    store.add_connection(&shop, "admin").await.unwrap();
    shop.details.description = "The shop".into();
    for (max_steps, url) in [(1, "a"), (2, "a"), (2, "b")] {
        (shop.details.max_steps, shop.sealed_url) = (max_steps, url.to_owned());
        store.replace_connection(&shop, "Changed", "admin").await.unwrap();
    }
    for (description, sql) in [("", "SELECT 1"), ("One", "SELECT 1"), ("Two", "SELECT 2")] {
        let query = SaveQuery { description: description.into(), sql: sql.into(), revision: None };
        store.save_query("top", &query, "admin").await.unwrap();
    }
    let data: Vec<Value> = events(&fixture, automation).await.iter().map(|event| event["data"].clone()).collect();
    assert_eq!(data, [json!({"max_steps": 2}), json!({"url": null}), json!({"description": "Two", "sql": null})]);
}

async fn a_notice_is_queued_for_whoever_has_them_by_email(fixture: Fixture) {
    let store = &fixture.store;
    let choice = EmailChoice { address: "v@example.com".into(), notices: true, available: false };
    store.choose_email(&fixture.viewer, &choice).await.unwrap();
    let event = Event::new(at(0), Service::Dataset, "late", "a").with("rows", 3);
    store
        .record(event.telling(Audience::Named(vec!["viewer".into(), "author".into()]), NoticeKind::Alert))
        .await
        .unwrap();

    let [(lane, _)] = store.delivery_lanes().await.unwrap()[..] else { panic!("one lane") };
    let due = store.next_due_delivery(lane, at(0)).await.unwrap().unwrap();
    assert!(matches!(due.errand, Errand::Notice { address, .. } if address == choice.address));
    assert!(!due.delivery.event.contains_key("data"));
}

async fn a_loops_turns_are_counted_once_each(fixture: Fixture) {
    let (store, mark) = (&fixture.store, Chain::read("1;a1=1").mark_of(Member::Automation(1)).unwrap());
    let turn = |id: i64| LoopTurn { mark, id, at: at(id) };
    for _ in 0..2 {
        store.commit(&Batch { turns: vec![turn(2)], ..Batch::default() }).await.unwrap();
    }
    for (id, is_taken) in [(3, true), (4, false), (3, true), (4, false)] {
        assert_eq!(store.take_turn(&turn(id), 2).await.unwrap(), is_taken);
    }
    for (cutoff, turns) in [(3, 2), (4, 0)] {
        store.delete_old_loops(at(cutoff)).await.unwrap();
        assert_eq!(store.turns_of_loop(mark).await.unwrap(), turns);
    }
}

async fn how_a_subject_is_heard_is_forgotten_with_its_last_listener(fixture: Fixture) {
    let (store, orders) = (&fixture.store, json!([{"service": "queue", "action": "message", "id": "orders"}]));
    let (first, second) = (add(&fixture, orders.clone(), json!({})).await, add(&fixture, orders, json!({})).await);
    let subject = async || store.queue_subjects(Some(second)).await.unwrap().remove(0);
    store.note_hearing(&subject().await, Hearing::Stream, "nats://here").await.unwrap();
    store.delete_automation(first, "admin").await.unwrap();
    let before = subject().await;
    assert_eq!(before.hearing, Hearing::Stream);

    for enabled in [false, true] {
        store.enable_automation(second, enabled, "admin").await.unwrap();
    }
    store.note_hearing(&before, Hearing::Waiting, "nats://here").await.unwrap();
    assert_eq!(subject().await.hearing, Hearing::NotYet);
}
