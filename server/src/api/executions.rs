//! Many runs: the executions table, its CSV file, and a workflow's history of steps.

use axum::{
    Json,
    extract::{Path, Query, State},
    response::IntoResponse,
};
use chrono::SecondsFormat;
use futures::{StreamExt, stream};
use http::header;
use jobgrid_model::{
    Timestamp,
    api::{HistoryEntry, HistoryFilter, List, Paging, Run, RunColumn, RunFilter},
    limits,
};
use jobgrid_store::StoreError;
use utoipa_axum::routes;

use super::{App, Routes, workflows};
use crate::{
    auth::SignedIn,
    failure::{Answer, Failure},
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_runs)).routes(routes!(export_runs)).routes(routes!(list_history))
}

/// List runs; viewers get those that they are an expert of, without outputs
#[utoipa::path(get, path = "/api/runs", tag = "runs", params(RunFilter, Paging), responses((status = OK, body = List<Run>)))]
async fn list_runs(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Query(filter): Query<RunFilter>,
    Query(paging): Query<Paging>,
) -> Answer<Json<List<Run>>> {
    Ok(Json(app.store.runs(&user, &filter, &paging).await?))
}

/// Get the executions table as CSV
#[utoipa::path(get, path = "/api/runs.csv", tag = "runs", params(RunFilter),
    responses((status = OK, body = String, content_type = "text/csv")))]
async fn export_runs(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Query(filter): Query<RunFilter>,
) -> impl IntoResponse {
    let filter = RunFilter { steps: Some(false), ..filter };
    let page_after = |after: Option<String>| Paging { limit: Some(limits::PAGE_ITEMS), after };
    let rows = stream::try_unfold(Some(page_after(None)), move |paging| {
        let (app, user, filter) = (app.clone(), user.clone(), filter.clone());
        async move {
            let Some(paging) = paging else { return Ok::<_, StoreError>(None) };
            let page = app.store.runs(&user, &filter, &paging).await?;
            let lines = csv_lines(page.items.iter().map(|run| RunColumn::ALL.map(|column| cell(run, column))));
            Ok(Some((lines, page.next.map(|next| page_after(Some(next))))))
        }
    });
    // Without the byte-order mark, Excel reads the file in the system's old encoding.
    let heading =
        ["\u{feff}".as_bytes(), &csv_lines([RunColumn::ALL.map(|column| column.label().to_owned())])].concat();
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"executions.csv\""),
    ];
    (headers, axum::body::Body::from_stream(stream::iter([Ok(heading)]).chain(rows)))
}

/// List the single steps of a workflow's runs
#[utoipa::path(get, path = "/api/workflows/{name}/history", tag = "runs", params(("name" = String, Path), HistoryFilter, Paging),
    responses((status = OK, body = List<HistoryEntry>)))]
async fn list_history(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Path(name): Path<String>,
    Query(filter): Query<HistoryFilter>,
    Query(paging): Query<Paging>,
) -> Answer<Json<List<HistoryEntry>>> {
    let workflow = workflows::find(&app, &name, &user).await?;
    if !workflow.may.see_runs {
        return Err(Failure::forbidden("viewers see a workflow's runs only as its experts"));
    }
    Ok(Json(app.store.history(workflow.id, &filter, &paging).await?))
}

fn csv_lines(records: impl IntoIterator<Item = [String; RunColumn::ALL.len()]>) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    records.into_iter().for_each(|record| writer.write_record(record).expect("the records have one length"));
    writer.into_inner().expect("memory takes any bytes")
}

fn cell(run: &Run, column: RunColumn) -> String {
    let time = |at: Timestamp| at.to_rfc3339_opts(SecondsFormat::Millis, true);
    let seconds = |end: Timestamp| format!("{:.3}", (end - run.started_at).as_seconds_f64());
    match column {
        RunColumn::Id => run.id.to_string(),
        RunColumn::JobId => run.job_id.to_string(),
        RunColumn::Workflow => as_text(&run.workflow),
        RunColumn::Total => run.counts.total.to_string(),
        RunColumn::Executed => run.counts.executed.to_string(),
        RunColumn::Status => run.status.label().to_owned(),
        RunColumn::Success => run.counts.success.to_string(),
        RunColumn::PartialSuccess => run.counts.partial_success.to_string(),
        RunColumn::Error => run.counts.error.to_string(),
        RunColumn::Killed => run.counts.killed.to_string(),
        RunColumn::Skipped => run.counts.skipped.to_string(),
        RunColumn::Method => run.method.label().to_owned(),
        RunColumn::StartedAt => time(run.started_at),
        RunColumn::EndedAt => run.ended_at.map(time).unwrap_or_default(),
        RunColumn::Duration => run.ended_at.map(seconds).unwrap_or_default(),
        RunColumn::ExecutedBy => as_text(&run.executed_by),
    }
}

/// A spreadsheet would run a name that starts like a formula.
fn as_text(name: &str) -> String {
    if name.starts_with(['=', '+', '-', '@']) { format!("'{name}") } else { name.to_owned() }
}
