use jobgrid_model::{
    BackfillId, RunId, Schedule, Status, Workflow,
    api::*,
    record::{BackfillRecord, Occasion, RunOrigin, RunRecord, TickRecord},
};
use jobgrid_store::Batch;

use crate::fixture::{Fixture, all, at, run, workflow};

crate::on_both!(
    a_schedule_goes_on_from_its_last_tick,
    a_backfill_counts_its_runs,
    r10_pruning_goes_through_many_runs_and_leaves_the_live_ones,
    steps_are_found_by_their_names,
);

async fn a_schedule_goes_on_from_its_last_tick(fixture: Fixture) {
    let schedule = Schedule { catchup: true, ..Schedule::new("@hourly") };
    let published = fixture.publish(&Workflow { schedule: Some(schedule.clone()), ..workflow("w", &[]) }).await;
    let (store, id) = (fixture.store, published.0);
    let tick = |second| TickRecord {
        workflow: id,
        at: at(second),
        date: at(0).date_naive(),
        outcome: TickOutcome::Started,
        reason: None,
    };
    let plain = run(1, published, Status::Success);
    let runs = vec![RunRecord { origin: RunOrigin { tick: Some(at(2)), ..(*plain.origin).clone() }.into(), ..plain }];
    let batch = Batch { runs, ticks: vec![tick(1), tick(2)], ..Default::default() };
    store.commit(&batch).await.unwrap();
    store.commit(&batch).await.unwrap();
    store.set_paused(id, true, "admin").await.unwrap();

    let record = store.schedules(None).await.unwrap().remove(0);
    assert_eq!((record.schedule, record.recorded_through, record.paused_by), (schedule, at(2), Some("admin".into())));
    let ticks = store.ticks(id, &TickFilter::default(), &all()).await.unwrap().items;
    assert_eq!(ticks.iter().map(|tick| tick.run).collect::<Vec<_>>(), [Some(RunId(1)), None]);
    assert_eq!(store.visible_schedules(&fixture.admin).await.unwrap().len(), 1);
    assert!(store.visible_schedules(&fixture.viewer).await.unwrap().is_empty());
    store.delete_old_ticks(at(10)).await.unwrap();
    assert_eq!(store.ticks(id, &TickFilter::default(), &all()).await.unwrap().items, ticks[..1]);
    store.delete_workflow(id, "admin").await.unwrap();
    assert!(store.schedules(None).await.unwrap().is_empty());
}

async fn a_backfill_counts_its_runs(fixture: Fixture) {
    let published = fixture.publish(&workflow("w", &[])).await;
    let (store, id) = (fixture.store, BackfillId(1));
    let mut backfill = BackfillRecord {
        id,
        workflow: published.0,
        version: published.1,
        method: Method::Backfill,
        started_by: "admin".into(),
        inputs: Default::default(),
        occasions: [Occasion(at(0).date_naive(), None); 3].into(),
        started: 2,
        created_at: at(0),
        ended_at: None,
        cancelled_by: None,
        idempotency_key: None,
    };
    let part = |(number, status)| {
        let run = run(number, published, status);
        RunRecord { origin: RunOrigin { backfill: Some(id), ..(*run.origin).clone() }.into(), ..run }
    };
    let runs = [(1, Status::Success), (2, Status::Error)].map(part).into();
    store.commit(&Batch { runs, backfills: vec![(backfill.clone(), true)], ..Default::default() }).await.unwrap();
    assert_eq!(store.unfinished_backfills().await.unwrap(), [backfill.clone()]);
    assert!(store.expired_runs(at(100), RunId(0)).await.unwrap().is_empty());

    backfill.ended_at = Some(at(9));
    store.commit(&Batch { backfills: vec![(backfill, false)], ..Default::default() }).await.unwrap();
    let Backfill { status, counts, .. } = store.backfill(id, &fixture.admin).await.unwrap().unwrap();
    assert_eq!((status, counts.total, counts.success, counts.error), (Status::Error, 3, 1, 1));
    assert_eq!(store.backfill(id, &fixture.viewer).await.unwrap(), None);
}

async fn r10_pruning_goes_through_many_runs_and_leaves_the_live_ones(fixture: Fixture) {
    let published = fixture.publish(&workflow("w", &[])).await;
    let store = fixture.store;
    let status = |id| [Status::Queued, Status::Waiting, Status::Running].get(id as usize % 333).copied();
    let runs = (1..=900).map(|id| run(id, published, status(id).unwrap_or(Status::Success))).collect();
    store.commit(&Batch { runs, ..Default::default() }).await.unwrap();
    while let runs @ [_, ..] = &store.expired_runs(at(1_000), RunId(0)).await.unwrap()[..] {
        store.delete_runs(runs).await.unwrap();
    }
    let left = store.runs(&fixture.admin, &RunFilter::default(), &all()).await.unwrap().items;
    assert_eq!(left.iter().map(|run| run.id.0).collect::<Vec<_>>(), [668, 667, 666, 335, 334, 333, 2, 1]);
    assert_eq!(store.last_run_id().await.unwrap(), RunId(900));
}

async fn steps_are_found_by_their_names(fixture: Fixture) {
    fixture.publish(&workflow("one", &[])).await;
    fixture.publish(&workflow("two", &[])).await;
    let Fixture { store, admin, .. } = fixture;
    assert_eq!(store.workflows_with_step("b").await.unwrap(), ["one", "two"]);
    assert!(store.workflows_with_step("alert").await.unwrap().is_empty());
    let found = store.tasks(&admin, &TaskFilter { search: Some("B".into()) }, &all()).await.unwrap().items;
    assert_eq!(found.iter().map(|found| found.tasks.len()).collect::<Vec<_>>(), [1, 1]);
    let published = AuditFilter { search: Some("TW".into()), action: Some("promote".into()), ..Default::default() };
    assert_eq!(store.audit(&published, &all()).await.unwrap().items[0].item, "two");
}
