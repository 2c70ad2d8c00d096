//! What an attempt leaves behind, stored in the same commit as its result.

use jobgrid_jobs::Outcome;
use jobgrid_model::{
    RunId, Status,
    api::{Method, StartRun},
    catalog::{Delivered, Findings},
    chain::Chain,
    record::{Action, RunOrigin},
};
use jobgrid_store::StepFindings;

use super::Driver;
use crate::{NewRun, datasets::delivered_count, recall::Called};

impl Driver {
    /// What a step with `delivers` reports, if it has succeeded.
    pub(super) fn delivery(&self, run: RunId, position: usize, outcome: &Outcome) -> Option<Delivered> {
        let machine = &self.runs[&run];
        let dataset = machine.plan().workflow.steps[position].delivers.clone()?;
        matches!(outcome.status, Status::Success | Status::PartialSuccess).then(|| Delivered {
            dataset,
            date: machine.run().origin.date,
            count: delivered_count(&outcome.outputs),
            is_correction: false,
            chain: Chain::default(),
            by: machine.acting_user(position).to_owned(),
        })
    }

    pub(super) fn keep_findings(
        &mut self,
        run: RunId,
        position: usize,
        mut findings: Findings,
        called: Option<Called>,
    ) {
        let machine = &self.runs[&run];
        let (origin, step) = (machine.run().origin.clone(), &machine.plan().workflow.steps[position]);
        if let Some((message, to)) = findings.alert.take() {
            self.pending.events.push(machine.event(Action::Alert { to }, Some(position), Some(message)).into());
        }
        let user = machine.acting_user(position).to_owned();
        let starts = std::mem::take(&mut findings.starts);
        if findings != Findings::default() {
            let (step, connection) = (step.id.clone(), step.connection.clone().unwrap_or_default());
            self.pending.findings.push(StepFindings {
                workflow: origin.workflow,
                run,
                step,
                connection,
                at: self.shared.clock.now(),
                findings,
            });
        }

        let Some(Called { workflow, version, plan }) = called else { return };
        let chain = self.runs[&run].run().next_chain().one_link_longer();
        for params in starts {
            let inputs = StartRun { params, ..StartRun::default() };
            let started = NewRun::new(workflow, version, inputs, Method::Rule, &user).into_origin(origin.date);
            self.accept(plan.clone(), RunOrigin { chain: chain.clone(), ..started });
        }
    }
}
