//! Signing in: on its own page, over a page whose sign-in has ended, and for the very first time.

mod setup;

use jobgrid_client::{Client, Result};
use jobgrid_model::api::{ApiError, Me, SignIn};
use leptos::prelude::*;
pub use setup::setup_page;

use crate::{
    Route,
    browser::Task,
    components::{Dialog, Field, Form, TextInput},
    routing::Navigator,
    shell::{Brand, Session},
};

pub fn page(next: String) -> AnyView {
    let navigator = expect_context::<Navigator>();
    let next = Route::parse(&next).unwrap_or(Route::Home);
    view! {
        <Entrance
            title="Sign in"
            about="Design, run and watch your data workflows."
            note="On a new server, first open the setup link that it printed when it started.".into_any()
        >
            <SignInForm name=String::new() on_done=Callback::new(move |_| navigator.go(&next)) />
        </Entrance>
    }
    .into_any()
}

#[component]
pub fn SignInAgain() -> impl IntoView {
    let session = expect_context::<Session>();
    view! {
        <Dialog title="Sign in again" on_close=move || session.asking_to_sign_in.set(false)>
            <p class="quiet">
                "Your sign-in has ended. Your edits are still on this page: sign in, then repeat your last action."
            </p>
            <SignInForm name=session.name() on_done=Callback::new(move |me| session.update(Some(me))) />
        </Dialog>
    }
}

#[component]
fn Entrance(title: &'static str, about: &'static str, note: AnyView, children: Children) -> impl IntoView {
    view! {
        <main class="entrance">
            <Brand />
            <div class="entrance-card">
                <h1>{title}</h1>
                <p class="quiet">{about}</p>
                {children()}
            </div>
            <p class="entrance-note">{note}</p>
        </main>
    }
}

#[component]
fn SignInForm(name: String, on_done: Callback<Me>) -> impl IntoView {
    let is_known = !name.is_empty();
    let (name, password) = (RwSignal::new(name), RwSignal::new(String::new()));
    let task = Task::silent();
    let submit = move || {
        let credentials = SignIn { name: name.get().trim().to_owned(), password: password.get() };
        task.run(async move |client| {
            client.sign_in(&credentials).await?;
            on_done.run(signed_in(&client).await?);
            Ok(())
        });
    };
    view! {
        <Form task action="Sign in" on_submit=submit>
            <Field label="User name">
                <TextInput value=name autocomplete="username" required=true autofocus=!is_known />
            </Field>
            <Field label="Password">
                <TextInput
                    value=password
                    kind="password"
                    autocomplete="current-password"
                    required=true
                    autofocus=is_known
                />
            </Field>
        </Form>
    }
}

/// Checks that the browser kept the cookie. Otherwise the next page would lead back here without a word.
async fn signed_in(client: &Client) -> Result<Me> {
    let lost = "The password is right, but this browser did not keep the sign-in. Allow cookies for this site, and if \
        Jobgrid is set up for HTTPS, open it at its https:// address.";
    client
        .me()
        .await
        .map_err(|error| if error.status == 401 { ApiError { detail: lost.into(), ..error } } else { error })
}
