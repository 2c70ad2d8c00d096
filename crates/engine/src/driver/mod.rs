//! The one task that changes runs. Each turn, it feeds the machines everything that has arrived, commits what changed,
//! and only then acts. It sleeps until a message or a timer wakes it.

mod backfills;
mod calls;
mod commit;
mod findings;
mod launch;
mod lending;
mod lifecycle;
mod loops;
mod message;
mod people;
mod slots;
mod ticks;

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    sync::Arc,
};

use backfills::LiveBackfill;
use commit::Pending;
use jobgrid_model::{BackfillId, RunId, Timestamp, WorkflowId};
pub(crate) use message::Message;
use message::Reply;
use slots::Slots;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    Machine, Result,
    handle::Shared,
    machine::{Command, Input, failure},
    timetable::Timetable,
    workers::Desk,
};

/// Bounds the size of one commit.
const MESSAGES_PER_TURN: usize = 512;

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
    /// The steps that run on this server, and those that run on workers, which outlast the driver.
    jobs: HashMap<(RunId, usize), CancellationToken>,
    loans: HashMap<(RunId, usize), CancellationToken>,
    desk: Arc<Desk>,
    _desk_closer: DropGuard,
    is_draining: bool,
    has_heir: bool,
    drain_watchers: Vec<Reply<()>>,
    timers: BTreeSet<(Timestamp, RunId)>,
    watchers: HashMap<RunId, Vec<oneshot::Sender<()>>>,
    /// What follows from this turn's inputs so far. A queue, since one input can set off thousands.
    inputs: VecDeque<(RunId, Input)>,
    /// Job Workflow steps that have started, and have yet to find their workflow.
    calls: VecDeque<(RunId, usize)>,
    /// Steps that have started, and have yet to find the user of their `run_as`.
    strangers: VecDeque<(RunId, usize)>,
    timetable: Timetable,
    /// Those that have not ended.
    backfills: BTreeMap<BackfillId, LiveBackfill>,
    /// Backfills that may be ready for their next run.
    idle_backfills: VecDeque<BackfillId>,
    last_backfill: BackfillId,
    pending: Pending,
    is_server: bool,
    /// Ticks before this fell while no server was up.
    started_at: Timestamp,
}

impl Driver {
    pub async fn spawn(shared: Arc<Shared>, slots: usize, is_server: bool) -> Result<mpsc::UnboundedSender<Message>> {
        let (sender, receiver) = mpsc::unbounded_channel();
        let (desk, desk_closer) = Desk::new(&shared, sender.clone())?;
        let mut driver = Self {
            last_run: shared.store.last_run_id().await?,
            last_backfill: shared.store.last_backfill_id().await?,
            started_at: shared.up_since,
            shared,
            sender: sender.clone(),
            runs: HashMap::new(),
            lines: HashMap::new(),
            slots: Slots::new(slots),
            jobs: HashMap::new(),
            loans: HashMap::new(),
            desk,
            _desk_closer: desk_closer,
            is_draining: false,
            has_heir: false,
            drain_watchers: Vec::new(),
            timers: BTreeSet::new(),
            watchers: HashMap::new(),
            inputs: VecDeque::new(),
            calls: VecDeque::new(),
            strangers: VecDeque::new(),
            timetable: Timetable::default(),
            backfills: BTreeMap::new(),
            idle_backfills: VecDeque::new(),
            pending: Pending::default(),
            is_server,
        };
        if is_server {
            driver.recover().await?;
            driver.load_schedules(None).await?;
        }
        driver.finish_turn().await?;
        // Not before the attempts on workers are adopted, or it would disown them.
        driver.desk.open();
        tokio::spawn(driver.drive(receiver));
        Ok(sender)
    }

    async fn drive(mut self, mut receiver: mpsc::UnboundedReceiver<Message>) {
        let mut messages = Vec::new();
        while !(self.shared.stopping.is_cancelled() && self.jobs.is_empty()) {
            let next_tick = self.timetable.next().filter(|_| !self.shared.stopping.is_cancelled());
            let wake = self.timers.first().map(|&(at, _)| at).into_iter().chain(next_tick).min();
            tokio::select! {
                biased;
                _ = receiver.recv_many(&mut messages, MESSAGES_PER_TURN) => {}
                () = self.shared.clock.sleep_until(wake) => {}
            }
            if let Err(error) = self.take_turn(&mut messages).await {
                if !self.shared.store.has_lost_lock() {
                    tracing::error!("runs have stopped: {error}");
                }
                return self.stop_unrecorded(receiver).await;
            }
        }
    }

    async fn take_turn(&mut self, messages: &mut Vec<Message>) -> Result<()> {
        // A tick that falls during a shutdown is left for the next start to record.
        if !self.shared.stopping.is_cancelled() {
            self.take_due_ticks().await?;
        }
        for message in messages.drain(..) {
            self.receive(message).await?;
        }
        let now = self.now();
        let due = self.timers.iter().take_while(|&&(at, _)| at <= now);
        self.inputs.extend(due.map(|&(_, run)| (run, Input::Wake)));
        self.finish_turn().await
    }

    fn now(&self) -> Timestamp {
        self.shared.clock.now()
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

    async fn receive(&mut self, message: Message) -> Result<()> {
        match message {
            Message::Start { plan, origin, kept, reply } => {
                let run = self.accept_once(plan, *origin, kept).await;
                self.pending.after_commit(reply, run);
            }
            Message::Cancel { run, by, reply } => {
                self.cancel(run, by);
                self.pending.after_commit(reply, ());
            }
            Message::Answer { run, step, user, is_expert, answer, key, reply } => {
                let answered = self.answer((run, &step), &user, is_expert, answer, key);
                self.pending.after_commit(reply, answered);
            }
            Message::Backfill { new, reply } => {
                let backfill = self.accept_backfill_once(*new).await;
                self.pending.after_commit(reply, backfill);
            }
            Message::CancelBackfill { backfill, by, reply } => {
                self.cancel_backfill(backfill, &by);
                self.pending.after_commit(reply, ());
            }
            Message::Reschedule { workflow, reply } => {
                self.finish_turn().await?;
                self.load_schedules(workflow).await?;
                self.pending.after_commit(reply, ());
            }
            Message::Watch { run, reply } if self.runs.contains_key(&run) => {
                let watchers = self.watchers.entry(run).or_default();
                watchers.retain(|watcher| !watcher.is_closed());
                watchers.push(reply);
            }
            Message::Watch { reply, .. } => drop(reply.send(())),
            Message::Finished { run, step, outcome, called, reply } => {
                let checked = self.check_rule_starts(run, called.as_ref(), outcome.findings.starts.len()).await;
                let outcome = checked.map_or_else(|refusal| failure(refusal.to_string()), |()| outcome);
                self.finish_job(run, step, outcome, called);
                reply.into_iter().for_each(|reply| self.pending.after_commit(reply, ()));
            }
            Message::Claim { ticket, worker, reply } => {
                self.grant(ticket, worker);
                self.pending.after_commit(reply, ());
            }
            Message::WorkersChanged => self.take_back_surplus(),
            Message::Drain { has_heir, reply } => {
                (self.is_draining, self.has_heir) = (true, has_heir);
                self.drain_watchers.push(reply);
            }
            Message::ShutDown => self.jobs.values().for_each(CancellationToken::cancel),
        }
        self.feed_inputs().await
    }

    async fn finish_turn(&mut self) -> Result<()> {
        loop {
            self.feed_inputs().await?;
            if !self.may_start_steps() || !self.fill_a_slot() {
                break;
            }
        }
        self.commit().await?;
        if self.jobs.is_empty() && (self.has_heir || self.loans.is_empty()) {
            self.drain_watchers.drain(..).for_each(|watcher| watcher.send(()).unwrap_or_default());
        }
        Ok(())
    }

    fn may_start_steps(&self) -> bool {
        !self.is_draining && !self.shared.stopping.is_cancelled()
    }

    /// Goes on until nothing more follows.
    async fn feed_inputs(&mut self) -> Result<()> {
        loop {
            if let Some((run, input)) = self.inputs.pop_front() {
                self.feed(run, input);
            } else if let Some((run, step)) = self.calls.pop_front() {
                self.call_workflow(run, step).await;
            } else if let Some((run, step)) = self.strangers.pop_front() {
                self.launch_as_user(run, step).await;
            } else if let Some(backfill) = self.idle_backfills.pop_front() {
                self.advance_backfill(backfill).await?;
            } else {
                return Ok(());
            }
        }
    }

    fn feed(&mut self, run: RunId, input: Input) {
        let now = self.now();
        let Some(machine) = self.runs.get_mut(&run).filter(|machine| !machine.run().status.has_ended()) else { return };
        if let Some(at) = machine.next_wake() {
            self.timers.remove(&(at, run));
        }
        let commands = machine.handle(input, now);
        self.obey(run, commands);
    }

    fn obey(&mut self, run: RunId, commands: Vec<Command>) {
        let machine = &self.runs[&run];
        let (plan, has_ended) = (machine.plan().clone(), machine.run().status.has_ended());
        self.timers.extend(machine.next_wake().map(|at| (at, run)));
        for command in commands {
            match command {
                Command::Offer(step) if !plan.workflow.steps[step].job_type.takes_a_slot() => {
                    self.inputs.push_back((run, Input::Start(step)));
                }
                Command::Offer(step) => self.offer(self.lane(run, step), run, step),
                Command::Launch(step) if plan.workflow.steps[step].run_as.is_some() => {
                    self.strangers.push_back((run, step))
                }
                Command::Launch(step) => self.launch(run, step),
                Command::Stop(step) => self.stop(run, step),
                Command::SaveStep(step) => {
                    self.pending.steps.insert((run, step));
                    if self.runs[&run].steps()[step].status.has_ended() {
                        self.release(run, step);
                    }
                }
                Command::SaveRun => drop(self.pending.runs.insert(run)),
                Command::Raise(event) => self.pending.events.push(event.into()),
            }
        }
        if has_ended {
            self.follow_ending(run);
        }
    }
}
