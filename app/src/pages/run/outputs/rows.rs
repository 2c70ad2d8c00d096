//! Rows that were read, copied or acted on.

use icondata_lu::LuArrowRight;
use jobgrid_model::{Status, Step, Values};
use leptos::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use super::Outputs;
use crate::{
    components::Icon,
    findings::{Figure, figures, nothing, row_table},
    format,
};

/// A line that counts the rows, and then those that the outputs keep.
pub(super) fn rows_with_total(rows: Vec<Values>, total: u64, noun: &str, aside: Option<String>) -> AnyView {
    let count = match rows.len() as u64 {
        kept if kept < total => format!("The first {} of {}", format::grouped(kept), format::counted(total, noun)),
        _ => format::counted(total, noun),
    };
    view! {
        <p class="facts"><strong>{count}</strong>{aside.map(|aside| view! { <span>{aside}</span> })}</p>
        {(!rows.is_empty()).then(|| row_table(rows, Some(ERROR)))}
    }
    .into_any()
}

/// The heading over why a match's action failed.
const ERROR: &str = "Why its action failed";

pub(super) fn sql(outputs: &Outputs) -> AnyView {
    let changed = Some(outputs.count("rows_affected")).filter(|&rows| rows > 0);
    let changed = changed.map(|rows| format!("{} changed", format::counted(rows, "row")));
    rows_with_total(outputs.list("rows"), outputs.count("row_count"), "row", changed)
}

pub(super) fn sync(outputs: &Outputs, step: &Step) -> AnyView {
    let with = Value::from(step.with.clone());
    let end = |connection: String, table: &Value| {
        let table = if table.is_null() { "A query".to_owned() } else { format::value(table) };
        view! {
            <div class="panel-box finding-text">
                <span class="lead">{table}</span>
                <span class="quiet small">{connection}</span>
            </div>
        }
    };
    let mode = match format::value(&with["mode"]).to_lowercase().as_str() {
        "upsert" => "Upsert",
        "replace" => "Replace",
        _ => "Append",
    };
    let cursor = outputs.values.get("cursor").filter(|cursor| !cursor.is_null()).map(|cursor| {
        nothing(format!("The next run goes on from {} {}.", format::value(&with["cursor"]), format::value(cursor)))
    });
    view! {
        <div class="transfer">
            {end(outputs.connection.clone(), &with["table"])}
            <span class="quiet small">{mode}<Icon icon=LuArrowRight /></span>
            {end(format::value(&with["to"]["connection"]), &with["to"]["table"])}
        </div>
        {figures(vec![
            Figure::count("Rows read", outputs.count("read")),
            Figure::count("Rows written", outputs.count("written"))
        ])}
        {cursor}
    }
    .into_any()
}

#[derive(Deserialize)]
struct Match {
    row: Values,
    error: Option<String>,
}

pub(super) fn rule(outputs: &Outputs) -> AnyView {
    let tallies = figures(vec![
        Figure::count("Rows tested", outputs.count("rows")),
        Figure::count("Matched", outputs.count("matched")),
        Figure::tally("Succeeded", outputs.count("succeeded"), Status::Success),
        Figure::tally("Failed", outputs.count("failed"), Status::Error),
    ]);
    let row = |Match { mut row, error }| {
        row.extend(error.map(|error| (ERROR.to_owned(), error.into())));
        row
    };
    let matches = match outputs.count("matched") {
        0 => nothing("No row matched, so no action was taken."),
        matched => {
            rows_with_total(outputs.list("matches").into_iter().map(row).collect(), matched, "matching row", None)
        }
    };
    (tallies, matches).into_any()
}
