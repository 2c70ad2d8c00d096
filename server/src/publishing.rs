//! From a draft to a version: its problems among what exists now, and what the version pins.

use jobgrid_engine::Engine;
use jobgrid_model::{Pins, Plan, Problem, VersionId, Workflow, WorkflowId, validate};
use jobgrid_store::{Publication, Store};

use crate::failure::{Answer, Failure};

/// Which names a check can speak of, beyond connections and the library.
#[derive(Clone, Copy)]
pub struct Checks {
    pub users: bool,
    pub secrets: bool,
}

impl Checks {
    pub const ALL: Self = Self { users: true, secrets: true };
}

pub async fn problems(store: &Store, engine: &Engine, workflow: &Workflow, checks: Checks) -> Answer<Vec<Problem>> {
    let (pins, mut known) = (store.pins(Some(workflow)).await?, engine.vault().known());
    known.saved_queries = Some(pins.queries.keys().cloned().collect());
    known.bundles = Some(pins.bundles.keys().cloned().collect());
    known.secrets = known.secrets.filter(|_| checks.secrets);
    if checks.users {
        known.users = Some(store.user_names().await?.into_iter().collect());
    }
    let mut workflow = workflow.clone();
    let check = move || {
        let problems = validate::problems(&workflow, &known);
        if !problems.is_empty() || pins.queries.is_empty() {
            return problems;
        }
        // A saved query's templates can be checked only in the step that uses it.
        pins.fill_in_queries(&mut workflow);
        let of_saved_query = |problem: Problem| {
            Problem::new(
                problem.step,
                format!("with.{}", Pins::QUERY_KEY),
                format!("in its saved query, {}", problem.message),
            )
        };
        validate::problems(&workflow, &known).into_iter().map(of_saved_query).collect()
    };
    tokio::task::spawn_blocking(check).await.map_err(Failure::unexpected)
}

/// Publishes a workflow's `draft`, if that is still its `revision` and has no problems.
pub async fn publish(
    store: &Store,
    engine: &Engine,
    id: WorkflowId,
    draft: &Workflow,
    revision: i64,
    by: &str,
) -> Answer<VersionId> {
    let problems = problems(store, engine, draft, Checks::ALL).await?;
    if !problems.is_empty() {
        return Err(Failure::problems(draft, problems));
    }
    let pins = store.pins(Some(draft)).await?;
    let plan = Plan::pinned(draft.clone(), pins.clone()).map_err(|problems| Failure::problems(draft, problems))?;
    let kind_of = |connection: &str| engine.vault().kind_of(connection);
    let touches = plan.workflow.steps.iter().zip(&plan.steps).flat_map(|(step, planned)| {
        let tables = jobgrid_jobs::touched_tables(step.connection.as_deref(), &planned.settings, &kind_of);
        tables.into_iter().map(|touch| (step.id.clone(), touch))
    });
    let publication = Publication { pins, touches: touches.collect() };
    Ok(store.publish(id, revision, by, &publication).await?)
}
