//! No process outlives its step.
#![cfg(target_os = "linux")]

use std::{
    fs,
    process::Command,
    time::{Duration, Instant},
};

use jobgrid_model::Status;

use crate::support::{Attempt, succeeded, until};

/// Prints its process ID and sleeps.
const SLEEPER: &str = "sh -c 'echo $$; exec sleep 300'";

fn is_alive(id: &str) -> bool {
    fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|status| !status.contains(") Z "))
}

#[track_caller]
fn assert_gone(ids: &str, count: usize) {
    assert_eq!(ids.lines().filter(|id| id.parse::<u32>().is_ok() && !is_alive(id)).count(), count, "{ids}");
}

async fn stop_after_lines(attempt: &Attempt, command: &str, lines: usize) -> Duration {
    let stop = async {
        until(async || attempt.log().lines().count() >= lines).await;
        attempt.stop.cancel();
        Instant::now()
    };
    let (outcome, stopped) = tokio::join!(attempt.script(command), stop);
    assert_eq!(outcome.status, Status::Killed);
    stopped.elapsed()
}

#[tokio::test]
async fn x1_a_stop_ends_detached_and_stubborn_descendants() {
    let attempt = Attempt::new();
    let command = format!(
        "setsid {SLEEPER} & (trap '' TERM; {SLEEPER}) & (setsid {SLEEPER} &)
         (trap '' TERM; exec setsid env -i {SLEEPER}) & wait"
    );
    let took = stop_after_lines(&attempt, &command, 4).await;
    assert!((3..10).contains(&took.as_secs()), "{took:?}");
    assert_gone(&attempt.log(), 4);
}

#[tokio::test]
async fn a_stopped_command_may_clean_up_and_is_not_waited_for_longer() {
    let attempt = Attempt::new();
    let took = stop_after_lines(&attempt, &format!("trap 'echo tidied; exit' TERM; {SLEEPER} & wait"), 1).await;
    assert!(took < Duration::from_secs(3), "{took:?}");
    assert!(attempt.log().ends_with("tidied\n"));
}

#[tokio::test]
async fn a_command_that_never_stops_printing_can_be_stopped() {
    assert!(stop_after_lines(&Attempt::new(), "yes", 1).await < Duration::from_secs(3));
}

#[tokio::test]
async fn x2_a_background_child_neither_holds_up_its_step_nor_outlives_it() {
    let (attempt, began) = (Attempt::new(), Instant::now());
    succeeded(attempt.script("sleep 300 & echo $!; echo started").await);
    assert!(began.elapsed() < Duration::from_secs(3));
    assert!(attempt.log().ends_with("started\n"));
    assert_gone(&attempt.log(), 1);
}

#[tokio::test]
async fn a_daemon_ends_with_its_step() {
    for starter in ["setsid", "timeout 300", "nohup"].repeat(10) {
        let attempt = Attempt::new();
        succeeded(attempt.script(&format!("{starter} sleep 300 >/dev/null 2>&1 & echo $!")).await);
        assert_gone(&attempt.log(), 1);
    }
}

#[tokio::test]
async fn r2_leftovers_of_a_crash_are_ended_and_nothing_else_is() {
    let attempt = Attempt::new();
    fs::create_dir_all(attempt.path("work/1/made")).unwrap();
    let start =
        |output: &str| Command::new("sleep").arg("300").env("JOBGRID_OUTPUT", attempt.path(output)).spawn().unwrap();
    let (mut leftover, mut unrelated) = (start("work/1/.jobgrid-output"), start("work-other/1/.jobgrid-output"));

    jobgrid_jobs::end_leftovers(&attempt.path("work")).await;

    let alive = [&mut leftover, &mut unrelated].map(|child| {
        let is_alive = child.try_wait().unwrap().is_none();
        child.kill().unwrap();
        child.wait().unwrap();
        is_alive
    });
    assert_eq!(alive, [false, true]);
    assert_eq!(fs::read_dir(attempt.path("work")).unwrap().count(), 0);
}

#[tokio::test]
async fn dropping_an_attempt_kills_its_group() {
    let attempt = Attempt::new();
    tokio::select! {
        outcome = attempt.script(SLEEPER) => panic!("{outcome:?}"),
        () = attempt.logged("\n") => {}
    }
    until(async || !is_alive(attempt.log().trim())).await;
}
