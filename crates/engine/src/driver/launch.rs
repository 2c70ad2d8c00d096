//! Turning a step that starts into work, and stopping that work.

use std::{panic::AssertUnwindSafe, sync::Arc};

use futures::FutureExt;
use jobgrid_jobs::{Job, Outcome};
use jobgrid_model::{
    Env, Pins, RunId, Status, Values,
    catalog::Recall,
    jobs::{Settings, alert},
    limits::ALERT_CHARS,
    record::Action,
    template::{Scope, TemplateError, to_text},
};
use tokio_util::sync::CancellationToken;

use super::{Driver, Message, now};
use crate::{
    Machine, Update,
    machine::{Input, failure},
    recall::Called,
    vault::Contents,
};

impl Driver {
    /// Whether there was a step to take a free slot.
    pub(super) fn fill_a_slot(&mut self) -> bool {
        let vault = self.shared.vault.contents();
        let limit_of = |name: &str| vault.connections.get(name).map_or(1, |connection| connection.max_steps as usize);
        let Some((lane, run, step)) = self.slots.take(limit_of) else { return false };
        if self.runs.get(&run).is_some_and(|machine| machine.is_offered(step)) {
            self.feed(run, Input::Start(step));
        } else {
            self.slots.release(&lane);
        }
        true
    }

    pub(super) fn launch(&mut self, run: RunId, step: usize) {
        let plan = self.runs[&run].plan().clone();
        match &plan.steps[step].settings {
            Settings::Alert(settings) => {
                let outcome = self.send_alert(run, step, settings).unwrap_or_else(failure);
                // Ahead of any cancel: the notice and the step's success are one.
                self.inputs.push_front((run, Input::Finished(step, outcome)));
            }
            Settings::Workflow(_) => self.calls.push_back((run, step)),
            _ => {
                self.jobs.insert((run, step), CancellationToken::new());
                self.pending.spawns.push((run, step));
            }
        }
    }

    pub(super) fn stop(&mut self, run: RunId, step: usize) {
        match self.runs[&run].steps()[step].child_run {
            Some(child) => self.inputs.push_back((child, Input::Cancel(format!("stopped with execution {run}")))),
            None => self.pending.stops.push((run, step)),
        }
    }

    pub(super) fn spawn_job(&self, run: RunId, step: usize) {
        let machine = &self.runs[&run];
        let (plan, origin) = (machine.plan().clone(), machine.run().origin.clone());
        let (shared, driver, job) = (self.shared.clone(), self.sender.clone(), self.job(run, step));
        let attempt = async move {
            let mut job = job?;
            let called;
            (job.recall, called) = shared
                .recall(&plan, step, &origin, &job.scope)
                .await
                .map_err(|error| job.mask.text(&error.to_string()))?;
            Ok((jobgrid_jobs::run(&plan.steps[step].settings, job).await, called))
        };
        tokio::spawn(async move {
            let fault = |_| Err("the step met a fault in Jobgrid; the server's log has the details".to_owned());
            let ended = AssertUnwindSafe(attempt).catch_unwind().await.unwrap_or_else(fault);
            let (outcome, called) = ended.unwrap_or_else(|error| (failure(error), None));
            driver.send(Message::Finished { run, step, outcome, called }).ok();
        });
    }

    pub(super) fn finish_job(&mut self, run: RunId, step: usize, mut outcome: Outcome, called: Option<Called>) {
        self.jobs.remove(&(run, step));
        self.shared.progress.clear(run, step);
        self.slots.release(&self.runs[&run].plan().workflow.steps[step].connection);
        self.keep_findings(run, step, std::mem::take(&mut *outcome.findings), called);
        if outcome.status == Status::Killed {
            // The machine knows why it stopped a step. With no reason of its own, that was a shutdown.
            outcome.error = None;
        }
        self.inputs.push_back((run, Input::Finished(step, outcome)));
    }

    fn job(&self, run: RunId, position: usize) -> Result<Job, String> {
        let (machine, vault) = (&self.runs[&run], self.shared.vault.contents());
        let workflow = &machine.plan().workflow;
        let step = &workflow.steps[position];
        let scope = scope_with_secrets(machine, position, &vault)?;
        let mut env = Env::new();
        if step.job_type.about().uses_env {
            for (name, template) in workflow.env.iter().chain(&step.env) {
                env.insert(name.clone(), scope.render(template).map_err(|error| masked(&vault, &error))?);
            }
            env.extend(machine.run().origin.inputs.env.clone());
        }
        let planned = &machine.plan().steps[position];
        let bundle = step.with.get(Pins::BUNDLE_KEY).and_then(|name| machine.plan().pins.bundles.get(&to_text(name)));
        let (shared, mask) = (self.shared.clone(), vault.mask.clone());
        let attempt = machine.steps()[position].attempts.len();
        Ok(Job {
            scope,
            env,
            source: step.connection.as_deref().map(|name| vault.source(name)).transpose()?,
            other_sources: planned
                .other_connections
                .iter()
                .map(|name| Ok((name.clone(), vault.source(name)?)))
                .collect::<Result<_, String>>()?,
            recall: Recall::default(),
            bundle: bundle.map(|hash| self.shared.folder.bundle(hash)),
            now: now(),
            progress: Arc::new(move |text| {
                if shared.progress.set(run, position, mask.text(&text)) {
                    shared.updates.send(Update { runs: vec![run] }.into()).ok();
                }
            }),
            workspace: self.shared.folder.workspaces().join(format!("{run}-{position}-{attempt}")),
            log: self.shared.log_path(run, position, attempt),
            mask: vault.mask.clone(),
            stop: self.jobs[&(run, position)].clone(),
        })
    }

    fn send_alert(&mut self, run: RunId, step: usize, settings: &alert::Settings) -> Result<Outcome, String> {
        let (machine, vault) = (&self.runs[&run], self.shared.vault.contents());
        let rendered = scope_with_secrets(machine, step, &vault)?.render(&settings.message);
        let message = vault.mask.text(&rendered.map_err(|error| masked(&vault, &error))?);
        if message.chars().count() > ALERT_CHARS {
            return Err(format!("the message is longer than the limit of {ALERT_CHARS} characters"));
        }
        let alert = Action::Alert { to: settings.to.clone() };
        self.pending.events.push(machine.event(alert, Some(step), Some(message.clone())));
        Ok(Outcome {
            status: Status::Success,
            outputs: Values::from_iter([("message".into(), message.into())]),
            ..Outcome::default()
        })
    }
}

fn scope_with_secrets(machine: &Machine, step: usize, vault: &Contents) -> Result<Scope, String> {
    let mut scope = machine.scope(step).map_err(|error| error.to_string())?;
    for name in &machine.plan().steps[step].reads_secrets {
        let missing = || format!("there is no secret named `{name}`; an admin can add it");
        scope.set_secret(name, vault.secrets.get(name).ok_or_else(missing)?);
    }
    Ok(scope)
}

fn masked(vault: &Contents, error: &TemplateError) -> String {
    vault.mask.text(&error.to_string())
}
