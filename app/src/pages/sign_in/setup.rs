//! The page behind the one-time link that a new server prints.

use jobgrid_model::api::Setup;
use leptos::prelude::*;

use super::{Entrance, signed_in};
use crate::{
    Route,
    browser::Task,
    components::{Checkbox, Field, Form, TextInput},
    pages::account::NewPassword,
    routing::Navigator,
};

pub fn setup_page(token: String) -> AnyView {
    let navigator = expect_context::<Navigator>();
    let (name, password, sample) = (RwSignal::new(String::new()), RwSignal::new(String::new()), RwSignal::new(true));
    let task = Task::silent();
    let submit = move || {
        let name = name.get().trim().to_owned();
        let setup = Setup { token: token.clone(), name, password: password.get(), sample: sample.get() };
        task.run(async move |client| {
            client.set_up(&setup).await?;
            signed_in(&client).await?;
            navigator.go(&Route::workflows());
            Ok(())
        });
    };
    let note = view! { "Set up already? "<a href=Route::sign_in().to_string() target="_self">"Sign in"</a> }.into_any();
    view! {
        <Entrance title="Welcome to Jobgrid" about="Create the first admin, who adds everyone else." note>
            <Form task action="Create admin" on_submit=submit>
                <Field label="User name">
                    <TextInput value=name autocomplete="username" required=true autofocus=true />
                </Field>
                <NewPassword label="Password" value=password />
                <Checkbox
                    checked=sample
                    label="Add the sample project"
                    help="A small shop database, with workflows to run on it."
                />
            </Form>
        </Entrance>
    }
    .into_any()
}
