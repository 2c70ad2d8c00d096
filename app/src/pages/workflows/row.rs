use icondata_lu::{LuCalendarClock, LuCopy, LuEllipsis, LuPencil, LuTable, LuTrash2};
use jobgrid_client::Client;
use jobgrid_model::api::{RecentRun, WorkflowSummary};
use leptos::prelude::*;

use super::name_dialog::Naming;
use crate::{
    Route,
    browser::{Reload, Task},
    components::{Icon, Menu, MenuItem, MenuLink, StatusLabel, Time, status_icon},
    format,
    pages::schedules::{InForce, in_words, next_tick},
    shell::Questions,
};

#[component]
pub fn WorkflowRow(workflow: WorkflowSummary, reload: Reload, naming: RwSignal<Option<Naming>>) -> impl IntoView {
    let questions = expect_context::<Questions>();
    let name = StoredValue::new(workflow.name.clone());
    let name = move || name.get_value();
    let may = workflow.may;
    let deleting = Task::of_page();
    let delete = move || {
        let consequence = "It can't be opened or run again. Its past executions are kept.";
        questions.delete(deleting, name(), consequence, reload, Client::delete_workflow);
    };
    let ask = move |purpose: fn(String) -> Naming| move || naming.set(Some(purpose(name())));
    let last = match workflow.recent.first() {
        Some(run) => view! {
            <a class="plain" href=Route::run(run.id).to_string()><StatusLabel status=run.status /></a>
            <div class="quiet small"><Time at=run.started_at /></div>
        }
        .into_any(),
        None => view! { <span class="quiet">"Not run yet"</span> }.into_any(),
    };
    let schedule = match &workflow.schedule {
        Some(active) => {
            let words = in_words(&active.schedule);
            view! { <div class="truncate" title=words.clone()>{words.clone()}</div> }.into_any()
        }
        None => view! { <span class="quiet">"Not scheduled"</span> }.into_any(),
    };
    let next = next_tick(&InForce { schedule: workflow.schedule, paused_by: workflow.paused_by });
    view! {
        <tr>
            <th scope="row" class="fills">
                <a class="plain truncate" href=Route::Designer(name()).to_string()>{name()}</a>
                <div class="quiet small truncate">{workflow.description}</div>
            </th>
            <td class="schedule">{schedule}<div class="quiet small">{next}</div></td>
            <td>{last}</td>
            <td><div class="recent-runs">{workflow.recent.iter().rev().map(recent_run).collect_view()}</div></td>
            <td>
                {format::counted(workflow.steps as u64, "step")}
                <div class="quiet small">{workflow.shape.to_string()}</div>
            </td>
            <td><PublishState version=workflow.version changed=workflow.unpublished_changes /></td>
            <td class="quiet"><Time at=workflow.updated_at /></td>
            <td class="row-actions">
                <Menu icon=LuEllipsis label="Actions">
                    {may.see_runs.then(|| view! {
                        <MenuLink icon=LuTable label="Executions" to=Route::executions(Some(name())) />
                        <MenuLink icon=LuCalendarClock label="Ticks" to=Route::Ticks(name(), Default::default()) />
                    })}
                    <MenuItem icon=LuCopy label="Duplicate" on_click=ask(Naming::Duplicate) />
                    {may.manage.then(|| view! {
                        <MenuItem icon=LuPencil label="Rename" on_click=ask(Naming::Rename) />
                        <MenuItem icon=LuTrash2 label="Delete" danger=true on_click=delete />
                    })}
                </Menu>
            </td>
        </tr>
    }
}

fn recent_run(run: &RecentRun) -> impl IntoView + use<> {
    let label = format!("Execution {}: {}", run.id, run.status.label());
    view! {
        <a href=Route::run(run.id).to_string() data-status=run.status.to_string() aria-label=label.clone() title=label>
            <Icon icon=status_icon(run.status) />
        </a>
    }
}

/// How a workflow's saved draft stands to what is published.
#[component]
pub fn PublishState(version: Option<u32>, changed: bool) -> impl IntoView {
    let (class, text) = match version {
        None => ("badge", "Draft".to_owned()),
        Some(version) if changed => ("badge warning", format!("Draft · changed since v{version}")),
        Some(version) => ("badge accent", format!("Published · v{version}")),
    };
    view! { <span class=class>{text}</span> }
}
