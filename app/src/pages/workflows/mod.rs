//! The list of workflows.

mod name_dialog;
mod row;

use icondata_lu::{LuLayoutGrid, LuPlus, LuSparkles};
use jobgrid_client::Client;
use jobgrid_model::{
    Role,
    api::{WorkflowFilter, WorkflowSummary},
};
use leptos::prelude::*;
pub use row::PublishState;

use self::row::WorkflowRow;
use crate::{
    Route,
    browser::{Reload, Task},
    components::{EmptyState, Icon, Listed, Listing, PageHeader, SearchBox, Table, part, rows},
    shell::Session,
};

pub fn page(first: Listed<WorkflowFilter, WorkflowSummary>) -> AnyView {
    let listing = Listing::new(first, Route::Workflows, Client::workflows);
    let Listing { filter, items, reload, .. } = listing;
    let naming = RwSignal::new(None);
    let table = move || {
        view! {
            <Table headings=&["Name", "Last result", "Recent results", "#Steps", "Shape", "State", "Updated", ""]>
                {rows(items, move |workflow| view! { <WorkflowRow workflow reload naming /> })}
            </Table>
        }
        .into_any()
    };
    let dialog = move |purpose| name_dialog::view(purpose, reload, Callback::new(move |()| naming.set(None)));
    let is_blank = move || items.read().is_empty() && filter.get().search.is_none();
    view! {
        <main class="page">
            <PageHeader title="Workflows">
                <div class="actions" hidden=is_blank>
                    <SearchBox value=part!(filter.search).or_empty() label="Search workflows" />
                    <NewWorkflowLink />
                </div>
            </PageHeader>
            {listing.view(WorkflowFilter::default(), table, move || view! { <NoWorkflows reload /> }.into_any())}
            {move || naming.get().map(dialog)}
        </main>
    }
    .into_any()
}

#[component]
fn NewWorkflowLink() -> impl IntoView {
    view! { <a class="button primary" href=Route::NewWorkflow.to_string()><Icon icon=LuPlus />"New Job Workflow"</a> }
}

#[component]
fn NoWorkflows(reload: Reload) -> impl IntoView {
    let task = Task::new();
    let add_sample = move |_| task.run(async move |client| client.add_sample().await.map(|()| reload.request()));
    let offers_sample = expect_context::<Session>().is(Role::Admin);
    view! {
        <EmptyState
            icon=LuLayoutGrid
            title="No workflows yet"
            text="A workflow is a grid of steps. Columns run left to right, and the steps in one column run together."
        >
            <NewWorkflowLink />
            {offers_sample.then(|| view! {
                <button class="button" class:busy=task.busy on:click=add_sample>
                    <Icon icon=LuSparkles />
                    "Add the sample project"
                </button>
            })}
        </EmptyState>
    }
}
