//! Fills a Data Quality Rules step from its table's profile.

use icondata_lu::LuWandSparkles;
use jobgrid_model::Step;
use leptos::prelude::*;
use serde_json::Value;

use crate::{
    browser::Task,
    components::{Bound, Icon, Prose},
    format,
    shell::Toasts,
};

pub(super) fn suggest_button(step: Bound<Step>, rules: Bound<Vec<Value>>) -> AnyView {
    let (task, toasts) = (Task::silent(), expect_context::<Toasts>());
    let source = Memo::new(move |_| {
        step.value.with(|step| Some((step.connection.clone()?, format::value(step.with.get("table")?))))
    });
    Effect::new(move || {
        source.track();
        task.error.set(None);
    });
    let suggest = move |_| {
        let Some((connection, table)) = source.get() else {
            return task.error.set(Some("Choose a connection and a table first.".into()));
        };
        task.run(async move |client| {
            let suggested = client.suggested_rules(&connection, &table).await.map_err(|mut error| {
                if error.status == 404 {
                    error.detail = format!("`{table}` is not in the catalog yet; run a Profile step on it first");
                }
                error
            })?;
            let present = rules.peek();
            let is_new = |rule: &Value| {
                !present.iter().any(|other| ["check", "column", "columns"].iter().all(|key| other[key] == rule[key]))
            };
            let new: Vec<Value> = suggested.rules.into_iter().map(Value::from).filter(is_new).collect();
            toasts.success(match new.len() {
                0 => format!("The profile of {table} suggests no other rules"),
                added => format!("Added {} from the profile of {table}", format::counted(added as u64, "rule")),
            });
            rules.update(|rules| rules.extend(new));
            Ok(())
        });
    };
    view! {
        <button type="button" class="button small" class:busy=task.busy on:click=suggest>
            <Icon icon=LuWandSparkles />
            "Suggest rules"
        </button>
        {move || task.error.get().map(|text| view! { <p class="field-problem" role="alert"><Prose text /></p> })}
    }
    .into_any()
}
