//! The steps of published workflows, each to start by itself.

use icondata_lu::{LuCalendarRange, LuListChecks, LuPlay};
use jobgrid_client::Client;
use jobgrid_model::{
    Role,
    api::{Task, TaskFilter, WorkflowTasks},
};
use leptos::prelude::*;

use super::{Purpose, StartDialog};
use crate::{
    Route,
    components::{EmptyState, Icon, JobIcon, Listed, Listing, PageHeader, SearchBox, part, remount, rows},
    pages::sections::RunsNav,
    shell::Session,
};

const STEPS_SHOWN: usize = 60;

type Starting = RwSignal<Option<(String, Purpose)>>;

pub fn page(first: Listed<TaskFilter, WorkflowTasks>) -> AnyView {
    let listing = Listing::new(first, Route::Tasks, Client::tasks);
    let Listing { filter, items, .. } = listing;
    let starting: Starting = RwSignal::new(None);
    let list = move || rows(items, move |tasks| workflow_card(tasks, starting)).into_any();
    let none = || {
        view! {
            <EmptyState icon=LuListChecks title="No workflow is published" text="The steps of published workflows show here.">
                <a class="button" href=Route::workflows().to_string()>"Go to workflows"</a>
            </EmptyState>
        }
        .into_any()
    };
    let dialog =
        move |(workflow, purpose)| view! { <StartDialog workflow purpose on_close=move || starting.set(None) /> };
    view! {
        <RunsNav current="Tasks" />
        <main class="page">
            <PageHeader title="Tasks" about="Admins start one step, with the steps that it depends on or alone.">
                <SearchBox value=part!(filter.search).or_empty() label="Find a workflow or a step" />
            </PageHeader>
            {listing.view(TaskFilter::default(), list, none)}
            {remount(move || starting.get(), dialog)}
        </main>
    }
    .into_any()
}

fn workflow_card(WorkflowTasks { workflow, tasks }: WorkflowTasks, starting: Starting) -> AnyView {
    let is_admin = expect_context::<Session>().is(Role::Admin);
    let name = StoredValue::new(workflow.clone());
    let start = move |purpose| starting.set(Some((name.get_value(), purpose)));
    let more = crate::format::left_out(tasks.len(), STEPS_SHOWN);
    let step = move |Task { id, job_type }| {
        let (label, purpose) = (format!("Run the step {id}"), Purpose::Task(id.clone()));
        view! {
            <button class="button task" aria-label=label disabled=!is_admin on:click=move |_| start(purpose.clone())>
                <JobIcon job_type />
                <span class="truncate">{id}</span>
            </button>
        }
    };
    view! {
        <section class="panel-box tasks">
            <div class="actions">
                <h2 class="truncate apart"><a class="plain" href=Route::Designer(workflow.clone()).to_string()>{workflow.clone()}</a></h2>
                {is_admin.then(|| view! {
                    <button class="button small" on:click=move |_| start(Purpose::Backfill)><Icon icon=LuCalendarRange />"Backfill"</button>
                    <button class="button small" on:click=move |_| start(Purpose::Run)><Icon icon=LuPlay />"Run all"</button>
                })}
            </div>
            <div class="task-list">
                {tasks.into_iter().take(STEPS_SHOWN).map(step).collect_view()}
                {more.map(|more| view! { <span class="quiet">{more + "; search for one"}</span> })}
            </div>
        </section>
    }
    .into_any()
}
