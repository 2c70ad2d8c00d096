//! What jobs are told of earlier runs.

use futures::TryStreamExt;
use jobgrid_model::{
    Pins, Timestamp, Workflow, WorkflowId,
    catalog::{Access, Grant, ParsedQuery, TableProfile, TableShape},
};
use serde_json::Value;

use crate::{
    Result, Store,
    column::{Row, json},
    sql::sql,
    workflows::{definition, holds},
};

impl Store {
    /// Null if the step has left none.
    pub async fn step_state(&self, workflow: WorkflowId, step: &str) -> Result<Value> {
        let state = sql!("SELECT state FROM step_states WHERE workflow_id = ? AND step = ?", workflow, step);
        Ok(state.first(&self.reader, |row| row.json("state")).await?.unwrap_or_default())
    }

    /// The tables that were there at their last crawl. `None` if the connection has never been crawled.
    pub async fn crawled_tables(&self, connection: &str) -> Result<Option<Vec<TableShape>>> {
        let select = sql!(
            "SELECT shape, columns, removed_at FROM catalog_tables WHERE connection = ? AND shape IS NOT NULL",
            connection
        );
        let (mut rows, mut tables) = (select.stream(&self.reader), None::<Vec<TableShape>>);
        while let Some(row) = rows.try_next().await? {
            let present = tables.get_or_insert_default();
            if row.optional::<Timestamp>("removed_at")?.is_none() {
                present.extend(shape(&row)?);
            }
        }
        Ok(tables)
    }

    pub async fn profiled_tables(&self, connection: &str) -> Result<Vec<String>> {
        sql!("SELECT name FROM catalog_tables WHERE connection = ? AND profiled_at IS NOT NULL AND removed_at IS NULL ORDER BY name", connection)
            .all(&self.reader, |row| row.get("name"))
            .await
    }

    /// The table's latest profiles, oldest first.
    pub async fn profile_history(
        &self,
        connection: &str,
        table: &str,
        most: u32,
    ) -> Result<Vec<(Timestamp, TableProfile)>> {
        let newest_first = sql!(
            "SELECT at, figures FROM profile_history WHERE connection = ? AND table_name = ? ORDER BY at DESC LIMIT ?",
            connection,
            table,
            most,
        );
        let mut history = newest_first.all(&self.reader, |row| Ok((row.get("at")?, row.json("figures")?))).await?;
        history.reverse();
        Ok(history)
    }

    pub async fn access(&self, connection: &str) -> Result<Option<Access>> {
        let principals = sql!("SELECT principals FROM principals WHERE connection = ?", connection);
        let Some(principals) = principals.first(&self.reader, |row| row.json("principals")).await? else {
            return Ok(None);
        };
        let select = sql!("SELECT grants FROM table_grants WHERE connection = ? ORDER BY table_name", connection);
        let (mut rows, mut grants) = (select.stream(&self.reader), Vec::new());
        while let Some(row) = rows.try_next().await? {
            grants.extend(row.json::<Vec<Grant>>("grants")?);
        }
        Ok(Some(Access { principals, grants }))
    }

    pub async fn parsed_queries(&self, connection: &str) -> Result<Vec<ParsedQuery>> {
        sql!("SELECT query FROM parsed_queries WHERE connection = ?", connection)
            .all(&self.reader, |row| row.json("query"))
            .await
    }

    /// The published workflows with a step whose `key` has this value, such as a `connection`.
    pub async fn published_with(&self, key: &str, value: &str) -> Result<Vec<(Workflow, Pins)>> {
        sql!(
            "SELECT w.name, v.definition, v.pins FROM workflows w JOIN versions v ON v.id = w.published_version
             WHERE w.deleted_at IS NULL AND ? ORDER BY w.name",
            holds("v.definition", key, &json(&value)),
        )
        .all(&self.reader, |row| Ok((definition(row, "definition")?, row.json("pins")?)))
        .await
    }
}

pub(super) fn shape(row: &Row) -> Result<Option<TableShape>> {
    let Some(rest) = row.optional_json::<TableShape>("shape")? else { return Ok(None) };
    let mut shape = TableShape { columns: row.json("columns")?, ..rest };
    shape.columns.shrink_to_fit();
    Ok(Some(shape))
}
