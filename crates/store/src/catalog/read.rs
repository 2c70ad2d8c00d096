//! The catalog's pages.

use std::collections::BTreeSet;

use jobgrid_model::{
    api::{
        CatalogEntry, CatalogFilter, CatalogTable, DatedChange, LineageEdge, List, Paging, RowCount, TableUse,
        TableWorkflow,
    },
    catalog,
};

use super::recall::shape;
use crate::{
    Result, Store,
    column::Row,
    sql::{Sql, sql},
};

const ENTRY_COLUMNS: &str =
    "id, connection, name, kind, comment, row_count, profiled_at, rules_passed, rules_failed, removed_at, columns";
const LINEAGE_HOPS: usize = 3;
/// In each direction. More can't be read as a drawing.
const LINEAGE_EDGES: usize = 100;

impl Store {
    pub async fn catalog(&self, filter: &CatalogFilter, paging: &Paging) -> Result<List<CatalogEntry>> {
        let select = sql!(
            "SELECT ? FROM catalog_tables WHERE TRUE ? ?",
            sql!(ENTRY_COLUMNS),
            Sql::optional("AND connection = ?", filter.connection.as_ref()),
            Sql::optional("AND ?", filter.search.as_deref().map(|text| Sql::contains("folded_text", text))),
        );
        self.page(select, "id", paging, entry).await
    }

    /// Of the tables that have not been removed.
    pub async fn table_names(&self, connection: &str) -> Result<Vec<String>> {
        sql!("SELECT name FROM catalog_tables WHERE connection = ? AND removed_at IS NULL", connection)
            .all(&self.reader, |row| row.get("name"))
            .await
    }

    /// A name in another letter case finds the table too, if none has it exactly.
    pub async fn catalog_table(&self, connection: &str, name: &str) -> Result<Option<CatalogTable>> {
        let named = |condition: &'static str| {
            sql!("SELECT * FROM catalog_tables WHERE connection = ? AND ? LIMIT 1", connection, sql!(condition, name))
        };
        // Only the exact name has an index.
        let mut found = named("name = ?").rows(&self.reader).await?;
        if found.is_empty() {
            found = named("lower(name) = lower(?)").rows(&self.reader).await?;
        }
        let Some(row) = found.pop() else { return Ok(None) };
        let entry = entry(&row)?;
        let name = entry.name.as_str();
        let of_table = |text| sql!(text, sql!("connection = ? AND table_name = ?", connection, name));
        let row_count = |row: &Row| Ok(RowCount { at: row.get("at")?, rows: row.get("row_count")? });
        let change =
            |row: &Row| Ok(DatedChange { at: row.get("at")?, run: row.get("run_id")?, change: row.json("change")? });
        let reader = &self.reader;

        let grants =
            of_table("SELECT grants FROM table_grants WHERE ?").first(reader, |row| row.json("grants")).await?;
        Ok(Some(CatalogTable {
            shape: shape(&row)?,
            profile: row.optional_json("profile")?,
            row_counts: of_table("SELECT at, row_count FROM profile_history WHERE ? ORDER BY at DESC LIMIT 100")
                .all(reader, row_count)
                .await?,
            checks: self.table_checks(connection, name).await?,
            series: of_table("SELECT series FROM table_series WHERE ? ORDER BY name <> 'rows', name")
                .all(reader, |row| row.json("series"))
                .await?,
            changes: of_table("SELECT * FROM schema_changes WHERE ? ORDER BY at DESC, position LIMIT 200")
                .all(reader, change)
                .await?,
            access: grants.unwrap_or_default(),
            lineage: self.lineage(connection, name).await?,
            queries: self.table_uses(connection, name).await?,
            workflows: self.table_workflows(connection, name).await?,
            entry,
        }))
    }

    async fn lineage(&self, connection: &str, table: &str) -> Result<Vec<LineageEdge>> {
        let mut all = BTreeSet::new();
        for (near, far) in [("target", "source"), ("source", "target")] {
            let (mut edges, mut frontier) = (BTreeSet::<(String, String)>::new(), vec![table.to_owned()]);
            for _ in 0..LINEAGE_HOPS {
                if frontier.is_empty() || edges.len() >= LINEAGE_EDGES {
                    break;
                }
                let next = sql!(
                    "SELECT DISTINCT source, target FROM lineage WHERE connection = ? AND ? IN (?) AND source <> target
                     ORDER BY source, target LIMIT ?",
                    connection,
                    sql!(near),
                    Sql::list(std::mem::take(&mut frontier)),
                    LINEAGE_EDGES - edges.len(),
                );
                for row in next.rows(&self.reader).await? {
                    if edges.insert((row.get("source")?, row.get("target")?)) {
                        frontier.push(row.get(far)?);
                    }
                }
            }
            all.append(&mut edges);
        }
        Ok(all.into_iter().map(|(source, target)| LineageEdge { source, target }).collect())
    }

    async fn table_uses(&self, connection: &str, table: &str) -> Result<Vec<TableUse>> {
        let side = |column, writes: bool| {
            sql!(
                "SELECT origin, name, calls, ? AS writes FROM lineage WHERE connection = ? AND ? = ?",
                writes,
                connection,
                sql!(column),
                table
            )
        };
        let table_use = |row: &Row| {
            Ok(TableUse {
                origin: row.get("origin")?,
                query: row.get("name")?,
                writes: row.get("writes")?,
                calls: row.get("calls")?,
            })
        };
        sql!(
            "SELECT origin, name, max(calls) AS calls, max(writes) AS writes FROM (? UNION ALL ?) uses
             GROUP BY origin, name ORDER BY 3 DESC, name LIMIT 200",
            side("source", false),
            side("target", true),
        )
        .all(&self.reader, table_use)
        .await
    }

    async fn table_workflows(&self, connection: &str, table: &str) -> Result<Vec<TableWorkflow>> {
        let candidates = sql!(
            "SELECT w.name, t.step, t.table_name, t.writes FROM workflow_tables t JOIN workflows w ON w.id = t.workflow_id
             WHERE t.connection = ? AND w.deleted_at IS NULL AND (lower(t.table_name) = lower(?) OR t.table_name LIKE '%*%')
             ORDER BY w.name, t.step, t.writes DESC",
            connection,
            table,
        );
        let mut workflows = Vec::<TableWorkflow>::new();
        for row in candidates.rows(&self.reader).await? {
            if catalog::fits(&row.get::<String>("table_name")?, table) {
                workflows.push(TableWorkflow {
                    workflow: row.get("name")?,
                    step: row.get("step")?,
                    writes: row.get("writes")?,
                });
            }
        }
        workflows.dedup_by(|later, first| (&later.workflow, &later.step) == (&first.workflow, &first.step));
        Ok(workflows)
    }
}

fn entry(row: &Row) -> Result<CatalogEntry> {
    Ok(CatalogEntry {
        connection: row.get("connection")?,
        name: row.get("name")?,
        kind: row.get("kind")?,
        comment: row.optional("comment")?,
        columns: row.json("columns")?,
        rows: row.optional("row_count")?,
        profiled_at: row.optional("profiled_at")?,
        rules_passed: row.get("rules_passed")?,
        rules_failed: row.get("rules_failed")?,
        removed_at: row.optional("removed_at")?,
    })
}
