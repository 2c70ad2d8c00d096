use jobgrid_model::{api::Dataset, catalog::Delivered, schedule::Checkpoint};

use crate::fixture::{Fixture, at};

crate::on_both!(deliveries_add_up_until_the_day_is_complete_and_then_correct_it, a_file_and_a_webhook_are_remembered);

async fn deliveries_add_up_until_the_day_is_complete_and_then_correct_it(Fixture { store, admin, .. }: Fixture) {
    let dataset = serde_json::json!({"name": "a.b.c", "expected_by": "17:00", "expected_count": 10});
    let (dataset, date) = (serde_json::from_value::<Dataset>(dataset).unwrap(), at(0).date_naive());
    store.save_item(&dataset, "admin").await.unwrap();
    let deliver = async |key, count, second| {
        let delivered = Delivered {
            dataset: "a.b.c".into(),
            date,
            count,
            is_correction: false,
            chain: Default::default(),
            by: "admin".into(),
        };
        store.report_delivery(&delivered, Some(key), at(second)).await.unwrap();
        let day = store.dataset_days("a.b.c", date, date).await.unwrap().remove(0);
        (day.count, day.completed_at, day.corrections)
    };
    assert_eq!([deliver("one", 6, 1).await, deliver("one", 6, 2).await], [(6, None, 0); 2]);
    assert_eq!(deliver("two", 4, 5).await, (10, Some(at(5)), 0));
    assert_eq!(deliver("nothing new", 0, 6).await, (10, Some(at(5)), 0));
    assert_eq!(deliver("three", 11, 7).await, (11, Some(at(5)), 1));

    let checkpoints = [Checkpoint { at: at(4), is_final: false, date }, Checkpoint { at: at(5), is_final: true, date }];
    for _ in 0..2 {
        store.pass_checkpoints(&dataset, "", &checkpoints, at(9)).await.unwrap();
    }
    let day = store.dataset_days("a.b.c", date, date).await.unwrap().remove(0);
    assert_eq!((day.was_late, day.was_missing, store.unread(admin.id).await.unwrap()), (true, false, 1));
}

async fn a_file_and_a_webhook_are_remembered(fixture: Fixture) {
    let mut watching = crate::fixture::workflow("w", &[]);
    watching.triggers.file_arrival = Some(Default::default());
    let (id, store) = (fixture.publish(&watching).await.0, fixture.store);
    assert_eq!(store.watched_folders().await.unwrap()[0].workflow, id);
    store.add_arrived_file(id, "a").await.unwrap();
    assert_eq!(store.arrived_files(id, &[&"a".into(), &"b".into()]).await.unwrap(), ["a".into()].into());
    store.set_webhook(id, Some("hash"), "admin").await.unwrap();
    store.set_paused(id, true, "admin").await.unwrap();
    assert!(store.watched_folders().await.unwrap().is_empty() && store.webhook(id).await.unwrap().unwrap().is_paused);
}
