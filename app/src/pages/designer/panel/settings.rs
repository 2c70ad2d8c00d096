//! A step's ID and connection, and the form that its job type describes.

use jobgrid_model::{
    Role, Step, Values,
    jobs::{self, FieldKind},
};
use leptos::prelude::*;
use serde_json::Value;

use super::{insertions::insertions, values::ValuesEditor};
use crate::{
    Route,
    components::{Bound, Choice, CodeEditor, Field, Language, ParsedField, Picker, TextInput, part, select},
    format,
    pages::designer::{editor::Editor, edits},
    shell::Session,
};

#[component]
pub fn Settings(editor: Editor, position: usize, step: Bound<Step>) -> impl IntoView {
    let Step { id, job_type, with, connection, .. } = step.peek();
    let fields = editor.catalog.read_value().fields(job_type).to_vec();
    let strays: Vec<String> =
        with.keys().filter(|key| fields.iter().all(|field| field.name != **key)).cloned().collect();
    let rename = Callback::new(move |id: String| editor.arrange(|workflow| edits::rename(workflow, position, &id)));
    let problems = editor.problems_where(Some(position), |field| matches!(field, "id" | "cell" | "with"));
    view! {
        <ParsedField label="Step ID" text=id apply=rename problems when_done=true />
        {(job_type.about().uses_connection || connection.is_some())
            .then(|| view! { <ConnectionField editor position step /> })}
        {fields.into_iter().map(|field| view! { <Setting editor position step field /> }).collect_view()}
        {strays.into_iter().map(|key| view! { <StraySetting editor position step key /> }).collect_view()}
        <Field label="Description">
            <TextInput value=part!(step.description) placeholder="What this step is for" />
        </Field>
    }
}

/// A list that also holds the present value when that is not among the choices, so that the form shows what is saved.
fn choose_one(label: &str, value: Bound<String>, mut choices: Vec<Choice>) -> AnyView {
    let present = value.peek();
    if !present.is_empty() && choices.iter().all(|choice| choice.name != present) {
        choices.push(Choice::new(present, ""));
    }
    let options = choices.into_iter().map(|Choice { name, note }| {
        let label = if note.is_empty() { name.clone() } else { format!("{name} · {note}") };
        (name, label)
    });
    select(label, value, [(String::new(), "Choose…".to_owned())].into_iter().chain(options))
}

#[component]
fn ConnectionField(editor: Editor, position: usize, step: Bound<Step>) -> impl IntoView {
    let connections = editor.catalog.read_value().connections();
    let advice = connections.is_empty().then(|| match expect_context::<Session>().is(Role::Admin) {
        true => view! { <a href=Route::Connections.to_string()>"Add one"</a> }.into_any(),
        false => "An admin can add one.".into_any(),
    });
    view! {
        <Field label="Connection" problems=editor.problems_in(Some(position), "connection")>
            {choose_one("Connection", part!(step.connection).or_empty(), connections)}
            {advice.map(|advice| view! { <span class="field-help">"There are no connections yet. "{advice}</span> })}
        </Field>
    }
}

/// One key of `with`. An empty value takes the key out.
fn bind_setting(step: Bound<Step>, key: String) -> Bound<Value> {
    let read_key = key.clone();
    let write = move |step: &mut Step, value: Value| {
        let is_empty =
            value.is_null() || [Value::from(""), Value::Array(vec![]), Values::new().into()].contains(&value);
        if is_empty {
            step.with.shift_remove(&key)
        } else {
            step.with.insert(key.clone(), value)
        };
    };
    step.map(move |step| step.with.get(&read_key).cloned().unwrap_or_default(), write)
}

#[component]
fn Setting(editor: Editor, position: usize, step: Bound<Step>, field: jobs::Field) -> impl IntoView {
    let value = bind_setting(step, field.name.clone());
    let text = value.map(format::value, |value, text| *value = text.into());
    let insertions = Some(insertions(editor, Some(position), true));
    let label = field.label.clone();
    let input = match field.kind {
        FieldKind::Text | FieldKind::Sql | FieldKind::Command => {
            let lines = if field.kind == FieldKind::Text { 3 } else { 6 };
            view! { <CodeEditor value=text language=Language::of(field.kind) label insertions lines /> }.into_any()
        }
        FieldKind::Workflow => {
            let own_name = editor.workflow.read_untracked().name.clone();
            let others = editor.catalog.read_value().workflows.clone().into_iter().filter(|name| *name != own_name);
            choose_one(&label, text, others.map(|name| Choice::new(name, "")).collect())
        }
        FieldKind::Users => {
            let chosen = value.map(names_in, |value, names| *value = names.into());
            let choices = Callback::new(move |()| editor.catalog.read_value().people(Role::Admin));
            view! { <Picker chosen choices add_label="Add a person" /> }.into_any()
        }
        FieldKind::Values => {
            let values =
                value.map(|value| value.as_object().cloned().unwrap_or_default(), |value, to| *value = to.into());
            view! { <ValuesEditor values noun="parameter" insertions /> }.into_any()
        }
    };
    let problems = editor.problems_in(Some(position), format!("with.{}", field.name));
    view! { <Field label=field.label help=field.help problems group=true>{input}</Field> }
}

/// A file may give one name in place of a list.
fn names_in(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(names) => names.iter().map(format::value).collect(),
        name => vec![format::value(name)],
    }
}

/// A key that came in a file and that the job type doesn't have. It is kept until someone removes it.
#[component]
fn StraySetting(editor: Editor, position: usize, step: Bound<Step>, key: String) -> impl IntoView {
    let problems = editor.problems_in(Some(position), format!("with.{key}"));
    let (value, label) = (bind_setting(step, key.clone()), key.clone());
    view! {
        <Show when=move || step.value.read().with.contains_key(&key)>
            <Field label=label.clone() problems group=true>
                <div class="panel-box spread">
                    <span class="truncate">{format::value(&value.peek())}</span>
                    <button class="button small" on:click=move |_| value.set(Value::Null)>"Remove"</button>
                </div>
            </Field>
        </Show>
    }
}
