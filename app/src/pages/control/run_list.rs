//! A short table of runs with how far each has come.

use icondata_lu::LuSquare;
use jobgrid_model::{
    Role, RunId, Status,
    api::{Run, StepCounts},
};
use leptos::prelude::*;

use crate::{
    Route,
    browser::{Reload, Task},
    components::{Elapsed, Icon, StatusLabel, Table, Time, rows},
    format,
    shell::{Questions, Session},
};

pub fn run_list(runs: Signal<Vec<Run>>, reload: Reload) -> AnyView {
    let is_admin = expect_context::<Session>().is(Role::Admin);
    let row = move |run: Run| {
        let may_cancel = is_admin && !run.status.has_ended();
        view! {
            <tr>
                <td><a class="run-link" href=Route::run(run.id).to_string()>{run.id.0}</a></td>
                <td><span class="clipped">{run.workflow}</span></td>
                <td>{run.date.to_string()}</td>
                <td>
                    <span class="actions">
                        <StatusLabel status=run.status />
                        {run.late.then(|| view! { <span class="badge warning">"Late"</span> })}
                    </span>
                </td>
                <td>{progress(run.counts, "step")}</td>
                <td>{format!("{} by {}", run.method.label(), run.executed_by)}</td>
                <td><Time at=run.started_at /></td>
                <td class="number"><Elapsed from=run.started_at to=run.ended_at /></td>
                <td class="row-actions">
                    {may_cancel.then(|| view! { <CancelButton run=run.id then=reload small=true /> })}
                </td>
            </tr>
        }
    };
    let headings = &["Execution", "Workflow", "For", "Status", "Progress", "Started as", "Start time", "#Duration", ""];
    view! { <Table headings>{rows(runs, row)}</Table> }.into_any()
}

/// A bar with a part for each way that steps or runs have ended.
pub fn progress(counts: StepCounts, noun: &'static str) -> AnyView {
    let parts = [
        (Status::Success, counts.success),
        (Status::PartialSuccess, counts.partial_success),
        (Status::Error, counts.error),
        (Status::Killed, counts.killed),
        (Status::Skipped, counts.skipped),
    ];
    let part = |(status, count): (Status, u32)| {
        view! { <i data-status=status.to_string() style=format!("width:{}%", count * 100 / counts.total.max(1))></i> }
    };
    let ended = format::grouped((counts.executed + counts.skipped).into());
    let words = format!("{ended} of {}", format::counted(u64::from(counts.total), noun));
    view! {
        <span class="progress-line">
            <span class="progress-track" aria-hidden="true">{parts.into_iter().map(part).collect_view()}</span>
            <span class="quiet">{words}</span>
        </span>
    }
    .into_any()
}

#[component]
pub fn CancelButton(run: RunId, then: Reload, #[prop(optional)] small: bool) -> impl IntoView {
    let questions = expect_context::<Questions>();
    let task = Task::of_page();
    let cancel = move |_| {
        task.run(async move |client| {
            let consequence = "Its running steps are killed, and the rest are skipped.";
            if questions.confirm(format!("Cancel execution {run}?"), consequence, "Cancel execution").await {
                client.cancel_run(run).await?;
                then.request();
            }
            Ok(())
        });
    };
    view! { <button class="button" class:small=small on:click=cancel><Icon icon=LuSquare />"Cancel"</button> }
}
