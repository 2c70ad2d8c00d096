//! What came from the web: a site's rows, or one answer.

use jobgrid_model::Status;
use leptos::prelude::*;
use serde_json::Value;

use super::{Outputs, passed_over, rows::rows_with_total};
use crate::{
    components::{Icon, status_icon},
    findings::{Few, Figure, few, figures, nothing, row_table},
    format,
};

const ENTRIES_AT_FIRST: usize = 50;
/// Deeper values are written on one line.
const DEEPEST: usize = 4;

pub(super) fn pages(outputs: &Outputs) -> AnyView {
    let (problems, found) = (outputs.list("problems"), outputs.count("row_count"));
    let tallies = figures(vec![
        Figure::count("Pages read", outputs.count("pages")),
        Figure::count("Rows found", found),
        Figure::tally("Pages not read", outputs.count("problem_count"), Status::PartialSuccess),
    ]);
    let rows = (found > 0).then(|| rows_with_total(outputs.list("rows"), found, "row", None));
    (tallies, passed_over("Pages not read", problems, "url"), rows).into_any()
}

pub(super) fn answer(outputs: &Outputs) -> AnyView {
    let code = outputs.read::<u16>("status").and_then(|code| http::StatusCode::from_u16(code).ok());
    let badge = code.map(|code| {
        let status = if code.as_u16() < 400 { Status::Success } else { Status::Error };
        view! {
            <span class="status badge fit" data-status=status.to_string()>
                <Icon icon=status_icon(status) />{code.to_string()}
            </span>
        }
    });
    let body = outputs.values.get("body").cloned().map(|body| match body {
        Value::String(text) if text.is_empty() => nothing("The answer has no body."),
        Value::String(text) => view! { <pre class="code">{text}</pre> }.into_any(),
        body => outline(body, 0),
    });
    (badge, body).into_any()
}

/// JSON as names and values, with a list of objects as a table.
fn outline(value: Value, depth: usize) -> AnyView {
    match value {
        Value::Array(items) if !items.is_empty() && items.iter().all(Value::is_object) => {
            row_table(jobgrid_client::json::from_value(&items.into()).unwrap_or_default(), None)
        }
        Value::Object(entries) if !entries.is_empty() && depth < DEEPEST => {
            let entry = move |(name, value): (String, Value)| {
                view! { <div><dt>{name}</dt><dd>{outline(value, depth + 1)}</dd></div> }.into_any()
            };
            let Few { items, more } = few(entries.into_iter().collect(), ENTRIES_AT_FIRST, entry);
            view! { <dl class="outline">{items}</dl>{more} }.into_any()
        }
        value => match format::value(&value) {
            text if text.is_empty() => {
                view! { <i class="quiet">{if value.is_null() { "null" } else { "empty" }}</i> }.into_any()
            }
            text => text.into_any(),
        },
    }
}
