//! Storing a step's findings, in the commit that stores its result. Doing it twice changes nothing.

use std::collections::BTreeMap;

use jobgrid_model::{
    RunId, Timestamp, WorkflowId,
    catalog::{Access, ColumnShape, Crawl, Findings, Grant, ParsedQuery, QueryChanges, TableProfile, TableShape},
};
use sqlx::AnyConnection;

use crate::{
    Result,
    column::json,
    sql::{ROWS_PER_INSERT, Sql, sql},
};

#[derive(Debug)]
pub struct StepFindings {
    pub workflow: WorkflowId,
    pub run: RunId,
    pub step: String,
    pub connection: String,
    pub at: Timestamp,
    pub findings: Findings,
}

pub(crate) async fn record(on: &mut AnyConnection, step: &StepFindings) -> Result<()> {
    let findings = &step.findings;
    if let Some(crawl) = &findings.crawl {
        record_shapes(on, step, &crawl.changed).await?;
    }
    if let Some(access) = &findings.access {
        record_access(on, &step.connection, access).await?;
    }
    let mut statements = Vec::new();
    statements.extend(findings.state.iter().map(|state| {
        sql!(
            "INSERT INTO step_states (workflow_id, step, state) VALUES (?, ?, ?)
             ON CONFLICT (workflow_id, step) DO UPDATE SET state = excluded.state",
            step.workflow,
            &step.step,
            json(state),
        )
    }));
    statements.extend(findings.crawl.iter().flat_map(|crawl| step.schema_changes(crawl)));
    statements.extend(findings.profiles.iter().flat_map(|(table, profile)| step.profile(table, profile)));
    statements.extend(findings.checks.iter().flat_map(|(table, rules)| super::checks::record(step, table, rules)));
    statements.extend(findings.series.iter().filter_map(|series| {
        Some(sql!(
            "INSERT INTO table_series (connection, table_name, name, series) VALUES (?, ?, ?, ?)
             ON CONFLICT (connection, table_name, name) DO UPDATE SET series = excluded.series",
            &step.connection,
            series.table.as_ref()?,
            &series.name,
            json(series),
        ))
    }));
    statements.extend(findings.queries.iter().flat_map(|changes| step.queries(changes)));
    for statement in statements {
        statement.execute(&mut *on).await?;
    }
    Ok(())
}

/// A few at a time, since the statements for all would take as much memory again as the shapes.
async fn record_shapes(on: &mut AnyConnection, step: &StepFindings, tables: &[TableShape]) -> Result<()> {
    // One statement can't update a row twice, and two tables can have one name: `a.b`, and `b` in schema `a`.
    let by_name: BTreeMap<&String, &TableShape> = tables.iter().map(|table| (&table.name, table)).collect();
    // Lists show the greatest ID first, so a first crawl reads from A to Z.
    let tables: Vec<&TableShape> = by_name.into_values().rev().collect();
    for some in tables.chunks(ROWS_PER_INSERT) {
        let statement = step.shapes(some);
        statement.execute(&mut *on).await?;
    }
    Ok(())
}

/// A few tables at a time, as for shapes.
async fn record_access(on: &mut AnyConnection, connection: &str, access: &Access) -> Result<()> {
    sql!(
        "INSERT INTO principals (connection, principals) VALUES (?, ?)
         ON CONFLICT (connection) DO UPDATE SET principals = excluded.principals",
        connection,
        json(&access.principals),
    )
    .execute(&mut *on)
    .await?;
    sql!("DELETE FROM table_grants WHERE connection = ?", connection).execute(&mut *on).await?;
    let mut by_table = BTreeMap::<&str, Vec<&Grant>>::new();
    access.grants.iter().for_each(|grant| by_table.entry(&grant.table).or_default().push(grant));
    let tables: Vec<(&str, Vec<&Grant>)> = by_table.into_iter().collect();
    for some in tables.chunks(ROWS_PER_INSERT) {
        let rows = Sql::list(some.iter().map(|(table, grants)| sql!("(?, ?, ?)", connection, table, json(grants))));
        sql!("INSERT INTO table_grants (connection, table_name, grants) VALUES ?", rows).execute(&mut *on).await?;
    }
    Ok(())
}

impl StepFindings {
    fn shapes(&self, tables: &[&TableShape]) -> Sql {
        let row = |table: &TableShape| {
            let text = folded_text(&table.name, table.comment.as_deref(), &table.columns);
            let rest = json(&TableShape { columns: Vec::new(), ..table.clone() });
            let columns = json(&table.columns);
            sql!(
                "(?, ?, ?, ?, ?, ?, ?)",
                &self.connection,
                &table.name,
                table.kind,
                &table.comment,
                text,
                columns,
                rest
            )
        };
        sql!(
            "INSERT INTO catalog_tables (connection, name, kind, comment, folded_text, columns, shape) VALUES ?
             ON CONFLICT (connection, name) DO UPDATE SET kind = excluded.kind, comment = excluded.comment,
                folded_text = excluded.folded_text, columns = excluded.columns, shape = excluded.shape, removed_at = NULL",
            Sql::list(tables.iter().copied().map(row)),
        )
    }

    fn schema_changes(&self, crawl: &Crawl) -> Vec<Sql> {
        let connection = &self.connection;
        let mut statements = Vec::new();
        statements.extend(crawl.removed.iter().map(|table| {
            sql!(
                "UPDATE catalog_tables SET removed_at = ? WHERE connection = ? AND name = ?",
                self.at,
                connection,
                table
            )
        }));
        statements.extend(Sql::in_chunks(
            "INSERT INTO schema_changes (connection, table_name, at, run_id, position, change) VALUES ? ON CONFLICT DO NOTHING",
            crawl.changes.iter().enumerate().map(|(position, change)| {
                sql!("(?, ?, ?, ?, ?, ?)", connection, &change.table, self.at, self.run, position, json(change))
            }),
        ));
        statements
    }

    fn profile(&self, table: &str, profile: &TableProfile) -> [Sql; 2] {
        let shape = |(name, column): (&String, &jobgrid_model::catalog::ColumnProfile)| ColumnShape {
            name: name.clone(),
            type_name: column.type_name.clone(),
            nullable: true,
            comment: None,
        };
        let columns: Vec<ColumnShape> = profile.columns.iter().map(shape).collect();
        [
            sql!(
                "INSERT INTO catalog_tables AS t (connection, name, folded_text, columns, row_count, profiled_at, profile)
                 VALUES (?, ?, ?, ?, ?, ?, ?)
                 ON CONFLICT (connection, name) DO UPDATE SET
                    row_count = excluded.row_count, profiled_at = excluded.profiled_at, profile = excluded.profile,
                    folded_text = CASE WHEN t.shape IS NULL THEN excluded.folded_text ELSE t.folded_text END,
                    columns = CASE WHEN t.shape IS NULL THEN excluded.columns ELSE t.columns END",
                &self.connection,
                table,
                folded_text(table, None, &columns),
                json(&columns),
                profile.rows,
                self.at,
                json(profile),
            ),
            sql!(
                "INSERT INTO profile_history (connection, table_name, at, row_count, figures) VALUES (?, ?, ?, ?, ?)
                 ON CONFLICT DO NOTHING",
                &self.connection,
                table,
                self.at,
                profile.rows,
                json(&profile.figures()),
            ),
        ]
    }

    fn queries(&self, changes: &QueryChanges) -> Vec<Sql> {
        let connection = &self.connection;
        let changed = changes.changed.iter().map(|query| (query.origin, &query.name));
        let outdated: Vec<_> = changed.chain(changes.removed.iter().map(|(origin, name)| (*origin, name))).collect();
        let mut statements = Vec::new();
        // Each delete reads all of the connection's rows, so they are few and large.
        for (table, names) in ["parsed_queries", "lineage"]
            .into_iter()
            .flat_map(|table| outdated.chunks(500).map(move |names| (table, names)))
        {
            let names = Sql::list(names.iter().map(|(origin, name)| format!("{origin} {name}")));
            statements.push(sql!(
                "DELETE FROM ? WHERE connection = ? AND origin || ' ' || name IN (?)",
                sql!(table),
                connection,
                names
            ));
        }
        statements.extend(Sql::in_chunks(
            "INSERT INTO parsed_queries (connection, origin, name, query) VALUES ?",
            changes
                .changed
                .iter()
                .map(|query| sql!("(?, ?, ?, ?)", connection, query.origin, &query.name, json(query))),
        ));
        statements.extend(Sql::in_chunks(
            "INSERT INTO lineage (connection, origin, name, source, target, calls) VALUES ?",
            changes.changed.iter().flat_map(|query| {
                let row = |(source, target)| {
                    sql!("(?, ?, ?, ?, ?, ?)", connection, query.origin, &query.name, source, target, query.calls)
                };
                table_pairs(query).map(row)
            }),
        ));
        statements
    }
}

fn table_pairs(query: &ParsedQuery) -> impl Iterator<Item = (Option<&String>, Option<&String>)> {
    query.flows.iter().flat_map(|flow| {
        let sources = flow.sources.iter().map(Some).chain(flow.sources.is_empty().then_some(None));
        sources.map(|source| (source, flow.target.as_ref()))
    })
}

pub(super) fn folded_text(table: &str, comment: Option<&str>, columns: &[ColumnShape]) -> String {
    let of_columns = columns.iter().flat_map(|column| [Some(column.name.as_str()), column.comment.as_deref()]);
    [Some(table), comment].into_iter().chain(of_columns).flatten().collect::<Vec<_>>().join("\n").to_lowercase()
}
