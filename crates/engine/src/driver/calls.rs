//! Job Workflow steps. The called run is stored in the same commit as the step that waits for it, and its end in the
//! same commit as that step's end, so a crash can neither lose the call nor make it twice.

use jobgrid_jobs::Outcome;
use jobgrid_model::{
    RunId, Status, Values, WorkflowId,
    api::{Method, StartRun},
    inputs,
    jobs::Settings,
    limits,
    record::{RunOrigin, RunRecord},
};

use super::Driver;
use crate::{
    Machine, NewRun,
    machine::{Input, failure},
    recall::Called,
};

impl Driver {
    pub(super) async fn call_workflow(&mut self, run: RunId, step: usize) {
        let input = match self.start_child(run, step).await {
            Ok(child) => Input::Called(step, child),
            Err(error) => Input::Finished(step, failure(error)),
        };
        self.feed(run, input);
    }

    async fn start_child(&mut self, run: RunId, step: usize) -> Result<RunId, String> {
        let machine = &self.runs[&run];
        let (true, Settings::Workflow(settings)) = (machine.is_working(step), &machine.plan().steps[step].settings)
        else {
            return Err("it was stopped before it began".to_owned());
        };
        let scope = machine.scope(step).map_err(|error| error.to_string())?;
        let name = scope.render(&settings.workflow).map_err(|error| error.to_string())?;
        let params = scope.resolve(&settings.params).map_err(|error| error.to_string())?;

        let found = self.until_it_answers(|| self.shared.published(&name));
        let Called { workflow, version, plan } = found.await.map_err(|error| error.to_string())?;
        self.check_nesting(machine, workflow, &name)?;
        let inputs = inputs::check(&plan.workflow, StartRun { params, ..StartRun::default() })
            .map_err(|error| format!("workflow `{name}`: {error}"))?;

        let parent = &machine.run().origin;
        let child = NewRun::new(workflow, version, inputs, Method::Workflow, machine.acting_user(step));
        let child = child.into_origin(parent.date);
        let child = RunOrigin { parent: Some((run, step)), chain: machine.run().next_chain(), ..child };
        Ok(self.accept(plan, child))
    }

    fn check_nesting(&self, caller: &Machine, workflow: WorkflowId, name: &str) -> Result<(), String> {
        let parent_of = |machine: &&Machine| self.runs.get(&machine.run().origin.parent?.0);
        let mut callers: Vec<&Machine> = std::iter::successors(Some(caller), parent_of).collect();
        callers.reverse();
        let path = |from: usize| {
            let names = callers[from..].iter().map(|machine| machine.plan().workflow.name.as_str());
            names.chain([name]).collect::<Vec<_>>().join(" → ")
        };
        match callers.iter().position(|machine| machine.run().origin.workflow == workflow) {
            Some(first) => Err(format!("workflows call each other in a cycle ({}); remove one call", path(first))),
            None if callers.len() > limits::NESTING => {
                Err(format!("workflows are nested past the limit of {} deep ({})", limits::NESTING, path(0)))
            }
            None if self.would_wait_forever(&callers, workflow) => Err(format!(
                "workflow `{name}` would wait for a run that is waiting for this one, in a cycle; remove one call"
            )),
            None => Ok(()),
        }
    }

    /// Two runs of workflows that call each other, under `concurrency: wait`, would each wait for the other's end.
    fn would_wait_forever(&self, callers: &[&Machine], workflow: WorkflowId) -> bool {
        let line_of = |workflow: WorkflowId| self.lines.get(&workflow).into_iter().flatten().copied();
        let waits = |run: &RunId| self.runs[run].plan().workflow.concurrency == jobgrid_model::Concurrency::Wait;
        let mut awaited: Vec<RunId> = line_of(workflow).next().filter(waits).into_iter().collect();
        let mut seen = std::collections::HashSet::new();
        while let Some(run) = awaited.pop() {
            let Some(machine) = self.runs.get(&run).filter(|_| seen.insert(run)) else { continue };
            if callers.iter().any(|caller| caller.run().id == run) {
                return true;
            }
            if machine.run().status == Status::Waiting {
                awaited.extend(line_of(machine.run().origin.workflow).next());
            }
            awaited.extend(
                machine.steps().iter().filter(|step| !step.status.has_ended()).filter_map(|step| step.child_run),
            );
        }
        false
    }

    pub(super) fn report_to_parent(&mut self, child: &RunRecord) {
        let Some((parent, step)) = child.origin.parent else { return };
        let account = |ending: &str| {
            let reason = child.error.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
            Some(format!("execution {} {ending}{reason}", child.id))
        };
        let (status, error) = match child.status {
            Status::Success => (Status::Success, None),
            Status::PartialSuccess => (Status::PartialSuccess, account("was a partial success")),
            Status::Killed => (Status::Error, account("was killed")),
            Status::Skipped => (Status::Error, account("was skipped")),
            _ => (Status::Error, account("failed")),
        };
        let outputs = Values::from_iter([("run".into(), child.id.0.into())]);
        self.inputs
            .push_back((parent, Input::Finished(step, Outcome { status, error, outputs, ..Outcome::default() })));
    }
}
