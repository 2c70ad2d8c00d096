//! One step: its own keys, and its settings against its job type's form.

use serde_json::Value;

use super::{Checker, exists, names, values::Reads};
use crate::{
    PlannedStep, Step, Values,
    jobs::{Field, FieldKind},
    limits, sql, template,
};

impl Checker<'_> {
    /// Gives nothing if it reported a problem with the step's settings.
    pub(super) fn check_step(&mut self, position: usize) -> Option<PlannedStep> {
        self.step = Some(position);
        let workflow = self.workflow;
        let step = &workflow.steps[position];
        self.require("id", names::step_id(&step.id));
        if self.positions[step.id.as_str()] != position {
            self.report("id", format!("another step is already called `{}`; rename one of them", step.id));
        }
        for need in step.needs.iter().flatten() {
            if !self.positions.contains_key(need.as_str()) {
                let hint = names::suggestion(need, workflow.steps.iter().map(|step| step.id.as_str()));
                self.report("needs", format!("it needs an unknown step, `{need}`{hint}"));
            }
        }
        if step.retries > limits::RETRIES {
            self.report("retries", format!("the limit is {} retries", limits::RETRIES));
        }
        self.check_timeout(step.timeout);
        self.check_connection(step);
        self.check_variable_names(&step.params, &step.env);

        let mut reads = Reads::default();
        if let Some(condition) = &step.condition {
            self.check_expression("if", template::condition(condition), &mut reads);
        }
        for (name, value) in &step.params {
            self.check_value(&format!("params.{name}"), value, &mut reads);
        }
        for (name, value) in &step.env {
            self.check_template(&format!("env.{name}"), value, &mut reads);
        }
        if step.job_type.about().uses_env {
            reads.add_secrets_of(&workflow.env);
        }

        let with = self.check_settings(step, &mut reads)?;
        let settings =
            step.job_type.read_settings(with).map_err(|error| self.report("with", error.to_string())).ok()?;
        Some(PlannedStep {
            settings,
            reads_steps: reads.steps.into_iter().collect(),
            reads_secrets: reads.secrets.into_iter().collect(),
        })
    }

    fn check_connection(&mut self, step: &Step) {
        let about = step.job_type.about();
        let result = match (step.connection.as_deref(), about.uses_connection) {
            (None | Some(""), true) => Err("choose the connection to run on".to_owned()),
            (Some(name), true) => exists("connection", name, self.known.connections.as_ref()),
            (Some(_), false) => Err(format!("{} steps use no connection; remove it", about.label)),
            (None, false) => Ok(()),
        };
        self.require("connection", result);
    }

    /// Gives `with` in the form that the settings struct reads.
    fn check_settings(&mut self, step: &Step, reads: &mut Reads) -> Option<Values> {
        let reported = self.problems.len();
        let fields = step.job_type.fields();
        let known: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
        for key in step.with.keys().filter(|key| !known.contains(&key.as_str())) {
            self.report(&format!("with.{key}"), names::unknown("key", key, &known));
        }
        let mut with = Values::new();
        for field in fields {
            let path = format!("with.{}", field.name);
            match step.with.get(&field.name).filter(|value| !template::to_text(value).trim().is_empty()) {
                Some(value) => drop(with.insert(field.name.clone(), self.check_field(&path, field, value, reads))),
                None if field.required => self.report(&path, format!("the `{}` is missing", field.name)),
                None => {}
            }
        }
        (self.problems.len() == reported).then_some(with)
    }

    fn check_field(&mut self, path: &str, field: &Field, value: &Value, reads: &mut Reads) -> Value {
        match (field.kind, value) {
            (FieldKind::Values, Value::Object(entries)) => {
                entries.values().for_each(|value| self.check_value(path, value, reads));
            }
            (FieldKind::Values, _) => self.report(path, format!("`{}` takes names and values", field.name)),
            (FieldKind::Users, Value::Array(users)) => {
                let users: Vec<String> = users.iter().map(template::to_text).collect();
                users.iter().for_each(|user| self.require(path, exists("user", user, self.known.users.as_ref())));
                return users.into();
            }
            (FieldKind::Users, one) => return self.check_field(path, field, &vec![one.clone()].into(), reads),
            (_, Value::Array(_) | Value::Object(_)) => {
                self.report(path, format!("`{}` takes text; put it in quotes if it starts with {{ or [", field.name));
            }
            // YAML reads `command: true` as a boolean, and its author means the word.
            (kind, scalar) => {
                let text = template::to_text(scalar);
                self.check_text(path, kind, &text, reads);
                return text.into();
            }
        }
        value.clone()
    }

    fn check_text(&mut self, path: &str, kind: FieldKind, text: &str, reads: &mut Reads) {
        match kind {
            FieldKind::Sql => match sql::check(text) {
                Ok(expressions) => expressions.iter().for_each(|found| self.check_expression(path, found, reads)),
                Err(message) => self.report(path, message),
            },
            FieldKind::Text | FieldKind::Workflow => self.check_template(path, text, reads),
            FieldKind::Command | FieldKind::Users | FieldKind::Values => {}
        }
    }
}
