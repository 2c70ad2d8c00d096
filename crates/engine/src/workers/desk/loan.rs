//! One attempt that a worker has, as the server follows it.

use std::{
    fs::{self, File},
    io,
    os::unix::fs::FileExt,
    path::PathBuf,
    sync::Arc,
};

use jobgrid_jobs::{Job, Outcome};
use jobgrid_model::{Plan, api::WorkerStep, record::RunOrigin};
use serde_json::Value;
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, sleep_until},
};
use tokio_util::sync::CancellationToken;

use super::Desk;
use crate::{
    Machine,
    driver::Message,
    handle::Shared,
    machine::{INTERRUPTED, failure},
    recall::Called,
    vault::Contents,
    workers::{
        SILENCE,
        brief::Brief,
        bundles,
        protocol::{About, Answer, AttemptId, LOG_CHUNK, Report},
    },
};

pub(super) type Visit = (About, oneshot::Sender<Answer>);

pub(crate) struct Loan {
    pub(super) id: AttemptId,
    pub(super) stop: CancellationToken,
    plan: Arc<Plan>,
    origin: Arc<RunOrigin>,
    context: Option<String>,
    vault: Arc<Contents>,
    job: Result<Job, String>,
    /// Set once the job has been given what takes a query.
    called: Option<Option<Called>>,
    log: PathBuf,
    log_length: u64,
    /// The end of that length, which a full disk has refused so far.
    unwritten: Vec<u8>,
    is_adopted: bool,
}

impl Loan {
    pub fn new(
        shared: &Arc<Shared>,
        machine: &Machine,
        step: usize,
        stop: CancellationToken,
        is_adopted: bool,
    ) -> Self {
        let (run, attempt) = (machine.run().id, machine.steps()[step].attempts.len());
        let (vault, log) = (shared.vault.contents(), shared.log_path(run, step, attempt));
        Self {
            id: AttemptId { run, step, attempt },
            plan: machine.plan().clone(),
            origin: machine.run().origin.clone(),
            context: machine.context(step).cloned(),
            job: shared.job(machine, step, &vault, stop.clone()),
            called: None,
            log_length: 0,
            unwritten: Vec::new(),
            is_adopted,
            log,
            vault,
            stop,
        }
    }

    pub(super) fn shown(&self) -> WorkerStep {
        let workflow = &self.plan.workflow;
        WorkerStep { run: self.id.run, workflow: workflow.name.clone(), step: workflow.steps[self.id.step].id.clone() }
    }

    pub(super) async fn follow(mut self, desk: Arc<Desk>, worker: String, mut visits: mpsc::UnboundedReceiver<Visit>) {
        let (shared, plan, log) = (&desk.shared, self.plan.clone(), self.log.clone());
        if self.is_adopted {
            // Whatever is missing of it, the worker sends again.
            shared.files.fetch_log(&log).await.ok();
            self.log_length = fs::metadata(&log).map_or(0, |file| file.len());
        }
        let (AttemptId { run, step, .. }, mut ended) = (self.id, None);
        let serving = async {
            ended = Some(self.serve(&desk, &worker, &mut visits).await);
            Ok(())
        };
        let kept = shared.with_files(&plan, step, log, serving).await;
        let (outcome, reporter) = match ended {
            Some(ended) => ended,
            // The next driver adopts it.
            None if shared.stopping.is_cancelled() => return,
            None => {
                self.stop.cancel();
                self.serve(&desk, &worker, &mut visits).await
            }
        };
        let (outcome, called) = (kept.map_or_else(failure, |()| outcome), self.called.flatten());
        let (reply, stored) = oneshot::channel();
        desk.driver.send(Message::Finished { run, step, outcome, called, reply: Some(reply) }).ok();
        // Until then the worker must keep the result, for whichever server drives next.
        if stored.await.is_ok() {
            desk.board().loans.remove(&self.id);
            if let Some(reporter) = reporter {
                reporter.send(Answer::Gone).ok();
            }
        }
    }

    /// Answers the worker until the attempt has ended. Also gives the request that brought the outcome.
    async fn serve(
        &mut self,
        desk: &Desk,
        worker: &str,
        visits: &mut mpsc::UnboundedReceiver<Visit>,
    ) -> (Outcome, Option<oneshot::Sender<Answer>>) {
        let (stop, mut has_called) = (self.stop.clone(), false);
        while let Some(deadline) = self.deadline(desk) {
            tokio::select! {
                Some((about, reply)) = visits.recv() => {
                    let answer = match about {
                        About::Claim(_) => self.grant(&desk.shared).await,
                        About::Bundle(_, failures) => Answer::Bundle(self.put_bundle(desk, failures).await),
                        About::Report(_, report) => match self.note(&desk.shared, report) {
                            Some(outcome) => return (self.read(&desk.shared, outcome).await, Some(reply)),
                            None => Answer::Noted(self.log_length),
                        },
                        About::Beat(..) | About::Farewell => Answer::Gone,
                    };
                    reply.send(answer).ok();
                }
                () = stop.cancelled(), if !has_called => {
                    has_called = true;
                    if let Some(line) = desk.line.get().filter(|line| *line.is_connected.borrow()) {
                        line.client.publish(line.names.worker(worker), Default::default()).await.ok();
                    }
                }
                () = sleep_until(deadline) => {}
            }
        }
        (failure(INTERRUPTED), None)
    }

    /// When the worker's silence will have lasted too long. If it has, the attempt is taken from it.
    fn deadline(&self, desk: &Desk) -> Option<Instant> {
        let mut board = desk.board();
        let deadline = board.loans.get(&self.id)?.heard + SILENCE;
        if deadline <= Instant::now() {
            board.loans.remove(&self.id);
            return None;
        }
        Some(deadline)
    }

    async fn complete(&mut self, shared: &Shared) {
        let (Ok(job), None) = (&mut self.job, &self.called) else { return };
        match shared.complete(job, &self.plan, self.id.step, &self.origin, self.context.as_deref()).await {
            Ok(called) => self.called = Some(called),
            Err(error) => self.job = Err(error),
        }
    }

    async fn grant(&mut self, shared: &Shared) -> Answer {
        self.complete(shared).await;
        let brief = |job| Brief::new(&self.plan, self.id.step, job, &self.vault, &shared.folder.fence()).into();
        let brief = self.job.as_ref().map(brief).map_err(String::clone);
        Answer::Granted { brief, is_stopped: self.stop.is_cancelled() }
    }

    async fn put_bundle(&self, desk: &Desk, failures: u32) -> Result<String, String> {
        let zip = self.job.as_ref().map_err(String::clone)?.bundle.as_deref();
        let (line, zip) = desk.line.get().zip(zip).ok_or("the step has no code bundle")?;
        let _turn = line.upload.lock().await;
        let name = bundles::put(&line.client, line.names.store(line.installation), zip, failures).await;
        name.map_err(|error| error.to_string())
    }

    /// Gives the outcome, if the report has one and the log is whole.
    fn note(&mut self, shared: &Shared, Report { log_from, log, progress, outcome }: Report) -> Option<Value> {
        if let Some(progress) = progress {
            shared.show_progress(self.id.run, self.id.step, self.vault.mask.text(&progress));
        }
        let known = self.log_length.checked_sub(log_from)? as usize;
        let mut blotted = self.vault.mask.blot(&log, outcome.is_some());
        if log.len() - blotted.len() > LOG_CHUNK / 2 {
            // Secrets overlap without end, and waiting for more would bring the log to a standstill.
            blotted = self.vault.mask.blot(&log, true);
        }
        let (new, was_behind) = (blotted.get(known..).unwrap_or_default(), !self.unwritten.is_empty());
        self.unwritten.extend(new);
        self.log_length += new.len() as u64;
        // A log that can't be written doesn't fail the work that it describes, and each report tries again.
        if let Err(error) = self.write_log()
            && !was_behind
        {
            tracing::error!("the log {} can't be written: {error}", self.log.display());
        }
        outcome
    }

    fn write_log(&mut self) -> io::Result<()> {
        if self.unwritten.is_empty() {
            return Ok(());
        }
        let start = self.log_length - self.unwritten.len() as u64;
        self.log.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = File::options().write(true).create(true).truncate(start == 0).open(&self.log)?;
        file.write_all_at(&self.unwritten, start)?;
        self.unwritten = Vec::new();
        Ok(())
    }

    async fn read(&mut self, shared: &Shared, outcome: Value) -> Outcome {
        let unreadable = |error| failure(format!("the worker's result can't be read: {error}"));
        let mut outcome: Outcome = serde_json::from_value(outcome).unwrap_or_else(unreadable);
        // An adopted step has yet to find the workflow that it starts, or the tables that it compares with.
        if !outcome.findings.starts.is_empty() || outcome.findings.crawl.is_some() {
            self.complete(shared).await;
            if let (Err(error), None) = (&self.job, &self.called) {
                return failure(error);
            }
        }
        let known = self.job.as_ref().ok().and_then(|job| job.recall.tables.as_deref());
        outcome.mask_again(self.plan.workflow.steps[self.id.step].job_type.about(), &self.vault.mask, known);
        outcome
    }
}
