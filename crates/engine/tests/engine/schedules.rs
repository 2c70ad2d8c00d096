//! Ticks and SLAs on the whole engine, through restarts.

use chrono::TimeDelta;
use jobgrid_model::{
    RunId, Schedule, Status, Timestamp, WorkflowId,
    api::*,
    record::{RunOrigin, RunRecord},
    schedule::Cron,
};
use jobgrid_store::Batch;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::rig::{Rig, all, at};

const QUICK: &str = "steps: [{id: a, type: alert, with: {message: '{{ run.date }}', to: [author]}}]";
/// Goes on until somebody answers.
const LASTING: &str = "steps: [{id: a, type: manual, with: {instructions: Look, assignees: [author]}}]";

async fn ticks(rig: &Rig, workflow: WorkflowId) -> Vec<Tick> {
    let (mut ticks, mut paging) = (Vec::new(), all());
    loop {
        let page = rig.store.ticks(workflow, &TickFilter::default(), &paging).await.unwrap();
        ticks.extend(page.items);
        paging.after = page.next;
        if paging.after.is_none() {
            return ticks.into_iter().rev().collect();
        }
    }
}

async fn outcomes(rig: &Rig, workflow: WorkflowId) -> Vec<TickOutcome> {
    ticks(rig, workflow).await.iter().map(|tick| tick.outcome).collect()
}

async fn pass_minutes(rig: &Rig, minutes: u32) {
    for _ in 0..minutes {
        rig.move_to(rig.engine.now() + TimeDelta::minutes(1)).await;
    }
}

async fn set_paused(rig: &Rig, workflow: WorkflowId, paused: bool) {
    rig.store.set_paused(workflow, paused, "admin").await.unwrap();
    rig.engine.reschedule(Some(workflow)).await.unwrap();
}

async fn approve(rig: &Rig, run: &Run) {
    let answer = TaskAnswer { approved: true, comment: String::new() };
    rig.engine.answer(run.id, "a".into(), rig.admin.clone(), false, answer).await.unwrap();
}

#[tokio::test]
async fn a_year_in_three_zones_with_restarts_has_every_tick_exactly_once() {
    let (start, end) = (at("2027-01-01T00:00:00Z"), at("2028-01-01T00:00:00Z"));
    let mut rig = Rig::start("2027-01-01T00:00:00Z").await;
    // Each with the number of its ticks, counted by hand.
    let schedules = [
        ("30 2 * * *", "Europe/Berlin", true, 365),
        ("0 0 * * *", "America/Santiago", false, 365),
        // 52 Sundays of four half hours: two are lost in spring, and two repeated in autumn.
        ("*/30 1-2 * * 0", "America/New_York", true, 208),
    ];
    let mut workflows = Vec::new();
    for (expression, zone, catchup, _) in schedules {
        let schedule = format!("schedule: {{cron: '{expression}', timezone: {zone}, catchup: {catchup}}}");
        let cron = Cron::new(&Schedule { timezone: Some(zone.into()), ..Schedule::new(expression) }).unwrap();
        workflows.push((rig.deploy(&format!("name: {zone}\n{schedule}\n{QUICK}")).await, cron));
    }

    let (mut random, mut outages) = (StdRng::seed_from_u64(2027), Vec::new());
    while let Some(next) =
        workflows.iter().filter_map(|(_, cron)| cron.next(rig.engine.now())).min().filter(|&at| at <= end)
    {
        rig.move_to(next + TimeDelta::milliseconds(random.random_range(0..50))).await;
        if random.random_ratio(1, 12) {
            let longest = [1, 3600, 4 * 86_400][random.random_range(0..3)];
            let back = (rig.engine.now() + TimeDelta::seconds(random.random_range(0..=longest))).min(end);
            outages.push(rig.engine.now()..back);
            rig.restart_at(back).await;
        }
    }

    assert!(outages.len() > 40);
    let mut runs = 0;
    for ((workflow, cron), (.., catchup, count)) in workflows.iter().zip(schedules) {
        let expected: Vec<Timestamp> = cron.after(start).take_while(|&tick| tick <= end).collect();
        let recorded = ticks(&rig, *workflow).await;
        assert_eq!(expected.len(), count);
        assert_eq!(recorded.iter().map(|tick| tick.at).collect::<Vec<_>>(), expected);
        for tick in &recorded {
            let was_down = outages.iter().any(|outage| outage.start < tick.at && tick.at < outage.end);
            let expected = match (was_down, catchup) {
                (false, _) => (TickOutcome::Started, Some(Status::Success)),
                (true, true) => (TickOutcome::CaughtUp, Some(Status::Success)),
                (true, false) => (TickOutcome::Missed, None),
            };
            assert_eq!((tick.outcome, tick.run_status), expected, "{tick:?}");
        }
        assert!(recorded.iter().filter_map(|tick| tick.run).is_sorted());
        runs += recorded.iter().filter(|tick| tick.run.is_some()).count();
    }
    assert_eq!(rig.store.last_run_id().await.unwrap().0, runs as i64);
}

#[tokio::test]
async fn a_clock_that_is_set_back_repeats_no_run_and_starts_the_ticks_that_it_had_jumped_over() {
    use TickOutcome::{Missed, Started};
    for is_restarted in [false, true] {
        let mut rig = Rig::start("2027-01-01T00:30:00Z").await;
        let id = rig.deploy(&format!("name: w\nschedule: {{cron: '@hourly'}}\n{QUICK}")).await;
        rig.move_to(at("2027-01-01T01:00:00Z")).await;
        rig.move_to(at("2027-01-01T04:00:00Z")).await;
        assert_eq!(outcomes(&rig, id).await, [Started, Missed, Missed, Started]);

        let before = at("2027-01-01T00:45:00Z");
        if is_restarted {
            rig.restart_at(before).await
        } else {
            rig.move_to(before).await
        }
        for hour in 1..=5 {
            rig.move_to(at(&format!("2027-01-01T0{hour}:00:00Z"))).await;
        }
        assert_eq!((outcomes(&rig, id).await, rig.runs().await.len()), (vec![Started; 5], 5));
    }
}

#[tokio::test]
async fn s5_ticks_that_fall_while_the_server_is_down_are_missed_and_none_fires_twice() {
    use TickOutcome::{Missed, Started};
    let mut rig = Rig::start("2027-01-01T00:00:30Z").await;
    let id = rig.deploy(&format!("name: w\nschedule: {{cron: '* * * * *'}}\n{QUICK}")).await;
    rig.move_to(at("2027-01-01T00:01:00Z")).await;
    rig.restart_at(at("2027-01-01T00:01:00Z")).await;
    rig.restart_at(at("2027-01-01T00:04:30Z")).await;
    rig.move_to(at("2027-01-01T00:05:00Z")).await;
    assert_eq!(outcomes(&rig, id).await, [Started, Missed, Missed, Missed, Started]);
    let runs = rig.runs().await;
    assert_eq!(
        runs.iter().map(|run| (run.method, &*run.executed_by)).collect::<Vec<_>>(),
        [(Method::Scheduler, "automation"); 2]
    );
}

#[tokio::test]
async fn s6_changing_and_pausing_a_schedule_fires_nothing_and_the_next_tick_runs_the_latest_version() {
    let rig = Rig::start("2027-01-01T06:30:00Z").await;
    let id = rig.deploy(&format!("name: w\nschedule: {{cron: '0 6 * * *'}}\n{QUICK}")).await;
    rig.move_to(at("2027-01-01T12:00:00Z")).await;
    for number in 2..=4 {
        rig.deploy(&format!("name: w\ndescription: v{number}\nschedule: {{cron: '0 7 * * *'}}\n{QUICK}")).await;
    }
    set_paused(&rig, id, true).await;
    set_paused(&rig, id, false).await;
    for time in ["06:00", "07:00", "23:00"] {
        rig.move_to(at(&format!("2027-01-02T{time}:00Z"))).await;
    }
    let runs = rig.runs().await;
    assert_eq!(
        runs.iter().map(|run| (run.version, run.started_at)).collect::<Vec<_>>(),
        [(4, at("2027-01-02T07:00:00Z"))]
    );
    assert_eq!(outcomes(&rig, id).await, [TickOutcome::Started]);
}

#[tokio::test]
async fn r11_a_missed_sla_notifies_once_and_paused_ticks_never() {
    let mut rig = Rig::start("2027-01-01T00:00:00Z").await;
    let steps = LASTING.replace("type:", "sla: 10s, type:");
    let id =
        rig.deploy(&format!("name: w\nexperts: [viewer]\nsla: 5s\nschedule: {{cron: '* * * * *'}}\n{steps}")).await;
    pass_minutes(&rig, 1).await;
    rig.move_to(at("2027-01-01T00:01:04Z")).await;
    assert!(!rig.runs().await[0].late && rig.notices("admin").await.is_empty());
    rig.move_to(at("2027-01-01T00:01:10Z")).await;
    rig.restart_at(at("2027-01-01T00:01:20Z")).await;
    set_paused(&rig, id, true).await;
    pass_minutes(&rig, 10).await;
    set_paused(&rig, id, false).await;

    let run = &rig.runs().await[0];
    assert_eq!((run.status, run.late), (Status::Running, true));
    for user in ["admin", "viewer"] {
        let notices: Vec<_> = rig.notices(user).await.into_iter().map(|notice| (notice.kind, notice.step)).collect();
        assert_eq!(notices, [(NoticeKind::SlaMissed, None), (NoticeKind::SlaMissed, Some("a".into()))]);
    }
    let paused = &ticks(&rig, id).await[1..];
    assert_eq!(paused.len(), 10);
    assert!(paused.iter().all(|tick| tick.reason.as_deref() == Some("paused by admin") && tick.run.is_none()));
}

#[tokio::test]
async fn a_tick_says_why_it_waited_or_was_skipped() {
    let rig = Rig::start("2027-01-01T00:00:00Z").await;
    let mut workflows = Vec::new();
    for policy in ["ignore", "wait", "skip"] {
        let yaml = format!("name: {policy}\nconcurrency: {policy}\nschedule: {{cron: '* * * * *'}}\n{LASTING}");
        workflows.push(rig.deploy(&yaml).await);
    }
    pass_minutes(&rig, 2).await;
    let expected = [
        (TickOutcome::Started, None, Status::Running),
        (TickOutcome::Waited, Some("execution 2 had not ended"), Status::Waiting),
        (TickOutcome::Skipped, Some("execution 3 had not ended"), Status::Skipped),
    ];
    for (workflow, expected) in workflows.into_iter().zip(expected) {
        let second = ticks(&rig, workflow).await.remove(1);
        assert_eq!((second.outcome, second.reason.as_deref(), second.run_status.unwrap()), expected);
    }
}

#[tokio::test]
async fn a_catch_up_keeps_its_order_through_new_ticks_and_a_restart() {
    let mut rig = Rig::start("2027-01-01T12:00:00Z").await;
    let schedule = "schedule: {cron: '30 0 * * *', timezone: Asia/Tokyo, catchup: true}";
    rig.deploy(&format!("name: w\nconcurrency: wait\n{schedule}\n{LASTING}")).await;
    rig.restart_at(at("2027-01-03T12:00:00Z")).await;
    rig.move_to(at("2027-01-03T15:30:00Z")).await;
    rig.restart_at(at("2027-01-03T16:00:00Z")).await;
    for done in 0..3 {
        let runs = rig.runs().await;
        assert_eq!(runs.len(), done + 1);
        assert_eq!(runs[done].date.to_string(), format!("2027-01-0{}", done + 2));
        approve(&rig, &runs[done]).await;
    }
    assert!(rig.runs().await.iter().all(|run| run.status == Status::Success));
    assert!(rig.store.unfinished_backfills().await.unwrap().is_empty());
}

#[tokio::test]
async fn strategies_offer_a_run_or_assign_a_task_on_the_default_schedule() {
    let rig = Rig::start("2027-01-01T00:00:00Z").await;
    let offered = rig.deploy(&format!("name: offered\nstrategy: on_demand\nexperts: [viewer]\n{QUICK}")).await;
    let by_hand = rig.deploy(&format!("name: by hand\nstrategy: manual\nexperts: [viewer]\n{QUICK}")).await;
    let plain = rig.deploy(&format!("name: plain\n{QUICK}")).await;
    let disabled = rig.deploy(&format!("name: disabled\nenabled: false\nstrategy: scheduler\n{QUICK}")).await;
    let one = at("2027-01-01T01:00:00Z");
    rig.move_to(one).await;
    assert!(rig.runs().await.is_empty() && ticks(&rig, plain).await.is_empty());
    assert_eq!(outcomes(&rig, disabled).await, [TickOutcome::Skipped]);
    for (user, kind, workflow) in [("admin", NoticeKind::Due, offered), ("viewer", NoticeKind::Task, by_hand)] {
        let notices =
            rig.notices(user).await.into_iter().map(|notice| (notice.kind, notice.job_id, notice.tick.unwrap().at));
        assert_eq!(notices.collect::<Vec<_>>(), [(kind, Some(workflow), one)]);
    }
    assert!(rig.store.finish_tick(by_hand, one, "viewer", "Counted").await.unwrap());
    assert!(!rig.store.finish_tick(by_hand, one, "admin", "").await.unwrap());
    assert_eq!(rig.notices("viewer").await[0].tick.as_ref().unwrap().done_by.as_deref(), Some("viewer"));

    rig.move_to(at("2027-01-01T12:00:00Z")).await;
    let settings = Settings { default_schedule: Schedule::new("0 6,18 * * *"), retention_days: None };
    rig.store.save_settings(&settings, "admin", rig.engine.now()).await.unwrap();
    rig.engine.reschedule(None).await.unwrap();
    rig.move_to(at("2027-01-01T18:00:00Z")).await;
    assert_eq!(ticks(&rig, offered).await.iter().map(|tick| tick.at).collect::<Vec<_>>(), [one, rig.engine.now()]);
}

#[tokio::test]
async fn r10_a_tick_fires_and_is_listed_in_the_middle_of_a_long_pruning() {
    const OLD_RUNS: i64 = 4_000;
    let mut rig = Rig::start("2027-01-01T00:00:00Z").await;
    let workflow = rig.deploy(&format!("name: w\nschedule: {{cron: '1 0 1,9 1 *'}}\n{QUICK}")).await;
    pass_minutes(&rig, 1).await;
    let old = rig.until(async || rig.store.run_record(RunId(1)).await.ok().filter(|run| run.status.has_ended())).await;
    let origin = std::sync::Arc::new(RunOrigin { tick: None, ..(*old.origin).clone() });
    let runs = (2..=OLD_RUNS).map(|id| RunRecord { id: RunId(id), origin: origin.clone(), ..old.clone() }).collect();
    rig.store.commit(&Batch { runs, ..Default::default() }).await.unwrap();
    rig.restart_at(at("2027-01-09T00:00:00Z")).await;

    let meanwhile = async {
        while rig.store.run_record(RunId(1)).await.is_ok() {}
        pass_minutes(&rig, 1).await;
        ticks(&rig, workflow).await.pop().unwrap().run
    };
    let mut pruning = std::pin::pin!(rig.engine.clear_history(1, "admin"));
    tokio::select! {
        removed = &mut pruning => panic!("the tick waited for all of the pruning: {removed:?}"),
        run = meanwhile => assert_eq!(run, Some(RunId(OLD_RUNS + 1))),
    }
    assert_eq!(pruning.await.unwrap(), OLD_RUNS as u64);
    assert_eq!(rig.runs().await.iter().map(|run| run.started_at).collect::<Vec<_>>(), [at("2027-01-09T00:01:00Z")]);
}

#[tokio::test]
async fn r10_retention_removes_only_runs_that_have_ended_and_never_gives_an_id_again() {
    let mut rig = Rig::start("2027-01-01T00:00:00Z").await;
    let minutely = "schedule: {cron: '0-2 0 1 1 *'}";
    let lasting = rig.deploy(&format!("name: lasting\nconcurrency: wait\n{minutely}\n{LASTING}")).await;
    let quick = rig.deploy(&format!("name: quick\n{minutely}\n{QUICK}")).await;
    pass_minutes(&rig, 2).await;
    let log = rig.engine.log_path(rig.runs().await[1].id, 0, 1);
    std::fs::create_dir_all(log.parent().unwrap()).unwrap();
    std::fs::write(&log, "old").unwrap();

    rig.move_to(at("2027-01-31T00:00:00Z")).await;
    assert_eq!(rig.engine.clear_history(30, "admin").await.unwrap(), 0);
    rig.store
        .save_settings(&Settings { retention_days: Some(7), ..Default::default() }, "admin", rig.engine.now())
        .await
        .unwrap();
    rig.restart_at(rig.engine.now()).await;
    let by_retention =
        AuditFilter { actor: Some("automation".into()), action: Some("clear".into()), ..Default::default() };
    rig.until(async || rig.store.audit(&by_retention, &all()).await.unwrap().items.pop()).await;

    let left = rig.runs().await;
    assert_eq!(left.iter().map(|run| run.status).collect::<Vec<_>>(), [Status::Running, Status::Waiting]);
    assert!(!log.exists());
    assert_eq!((ticks(&rig, lasting).await.len(), ticks(&rig, quick).await.len()), (2, 1));
    let starts = AuditFilter { action: Some("run".into()), ..Default::default() };
    assert_eq!(rig.store.audit(&starts, &all()).await.unwrap().items.len(), 4);
    assert_eq!(rig.store.last_run_id().await.unwrap().0, 4);
    approve(&rig, &left[0]).await;
    assert_eq!(rig.runs().await[1].status, Status::Running);
}

#[tokio::test]
async fn pausing_ends_a_catch_up_and_leaves_its_ticks_to_run_by_hand() {
    let mut rig = Rig::start("2027-01-01T00:00:00Z").await;
    let id = rig.deploy(&format!("name: w\nschedule: {{cron: '* * * * *', catchup: true}}\n{LASTING}")).await;
    rig.restart_at(at("2027-01-01T00:03:30Z")).await;
    set_paused(&rig, id, true).await;
    approve(&rig, &rig.runs().await[0]).await;
    assert_eq!(rig.runs().await.iter().map(|run| run.status).collect::<Vec<_>>(), [Status::Success]);
    assert_eq!(ticks(&rig, id).await.iter().map(Tick::is_runnable).collect::<Vec<_>>(), [false, true, true]);
    assert!(rig.store.unfinished_backfills().await.unwrap().is_empty());
}
