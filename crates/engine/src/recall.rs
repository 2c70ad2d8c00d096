//! Gathers what a job needs to know of earlier runs, since jobs never see the store.

use std::sync::Arc;

use jobgrid_model::{
    Pins, Plan, VersionId, WorkflowId,
    catalog::{self, OwnQuery, QueryOrigin, Recall},
    jobs::Settings,
    limits,
    record::RunOrigin,
    template::{Scope, to_text},
};

use crate::{EngineError, Result, handle::Shared};

/// Enough for a weekly season in hourly profiles.
const PROFILES_RECALLED: u32 = 1_000;

/// A published workflow that a step starts.
pub(crate) struct Called {
    pub workflow: WorkflowId,
    pub version: VersionId,
    pub plan: Arc<Plan>,
}

impl Shared {
    /// Also gives the workflow that a Rule step's action starts.
    pub async fn recall(
        &self,
        plan: &Plan,
        position: usize,
        origin: &RunOrigin,
        scope: &Scope,
    ) -> Result<(Recall, Option<Called>)> {
        let (store, step) = (&self.store, &plan.workflow.steps[position]);
        let connection = step.connection.as_deref().unwrap_or_default();
        let render =
            |template: &String| scope.render(template).map_err(|error| EngineError::Invalid(error.to_string()));
        let (mut recall, mut called) = (Recall::default(), None);
        match &plan.steps[position].settings {
            // These are the commonest steps and remember nothing, so they are spared the query.
            Settings::Script(_) | Settings::Sql(_) => return Ok((recall, None)),
            Settings::CrawlerConnector(_) => recall.tables = store.crawled_tables(connection).await?,
            Settings::CrawlPermissions(_) => recall.access = store.access(connection).await?,
            Settings::ProfileUnprofiled(_) => self.recall_profiles(&mut recall, connection, &[], 1).await?,
            Settings::AnomalyDetection(settings) if settings.query.is_none() => {
                let patterns: Vec<String> = settings.tables.iter().map(render).collect::<Result<_>>()?;
                self.recall_profiles(&mut recall, connection, &patterns, PROFILES_RECALLED).await?;
            }
            Settings::ProcessQueries(_) => {
                recall.parsed_queries = store.parsed_queries(connection).await?;
                recall.own_queries = self.own_queries(connection).await?;
            }
            Settings::Rule(settings) => {
                if let Some(action) = &settings.action.workflow {
                    if origin.chain.links >= limits::CHAIN {
                        let limit =
                            format!("rules have started workflows past the limit of {} in a chain", limits::CHAIN);
                        return Err(EngineError::Invalid(format!("{limit}; check whether they start each other")));
                    }
                    let found = self.published(&render(&action.workflow)?).await?;
                    recall.called = Some(found.plan.workflow.clone());
                    called = Some(found);
                }
            }
            _ => {}
        }
        recall.state = store.step_state(origin.workflow, &step.id).await?;
        Ok((recall, called))
    }

    pub async fn published(&self, name: &str) -> Result<Called> {
        let invalid = EngineError::Invalid;
        let found = self.store.find_workflow(name).await?;
        let (workflow, version) = found.ok_or_else(|| invalid(format!("there is no workflow named `{name}`")))?;
        let version =
            version.ok_or_else(|| invalid(format!("workflow `{name}` is not published; an admin can publish it")))?;
        Ok(Called { workflow, version, plan: self.plans.get(version).await? })
    }

    async fn recall_profiles(
        &self,
        recall: &mut Recall,
        connection: &str,
        patterns: &[String],
        most: u32,
    ) -> Result<()> {
        for table in self.store.profiled_tables(connection).await? {
            if patterns.is_empty() || patterns.iter().any(|pattern| catalog::fits(pattern, &table)) {
                let history = self.store.profile_history(connection, &table, most).await?;
                recall.profiles.insert(table, history);
            }
        }
        Ok(())
    }

    /// A saved query names no connection, so it counts for each one unless only steps on others use it.
    async fn own_queries(&self, connection: &str) -> Result<Vec<OwnQuery>> {
        let is_here = |step: &&jobgrid_model::Step| step.connection.as_deref() == Some(connection);
        let mut queries = Vec::new();
        for (name, text) in self.store.pins(None).await?.queries {
            let users = self.store.published_with(Pins::QUERY_KEY, &name).await?;
            let mut steps_here = users.iter().flat_map(|(workflow, _)| &workflow.steps).filter(is_here);
            if users.is_empty()
                || steps_here.any(|step| step.with.get(Pins::QUERY_KEY).is_some_and(|used| *used == *name))
            {
                queries.push(OwnQuery { origin: QueryOrigin::SavedQuery, name, text });
            }
        }
        for (mut workflow, pins) in self.store.published_with("connection", connection).await? {
            pins.fill_in_queries(&mut workflow);
            for step in workflow.steps.iter().filter(is_here) {
                let action = step.with.get("action").and_then(|action| action.get("sql"));
                for (text, part) in [(step.with.get("query"), ""), (action, " (action)")] {
                    let name = format!("{}/{}{part}", workflow.name, step.id);
                    queries.extend(text.map(|text| OwnQuery {
                        origin: QueryOrigin::Workflow,
                        name,
                        text: to_text(text),
                    }));
                }
            }
        }
        Ok(queries)
    }
}
