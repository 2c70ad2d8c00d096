//! One server whose clock is moved, by libfaketime.

use chrono::{TimeDelta, Utc};
use jobgrid_model::{Timestamp, api::*};

use super::{Dice, audit::Audit, load::Load, report};
use crate::support::{FakeTime, Jobgrid};

fn hour(hour: i64) -> Timestamp {
    "2031-03-01T00:00:00Z".parse::<Timestamp>().unwrap() + TimeDelta::hours(hour)
}

/// To this time, or at most two seconds later.
fn set_clock(clock: &FakeTime, time: Timestamp) {
    clock.set(&format!("{:+}", (time - Utc::now()).num_seconds() + 1));
}

fn with_movable_clock() -> Option<(Jobgrid, FakeTime)> {
    let mut jobgrid = Jobgrid::with_users(None);
    let (clock, variables) = FakeTime::new(jobgrid.path("offset"))?;
    jobgrid.variables = [variables, vec![("FAKETIME_DONT_FAKE_MONOTONIC", "1".into())]].concat();
    Some((jobgrid, clock))
}

#[tokio::test(flavor = "multi_thread")]
async fn a_clock_that_jumps_both_ways_stalls_no_run_and_loses_or_doubles_no_tick() {
    use TickOutcome::{Missed, Started};
    let Some((mut jobgrid, clock)) = with_movable_clock() else { return };
    let before_one = hour(1) - TimeDelta::minutes(30);
    set_clock(&clock, before_one);
    jobgrid.serve(&[]);
    let (admin, mut dice) = (jobgrid.admin(), Dice::new());
    let mut load = Load::deploy([jobgrid.admin()]).await;
    admin.deploy(&(load.trace.workflow("hourly") + "schedule: {cron: '@hourly'}")).await;
    load.hold_one().await;

    let moves: [(Timestamp, &[TickOutcome], &str); 8] = [
        (hour(1), &[Started], ""),
        (hour(4), &[Started, Missed, Missed, Started], "its clock jumped forward"),
        (before_one, &[Started, Missed, Missed, Started], "the clock was set back"),
        (hour(1), &[Started, Missed, Missed, Started], ""),
        (hour(2), &[Started, Started, Missed, Started], ""),
        (hour(3), &[Started; 4], ""),
        (hour(4), &[Started; 4], ""),
        (hour(5), &[Started; 5], ""),
    ];
    for (time, expected, complaint) in moves {
        load.scatter(6, 300, &mut dice);
        dice.pause(100..300).await;
        set_clock(&clock, time);
        load.start_one().await;
        load.settle().await;
        jobgrid.process().wait_for(complaint);
        let ticks = admin.ticks("hourly", &TickFilter::default(), &Paging::default()).await.unwrap().items;
        assert_eq!(ticks.iter().rev().map(|tick| tick.outcome).collect::<Vec<_>>(), expected, "at {time}");
    }

    let audit = Audit::of(load, &admin).await;
    audit.assert_no_damage();
    assert_eq!((audit.interrupted, audit.ticks()), (0, (1..=5).map(hour).collect()));
    report(
        "A clock that jumps 7 times forward and once back",
        &[audit.to_string(), "5 ticks, each with one run".into()],
    );
}
