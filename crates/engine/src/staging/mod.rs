//! Testing a draft, and previewing a query. A test drives a [`Machine`] of its own, and stores only its entry in the
//! audit trail.

mod preview;
mod rehearsal;
mod rights;

use std::{sync::Arc, time::Duration};

use jobgrid_jobs::Stage;
use jobgrid_model::{
    Pins, Plan, Timestamp, VersionId, Workflow, WorkflowId,
    api::{Method, StartRun, StartTest, TestReport, TestedRows, User},
    event::Event,
    inputs,
    record::RunOrigin,
    wording::{counted, grouped},
};
use rehearsal::Rehearsal;
use rights::Rights;
use tokio_util::sync::CancellationToken;

use crate::{Engine, EngineError, NewRun, Result, handle::Shared};

/// A test holds its locks until it ends.
pub const LONGEST_TEST: Duration = Duration::from_secs(60);

/// A test that has been allowed, and has not begun.
pub struct Test {
    shared: Arc<Shared>,
    plan: Arc<Plan>,
    origin: Arc<RunOrigin>,
    rights: Rights,
    stage: Arc<Stage>,
    limit: Duration,
    /// For the audit trail. Its message says what is tested, and the result is added.
    deed: Event,
}

impl Engine {
    /// Refuses what the user may not test. The draft has no problems.
    pub async fn prepare_test(&self, id: WorkflowId, draft: Workflow, user: &User, test: StartTest) -> Result<Test> {
        let tick = if test.as_of_next_tick { Some(self.next_tick_of(&draft).await?) } else { None };
        let inputs = inputs::check(&draft, StartRun { params: test.params, ..StartRun::default() });
        let run =
            NewRun::new(id, VersionId::default(), inputs.map_err(EngineError::Invalid)?, Method::Manual, &user.name);
        let run = NewRun { tick: tick.map(|it| it.0), date: tick.map(|it| it.1), event: test.event, ..run };
        let as_of = tick.map(|(_, date)| format!(" as of {date}")).unwrap_or_default();
        let deed = Event::of_workflow(self.now(), id, "test").saying(format!("Tested the draft{as_of}"));
        let pins = self.shared.store.pins(Some(&draft)).await?;
        self.prepare(draft, pins, run, user, deed).await
    }

    async fn next_tick_of(&self, draft: &Workflow) -> Result<(Timestamp, chrono::NaiveDate)> {
        let invalid = |cause: &str| EngineError::Invalid(cause.to_owned());
        let cron =
            self.cron_of(draft).await?.ok_or_else(|| invalid("the draft has no schedule to test; give it one"))?;
        let tick = cron.next(self.now()).ok_or_else(|| invalid("the draft's schedule has no further tick"))?;
        Ok((tick, cron.date_of(tick)))
    }

    async fn prepare(
        &self,
        mut draft: Workflow,
        pins: Pins,
        mut run: NewRun,
        user: &User,
        deed: Event,
    ) -> Result<Test> {
        // The steps share their connections' transactions, and a failure is worth seeing at once.
        run.inputs.max_parallel = Some(1);
        draft.steps.iter_mut().for_each(|step| step.retries = 0);
        let origin = run.into_origin(self.today(&draft).await?).into();
        let plan = Plan::pinned(draft, pins).map_err(|problems| EngineError::Invalid(problems[0].message.clone()))?;
        let steps = plan.workflow.steps.iter().zip(&plan.steps);
        let connections = steps.flat_map(|(step, planned)| step.connection.iter().chain(&planned.other_connections));
        let folders = self.vault().contents().kept_folders(connections);
        self.files().fetch_folders(&folders).await?;
        let stage = Arc::default();
        let rights = Rights::of(user, &plan, &self.shared, &stage).await?;
        let (shared, deed) = (self.shared.clone(), deed.by(&user.name));
        Ok(Test { shared, plan: plan.into(), origin, rights, stage, limit: LONGEST_TEST, deed })
    }
}

impl Test {
    /// Returns when all is rolled back and the test is in the audit trail. Cancel `stop` rather than drop it.
    pub async fn run(self, stop: CancellationToken) -> TestReport {
        let report = Rehearsal::new(&self).play(stop).await;
        self.stage.close().await;

        let (TestedRows { succeeded, failed }, status) = (report.rows, report.status);
        let result =
            format!("{}. {} succeeded, {} failed.", status.label(), counted(succeeded, "row"), grouped(failed));
        let message = format!("{}: {result}", self.deed.message.as_deref().unwrap_or_default());
        let deed = self.deed.saying(message).with("status", status.to_string());
        let deed = deed.with("rows_succeeded", succeeded).with("rows_failed", failed);
        if let Err(error) = self.shared.store.record(deed).await {
            tracing::error!("a test can't be added to the audit trail: {error}");
        }
        report
    }
}
