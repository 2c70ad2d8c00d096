//! A step's ID and connection, and the form that its job type describes.

use jobgrid_model::{Step, jobs::Need};
use leptos::prelude::*;

use super::form::{connection_input, job_form};
use crate::{
    components::{Bound, Field, ParsedField, TextInput, part},
    pages::designer::{editor::Editor, edits},
};

#[component]
pub fn Settings(editor: Editor, position: usize, step: Bound<Step>) -> impl IntoView {
    let Step { id, job_type, connection, with, .. } = step.peek();
    let rename = Callback::new(move |id: String| editor.arrange(|workflow| edits::rename(workflow, position, &id)));
    let problems = editor.problems_where(Some(position), |field| matches!(field, "id" | "cell" | "with"));
    let need = job_type.about().connection;
    let help = if need == Need::Sometimes { "Needed only for a query or a statement." } else { "" };
    view! {
        {with.is_empty().then(|| view! { <p class="quiet small">{job_type.about().summary}</p> })}
        <ParsedField label="Step ID" text=id apply=rename problems when_done=true />
        {(need != Need::Never || connection.is_some()).then(|| view! {
            <Field label="Connection" help problems=editor.problems_in(Some(position), "connection")>
                {connection_input(editor, part!(step.connection).or_empty())}
            </Field>
        })}
        {untrack(|| job_form(editor, position, step))}
        <Field label="Description">
            <TextInput value=part!(step.description) placeholder="What this step is for" />
        </Field>
    }
}
