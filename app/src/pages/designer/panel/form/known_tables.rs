//! The tables and columns that the catalog knows on a step's connections.

use std::collections::HashMap;

use jobgrid_client::{Client, Result};
use jobgrid_model::{
    Role, Step,
    api::{CatalogEntry, CatalogFilter, Paging},
    catalog::{ColumnShape, TableKind},
    limits,
};
use leptos::prelude::*;

use crate::{
    browser::Reload,
    components::{Bound, Choice},
    format,
    shell::Session,
};

/// Beyond these, a name has to be typed.
const MOST_TABLES: usize = 5_000;

#[derive(Clone, Copy)]
pub(super) struct KnownTables {
    /// Whether the user may read the catalog.
    pub is_open: bool,
    by_connection: RwSignal<HashMap<String, Vec<CatalogEntry>>>,
}

impl KnownTables {
    pub fn of(step: Bound<Step>) -> Self {
        let is_open = expect_context::<Session>().is(Role::Author);
        let by_connection = RwSignal::new(HashMap::new());
        let wanted = Memo::new(move |_| step.value.with(connections));
        let reload = Reload::new(move |client| async move {
            for connection in wanted.get_untracked() {
                if !by_connection.read_untracked().contains_key(&connection) {
                    let tables = fetch(&client, &connection).await?;
                    by_connection.write().insert(connection, tables);
                }
            }
            Ok(())
        });
        Effect::new(move || {
            if is_open && !wanted.read().is_empty() {
                reload.request();
            }
        });
        Self { is_open, by_connection }
    }

    fn choices(self, connection: &str, of_table: impl Fn(&CatalogEntry) -> Vec<Choice>) -> Vec<Choice> {
        self.by_connection.read().get(connection).into_iter().flatten().flat_map(of_table).collect()
    }

    pub fn tables(self, connection: &str) -> Vec<Choice> {
        self.choices(connection, |table| {
            let note = match (table.kind, table.rows) {
                (TableKind::Table, Some(rows)) => format::count(rows, "row"),
                (TableKind::Table, None) => String::new(),
                (kind, _) => kind.label().to_owned(),
            };
            vec![Choice::new(&table.name, note)]
        })
    }

    pub fn columns(self, connection: &str, of: &str) -> Vec<Choice> {
        self.choices(connection, |table| {
            let columns = table.columns.iter().filter(|_| table.name.eq_ignore_ascii_case(of));
            columns.map(|column| Choice::new(&column.name, column.type_name.to_lowercase())).collect()
        })
    }

    /// Every column, as `Table.Column`.
    pub fn references(self, connection: &str) -> Vec<Choice> {
        self.choices(connection, |table| {
            let choice = |it: &ColumnShape| Choice::new(format!("{}.{}", table.name, it.name), "");
            table.columns.iter().map(choice).collect()
        })
    }
}

/// The step's own, and those of its groups of settings. SQL alone picks no tables.
fn connections(step: &Step) -> Vec<String> {
    let targets = step.with.values().filter_map(|group| group["connection"].as_str());
    let own = step.connection.as_deref().filter(|_| step.job_type != jobgrid_model::JobType::Sql);
    own.into_iter().chain(targets).map(str::to_owned).collect()
}

async fn fetch(client: &Client, connection: &str) -> Result<Vec<CatalogEntry>> {
    let filter = CatalogFilter { connection: Some(connection.to_owned()), search: None };
    let (mut tables, mut after) = (Vec::new(), None);
    loop {
        let page = client.catalog(&filter, &Paging { limit: Some(limits::PAGE_ITEMS), after }).await?;
        tables.extend(page.items.into_iter().filter(|table| table.removed_at.is_none()));
        after = page.next;
        if after.is_none() || tables.len() >= MOST_TABLES {
            tables.sort_by_cached_key(|table| table.name.to_lowercase());
            return Ok(tables);
        }
    }
}
