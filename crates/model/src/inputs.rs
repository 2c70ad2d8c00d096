//! What a run is started with, checked against the workflow.

use chrono::{Datelike, NaiveDate};
use serde_json::Value;

use crate::{Env, Values, Workflow, api::StartRun, limits, template, validate::names};

/// Refuses what the workflow doesn't take, and gives each parameter its default's type.
pub fn check(workflow: &Workflow, mut start: StartRun) -> Result<StartRun, String> {
    match &start.task {
        Some(step) if workflow.position_of(step).is_none() => {
            let hint = names::suggestion(step, workflow.steps.iter().map(|step| step.id.as_str()));
            return Err(format!("workflow `{}` has no step named `{step}`{hint}", workflow.name));
        }
        None if start.ignore_dependencies => return Err("`ignore_dependencies` needs a `task`".to_owned()),
        _ => {}
    }
    if start.max_parallel == Some(0) {
        return Err("`max_parallel` must be at least 1".to_owned());
    }
    check_env(&start.env)?;
    for (name, value) in &mut start.params {
        *value = fit(name, value.take(), default_of(workflow, name)?)?;
        if limits::is_too_deep(value) {
            return Err(format!("parameter `{name}` is nested past the limit of {} deep", limits::VALUE_DEPTH));
        }
    }
    Ok(start)
}

/// chrono reads years such as `+20270`, which RFC 3339 can't write, so no client could read them back.
pub fn check_year(date: NaiveDate) -> Result<(), String> {
    if (0..=9999).contains(&date.year()) { Ok(()) } else { Err(format!("the year of {date} is not from 0000 to 9999")) }
}

pub fn check_env(env: &Env) -> Result<(), String> {
    for (name, value) in env {
        names::variable(name)?;
        if value.contains('\0') {
            return Err(format!("variable `{name}` holds a NUL character, which an environment can't carry"));
        }
    }
    Ok(())
}

/// Leaves out the parameters that the workflow no longer has.
pub fn drop_unknown(workflow: &Workflow, params: &mut Values) {
    params.retain(|name, _| default_of(workflow, name).is_ok());
}

/// Of the parameters that a run was started with, those that reach one step. `STEP.NAME` wins over `NAME`.
pub fn for_step(given: &Values, step_id: &str) -> Values {
    let for_all = given.iter().filter(|(name, _)| !name.contains('.')).map(|(name, value)| (name.as_str(), value));
    let own = given.iter().filter_map(|(key, value)| Some((key.strip_prefix(step_id)?.strip_prefix('.')?, value)));
    for_all.chain(own).map(|(name, value)| (name.to_owned(), value.clone())).collect()
}

fn default_of<'a>(workflow: &'a Workflow, key: &str) -> Result<&'a Value, String> {
    let (declaring, name): (Vec<&Values>, &str) = match key.split_once('.') {
        Some((id, name)) => {
            let position = workflow.position_of(id).ok_or_else(|| {
                let hint = names::suggestion(id, workflow.steps.iter().map(|step| step.id.as_str()));
                format!("parameter `{key}` is for an unknown step, `{id}`{hint}")
            })?;
            (vec![&workflow.steps[position].params, &workflow.params], name)
        }
        None => {
            (std::iter::once(&workflow.params).chain(workflow.steps.iter().map(|step| &step.params)).collect(), key)
        }
    };
    declaring.iter().find_map(|params| params.get(name)).ok_or_else(|| {
        let mut known: Vec<&str> = declaring.iter().flat_map(|params| params.keys()).map(String::as_str).collect();
        known.sort_unstable();
        known.dedup();
        names::unknown("parameter", name, &known)
    })
}

/// The command line and forms give text, so text is read as the default's type.
fn fit(name: &str, given: Value, default: &Value) -> Result<Value, String> {
    let read = match (default, &given) {
        (Value::Null, _) => return Ok(given),
        (Value::String(_), Value::String(_) | Value::Number(_) | Value::Bool(_)) => {
            Some(template::to_text(&given).into())
        }
        (Value::Bool(_), Value::String(text)) => serde_json::from_str(&text.to_lowercase()).ok(),
        (_, Value::String(text)) => serde_json::from_str(text).ok(),
        _ => Some(given.clone()),
    };
    read.filter(|value| std::mem::discriminant(value) == std::mem::discriminant(default)).ok_or_else(|| {
        let expected = match default {
            Value::Bool(_) => "true or false",
            Value::Number(_) => "a number",
            Value::Array(_) => "a JSON list",
            Value::Object(_) => "a JSON object",
            Value::String(_) | Value::Null => "text",
        };
        format!("parameter `{name}` takes {expected}, like its default {default}, but got {given}")
    })
}
