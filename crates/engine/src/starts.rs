//! The ways to start runs: one, part of a failed one again, or many for past dates.

use std::collections::HashSet;

use chrono::NaiveDate;
use jobgrid_model::{
    BackfillId, Plan, RunId, Status, Timestamp, Values, VersionId, Workflow, WorkflowId,
    api::{Context, Method, StartRun},
    chain::Chain,
    inputs, limits,
    record::{Occasion, RunOrigin, RunRecord, StepRecord},
    schedule::Cron,
};

use crate::{
    Engine, EngineError, Result,
    driver::Message,
    errand::{Errand, new_key},
};

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct NewRun {
    pub workflow: WorkflowId,
    pub version: VersionId,
    pub inputs: StartRun,
    /// By default today, in the zone of the workflow's schedule.
    pub date: Option<NaiveDate>,
    pub method: Method,
    pub executed_by: String,
    pub repeats: Option<RunId>,
    /// A second start of the workflow with the same key gives the first one's run.
    pub idempotency_key: Option<String>,
    pub tick: Option<Timestamp>,
    /// What triggered it, for `{{ event }}`.
    pub event: Values,
    /// What led to it.
    pub chain: Chain,
}

pub(crate) struct NewBackfill {
    /// What each of its runs is made from. The idempotency key is that of the whole.
    pub run: NewRun,
    pub occasions: Vec<Occasion>,
}

impl NewRun {
    pub fn new(workflow: WorkflowId, version: VersionId, inputs: StartRun, method: Method, executed_by: &str) -> Self {
        Self {
            workflow,
            version,
            inputs,
            date: None,
            method,
            executed_by: executed_by.to_owned(),
            repeats: None,
            idempotency_key: None,
            tick: None,
            event: Values::new(),
            chain: Chain::default(),
        }
    }

    /// The same version, inputs, event and date as an earlier run.
    pub fn repeating(run: &RunRecord, method: Method, executed_by: &str) -> Self {
        let origin = &run.origin;
        let mends_it = method != Method::ReExecute;
        Self {
            date: Some(origin.date),
            repeats: Some(run.id),
            // However many people press the button, a run is restarted once.
            idempotency_key: mends_it.then(|| format!("restart {}", run.id)),
            tick: origin.tick.filter(|_| mends_it),
            event: origin.event.clone(),
            ..Self::new(origin.workflow, origin.version, origin.inputs.clone(), method, executed_by)
        }
    }

    /// `date` counts if it has none of its own.
    pub fn into_origin(self, date: NaiveDate) -> RunOrigin {
        RunOrigin {
            workflow: self.workflow,
            version: self.version,
            inputs: self.inputs,
            date: self.date.unwrap_or(date),
            method: self.method,
            executed_by: self.executed_by,
            parent: None,
            repeats: self.repeats,
            automatic_restarts: 0,
            chain: self.chain,
            is_local: false,
            idempotency_key: self.idempotency_key,
            tick: self.tick,
            backfill: None,
            event: self.event,
        }
    }
}

impl Engine {
    /// Returns once the run is stored: from then on it will end, whatever happens to this process.
    pub async fn start_run(&self, run: NewRun) -> Result<RunId> {
        run.date.map_or(Ok(()), inputs::check_year).map_err(EngineError::Invalid)?;
        self.send(Errand::Start(run.into())).await
    }

    /// Repeats one step of a run that has ended, or all that failed, with the steps that follow.
    pub async fn rerun(&self, earlier: &RunRecord, step: Option<&str>, by: &str) -> Result<RunId> {
        self.send(Errand::Rerun { earlier: earlier.id, step: step.map(str::to_owned), by: by.to_owned() }).await
    }

    /// One run for each tick on these days, both included, or for each day if the workflow has no schedule.
    pub async fn start_backfill(&self, mut run: NewRun, first: NaiveDate, last: NaiveDate) -> Result<BackfillId> {
        run.idempotency_key.get_or_insert_with(new_key);
        self.send(Errand::Backfill { run: run.into(), first, last }).await
    }

    pub(crate) async fn rerun_here(&self, earlier: RunId, step: Option<&str>, by: &str) -> Result<RunId> {
        let earlier = &self.shared.store.run_record(earlier).await?;
        let plan = self.shared.plans.get(earlier.origin.version).await?;
        let mut records = self.shared.store.step_records(earlier.id).await?;
        let unknown = |step| EngineError::Invalid(format!("execution {} has no step named `{step}`", earlier.id));
        let first = match step {
            Some(step) => vec![plan.workflow.position_of(step).ok_or_else(|| unknown(step))?],
            None => records
                .iter()
                .filter(|(_, record)| record.status == Status::Error)
                .map(|&(position, _)| position)
                .collect(),
        };
        if let Some((_, skipped)) =
            records.iter().find(|(at, record)| first.contains(at) && record.status == Status::Skipped)
        {
            let why = skipped.reason.as_deref().unwrap_or_default();
            return Err(EngineError::Invalid(format!("that step did not run ({why}); rerun from an earlier one")));
        }
        // A step that was cut short has no result to keep, whichever one was named.
        let killed =
            records.iter().filter(|(_, record)| record.status == Status::Killed).map(|&(position, _)| position);
        let repeated = with_all_that_follow(&plan, first.into_iter().chain(killed).collect());
        records.retain(|(position, record)| !repeated.contains(position) && record.status != Status::Skipped);
        for (_, record) in &mut records {
            record.kept_from.get_or_insert(earlier.id);
        }
        // However many people press the button, each step of a run is rerun once.
        let idempotency_key = Some(format!("rerun {} {}", earlier.id, step.unwrap_or_default()));
        self.start_keeping(NewRun { idempotency_key, ..NewRun::repeating(earlier, Method::Rerun, by) }, records).await
    }

    pub(crate) async fn backfill_here(&self, mut run: NewRun, first: NaiveDate, last: NaiveDate) -> Result<BackfillId> {
        let invalid = |cause: String| Err(EngineError::Invalid(cause));
        if last < first {
            return invalid(format!("the end date, {last}, is before the start date, {first}"));
        }
        if !Cron::DAYS.contains(&first) || !Cron::DAYS.contains(&last) {
            return invalid(format!("the dates must be from {} to {}", Cron::DAYS.start(), Cron::DAYS.end()));
        }
        let plan = self.shared.plans.get(run.version).await?;
        run.inputs = self.check_inputs(&plan.workflow, run.inputs).await?;
        let most = limits::BACKFILL_RUNS + 1;
        let occasions: Vec<Occasion> = match self.cron_of(&plan.workflow).await? {
            Some(cron) => cron.between(first, last).take(most).map(|at| Occasion(cron.date_of(at), Some(at))).collect(),
            None => {
                first.iter_days().take_while(|&day| day <= last).take(most).map(|day| Occasion(day, None)).collect()
            }
        };
        match occasions.len() {
            0 => invalid(format!("the workflow's schedule has no tick from {first} to {last}")),
            runs if runs == most => {
                invalid(format!("that is more than the limit of {} runs; choose fewer days", limits::BACKFILL_RUNS))
            }
            _ => self.ask(|reply| Message::Backfill { new: NewBackfill { run, occasions }.into(), reply }).await?,
        }
    }

    /// Refuses what the workflow doesn't take, and gives each parameter its default's type.
    pub async fn check_inputs(&self, workflow: &Workflow, inputs: StartRun) -> Result<StartRun> {
        if let Some(name) = &inputs.context
            && self.shared.store.item::<Context>(name).await?.is_none()
        {
            return Err(EngineError::Invalid(format!("there is no context named `{name}`; an admin can add it")));
        }
        inputs::check(workflow, inputs).map_err(EngineError::Invalid)
    }

    /// The workflow's schedule, which may be the default one.
    pub async fn cron_of(&self, workflow: &Workflow) -> Result<Option<Cron>> {
        let cron = match (&workflow.schedule, workflow.strategy) {
            (Some(schedule), _) => Cron::new(schedule),
            (None, Some(_)) => Cron::new(&self.shared.store.settings().await?.default_schedule),
            (None, None) => return Ok(None),
        };
        cron.map(Some).map_err(EngineError::Invalid)
    }

    /// In the zone of the workflow's schedule, or else in UTC.
    pub async fn today(&self, workflow: &Workflow) -> Result<NaiveDate> {
        let now = self.now();
        Ok(self.cron_of(workflow).await?.map_or(now.date_naive(), |cron| cron.date_of(now)))
    }

    pub(crate) async fn start_keeping(&self, mut run: NewRun, kept: Vec<(usize, StepRecord)>) -> Result<RunId> {
        let plan = self.shared.plans.get(run.version).await?;
        if run.method == Method::Restart {
            inputs::drop_unknown(&plan.workflow, &mut run.inputs.params);
        }
        run.inputs = match (self.check_inputs(&plan.workflow, run.inputs).await, &run.idempotency_key) {
            (Ok(inputs), _) => inputs,
            (Err(refusal), None) => return Err(refusal),
            // The version that took these inputs the first time may have been replaced since.
            (Err(refusal), Some(key)) => {
                let first = self.shared.store.run_with_key(run.workflow, key).await?;
                return first.map(|first| first.id).ok_or(refusal);
            }
        };
        let origin = run.into_origin(self.today(&plan.workflow).await?).into();
        self.ask(|reply| Message::Start { plan, origin, kept, reply }).await?
    }
}

fn with_all_that_follow(plan: &Plan, mut nodes: Vec<usize>) -> HashSet<usize> {
    let mut reached = HashSet::new();
    while let Some(node) = nodes.pop() {
        if reached.insert(node) {
            nodes.extend(plan.graph.after(node));
        }
    }
    reached
}
