//! The lineage that was read from new and changed queries.

use icondata_lu::LuArrowRight;
use jobgrid_model::{Status, api::LineageEdge};
use leptos::prelude::*;
use serde::Deserialize;

use super::{Outputs, passed_over};
use crate::{
    components::Icon,
    findings::{Figure, few, figures, lineage_graph, nothing, section, table_link},
};

/// More can't be read as one drawing. Each table's page has its own.
const MOST_DRAWN: usize = 16;
const STATEMENTS_AT_FIRST: usize = 20;

#[derive(Clone, Deserialize)]
struct Statement {
    query: String,
    target: Option<String>,
    sources: Vec<String>,
}

pub(super) fn view(outputs: &Outputs) -> AnyView {
    let (statements, unparsed) = (outputs.list::<Statement>("lineage"), outputs.list("unparsed"));
    let tallies = figures(vec![
        Figure::count("New or changed", outputs.count("processed")),
        Figure::count("Unchanged", outputs.count("unchanged")),
        Figure::tally("Not parsed", unparsed.len() as u64, Status::PartialSuccess),
    ]);
    let edges = statements.iter().flat_map(|statement| {
        let edge = |source: &String| Some(LineageEdge { source: source.clone(), target: statement.target.clone()? });
        statement.sources.iter().filter_map(edge)
    });
    let edges: Vec<_> = edges.collect();
    let connection = outputs.connection.clone();
    let graph =
        (1..=MOST_DRAWN).contains(&edges.len()).then(|| section("Lineage", lineage_graph(&connection, &edges, None)));
    let list = match statements.is_empty() {
        true => nothing("No new or changed query reads or writes a table. The catalog keeps the earlier lineage."),
        false => {
            section("Statements", few(statements, STATEMENTS_AT_FIRST, move |it| statement(&connection, it)).list())
        }
    };
    (tallies, passed_over("Not parsed", unparsed, "query"), graph, list).into_any()
}

fn statement(connection: &str, Statement { query, target, sources }: Statement) -> AnyView {
    let sources = sources.iter().map(|source| table_link(connection, source)).collect_view();
    let target = target.map(|target| view! { <Icon icon=LuArrowRight />{table_link(connection, &target)} });
    view! {
        <li class="finding-text">
            <span class="lead truncate" title=query.clone()>{query.clone()}</span>
            <span class="flow small">{sources}{target}</span>
        </li>
    }
    .into_any()
}
