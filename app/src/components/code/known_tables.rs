//! The tables and columns that the catalog knows on some connections.

use std::sync::Arc;

use jobgrid_client::{Client, Result};
use jobgrid_model::{
    Role,
    api::{CatalogEntry, CatalogFilter, ConnectionKind, Paging},
    catalog::TableKind,
    limits,
};
use leptos::prelude::*;

use crate::{browser::Reload, components::Choice, format, shell::Session, sorting::Sort};

/// Beyond these, a name has to be typed.
const MOST_TABLES: usize = 5_000;

pub(super) struct Schema {
    pub kind: ConnectionKind,
    pub tables: Vec<Table>,
}

pub(super) struct Table {
    pub choice: Choice,
    pub columns: Vec<Choice>,
}

impl Schema {
    pub fn table(&self, name: &str) -> Option<&Table> {
        let name = name.to_lowercase();
        self.tables.iter().find(|table| table.choice.name.to_lowercase() == name)
    }
}

#[derive(Clone, Copy)]
pub struct KnownTables {
    /// Whether the user may read the catalog.
    pub is_open: bool,
    schemas: RwSignal<Vec<(String, Arc<Schema>)>>,
}

impl KnownTables {
    /// Fetches each connection's once it is `wanted`.
    pub fn of(wanted: Memo<Vec<String>>) -> Self {
        let known = Self { is_open: expect_context::<Session>().is(Role::Author), schemas: RwSignal::new(Vec::new()) };
        let reload = Reload::new(move |client| async move {
            for connection in wanted.get_untracked() {
                if !connection.is_empty() && untrack(|| known.schema(&connection)).is_none() {
                    let schema = fetch(&client, &connection).await?;
                    known.schemas.write().push((connection, schema.into()));
                }
            }
            Ok(())
        });
        Effect::new(move || {
            if known.is_open && !wanted.read().is_empty() {
                reload.request();
            }
        });
        known
    }

    pub(super) fn schema(self, connection: &str) -> Option<Arc<Schema>> {
        self.schemas.read().iter().find(|(name, _)| name == connection).map(|(_, schema)| schema.clone())
    }

    pub fn tables(self, connection: &str) -> Vec<Choice> {
        self.schema(connection).iter().flat_map(|schema| &schema.tables).map(|table| table.choice.clone()).collect()
    }

    pub fn columns(self, connection: &str, of: &str) -> Vec<Choice> {
        self.schema(connection).and_then(|schema| Some(schema.table(of)?.columns.clone())).unwrap_or_default()
    }

    /// Every column, as `Table.Column`.
    pub fn references(self, connection: &str) -> Vec<Choice> {
        let mut choices = Vec::new();
        for Table { choice, columns } in self.schema(connection).iter().flat_map(|schema| &schema.tables) {
            choices.extend(columns.iter().map(|column| Choice::new(format!("{}.{}", choice.name, column.name), "")));
        }
        choices
    }
}

async fn fetch(client: &Client, connection: &str) -> Result<Schema> {
    let filter = CatalogFilter { connection: Some(connection.to_owned()), search: None };
    let (mut tables, mut after) = (Vec::new(), None);
    loop {
        let page = client.catalog(&filter, &Paging { limit: Some(limits::PAGE_ITEMS), after }).await?;
        tables.extend(page.items.into_iter().filter(|entry| entry.removed_at.is_none()).map(table));
        after = page.next;
        if after.is_none() || tables.len() >= MOST_TABLES {
            break;
        }
    }
    tables.order_by_key(|table| table.choice.name.to_lowercase());
    let details = client.connections().await?.into_iter().find(|it| it.name == connection).and_then(|it| it.details);
    Ok(Schema { kind: details.map_or(ConnectionKind::Sqlite, |details| details.kind), tables })
}

fn table(entry: CatalogEntry) -> Table {
    let note = match (entry.kind, entry.rows) {
        (TableKind::Table, Some(rows)) => format::counted(rows, "row"),
        (TableKind::Table, None) => String::new(),
        (kind, _) => kind.label().to_owned(),
    };
    let columns = entry.columns.into_iter().map(|column| Choice::new(column.name, column.type_name.to_lowercase()));
    Table { choice: Choice::new(entry.name, note), columns: columns.collect() }
}
