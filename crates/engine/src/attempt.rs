//! What one attempt of a step is given.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use jobgrid_jobs::{ATTEMPT_VARIABLE, Job};
use jobgrid_model::{
    Env, Pins, Plan,
    api::Context,
    catalog::Recall,
    record::RunOrigin,
    template::{Scope, to_text},
};
use jobgrid_store::StoreError;
use tokio_util::sync::CancellationToken;

use crate::{EngineError, Machine, handle::Shared, recall::Called, vault::Contents};

/// The error of an attempt whose job panicked.
pub(crate) const FAULT: &str = "the step met a fault in Jobgrid; the log of its server or worker has the details";

const LONGEST_OUTAGE: Duration = Duration::from_secs(30);

impl Shared {
    /// All that takes no query: `complete` gives the rest.
    pub fn job(
        self: &Arc<Self>,
        machine: &Machine,
        position: usize,
        vault: &Contents,
        stop: CancellationToken,
    ) -> Result<Job, String> {
        let (run, plan) = (machine.run().id, machine.plan());
        let step = &plan.workflow.steps[position];
        let (mut scope, chain) = (scope_with_secrets(machine, position, vault)?, machine.run().next_chain());
        (scope.chain_links, scope.chain_header) = (chain.links, chain.header(self.installation));
        let source = |name: &str| vault.source_for(name, machine.acting_user(position));
        let other_source = |name: &String| Ok::<_, String>((name.clone(), source(name)?));
        let bundle = step.with.get(Pins::BUNDLE_KEY).and_then(|name| plan.pins.bundles.get(&to_text(name)));
        let (shared, mask) = (self.clone(), vault.mask.clone());
        let attempt = machine.steps()[position].attempts.len();
        Ok(Job {
            env: self.env(machine, position, vault, &scope)?,
            scope,
            source: step.connection.as_deref().map(source).transpose()?,
            other_sources: plan.steps[position].other_connections.iter().map(other_source).collect::<Result<_, _>>()?,
            recall: Recall::default(),
            bundle: bundle.map(|hash| self.folder.bundle(hash)),
            now: self.clock.now(),
            progress: Arc::new(move |text| shared.show_progress(run, position, mask.text(&text))),
            workspace: self.folder.workspaces().join(format!("{run}-{position}-{attempt}")),
            log: self.log_path(run, position, attempt),
            mask: vault.mask.clone(),
            stop,
            is_test: false,
        })
    }

    /// Adds what takes a query, and gives the workflow that a Rule step starts. It waits out a restart of the database.
    pub async fn complete(
        &self,
        job: &mut Job,
        plan: &Plan,
        position: usize,
        origin: &RunOrigin,
        context: Option<&str>,
    ) -> Result<Option<Called>, String> {
        let began = Instant::now();
        loop {
            let completing = async {
                if let Some(name) = context {
                    self.add_context(job, name).await?;
                }
                self.recall(plan, position, origin, &job.scope).await
            };
            match completing.await {
                Ok((recall, called)) => {
                    job.recall = recall;
                    return Ok(called);
                }
                Err(EngineError::Store(StoreError::Database(_)))
                    if began.elapsed() < LONGEST_OUTAGE && !job.stop.is_cancelled() => {}
                Err(error) => return Err(job.mask.text(&error.to_string())),
            }
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }

    /// Puts a context's variables beneath the job's own.
    async fn add_context(&self, job: &mut Job, name: &str) -> crate::Result<()> {
        let context: Option<Context> = self.store.item(name).await?;
        let missing = || EngineError::Invalid(format!("there is no context named `{name}`; an admin can add it"));
        let mut env = context.ok_or_else(missing)?.env;
        env.extend(std::mem::take(&mut job.env));
        job.env = env;
        Ok(())
    }

    fn env(&self, machine: &Machine, position: usize, vault: &Contents, scope: &Scope) -> Result<Env, String> {
        let workflow = &machine.plan().workflow;
        let step = &workflow.steps[position];
        let mut env = Env::new();
        if !step.job_type.about().uses_env {
            return Ok(env);
        }
        for (name, template) in workflow.env.iter().chain(&step.env) {
            env.insert(name.clone(), scope.render(template).map_err(|error| vault.mask.text(&error.to_string()))?);
        }
        env.extend(machine.run().origin.inputs.env.clone());
        env.insert(ATTEMPT_VARIABLE.to_owned(), machine.steps()[position].attempts.len().to_string());
        if let Some(secret) = &step.run_as {
            env.insert("JOBGRID_TOKEN".to_owned(), vault.secret(secret)?.trim().to_owned());
            env.extend(self.url.clone().map(|url| ("JOBGRID_URL".to_owned(), url)));
        }
        Ok(env)
    }
}

pub(crate) fn scope_with_secrets(machine: &Machine, step: usize, vault: &Contents) -> Result<Scope, String> {
    let mut scope = machine.scope(step).map_err(|error| error.to_string())?;
    for name in &machine.plan().steps[step].reads_secrets {
        scope.set_secret(name, vault.secret(name)?);
    }
    Ok(scope)
}
