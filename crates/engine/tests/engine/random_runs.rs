//! Random graphs under random failures, cancels, timeouts and crashes, held against the rules as the manual words them.

use std::time::Duration;

use jobgrid_engine::machine::Input;
use jobgrid_model::{Cell, JobType, Status, Step, When, Workflow, api::StartRun, record::Action};
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};
use serde_json::json;

use crate::bench::Bench;

#[derive(Clone, Debug)]
enum Move {
    Start(Index),
    Finish(Index, Status),
    Pass(u64),
    Crash,
    Cancel,
}

fn moves() -> impl Strategy<Value = Vec<Move>> {
    let ending = prop_oneof![5 => Just(Status::Success), 3 => Just(Status::Error), 1 => Just(Status::PartialSuccess)];
    let one = prop_oneof![
        40 => any::<Index>().prop_map(Move::Start),
        40 => (any::<Index>(), ending).prop_map(|(step, status)| Move::Finish(step, status)),
        12 => (0..4_u64).prop_map(Move::Pass),
        8 => Just(Move::Crash),
        1 => Just(Move::Cancel),
    ];
    prop::collection::vec(one, 0..80)
}

fn seconds(range: std::ops::Range<u64>, how_often: f64) -> impl Strategy<Value = Option<jobgrid_model::Duration>> {
    prop::option::weighted(how_often, range.prop_map(|seconds| jobgrid_model::Duration(Duration::from_secs(seconds))))
}

/// Columns never go back and needs name earlier steps, so there is no cycle.
fn workflows() -> impl Strategy<Value = Workflow> {
    let when = prop_oneof![4 => Just(When::Success), 1 => Just(When::Failure), 1 => Just(When::Always)];
    let needs = prop::option::weighted(0.4, prop::collection::vec(any::<Index>(), 0..4));
    let keys = (
        any::<bool>(),
        needs,
        when,
        prop::bool::weighted(0.15),
        prop::bool::weighted(0.3),
        0..3_u32,
        seconds(1..5, 0.3),
    );
    let top = (prop::option::of(1..4_u32), seconds(5..30, 0.15));
    (prop::collection::vec(keys, 1..14), top).prop_map(|(steps, (max_parallel, timeout))| {
        let mut workflow = Workflow { max_parallel, timeout, ..Workflow::new("random") };
        let mut column = 0;
        for (position, (is_next_column, needs, when, is_off, continue_on_failure, retries, timeout)) in
            steps.into_iter().enumerate()
        {
            column += u32::from(is_next_column);
            let earlier = |needs: Vec<Index>| needs.iter().map(|need| format!("s{}", need.index(position))).collect();
            workflow.steps.push(Step {
                cell: Some(Cell { column, row: position as u32 }),
                needs: needs.filter(|_| position > 0).map(earlier),
                condition: is_off.then(|| "false".to_owned()),
                with: serde_json::from_value(json!({"command": "ls"})).unwrap(),
                when,
                continue_on_failure,
                retries,
                timeout,
                ..Step::new(format!("s{position}"), JobType::Script)
            });
        }
        workflow
    })
}

/// Worked out from the grid alone, without the graph.
fn upstream(steps: &[Step], position: usize) -> Vec<usize> {
    let column = |step: usize| steps[step].cell.unwrap().column;
    let nearest = (0..position).map(column).filter(|&other| other < column(position)).max();
    let is_direct = |&step: &usize| match &steps[position].needs {
        Some(needs) => needs.contains(&steps[step].id),
        None => Some(column(step)) == nearest,
    };
    let mut all: Vec<usize> =
        (0..position).filter(is_direct).flat_map(|step| upstream(steps, step).into_iter().chain([step])).collect();
    all.sort_unstable();
    all.dedup();
    all
}

fn should_run(bench: &Bench, steps: &[Step], position: usize) -> bool {
    let failed: Vec<usize> = upstream(steps, position)
        .into_iter()
        .filter(|&step| bench.stored_steps[step].status == Status::Error)
        .collect();
    steps[position].condition.is_none()
        && match steps[position].when {
            When::Success => failed.iter().all(|&step| steps[step].continue_on_failure),
            When::Failure => !failed.is_empty(),
            When::Always => true,
        }
}

fn play(bench: &mut Bench, workflow: &Workflow, next: Move) {
    let before = bench.stored_steps.clone();
    let (launches, was_stopping) = (bench.launches.len(), bench.stored_run.stopping_as.is_some());
    let pick = |steps: &std::collections::BTreeSet<usize>, index: Index| {
        steps.iter().nth(index.index(steps.len().max(1))).copied()
    };
    match next {
        Move::Start(index) => pick(&bench.offered, index).into_iter().for_each(|step| bench.start(step)),
        Move::Finish(index, status) => pick(&bench.working, index).into_iter().for_each(|step| {
            let obeys_stop = bench.stopped.contains(&step) && status != Status::PartialSuccess;
            bench.finish(step, if obeys_stop { Status::Killed } else { status }, json!({}));
        }),
        Move::Pass(seconds) => bench.pass(Duration::from_secs(seconds)),
        Move::Crash => bench.crash(),
        Move::Cancel => bench.feed(Input::Cancel("cancelled".into())),
    }

    for &step in &bench.launches[launches..] {
        assert!(!was_stopping, "step {step} began after the run was stopped");
        assert!(upstream(&workflow.steps, step).iter().all(|&earlier| before[earlier].status.has_ended()));
        assert!(should_run(bench, &workflow.steps, step));
    }
    for (was, is) in before.iter().zip(&bench.stored_steps).filter(|(was, _)| was.status.has_ended()) {
        assert_eq!(was, is, "a finished step changed");
    }
    assert!(bench.working.len() <= workflow.max_parallel.unwrap_or(u32::MAX) as usize);
}

fn check_ending(bench: &Bench, workflow: &Workflow) {
    let (run, steps) = (&bench.stored_run, || workflow.steps.iter().zip(&bench.stored_steps));
    for (position, (step, record)) in steps().enumerate() {
        let launches = bench.launches.iter().filter(|&&launched| launched == position).count();
        assert!(
            record.status.has_ended() && record.attempts.len() == launches && launches <= 1 + step.retries as usize
        );
        assert!(record.attempts.iter().rev().skip(1).all(|attempt| attempt.status == Status::Error));
        assert!(record.status != Status::Error || launches == 1 + step.retries as usize, "a retry was lost");
        if run.stopping_as.is_none() {
            assert_eq!(launches > 0, should_run(bench, &workflow.steps, position));
            assert_ne!(record.status, Status::Killed);
        }
    }
    let has = |status| steps().any(|(_, record)| record.status == status);
    let expected = match run.stopping_as {
        Some(ending) => ending,
        None if steps().any(|(step, record)| record.status == Status::Error && !step.continue_on_failure) => {
            Status::Error
        }
        None if has(Status::Error) || has(Status::PartialSuccess) => Status::PartialSuccess,
        None => Status::Success,
    };
    assert_eq!(run.status, expected);
    assert_eq!(run.counts.executed + run.counts.skipped, workflow.steps.len() as u32);

    let first_error = (has(Status::Error) || run.status == Status::Error).then_some(Action::FirstError);
    let actions: Vec<Action> = bench.events.iter().map(|event| event.action.clone()).collect();
    assert_eq!(actions, first_error.into_iter().chain([Action::Ended(expected)]).collect::<Vec<_>>());
    assert!(bench.working.is_empty() && bench.machine.next_wake().is_none());
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_run_ends_by_the_rules(workflow in workflows(), moves in moves(), any_step: Index) {
        let mut bench = Bench::new(workflow.clone(), StartRun::default());
        let calm = [Move::Start(any_step), Move::Finish(any_step, Status::Success), Move::Pass(1)];
        for next in moves.into_iter().chain(calm.into_iter().cycle().take(600)) {
            if bench.stored_run.status.has_ended() {
                break;
            }
            play(&mut bench, &workflow, next);
        }
        check_ending(&bench, &workflow);
    }
}
