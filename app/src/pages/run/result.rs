//! What a step gave: its error, its rows and its other outputs.

use icondata_lu::LuArrowUpRight;
use jobgrid_model::{JobType, Status, Values, api::StepRun};
use leptos::prelude::*;
use serde_json::Value;

use super::{Watched, log::Log};
use crate::{
    Route,
    browser::Reload,
    components::{Callout, Icon, Prose, Time},
    format,
};

const ROWS_AT_FIRST: usize = 100;

#[component]
pub(super) fn StepResult(watched: Watched, step: Memo<StepRun>, sees_output: bool) -> impl IntoView {
    let detail = watched.detail;
    let is_current = move |detail: &StepRun| {
        step.with(|step| detail.id == step.id && detail.status == step.status && detail.attempts == step.attempts)
    };
    let outputs = Memo::new(move |_| detail.read().as_ref().filter(|detail| is_current(detail))?.outputs.clone());
    let reload = Reload::new(move |client| async move {
        client.step(watched.id, &step.get_untracked().id).await.map(|fetched| detail.set(Some(fetched)))
    });
    Effect::new(move || {
        let is_fetched = detail.read_untracked().as_ref().is_some_and(is_current);
        if step.read().status.has_ended() && sees_output && !is_fetched {
            reload.request();
        }
    });

    let StepRun { job_type, .. } = step.get_untracked();
    let shown = move || outputs.get().map(|outputs| view! { <Outputs job_type outputs /> });
    // What a command prints is most of its result.
    let shows_log = move || sees_output && job_type == JobType::Script && step.read().attempts > 0;
    view! {
        {move || state(step.get())}
        {shown}
        <Show when=shows_log>
            <Log run=watched.id step />
        </Show>
        {(!sees_output).then(|| view! { <p class="quiet">"Logs and outputs are for authors and admins."</p> })}
    }
}

fn state(step: StepRun) -> impl IntoView {
    let status = step.status;
    let note = match status {
        Status::Queued => Some("This step has not started."),
        Status::Running => Some("This step is running."),
        Status::Killed if step.error.is_none() => Some("This step was stopped before it ended."),
        Status::Success if step.job_type == JobType::Alert => Some("The alert was sent."),
        _ => None,
    };
    view! {
        {note.map(|note| view! { <Callout status>{note}</Callout> })}
        {step.error.map(|error| view! { <Callout status=Status::Error><p class="error-text">{error}</p></Callout> })}
        {step.skip_reason.map(|why| view! { <Callout status><Prose text=format::sentence(&why) /></Callout> })}
        {step.retry_at.map(|at| view! {
            <Callout status><span>"The next attempt is due "<Time at />"."</span></Callout>
        })}
        {step.child_run.map(|child| view! {
            <a class="button fit" href=Route::run(child).to_string()>
                {format!("Open execution {child}")}
                <Icon icon=LuArrowUpRight />
            </a>
        })}
    }
}

#[component]
fn Outputs(job_type: JobType, mut outputs: Values) -> impl IntoView {
    if job_type != JobType::Sql || outputs.is_empty() {
        return named_values(outputs).into_any();
    }
    let number = |name| outputs.get(name).and_then(Value::as_u64).unwrap_or(0);
    let (returned, changed) = (number("row_count"), number("rows_affected"));
    let rows = match outputs.remove("rows") {
        Some(Value::Array(rows)) => rows,
        _ => Vec::new(),
    };
    let kept = rows.len() as u64;
    let returned = match kept < returned {
        true => format!("The first {} of {}", format::grouped(kept), format::count(returned, "row")),
        false => format::count(returned, "row"),
    };
    view! {
        <p class="facts">
            <strong>{returned}</strong>
            {(changed > 0).then(|| view! { <span>{format::count(changed, "row")}" changed"</span> })}
        </p>
        {(kept > 0).then(|| view! { <RowTable rows /> })}
    }
    .into_any()
}

pub(super) fn named_values(values: impl IntoIterator<Item = (String, Value)>) -> impl IntoView {
    let pair = |(name, value)| view! { <dt>{name}</dt><dd>{format::value(&value)}</dd> };
    view! { <dl class="named-values">{values.into_iter().map(pair).collect_view()}</dl> }
}

#[component]
fn RowTable(rows: Vec<Value>) -> impl IntoView {
    let names = rows.first().and_then(Value::as_object).into_iter().flat_map(|row| row.keys());
    let columns: Vec<(String, bool)> =
        names.map(|name| (name.clone(), rows.iter().any(|row| row[name].is_number()))).collect();
    let headings =
        columns.iter().cloned().map(|(name, is_number)| view! { <th scope="col" class:number=is_number>{name}</th> });
    let headings = headings.collect_view();

    let total = rows.len();
    let shown = RwSignal::new(ROWS_AT_FIRST);
    let body = move || {
        let cell = |value: &Value, is_number: bool| {
            let text = if value.is_null() { "null".to_owned() } else { format::value(value) };
            view! { <td class:number=is_number class:null=value.is_null()>{text}</td> }
        };
        let row = |row: &Value| {
            let cells = columns.iter().map(|(name, is_number)| cell(&row[name], *is_number)).collect_view();
            view! { <tr>{cells}</tr> }
        };
        rows.iter().take(shown.get()).map(row).collect_view()
    };
    view! {
        <div class="table-frame result-table" tabindex="0">
            <table aria-label="Rows">
                <thead><tr>{headings}</tr></thead>
                <tbody>{body}</tbody>
            </table>
        </div>
        <Show when=move || { shown.get() < total }>
            <button class="button small fit" on:click=move |_| shown.set(total)>
                {format!("Show the other {}", format::count((total - ROWS_AT_FIRST) as u64, "row"))}
            </button>
        </Show>
    }
}
