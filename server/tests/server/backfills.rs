use jobgrid_model::{Status, api::*};

use crate::support::{Jobgrid, eventually, exited, succeeded};

fn days(first: &str, last: &str) -> NewBackfill {
    NewBackfill { start_date: first.parse().unwrap(), end_date: last.parse().unwrap(), inputs: Default::default() }
}

#[tokio::test]
async fn each_tick_or_day_gets_a_run_with_its_own_date_whatever_the_policy() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let dates = jobgrid.path("dates");
    let step = format!(
        "steps: [{{id: a, type: script, env: {{DAY: '{{{{ run.date }}}}'}}, with: {{command: 'echo $DAY >> {}; [ $DAY != 2026-03-01 ]'}}}}]",
        dates.display()
    );
    admin.deploy(&format!("name: daily\nconcurrency: skip\n{step}")).await;
    admin
        .deploy(&format!(
            "name: weekly\nschedule: {{cron: '30 0 * 1 1', timezone: Asia/Tokyo}}\nenabled: false\n{step}"
        ))
        .await;
    let backfill =
        |name, first, last| jobgrid.remote("admin", &["backfill", name, "--start-date", first, "--end-date", last], "");

    assert_eq!(succeeded(&backfill("weekly", "2026-01-05", "2026-01-19")), "Success: 3 of 3 runs succeeded\n");
    exited(&backfill("daily", "2026-02-28", "2026-03-02"), 1);
    let expected = ["01-05", "01-12", "01-19", "02-28", "03-01", "03-02"].map(|day| format!("2026-{day}"));
    assert_eq!(jobgrid.lines("dates"), expected);

    assert!(exited(&backfill("daily", "2026-01-02", "2026-01-01"), 2).contains("before the start date"));
    assert!(exited(&backfill("weekly", "2026-02-01", "2026-02-28"), 2).contains("no tick"));
    assert!(exited(&backfill("daily", "1990-01-01", "2026-01-01"), 2).contains("limit of 10000 runs"));
}

#[tokio::test]
async fn a_backfill_goes_on_after_a_crash_and_is_cancelled_as_a_whole() {
    let mut jobgrid = Jobgrid::start();
    let yaml = format!("name: w\nsteps: [{{id: a, type: script, with: {{command: {}}}}}]", jobgrid.gate("gate"));
    jobgrid.admin().deploy(&yaml).await;
    let id = jobgrid.admin().start_backfill("w", &days("2026-01-01", "2026-12-31")).await.unwrap().id;
    jobgrid.arrivals("gate", 1).await;
    jobgrid.crash();
    jobgrid.serve(&[]);
    jobgrid.arrivals("gate", 2).await;

    let admin = jobgrid.admin();
    admin.cancel_backfill(id).await.unwrap();
    let ended = eventually(async || admin.backfill(id).await.ok().filter(|it| it.ended_at.is_some())).await;
    assert_eq!((ended.status, ended.counts.total, ended.counts.executed), (Status::Killed, 365, 2));
    let runs: Vec<_> = admin.all_runs().await.iter().map(|run| (run.date.to_string(), run.status)).collect();
    assert_eq!(runs, [("2026-01-01".into(), Status::Error), ("2026-01-02".into(), Status::Killed)]);
}

#[tokio::test]
async fn a_repeated_key_gives_the_first_backfill() {
    let jobgrid = Jobgrid::start();
    jobgrid.admin().deploy("name: w\nsteps: [{id: a, type: alert, with: {message: hello}}]").await;
    let (keyed, two_days) = (jobgrid.admin().with(&[("idempotency-key", "once")]), days("2026-01-01", "2026-01-02"));
    let together = futures::future::join_all((0..8).map(|_| keyed.start_backfill("w", &two_days))).await;
    let id = keyed.start_backfill("w", &two_days).await.unwrap().id;
    assert!(together.into_iter().all(|backfill| backfill.unwrap().id == id));
    let refused = keyed.start_backfill("w", &days("2026-01-01", "2026-01-03")).await.unwrap_err();
    assert!(refused.status == 422 && refused.detail.contains("other dates"), "{refused:?}");
    assert_ne!(jobgrid.admin().start_backfill("w", &two_days).await.unwrap().id, id);
}
