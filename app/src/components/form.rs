use jobgrid_model::Status;
use leptos::prelude::*;

use super::{Callout, Dialog, Prose};
use crate::browser::{Clock, Task};

/// Fields, the reason why `task` last failed, and the buttons.
#[component]
pub fn Form(
    task: Task,
    action: &'static str,
    #[prop(into)] on_submit: Callback<()>,
    /// Buttons to put before the one that submits.
    #[prop(optional)]
    others: Option<AnyView>,
    children: Children,
) -> impl IntoView {
    let clock = expect_context::<Clock>();
    let failure = |text: String| view! { <Callout status=Status::Error><Prose text /></Callout> };
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        on_submit.run(());
    };
    // Until the page is hydrated, nothing would hear what is typed.
    let disabled = move || !clock.in_browser();
    let form = NodeRef::<leptos::html::Form>::new();
    Effect::new(move || {
        if let Some(form) = form.get().filter(|_| clock.in_browser()) {
            request_animation_frame(move || {
                if !form.matches(":focus-within").unwrap_or(true) {
                    crate::browser::focus(form.query_selector("[autofocus]").ok().flatten());
                }
            });
        }
    });
    view! {
        <form node_ref=form method="post" on:submit=submit>
            <fieldset class="fields" disabled=disabled>
                {children()}
                {move || task.error.get().map(failure)}
                <div class="dialog-actions">
                    {others}
                    <button class="button primary" class:busy=task.busy type="submit">{action}</button>
                </div>
            </fieldset>
        </form>
    }
}

#[component]
pub fn FormDialog(
    #[prop(into)] title: String,
    task: Task,
    action: &'static str,
    #[prop(into)] on_submit: Callback<()>,
    #[prop(into)] on_close: Callback<()>,
    #[prop(optional)] others: Option<AnyView>,
    children: Children,
) -> impl IntoView {
    let cancel = view! { <button type="button" class="button" on:click=move |_| on_close.run(())>"Cancel"</button> };
    view! {
        <Dialog title on_close>
            <Form task action on_submit others=(others, cancel).into_any()>{children()}</Form>
        </Dialog>
    }
}
