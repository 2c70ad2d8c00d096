//! The values that a step can read.

use jobgrid_model::{
    Values, inputs,
    template::{Scope, TemplateError},
};

use super::Machine;

impl Machine {
    /// All but the secrets, which the machine never holds.
    pub fn scope(&self, position: usize) -> Result<Scope, TemplateError> {
        self.scope_with(position, |scope, params| scope.resolve(params))
    }

    /// An `if` often guards against the very value that one of the step's parameters lacks, so such a parameter is left
    /// out here and fails only if the step runs.
    pub(super) fn holds(&self, position: usize, condition: &str) -> Result<bool, TemplateError> {
        let those_with_values = |scope: &Scope, params: &Values| {
            let one_by_one = params.clone().into_iter().map(|param| Values::from_iter([param]));
            Ok(one_by_one.flat_map(|param| scope.resolve(&param).unwrap_or_default()).collect())
        };
        self.scope_with(position, those_with_values)?.holds(condition)
    }

    fn scope_with(
        &self,
        position: usize,
        resolve: impl Fn(&Scope, &Values) -> Result<Values, TemplateError>,
    ) -> Result<Scope, TemplateError> {
        let (workflow, origin) = (&self.plan.workflow, &self.run.origin);
        let step = &workflow.steps[position];
        let mut scope = Scope::new(self.run.id, origin.date);
        scope.set_event(origin.event.clone());
        for &source in &self.plan.steps[position].reads_steps {
            scope.set_step(&workflow.steps[source].id, self.steps[source].status, self.steps[source].outputs.clone());
        }

        let given = inputs::for_step(&origin.inputs.params, &step.id);
        let mut params = workflow.params.clone();
        params.extend(given.clone());
        let mut own = step.params.clone();
        own.retain(|name, _| !given.contains_key(name));
        if !own.is_empty() {
            scope.set_params(params.clone());
            params.extend(resolve(&scope, &own)?);
        }
        scope.set_params(params);
        Ok(scope)
    }
}
