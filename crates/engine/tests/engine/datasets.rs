use jobgrid_model::{api::*, catalog::Delivered};
use serde_json::json;

use crate::rig::{Rig, at};

#[tokio::test]
async fn a_day_is_late_and_then_missing_on_business_days_only_also_while_the_server_is_down() {
    use DayState::{Complete, Expected, Late, Missing, NotExpected};
    // A Wednesday. Friday is a holiday, and clocks change on Sunday.
    let mut rig = Rig::start("2027-03-24T20:00:00Z").await;
    let calendar =
        BusinessCalendar { name: "bank".into(), holidays: vec!["2027-03-26".parse().unwrap()], ..Default::default() };
    let dataset =
        json!({"name": "bank.rates.eur", "expected_by": "16:00", "timezone": "Europe/Berlin", "calendar": "bank"});
    let dataset: Dataset = serde_json::from_value(dataset).unwrap();
    rig.store.save_item(&calendar, "admin").await.unwrap();
    rig.store.save_item(&dataset, "admin").await.unwrap();
    rig.engine.take_up_datasets().await.unwrap();
    let told = async |rig: &Rig, count| {
        rig.until(async || Some(rig.notices("admin").await).filter(|all| all.len() >= count)).await
    };

    rig.move_to(at("2027-03-25T15:00:00Z")).await;
    assert_eq!(told(&rig, 1).await[0].message.as_deref(), Some("2027-03-25 is late: 0 of 1 have come"));
    let early = Delivered {
        dataset: dataset.name.clone(),
        date: "2027-03-29".parse().unwrap(),
        count: 1,
        is_correction: false,
        chain: Default::default(),
        by: "admin".into(),
    };
    rig.store.report_delivery(&early, None, rig.engine.now()).await.unwrap();
    rig.restart_at(at("2027-03-30T14:00:00Z")).await;
    told(&rig, 3).await;
    rig.restart_at(at("2027-03-30T14:00:01Z")).await;
    rig.engine.take_up_datasets().await.unwrap();

    let week = |_| ("2027-03-24".parse().unwrap(), "2027-03-31".parse().unwrap());
    let (_, days) = rig.engine.ledger(&dataset, &[calendar], week).await.unwrap();
    let states: Vec<_> = days.iter().map(|day| day.state).collect();
    assert_eq!(states, [NotExpected, Missing, NotExpected, NotExpected, NotExpected, Complete, Late, Expected]);
    assert_eq!(rig.notices("admin").await.len(), 3);
}
