//! How long runs are kept, and removing old ones now.

use jobgrid_model::api::ClearHistory;
use leptos::prelude::*;

use super::change_settings;
use crate::{
    browser::Task,
    components::{Checkbox, Field, Form, PageHeader, Show, TextInput},
    format,
    shell::{Questions, Toasts},
};

const SUGGESTED_DAYS: u32 = 90;

pub fn page(saved: Option<u32>) -> AnyView {
    view! {
        <main class="page narrow">
            <PageHeader
                title="Retention"
                about="Removes old runs with their logs and ticks. Live runs and the audit trail always stay."
            />
            <section class="panel-box setting-box"><h2>"Keeping runs"</h2><Retention saved /></section>
            <section class="panel-box setting-box destroys"><h2>"Clearing history now"</h2><Clearing /></section>
        </main>
    }
    .into_any()
}

fn read_days(text: &str, task: Task) -> Option<u32> {
    let days = text.trim().parse().ok();
    task.error.set(days.is_none().then(|| "Write a whole number of days.".into()));
    days
}

fn loss(days: u32) -> String {
    format!("Runs that ended more than {} ago, and their logs, are gone for good.", format::counted(days.into(), "day"))
}

#[component]
fn Retention(saved: Option<u32>) -> impl IntoView {
    let (questions, toasts, task) = (expect_context::<Questions>(), expect_context::<Toasts>(), Task::silent());
    let (is_on, days) = (RwSignal::new(saved.is_some()), RwSignal::new(saved.unwrap_or(SUGGESTED_DAYS).to_string()));
    let save = move || {
        let kept = is_on.get().then(|| read_days(&days.get(), task));
        if kept == Some(None) {
            return;
        }
        task.run(async move |client| {
            if let Some(Some(days)) = kept
                && !questions.confirm("Remove old runs from now on?".into(), loss(days), "Remove them").await
            {
                return Ok(());
            }
            change_settings(&client, |settings| settings.retention_days = kept.flatten()).await?;
            toasts.success("Saved");
            Ok(())
        });
    };
    view! {
        <Form task action="Save" on_submit=save>
            <Checkbox checked=is_on label="Remove old runs every hour" help="Without this, every run is kept." />
            <Show when=move || is_on.get()>
                <Field label="Days to keep"><TextInput value=days kind="number" required=true /></Field>
            </Show>
        </Form>
    }
}

#[component]
fn Clearing() -> impl IntoView {
    let (questions, toasts, task) = (expect_context::<Questions>(), expect_context::<Toasts>(), Task::silent());
    let days = RwSignal::new(SUGGESTED_DAYS.to_string());
    let clear = move || {
        let Some(days) = read_days(&days.get(), task) else { return };
        task.run(async move |client| {
            if questions.confirm("Clear the history?".into(), loss(days), "Remove them").await {
                let cleared = client.clear_history(&ClearHistory { days }).await?;
                toasts.success(format!("Removed {}", format::counted(cleared.runs, "run")));
            }
            Ok(())
        });
    };
    view! {
        <Form task action="Clear history" on_submit=clear>
            <Field label="Older than, in days" help="With 0, every run that has ended is removed.">
                <TextInput value=days kind="number" required=true />
            </Field>
        </Form>
    }
}
