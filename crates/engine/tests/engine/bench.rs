//! Drives one machine as the driver would, and keeps only what the driver would store.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use jobgrid_engine::{
    Machine, NewRun,
    machine::{Command, Input},
};
use jobgrid_jobs::Outcome;
use jobgrid_model::{
    Plan, RunId, Status, Timestamp, VersionId, Workflow, WorkflowId,
    api::{Method, StartRun},
    record::{RunEvent, RunRecord, StepRecord},
};

pub struct Bench {
    pub machine: Machine,
    pub now: Timestamp,
    pub offered: BTreeSet<usize>,
    pub working: BTreeSet<usize>,
    pub stopped: BTreeSet<usize>,
    /// Every launch, in order, through all crashes.
    pub launches: Vec<usize>,
    pub events: Vec<RunEvent>,
    pub stored_run: RunRecord,
    pub stored_steps: Vec<StepRecord>,
}

impl Bench {
    pub fn new(workflow: Workflow, inputs: StartRun) -> Self {
        let plan = Arc::new(Plan::new(workflow).unwrap());
        let origin =
            NewRun::new(WorkflowId(1), VersionId(1), inputs, Method::Api, "admin").into_origin(Default::default());
        let machine = Machine::new(plan, RunId(1), origin, Timestamp::UNIX_EPOCH);
        let mut bench = Self {
            stored_run: machine.run().clone(),
            stored_steps: machine.steps().to_vec(),
            machine,
            now: Timestamp::UNIX_EPOCH,
            offered: BTreeSet::new(),
            working: BTreeSet::new(),
            stopped: BTreeSet::new(),
            launches: Vec::new(),
            events: Vec::new(),
        };
        bench.feed(Input::Begin);
        bench
    }

    pub fn feed(&mut self, input: Input) {
        let commands = self.machine.handle(input, self.now);
        self.obey(commands);
    }

    pub fn start(&mut self, step: usize) {
        self.offered.remove(&step);
        self.feed(Input::Start(step));
    }

    pub fn finish(&mut self, step: usize, status: Status, outputs: serde_json::Value) {
        assert!(self.working.remove(&step), "step {step} is not working");
        self.stopped.remove(&step);
        let error = (status == Status::Error).then(|| "it broke".to_owned());
        self.feed(Input::Finished(
            step,
            Outcome { status, error, outputs: serde_json::from_value(outputs).unwrap(), ..Default::default() },
        ));
    }

    pub fn pass(&mut self, time: Duration) {
        self.now += time;
        self.feed(Input::Wake);
    }

    pub fn crash(&mut self) {
        self.recover(false);
    }

    pub fn recover(&mut self, is_takeover: bool) {
        [&mut self.offered, &mut self.working, &mut self.stopped].into_iter().for_each(BTreeSet::clear);
        let (run, steps) = (self.stored_run.clone(), self.stored_steps.clone());
        let (machine, commands) = Machine::recover(self.machine.plan().clone(), run, steps, self.now, is_takeover);
        self.machine = machine;
        self.obey(commands);
    }

    fn obey(&mut self, commands: Vec<Command>) {
        for command in commands {
            match command {
                Command::Offer(step) => assert!(self.offered.insert(step), "step {step} was offered twice"),
                Command::Launch(step) => {
                    assert!(self.working.insert(step), "two copies of step {step} at once");
                    self.launches.push(step);
                }
                Command::Stop(step) => assert!(self.working.contains(&step) && self.stopped.insert(step)),
                Command::SaveStep(step) => self.stored_steps[step] = self.machine.steps()[step].clone(),
                Command::SaveRun => self.stored_run = self.machine.run().clone(),
                Command::Raise(event) => self.events.push(event),
            }
        }
        assert_eq!(self.stored_steps, self.machine.steps(), "a change was not saved");
        assert_eq!(self.stored_run.status, self.machine.run().status);
    }
}
