//! The one task that changes runs. Each turn, it feeds the machines everything that has arrived, commits what changed,
//! and only then acts. It sleeps until a message or a timer wakes it.

mod calls;
mod commit;
mod findings;
mod launch;
mod lifecycle;
mod slots;

use std::{
    collections::{BTreeSet, HashMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use chrono::{SubsecRound, Utc};
use commit::Pending;
use jobgrid_jobs::Outcome;
use jobgrid_model::{JobType, Plan, RunId, Timestamp, WorkflowId, record::RunOrigin};
use slots::Slots;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use crate::{
    Machine, Result,
    handle::Shared,
    machine::{Command, Input},
    recall::Called,
};

/// Bounds the size of one commit.
const MESSAGES_PER_TURN: usize = 512;
/// Timers are set by the wall clock, which can jump, or run on while the machine is suspended.
const LONGEST_SLEEP: Duration = Duration::from_secs(60);

pub(crate) enum Message {
    Start {
        plan: Arc<Plan>,
        origin: Box<RunOrigin>,
        reply: oneshot::Sender<Result<RunId>>,
    },
    Cancel {
        run: RunId,
        reason: String,
        reply: oneshot::Sender<()>,
    },
    Watch {
        run: RunId,
        reply: oneshot::Sender<()>,
    },
    Finished {
        run: RunId,
        step: usize,
        outcome: Outcome,
        called: Option<Called>,
    },
    /// `Shared::stopping` has been cancelled.
    ShutDown,
}

pub(crate) struct Driver {
    shared: Arc<Shared>,
    /// For jobs to report to.
    sender: mpsc::UnboundedSender<Message>,
    /// A run leaves once its end is committed.
    runs: HashMap<RunId, Machine>,
    /// Each workflow's runs that have not ended, oldest first.
    lines: HashMap<WorkflowId, BTreeSet<RunId>>,
    last_run: RunId,
    slots: Slots,
    /// The steps that hold a slot.
    jobs: HashMap<(RunId, usize), CancellationToken>,
    timers: BTreeSet<(Timestamp, RunId)>,
    watchers: HashMap<RunId, Vec<oneshot::Sender<()>>>,
    /// What follows from this turn's inputs so far. A queue, since one input can set off thousands.
    inputs: VecDeque<(RunId, Input)>,
    /// Job Workflow steps that have started, and have yet to find their workflow.
    calls: VecDeque<(RunId, usize)>,
    pending: Pending,
    is_server: bool,
}

impl Driver {
    pub async fn spawn(shared: Arc<Shared>, slots: usize, is_server: bool) -> Result<mpsc::UnboundedSender<Message>> {
        let (sender, receiver) = mpsc::unbounded_channel();
        let mut driver = Self {
            last_run: shared.store.last_run_id().await?,
            shared,
            sender: sender.clone(),
            runs: HashMap::new(),
            lines: HashMap::new(),
            slots: Slots::new(slots),
            jobs: HashMap::new(),
            timers: BTreeSet::new(),
            watchers: HashMap::new(),
            inputs: VecDeque::new(),
            calls: VecDeque::new(),
            pending: Pending::default(),
            is_server,
        };
        if is_server {
            driver.recover().await?;
        }
        driver.finish_turn().await?;
        tokio::spawn(driver.drive(receiver));
        Ok(sender)
    }

    async fn drive(mut self, mut receiver: mpsc::UnboundedReceiver<Message>) {
        let mut messages = Vec::new();
        while !(self.shared.stopping.is_cancelled() && self.jobs.is_empty()) {
            let arrival = receiver.recv_many(&mut messages, MESSAGES_PER_TURN);
            match self.timers.first() {
                Some(&(at, _)) => {
                    let sleep = (at - now()).to_std().unwrap_or_default().min(LONGEST_SLEEP);
                    tokio::time::timeout(sleep, arrival).await.ok();
                }
                None => drop(arrival.await),
            }
            for message in messages.drain(..) {
                self.receive(message).await;
            }
            let now = now();
            let due = self.timers.iter().take_while(|&&(at, _)| at <= now);
            self.inputs.extend(due.map(|&(_, run)| (run, Input::Wake)));
            if let Err(error) = self.finish_turn().await {
                tracing::error!("runs have stopped: {error}");
                return self.stop_unrecorded(receiver).await;
            }
        }
    }

    /// Ends the jobs when nothing more can be stored. The next start finds their steps interrupted.
    async fn stop_unrecorded(mut self, mut receiver: mpsc::UnboundedReceiver<Message>) {
        self.jobs.values().for_each(CancellationToken::cancel);
        while !self.jobs.is_empty()
            && let Some(message) = receiver.recv().await
        {
            if let Message::Finished { run, step, .. } = message {
                self.jobs.remove(&(run, step));
            }
        }
    }

    async fn receive(&mut self, message: Message) {
        match message {
            Message::Start { plan, origin, reply } => {
                let run = self.accept_once(plan, *origin).await;
                self.pending.after_commit(reply, run);
            }
            Message::Cancel { run, reason, reply } => {
                self.inputs.push_back((run, Input::Cancel(reason)));
                self.pending.after_commit(reply, ());
            }
            Message::Watch { run, reply } if self.runs.contains_key(&run) => {
                let watchers = self.watchers.entry(run).or_default();
                watchers.retain(|watcher| !watcher.is_closed());
                watchers.push(reply);
            }
            Message::Watch { reply, .. } => drop(reply.send(())),
            Message::Finished { run, step, outcome, called } => self.finish_job(run, step, outcome, called),
            Message::ShutDown => self.jobs.values().for_each(CancellationToken::cancel),
        }
        self.feed_inputs().await;
    }

    async fn finish_turn(&mut self) -> Result<()> {
        loop {
            self.feed_inputs().await;
            if self.shared.stopping.is_cancelled() || !self.fill_a_slot() {
                break;
            }
        }
        self.commit().await
    }

    /// Goes on until nothing more follows.
    async fn feed_inputs(&mut self) {
        loop {
            if let Some((run, input)) = self.inputs.pop_front() {
                self.feed(run, input);
            } else if let Some((run, step)) = self.calls.pop_front() {
                self.call_workflow(run, step).await;
            } else {
                return;
            }
        }
    }

    fn feed(&mut self, run: RunId, input: Input) {
        let Some(machine) = self.runs.get_mut(&run).filter(|machine| !machine.run().status.has_ended()) else { return };
        if let Some(at) = machine.next_wake() {
            self.timers.remove(&(at, run));
        }
        let commands = machine.handle(input, now());
        self.obey(run, commands);
    }

    fn obey(&mut self, run: RunId, commands: Vec<Command>) {
        let machine = &self.runs[&run];
        let (plan, has_ended) = (machine.plan().clone(), machine.run().status.has_ended());
        self.timers.extend(machine.next_wake().map(|at| (at, run)));
        for command in commands {
            match command {
                // These only wait or notify, so they need no slot.
                Command::Offer(step)
                    if matches!(plan.workflow.steps[step].job_type, JobType::Alert | JobType::Workflow) =>
                {
                    self.inputs.push_back((run, Input::Start(step)));
                }
                Command::Offer(step) => self.slots.offer(plan.workflow.steps[step].connection.clone(), run, step),
                Command::Launch(step) => self.launch(run, step),
                Command::Stop(step) => self.stop(run, step),
                Command::SaveStep(step) => drop(self.pending.steps.insert((run, step))),
                Command::SaveRun => drop(self.pending.runs.insert(run)),
                Command::Raise(event) => self.pending.events.push(event),
            }
        }
        if has_ended {
            self.follow_ending(run);
        }
    }
}

/// To the microsecond, like the store, so that a time reads the same after a restart.
fn now() -> Timestamp {
    Utc::now().trunc_subsecs(6)
}
