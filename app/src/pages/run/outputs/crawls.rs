//! What a crawl of a database found, and what has changed.

use jobgrid_model::catalog::{AccessChange, SchemaChange};
use leptos::prelude::*;
use serde::de::DeserializeOwned;

use super::{Outputs, headline};
use crate::{
    Route,
    findings::{Change, Figure, change_list, figures, nothing, section},
    format,
};

const CHANGES_AT_FIRST: usize = 50;

pub(super) fn schema(outputs: &Outputs) -> AnyView {
    let counts = [("Tables", "tables"), ("Views", "views"), ("Columns", "columns"), ("Foreign keys", "foreign_keys")];
    crawl::<SchemaChange>(outputs, &counts, "Its tables, columns and keys")
}

pub(super) fn permissions(outputs: &Outputs) -> AnyView {
    let counts = [("Users", "users"), ("Roles", "roles"), ("Grants", "grants")];
    crawl::<AccessChange>(outputs, &counts, "Who can read or write each table")
}

fn crawl<T: DeserializeOwned + Into<Change>>(
    outputs: &Outputs,
    counts: &[(&'static str, &str)],
    about: &str,
) -> AnyView {
    let connection = &outputs.connection;
    let changes: Vec<Change> = outputs.list::<T>("changes").into_iter().map(Into::into).collect();
    let left_out = outputs.count("change_count").saturating_sub(changes.len() as u64);
    let left_out = (left_out > 0).then(|| nothing(format!("And {}.", format::counted(left_out, "other change"))));
    let changes = match changes.is_empty() {
        true => nothing("None. Each crawl is compared with the one before it."),
        false => change_list(connection, changes, CHANGES_AT_FIRST),
    };
    (
        headline(connection.clone(), about.to_owned(), Some(Route::catalog(Some(connection.clone())))),
        figures(counts.iter().map(|(label, name)| Figure::count(label, outputs.count(name))).collect()),
        section("Changes", (changes, left_out)),
    )
        .into_any()
}
