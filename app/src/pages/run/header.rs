use icondata_lu::{LuPencil, LuRefreshCw, LuRotateCcw, LuSquare};
use jobgrid_model::{
    Role, RunId,
    api::{Method, Run},
};
use leptos::prelude::*;

use super::Watched;
use crate::{
    Route,
    browser::Task,
    components::{Elapsed, Icon, StatusLabel, Time, remount},
    routing::Navigator,
    shell::{Questions, Session},
};

#[component]
pub(super) fn RunHeader(watched: Watched) -> impl IntoView {
    let session = expect_context::<Session>();
    let Watched { id, run, .. } = watched;
    let Run { workflow, workflow_deleted, version, method, executed_by, parent, repeats, .. } = run.get_untracked();
    let status = Memo::new(move |_| run.read().status);
    let span = Memo::new(move |_| run.with(|run| (run.started_at, run.ended_at)));
    let (is_admin, exists) = (session.is(Role::Admin), !workflow_deleted);

    let relative =
        |words: &str, run: RunId| view! { <a href=Route::run(run).to_string()>{format!("{words} {run}")}</a> };
    let repeating = if method == Method::ReExecute { "Re-executes" } else { "Restarts" };
    let designer = Route::Designer(workflow.clone()).to_string();
    let executions = exists.then(|| Route::executions(Some(workflow.clone())).to_string());
    let times = |(from, to)| view! { <span><Time at=from /></span><span><Elapsed from to /></span> };
    view! {
        <div class="workspace-header">
            <a class="crumb truncate" href=executions>{workflow}</a>
            <h1>{format!("Execution {id}")}</h1>
            {move || view! { <StatusLabel status=status.get() badge=true /> }}
            <p class="facts">
                <span>{format!("{} by {executed_by}", method.label())}</span>
                <span>{format!("v{version}")}</span>
                {remount(move || Some(span.get()), times)}
                {parent.map(|parent| relative("Part of execution", parent))}
                {repeats.map(|earlier| relative(repeating, earlier))}
            </p>
            <div class="actions">
                {exists.then(|| view! {
                    <a class="button" href=designer>
                        <Icon icon=LuPencil />
                        {if session.is(Role::Author) { "Edit" } else { "Open workflow" }}
                    </a>
                })}
                <Show when=move || is_admin && !status.get().has_ended()>
                    <CancelButton watched />
                </Show>
                <Show when=move || is_admin && exists && status.get().has_ended()>
                    <RepeatButton run=id how=Repeat::ReExecute />
                </Show>
                <Show when=move || run.read().may_restart>
                    <RepeatButton run=id how=Repeat::Restart />
                </Show>
            </div>
        </div>
    }
}

#[component]
fn CancelButton(watched: Watched) -> impl IntoView {
    let questions = expect_context::<Questions>();
    let task = Task::new();
    let cancel = move |_| {
        task.run(async move |client| {
            let consequence = "Its running steps are killed, and the rest are skipped.";
            if questions.confirm(format!("Cancel execution {}?", watched.id), consequence, "Cancel execution").await {
                client.cancel_run(watched.id).await?;
                watched.reload.request();
            }
            Ok(())
        });
    };
    view! { <button class="button" on:click=cancel><Icon icon=LuSquare />"Cancel"</button> }
}

#[derive(Clone, Copy)]
pub enum Repeat {
    ReExecute,
    Restart,
}

/// Starts a run again with the same version and parameters, and opens the new run.
#[component]
pub fn RepeatButton(run: RunId, how: Repeat, #[prop(optional)] small: bool) -> impl IntoView {
    let navigator = expect_context::<Navigator>();
    let task = Task::of_page();
    let repeat = move |_| {
        task.run(async move |client| {
            let again = match how {
                Repeat::ReExecute => client.re_execute(run).await?,
                Repeat::Restart => client.restart_run(run).await?,
            };
            navigator.go(&Route::run(again.id));
            Ok(())
        });
    };
    let (icon, label) = match how {
        Repeat::ReExecute => (LuRefreshCw, "Re-Execute"),
        Repeat::Restart => (LuRotateCcw, "Restart"),
    };
    view! { <button class="button" class:small=small on:click=repeat><Icon icon />{label}</button> }
}
