//! A query's first rows, under its field.

use icondata_lu::LuEye;
use jobgrid_model::{
    Role, Status,
    api::{PreviewQuery, TEST_ROWS, TestReport, TestedStep},
};
use leptos::prelude::*;

use super::report::{explanation, took, withheld_list};
use crate::{
    browser::Task, components::Icon, findings::row_table, format, pages::designer::editor::Editor, shell::Session,
};

/// The first rows of a step's `query` or `saved_query`, with the parameters' defaults.
#[component]
pub fn QueryPreview(editor: Editor, position: usize) -> impl IntoView {
    let query = Memo::new(move |_| {
        let workflow = editor.workflow.read();
        let step = workflow.steps.get(position)?;
        let text = |key: &str| step.with.get(key).map(format::value).filter(|text| !text.trim().is_empty());
        let query = PreviewQuery {
            connection: step.connection.clone()?,
            query: text("query"),
            saved_query: text("saved_query"),
            params: workflow.params.clone(),
            step_params: step.params.clone(),
            schedule: workflow.schedule.clone(),
        };
        (query.query.is_some() || query.saved_query.is_some()).then_some(query)
    });
    let (task, answer) = (Task::silent(), RwSignal::new(None::<TestReport>));
    let asked = RwSignal::new(None);
    let preview = move |_| {
        let Some(query) = query.get_untracked() else { return };
        task.run(async move |client| {
            let report = client.preview_query(&query).await;
            asked.set(Some(query));
            answer.set(report.clone().ok());
            report.map(drop)
        });
    };
    let is_stale = move || asked.with(|asked| asked.is_some() && *asked != *query.read());
    let note = move || match answer.read().as_ref() {
        _ if task.busy.get() => "Running…".to_owned(),
        _ if query.read().is_none() => "Needs a connection and a query".to_owned(),
        _ if is_stale() => "Changed since this preview".to_owned(),
        report => report.and_then(summary).unwrap_or_default(),
    };
    let found = move || match task.error.get() {
        Some(error) => Some(explanation(Status::Error, error)),
        None => answer.get()?.steps.pop().map(|step| untrack(|| rows(step))),
    };
    expect_context::<Session>().is(Role::Author).then(|| {
        view! {
            <div class="query-preview">
                <div class="actions">
                    <button type="button" class="button small" disabled=move || query.read().is_none() on:click=preview>
                        <Icon icon=LuEye />
                        "Preview"
                    </button>
                    <span class="quiet small" role="status">{note}</span>
                </div>
                {found}
            </div>
        }
    })
}

fn summary(report: &TestReport) -> Option<String> {
    let step = report.steps.first().filter(|step| step.status == Status::Success)?;
    let rows = match (step.first_rows.len(), step.rows.succeeded) {
        (0, changed @ 1..) => format!("{} affected and rolled back", format::counted(changed, "row")),
        (TEST_ROWS, _) => format!("First {TEST_ROWS} rows"),
        (rows, _) => format::counted(rows as u64, "row"),
    };
    let place = if step.connections.iter().any(|it| it.is_test_url) { ", on the test URL" } else { "" };
    Some(format!("{rows} in {}{place}", took(report.milliseconds)))
}

fn rows(TestedStep { status, reason, first_rows, withheld, .. }: TestedStep) -> AnyView {
    let rows = (!first_rows.is_empty()).then(|| row_table(first_rows, None));
    (reason.map(|reason| explanation(status, reason)), rows, withheld_list(withheld)).into_any()
}
