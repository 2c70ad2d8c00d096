//! Asks for the name of a renamed workflow, or of a copy.

use jobgrid_model::api::NewName;
use leptos::prelude::*;

use crate::{
    browser::{Reload, Task},
    components::{Field, FormDialog, TextInput},
};

#[derive(Clone)]
pub enum Naming {
    Rename(String),
    Duplicate(String),
}

pub fn view(naming: Naming, reload: Reload, on_close: Callback<()>) -> impl IntoView {
    let (action, workflow, suggestion, help) = match &naming {
        Naming::Rename(name) => {
            ("Rename", name, name.clone(), "Steps and scripts that start it by name need the new one.")
        }
        Naming::Duplicate(name) => ("Duplicate", name, format!("{name} copy"), "The copy starts as a draft."),
    };
    let title = format!("{action} {workflow}");
    let name = RwSignal::new(suggestion);
    let task = Task::silent();
    let submit = move || {
        let (naming, to) = (naming.clone(), NewName { name: name.get().trim().to_owned() });
        task.run(async move |client| {
            match naming {
                Naming::Rename(workflow) => client.rename_workflow(&workflow, &to).await?,
                Naming::Duplicate(workflow) => client.duplicate_workflow(&workflow, &to).await?,
            };
            reload.request();
            on_close.run(());
            Ok(())
        });
    };
    view! {
        <FormDialog title task action on_submit=submit on_close>
            <Field label="Name" help><TextInput value=name required=true /></Field>
        </FormDialog>
    }
}
