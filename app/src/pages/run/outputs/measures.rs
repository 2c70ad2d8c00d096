//! Profiles, rules and anomalies.

use icondata_lu::{LuChevronRight, LuTrendingDown, LuTrendingUp};
use jobgrid_model::{
    Status, Step, Values,
    catalog::{Anomaly, RuleResult, Series, TableProfile},
};
use leptos::prelude::*;

use super::{Outputs, headline};
use crate::{
    Route,
    components::{Icon, Show, Time},
    findings::{
        Few, Figure, RuleHistory, columns_table, few, figures, nothing, rule_list, section, series_charts, table_link,
    },
    format,
    sorting::Sort,
};

/// With more tables than these, each starts closed.
const OPEN_TABLES: usize = 3;
const TABLES_AT_FIRST: usize = 50;
const ANOMALIES_AT_FIRST: usize = 10;

pub(super) fn profiles(outputs: &Outputs) -> AnyView {
    let tables = outputs.read::<Values>("tables").unwrap_or_default().into_iter();
    let tables: Vec<(String, TableProfile)> =
        tables.filter_map(|(name, profile)| Some((name, jobgrid_client::json::from_value(&profile).ok()?))).collect();
    if tables.is_empty() {
        return nothing("There was no table to profile.");
    }
    let (connection, starts_open) = (outputs.connection.clone(), tables.len() <= OPEN_TABLES);
    let table = move |(name, profile): (String, TableProfile)| {
        let is_open = RwSignal::new(starts_open);
        let size = [(profile.rows, "row"), (profile.columns.len() as u64, "column")];
        let facts = size.map(|(number, noun)| format::counted(number, noun)).join(" · ");
        let (link, connection) = (Route::table(&connection, &name).to_string(), connection.clone());
        view! {
            <section class="finding" aria-label=name.clone()>
                <div class="headline">
                    <h3>
                        <button
                            class="opener"
                            aria-expanded=move || is_open.get().to_string()
                            on:click=move |_| is_open.set(!is_open.get())
                        >
                            <Icon icon=LuChevronRight /><span class="truncate">{name.clone()}</span>
                        </button>
                    </h3>
                    <span class="quiet">{facts}</span>
                    <a class="link apart-left" href=link>"Open in catalog"</a>
                </div>
                <Show when=move || is_open.get()>{columns_table(&connection, None, Some(&profile))}</Show>
            </section>
        }
        .into_any()
    };
    let Few { items, more } = few(tables, TABLES_AT_FIRST, table);
    (items, more).into_any()
}

pub(super) fn rules(outputs: &Outputs, step: &Step) -> AnyView {
    let results = outputs.list::<RuleResult>("rules").into_iter();
    let rules: Vec<_> = results.map(|latest| RuleHistory { latest, outcomes: Vec::new() }).collect();
    let tally =
        |label, status| Figure::tally(label, rules.iter().filter(|it| it.status() == status).count() as u64, status);
    let tallies = vec![
        tally("Passed", Status::Success),
        tally("Warnings", Status::PartialSuccess),
        tally("Failed", Status::Error),
    ];
    let table = step.with.get("table").map(format::value).unwrap_or_default();
    // What a template came to is not among the outputs.
    let link = match table.contains("{{") {
        true => Route::catalog(Some(outputs.connection.clone())),
        false => Route::table(&outputs.connection, &table),
    };
    (headline(table, format::counted(rules.len() as u64, "rule"), Some(link)), figures(tallies), rule_list(rules))
        .into_any()
}

pub(super) fn anomalies(outputs: &Outputs) -> AnyView {
    let (mut anomalies, series) = (outputs.list::<Anomaly>("anomalies"), outputs.list::<Series>("series"));
    if series.is_empty() && anomalies.is_empty() {
        return nothing("There was no series to judge. A table has one once it has been profiled.");
    }
    anomalies.order_by_key(|anomaly| std::cmp::Reverse((anomaly.new, anomaly.at)));
    let new = anomalies.iter().filter(|anomaly| anomaly.new).count() as u64;
    let tallies = figures(vec![
        Figure::tally("New anomalies", new, Status::PartialSuccess),
        Figure::count("Reported before", anomalies.len() as u64 - new),
        Figure::count("Series judged", series.iter().filter(|series| series.note.is_none()).count() as u64),
    ]);
    let title =
        |series: &Series| series.table.as_ref().map_or(series.name.clone(), |it| format!("{it} · {}", series.name));
    let connection = outputs.connection.clone();
    let list = (!anomalies.is_empty())
        .then(|| section("Anomalies", few(anomalies, ANOMALIES_AT_FIRST, move |it| anomaly(&connection, it)).list()));
    (tallies, series_charts(series, title), list).into_any()
}

fn anomaly(connection: &str, Anomaly { at, value, expected, table, series, new }: Anomaly) -> AnyView {
    view! {
        <li class="finding-row">
            <span class="finding-mark" data-status=if new { "partial_success" } else { "skipped" }>
                <Icon icon=if value < expected { LuTrendingDown } else { LuTrendingUp } />
            </span>
            <div class="finding-text">
                <span>
                    <span class="lead">{format::number(value)}</span>
                    <span class="quiet">{format!(" where {} was expected", format::number(expected))}</span>
                </span>
                <p class="facts">
                    {table.map(|table| view! { <span>{table_link(connection, &table)}</span> })}
                    <span>{series}</span>
                    <span><Time at /></span>
                </p>
            </div>
            {new.then(|| view! { <span class="badge warning">"New"</span> })}
        </li>
    }
    .into_any()
}
