use jobgrid_model::{Role, Status};
use jobgrid_store::AccountChange;

use super::*;

/// Its one step tells the viewer its parameter and the event's ID.
fn echo(name: &str) -> String {
    format!(
        "name: {name}\nconcurrency: wait\nparams: {{n: 0}}
steps: [{{id: say, type: alert, with: {{to: [viewer], message: '{{{{ params.n }}}} {{{{ event.id }}}}'}}}}]"
    )
}

async fn ended_runs(rig: &Rig, count: usize) -> Vec<Run> {
    rig.until(async || {
        Some(rig.runs().await).filter(|runs| runs.len() >= count && runs.iter().all(|run| run.status.has_ended()))
    })
    .await
}

#[tokio::test]
async fn e1_a_loop_is_stopped_at_the_limit_and_reported() {
    let rig = Rig::start(NOW).await;
    for name in ["a", "b", "other"] {
        rig.deploy(&echo(name)).await;
    }
    let first = automate(&rig, when("workflow", "success", "a"), "workflow", json!({"workflow": "b"})).await;
    let second = automate(&rig, when("workflow", "success", "b"), "workflow", json!({"workflow": "a"})).await;
    for name in ["a", "other"] {
        automate(&rig, when("dataset", "complete", name), "workflow", json!({"workflow": name})).await;
    }
    raise(&rig, "complete", "a", json!({})).await;

    let stopped = after_attempts(&rig, second, 5).await.pop().unwrap();
    assert_eq!(stopped.outcome, AutomationOutcome::Failed);
    assert!(stopped.attempts[0].result.contains("limit of 10"), "{stopped:?}");
    assert_eq!(after_attempts(&rig, first, 5).await.len(), 5);
    assert_eq!(rig.runs().await.len(), limits::CHAIN as usize);
    let report = rig.notices("admin").await.pop().unwrap();
    assert_eq!((report.kind, report.item), (NoticeKind::Automation, second.to_string()));

    raise(&rig, "complete", "other", json!({})).await;
    assert_eq!(ended_runs(&rig, 11).await[10].status, Status::Success);
}

#[tokio::test]
async fn e2_ten_events_start_ten_runs_each_with_its_own_payload() {
    let rig = Rig::start(NOW).await;
    rig.deploy(&echo("load")).await;
    let starts = json!({"workflow": "load", "params": {"n": "{{ event.n }}"}});
    automate(&rig, when("dataset", "complete", "*"), "workflow", starts.clone()).await;
    let broken = automate(&rig, when("dataset", "missing", "*"), "workflow", starts).await;
    let names: Vec<String> = (0..10).map(|n| format!("set{n}")).collect();
    futures::future::join_all(names.iter().enumerate().map(|(n, name)| raise(&rig, "complete", name, json!({"n": n}))))
        .await;

    let runs = ended_runs(&rig, 10).await;
    assert!(
        runs.iter()
            .all(|run| (run.status, run.method, &*run.executed_by) == (Status::Success, Method::Automation, "admin"))
    );
    let mut said: Vec<String> = rig.notices("viewer").await.into_iter().filter_map(|notice| notice.message).collect();
    said.sort();
    assert_eq!(said, (0..10).map(|n| format!("{n} set{n}")).collect::<Vec<_>>());
    assert!(after_attempts(&rig, broken, 0).await.is_empty());
}

#[tokio::test]
async fn e3_only_later_events_fire() {
    let rig = Rig::start(NOW).await;
    for n in 1..=5 {
        raise(&rig, "complete", "rates", json!({"n": n})).await;
    }
    rig.deploy(&echo("load")).await;
    let starts = json!({"workflow": "load", "params": {"n": "{{ event.data.n }}"}});
    let automation = automate(&rig, when("dataset", "complete", "rates"), "workflow", starts).await;
    raise(&rig, "complete", "rates", json!({"n": 6, "ondate": "2027-02-26"})).await;

    let deliveries = after_attempts(&rig, automation, 1).await;
    let runs = ended_runs(&rig, 1).await;
    assert_eq!((deliveries.len(), runs.len(), deliveries[0].run), (1, 1, Some(runs[0].id)));
    assert_eq!(runs[0].date.to_string(), "2027-02-26");
    assert_eq!(rig.notices("viewer").await[0].message.as_deref(), Some("6 rates"));
}

#[tokio::test]
async fn a_delivery_that_is_made_again_after_a_crash_starts_no_second_run() {
    let mut rig = Rig::start(NOW).await;
    let workflow = rig.deploy(&echo("load")).await;
    let automation =
        automate(&rig, when("dataset", "complete", "rates"), "workflow", json!({"workflow": "load"})).await;
    raise(&rig, "complete", "rates", json!({})).await;
    let delivery = after_attempts(&rig, automation, 1).await.remove(0);

    // As if the server had died between starting the run and noting that.
    rig.engine.shut_down().await;
    let due = jobgrid_store::DueDelivery {
        delivery,
        errand: jobgrid_store::Errand::Gone,
        chain: Default::default(),
        tries: 0,
        transformer: None,
        reached: Vec::new(),
    };
    let (attempt, retry_at) = (due.delivery.attempts[0].clone(), Some(rig.engine.now()));
    let unsettled =
        jobgrid_store::Settlement { outcome: AutomationOutcome::Pending, attempt, retry_at, run: None, event: None };
    rig.store.settle_delivery(&due, &unsettled).await.unwrap();
    rig.restart_at(rig.engine.now()).await;

    let again = after_attempts(&rig, automation, 3).await.remove(0);
    assert_eq!((again.outcome, again.run), (AutomationOutcome::Delivered, due.delivery.run));
    assert_eq!(rig.runs().await.iter().map(|run| run.job_id).collect::<Vec<_>>(), [workflow]);
}

#[tokio::test]
async fn a_paused_workflow_is_not_started_until_the_delivery_is_tried_again() {
    let rig = Rig::start(NOW).await;
    let workflow = rig.deploy(&echo("load")).await;
    rig.store.set_paused(workflow, true, "admin").await.unwrap();
    let automation =
        automate(&rig, when("dataset", "complete", "rates"), "workflow", json!({"workflow": "load"})).await;
    raise(&rig, "complete", "rates", json!({})).await;

    let skipped = after_attempts(&rig, automation, 1).await.remove(0);
    assert_eq!(
        (skipped.outcome, &*skipped.attempts[0].result),
        (AutomationOutcome::Skipped, "workflow `load` is paused, by admin")
    );
    assert!(rig.runs().await.is_empty() && automation_notices(&rig, "admin").await.is_empty());

    rig.store.set_paused(workflow, false, "admin").await.unwrap();
    let again = rig.engine.redeliver(automation, skipped.id, "admin").await.unwrap().unwrap();
    assert_eq!((again.outcome, again.key), (AutomationOutcome::Delivered, skipped.key));
    assert!(rig.engine.redeliver(automation, skipped.id, "admin").await.is_err());
}

#[tokio::test]
async fn it_acts_with_the_rights_that_its_owner_has_when_it_fires() {
    let rig = Rig::start(NOW).await;
    rig.deploy(&echo("load")).await;
    let automation =
        automate(&rig, when("dataset", "complete", "rates"), "workflow", json!({"workflow": "load"})).await;
    rig.store.add_user("second", Role::Admin, "hash", "admin").await.unwrap();
    let demotion = AccountChange { role: Some(Role::Author), ..Default::default() };
    rig.store.change_account(rig.admin.id, demotion, "second").await.unwrap();
    raise(&rig, "complete", "rates", json!({})).await;
    assert_eq!(after_attempts(&rig, automation, 1).await[0].outcome, AutomationOutcome::Failed);
    assert!(automation_notices(&rig, "second").await[0].contains("its owner, admin, is no longer an admin"));

    let stored = rig.store.automation(automation).await.unwrap().unwrap();
    rig.engine.save_automation(Some(&stored), stored.clone(), "second").await.unwrap();
    raise(&rig, "complete", "rates", json!({})).await;
    assert_eq!(ended_runs(&rig, 1).await[0].executed_by, "second");
}

#[tokio::test]
async fn the_inbox_target_tells_the_named_users_once() {
    let rig = Rig::start(NOW).await;
    let plain = automate(&rig, when("dataset", "late", "rates"), "inbox", json!({})).await;
    let worded = json!({"to": "Author, viewer", "message": "{{ event.id }}: {{ event.note }}"});
    let worded = automate(&rig, when("dataset", "late", "rates"), "inbox", worded).await;
    raise(&rig, "late", "rates", json!({"note": "{{ event.id }}"})).await;
    after_attempts(&rig, plain, 1).await;
    after_attempts(&rig, worded, 1).await;
    assert_eq!(automation_notices(&rig, "admin").await, ["Dataset 'rates' is late."]);
    for user in ["author", "viewer"] {
        assert_eq!(automation_notices(&rig, user).await, ["rates: {{ event.id }}"]);
    }
}

#[tokio::test]
async fn e1_a_loop_that_branches_is_reported_once_an_hour() {
    let rig = Rig::start(NOW).await;
    rig.deploy(&echo("f")).await;
    let conditions =
        json!([when("workflow", "run", "f"), when("workflow", "success", "f"), when("dataset", "late", "a")]);
    let automation = automate(&rig, conditions, "workflow", json!({"workflow": "f"})).await;
    raise(&rig, "late", "a", json!({CHAIN: limits::CHAIN - 2})).await;
    let deliveries = after_attempts(&rig, automation, 7).await;
    assert_eq!(deliveries.iter().filter(|delivery| delivery.outcome == AutomationOutcome::Failed).count(), 4);
    assert_eq!(automation_notices(&rig, "admin").await.len(), 1);

    rig.move_to(rig.engine.now() + chrono::TimeDelta::hours(1)).await;
    raise(&rig, "late", "a", json!({CHAIN: limits::CHAIN})).await;
    after_attempts(&rig, automation, 8).await;
    assert_eq!(automation_notices(&rig, "admin").await.len(), 2);
}

#[tokio::test]
async fn e1_a_loop_that_branches_ends_after_a_hundred_runs() {
    let rig = Rig::start(NOW).await;
    rig.deploy(&echo("f")).await;
    let conditions =
        json!([when("workflow", "run", "f"), when("workflow", "success", "f"), when("dataset", "late", "a")]);
    let automation = automate(&rig, conditions, "workflow", json!({"workflow": "f"})).await;
    raise(&rig, "late", "a", json!({})).await;
    let runs = 1 + limits::LOOP_TURNS;
    rig.until(async || (rig.store.last_run_id().await.unwrap().0 >= runs as i64).then_some(())).await;
    after_attempts(&rig, automation, 1 + 2 * runs).await;
    assert_eq!(rig.runs().await.len(), runs);
    let [report] = &automation_notices(&rig, "admin").await[..] else { panic!("one report") };
    assert!(report.contains("limit of 100 runs of `f`"), "{report}");

    raise(&rig, "late", "a", json!({CHAIN: limits::CHAIN - 2})).await;
    after_attempts(&rig, automation, 1 + 2 * runs + 7).await;
    assert_eq!(rig.runs().await.len(), runs + 3, "another loop has a count of its own");
}
