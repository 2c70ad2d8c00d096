//! Who and what uses a table, and how it has changed.

use icondata_lu::{LuUser, LuUsers};
use jobgrid_model::{
    api::{DatedChange, TableUse, TableWorkflow},
    catalog::{Grant, QueryOrigin},
};
use leptos::prelude::*;

use crate::{
    Route,
    components::Icon,
    findings::{Change, change_list, few, nothing},
    format,
};

const AT_FIRST: usize = 6;

fn list<T: Clone + Send + Sync + 'static>(items: Vec<T>, if_empty: &str, item: fn(T) -> AnyView) -> AnyView {
    if items.is_empty() { nothing(if_empty) } else { few(items, AT_FIRST, item).list() }
}

fn row(icon: Option<icondata_core::Icon>, lead: AnyView, note: String, reads: bool, writes: bool) -> AnyView {
    view! {
        <li class="finding-row">
            {icon.map(|icon| view! { <span class="finding-mark" data-status="skipped"><Icon icon /></span> })}
            <div class="finding-text">{lead}<span class="quiet small">{note}</span></div>
            {reads.then(|| view! { <span class="badge">"Reads"</span> })}
            {writes.then(|| view! { <span class="badge accent">"Writes"</span> })}
        </li>
    }
    .into_any()
}

fn name(text: String) -> AnyView {
    view! { <span class="lead truncate" title=text.clone()>{text.clone()}</span> }.into_any()
}

pub(super) fn workflows(steps: Vec<TableWorkflow>) -> AnyView {
    list(steps, "No published workflow names this table.", |TableWorkflow { workflow, step, writes }| {
        let href = Route::Designer(workflow.clone()).to_string();
        let link = view! { <a class="lead truncate" href=href>{workflow}</a> }.into_any();
        row(None, link, format!("Step {step}"), !writes, writes)
    })
}

pub(super) fn usage(queries: Vec<TableUse>) -> AnyView {
    let if_empty = "Process New/Changed Queries has found no query that uses it.";
    list(queries, if_empty, |TableUse { origin, query, writes, calls }| {
        let note = match origin {
            QueryOrigin::Statistics => format!("{} · {}", origin.label(), format::counted(calls, "call")),
            _ => origin.label().to_owned(),
        };
        row(None, name(query), note, !writes, writes)
    })
}

pub(super) fn access(grants: Vec<Grant>) -> AnyView {
    let if_empty = "On PostgreSQL and MySQL, Crawl Users, Roles and Permissions finds who can read or write it.";
    list(grants, if_empty, |Grant { principal, is_user, read, write, through, .. }| {
        let (icon, kind) = if is_user { (LuUser, "User") } else { (LuUsers, "Role") };
        let note = if through.is_empty() { kind.to_owned() } else { format!("{kind} · via {}", through.join(", ")) };
        row(Some(icon), name(principal), note, read, write)
    })
}

pub(super) fn changes(connection: &str, changes: Vec<DatedChange>) -> AnyView {
    if changes.is_empty() {
        return nothing("No crawl has found a change.");
    }
    let change = |DatedChange { at, run, change }| Change::from(change).on_its_table(at, run);
    change_list(connection, changes.into_iter().map(change).collect(), AT_FIRST)
}

pub(super) fn partitions(names: Vec<String>) -> AnyView {
    few(names, AT_FIRST, |name| view! { <li class="truncate">{name}</li> }.into_any()).list()
}
