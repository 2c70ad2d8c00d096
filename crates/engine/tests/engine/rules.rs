use std::time::Duration;

use jobgrid_engine::machine::Input;
use jobgrid_model::{
    Status::{self, *},
    api::StartRun,
    file,
    record::Action,
};
use serde_json::json;

use crate::bench::Bench;

const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// Starts a workflow with the `top` keys and script steps with the given keys; each step starts when it is offered.
fn begin(top: &str, steps: &[&str]) -> Bench {
    begin_with(top, steps, StartRun::default())
}

fn begin_with(top: &str, steps: &[&str], inputs: StartRun) -> Bench {
    let steps: String =
        steps.iter().map(|keys| format!("- {{type: script, with: {{command: ls}}, {keys}}}\n")).collect();
    let mut bench = Bench::new(file::parse(&format!("name: a\n{top}\nsteps:\n{steps}")).unwrap(), inputs);
    bench.start_offered();
    bench
}

impl Bench {
    fn start_offered(&mut self) {
        while let Some(&step) = self.offered.first() {
            self.start(step);
        }
    }

    fn end(&mut self, step: usize, status: Status) {
        self.finish(step, status, json!({}));
        self.start_offered();
    }

    fn wait(&mut self, seconds: u64) {
        self.pass(secs(seconds));
        self.start_offered();
    }

    fn statuses(&self) -> Vec<Status> {
        self.stored_steps.iter().map(|step| step.status).collect()
    }

    fn actions(&self) -> Vec<Action> {
        self.events.iter().map(|event| event.action.clone()).collect()
    }
}

const JOIN: [&str; 3] = ["id: b, cell: A2", "id: j, cell: B1", "id: k, cell: C1"];

#[test]
fn r4_a_failed_branch_blocks_the_join_and_what_follows() {
    let mut run = begin("", &[&["id: a, cell: A1"][..], &JOIN].concat());
    run.end(0, Error);
    assert_eq!(run.statuses(), [Error, Running, Queued, Queued]);
    assert_eq!(run.actions(), [Action::FirstError]);
    run.end(1, Success);
    assert_eq!(run.statuses(), [Error, Success, Skipped, Skipped]);
    assert_eq!(run.stored_run.error.as_deref(), Some("step `a` failed: it broke"));
    assert_eq!(run.actions(), [Action::FirstError, Action::Ended(Error)]);
}

#[test]
fn r4_a_skipped_branch_blocks_nothing() {
    let mut run = begin("", &[&["id: a, cell: A1, if: 'false'"][..], &JOIN].concat());
    assert_eq!(run.statuses(), [Skipped, Running, Queued, Queued]);
    (1..4).for_each(|step| run.end(step, Success));
    assert_eq!((run.launches, run.stored_run.status), (vec![1, 2, 3], Success));
}

#[test]
fn blocking_passes_through_failure_and_always_steps() {
    let mut run = begin("", &["id: a", "id: b, when: failure", "id: c, when: always", "id: d"]);
    run.end(0, Error);
    (1..3).for_each(|step| run.end(step, Success));
    assert_eq!(run.statuses(), [Error, Success, Success, Skipped]);
    assert_eq!(run.stored_steps[3].reason.as_deref(), Some("`a` failed before it"));
}

#[test]
fn a_tolerated_error_blocks_nothing_but_counts_as_a_failure() {
    let mut run = begin("", &["id: a, continue_on_failure: true", "id: b", "id: c, when: failure"]);
    run.end(0, Error);
    (1..3).for_each(|step| run.end(step, Success));
    assert_eq!(run.actions(), [Action::FirstError, Action::Ended(PartialSuccess)]);
    assert_eq!((run.events[1].step.as_deref(), run.events[1].message.as_deref()), (Some("a"), Some("it broke")));
}

#[test]
fn retries_wait_twice_as_long_each_time() {
    let mut run = begin("", &["id: a, retries: 3, retry_delay: 10s"]);
    for delay in [10, 20, 40] {
        run.end(0, Error);
        run.wait(delay - 1);
        assert_eq!((run.statuses(), run.actions()), (vec![Waiting], vec![]));
        run.wait(1);
        assert_eq!(run.statuses(), [Running]);
    }
    run.end(0, Error);
    assert_eq!((run.stored_steps[0].attempts.len(), run.stored_run.status), (4, Error));
}

#[test]
fn r3_a_cancel_during_a_retry_delay_is_final() {
    let mut run = begin("", &["id: a, retries: 3, retry_delay: 10s", "id: b, when: always"]);
    run.end(0, Error);
    run.feed(Input::Cancel("cancelled".into()));
    assert_eq!((run.statuses(), run.stored_run.status), (vec![Killed, Skipped], Killed));
    run.wait(30);
    assert_eq!((run.launches, run.machine.next_wake()), (vec![0], None));
}

#[test]
fn a_cancelled_run_ends_only_when_its_steps_have_stopped() {
    let mut run = begin("", &["id: a, cell: A1", "id: b, cell: A2", "id: c, cell: B1"]);
    run.feed(Input::Cancel("cancelled".into()));
    assert_eq!((run.stopped.len(), run.stored_run.status), (2, Running));
    run.end(0, Killed);
    run.end(1, Success);
    assert_eq!((run.statuses(), run.actions()), (vec![Killed, Success, Skipped], vec![Action::Ended(Killed)]));
}

#[test]
fn a_step_past_its_timeout_is_an_error_and_is_retried() {
    let mut run = begin("", &["id: a, timeout: 5s, retries: 1, retry_delay: 0s"]);
    for _ in 0..2 {
        run.wait(4);
        assert!(run.stopped.is_empty());
        run.wait(1);
        assert!(run.stopped.contains(&0));
        run.end(0, Killed);
        run.wait(0);
    }
    assert_eq!(
        (run.statuses(), run.stored_steps[0].reason.as_deref()),
        (vec![Error], Some("the step timed out after 5s"))
    );
}

#[test]
fn a_run_past_its_timeout_is_an_error_with_killed_steps() {
    let mut run = begin("timeout: 1m", &["id: a, retries: 5", "id: b, when: always"]);
    run.wait(60);
    run.end(0, Killed);
    assert_eq!(
        (run.statuses(), run.actions()),
        (vec![Killed, Skipped], vec![Action::FirstError, Action::Ended(Error)])
    );
    assert_eq!(run.stored_run.error.as_deref(), Some("the run timed out after 1m"));
}

#[test]
fn max_parallel_holds_steps_back_and_a_start_can_override_it() {
    let column = ["id: a, cell: A1", "id: b, cell: A2", "id: c, cell: A3"];
    let mut run = begin("max_parallel: 2", &column);
    assert_eq!(run.statuses(), [Running, Running, Queued]);
    run.end(1, Success);
    assert_eq!(run.statuses(), [Running, Success, Running]);
    let narrow = begin_with("max_parallel: 2", &column, StartRun { max_parallel: Some(1), ..Default::default() });
    assert_eq!(narrow.statuses(), [Running, Queued, Queued]);
}

#[test]
fn r2_a_crash_interrupts_the_running_step_and_its_retries_apply() {
    for (retries, launches, ending) in [(0, vec![0, 1], Error), (1, vec![0, 1, 1], Running)] {
        let mut run = begin("", &["id: a", &format!("id: b, retries: {retries}")]);
        run.end(0, Success);
        run.crash();
        run.wait(1);
        assert_eq!(run.stored_steps[1].attempts[0].error.as_deref(), Some("interrupted"));
        assert_eq!((run.statuses(), run.launches), (vec![Success, ending], launches));
    }
}

#[test]
fn r2_after_a_takeover_nothing_follows_an_attempt_until_it_has_ended() {
    let mut run = begin("", &["id: a, retries: 1, retry_delay: 0s"]);
    for _ in 0..2 {
        run.recover(true);
        run.wait(60);
        assert_eq!((run.statuses(), run.launches.len()), (vec![Running], 1));
    }
    run.working.insert(0);
    run.end(0, Killed);
    run.wait(1);
    assert_eq!(run.stored_steps[0].attempts[0].error.as_deref(), Some("interrupted"));
    assert_eq!(run.launches, [0, 0]);
}

#[test]
fn later_parameters_win() {
    let given = json!({"c": "run", "d": "run", "it.d": "one step", "other.a": "not this one"});
    let run = begin_with(
        "params: {a: workflow, b: workflow, c: workflow, d: workflow}",
        &["id: it, params: {b: 'step of {{ params.a }}', c: step, d: step}"],
        StartRun { params: serde_json::from_value(given).unwrap(), ..Default::default() },
    );
    let expected = json!({"a": "workflow", "b": "step of workflow", "c": "run", "d": "one step"});
    assert_eq!(run.machine.scope(0).unwrap().eval("params").unwrap(), expected);
}

#[test]
fn an_if_reads_outputs_and_guards_the_steps_own_parameters() {
    let guarded = "id: b, if: steps.a.outputs.rows, params: {first: '{{ steps.a.outputs.rows[0] }}'}";
    let mut run = begin("", &["id: a", guarded, "id: c, if: steps.a.outputs.missing > 0"]);
    run.finish(0, Success, json!({"rows": []}));
    assert_eq!(run.statuses(), [Success, Skipped, Error]);
    assert!(run.stored_steps[2].reason.as_ref().unwrap().starts_with("its `if` failed"));
}

#[test]
fn a_run_whose_time_ran_out_during_a_crash_starts_nothing_more() {
    let mut run = begin("timeout: 2s", &["id: a, continue_on_failure: true", "id: b"]);
    run.now += secs(3);
    run.crash();
    assert_eq!((run.statuses(), run.stored_run.status, run.offered.len()), (vec![Error, Skipped], Error, 0));
}

#[test]
fn an_error_is_cut_to_its_limit() {
    let mut run = begin("", &["id: a"]);
    run.feed(Input::Finished(
        0,
        jobgrid_jobs::Outcome { status: Error, error: Some("é".repeat(9000)), ..Default::default() },
    ));
    assert_eq!(run.events[0].message, Some(format!("{}…", "é".repeat(2000))));
}
