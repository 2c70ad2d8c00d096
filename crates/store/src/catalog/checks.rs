//! How a table has fared against the quality rules of all the steps that check it.

use std::cmp::Reverse;

use jobgrid_model::{api::TableCheck, catalog::RuleResult};

use super::{StepFindings, record::folded_text};
use crate::{
    Result, Store,
    column::{Row, json},
    sql::{Sql, sql},
};

pub(super) fn record(step: &StepFindings, table: &str, rules: &[RuleResult]) -> [Sql; 4] {
    let passed = rules.iter().filter(|rule| rule.passed).count();
    let key = || sql!("?, ?", &step.connection, table);
    let check = || sql!("?, ?, ?", step.at, step.run, json(&rules));
    [
        // What a step has found stands for as long as a published workflow has that step on this table.
        sql!(
            "DELETE FROM latest_checks AS c WHERE (connection, table_name) = (?) AND NOT EXISTS (
                SELECT 1 FROM workflow_tables t JOIN workflows w ON w.id = t.workflow_id AND w.deleted_at IS NULL
                WHERE t.workflow_id = c.workflow_id AND t.step = c.step AND t.connection = c.connection
                    AND lower(t.table_name) = lower(c.table_name))",
            key(),
        ),
        sql!(
            "INSERT INTO latest_checks VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (connection, table_name, workflow_id, step)
             DO UPDATE SET at = excluded.at, run_id = excluded.run_id, rules = excluded.rules,
                passed = excluded.passed, failed = excluded.failed",
            key(),
            step.workflow,
            &step.step,
            check(),
            passed,
            rules.len() - passed,
        ),
        sql!(
            "INSERT INTO catalog_tables (connection, name, folded_text, rules_passed, rules_failed)
             SELECT ?, ?, sum(passed), sum(failed) FROM latest_checks WHERE (connection, table_name) = (?)
             ON CONFLICT (connection, name) DO UPDATE SET
                rules_passed = excluded.rules_passed, rules_failed = excluded.rules_failed",
            key(),
            folded_text(table, None, &[]),
            key(),
        ),
        sql!(
            "INSERT INTO table_checks (connection, table_name, at, run_id, rules) VALUES (?, ?) ON CONFLICT DO NOTHING",
            key(),
            check(),
        ),
    ]
}

impl Store {
    /// The last 30, and the last of each step. Newest first.
    pub(super) async fn table_checks(&self, connection: &str, table: &str) -> Result<Vec<TableCheck>> {
        let check =
            |row: &Row| Ok(TableCheck { at: row.get("at")?, run: row.get("run_id")?, rules: row.json("rules")? });
        let last = |from: &'static str, most: usize| {
            let of_table = sql!("connection = ? AND table_name = ?", connection, table);
            sql!("SELECT at, run_id, rules FROM ? WHERE ? ORDER BY at DESC LIMIT ?", sql!(from), of_table, most)
        };
        let mut checks = last("latest_checks", 100).all(&self.reader, check).await?;
        let mut earlier = last("table_checks", 30).all(&self.reader, check).await?;
        earlier.retain(|check| !checks.contains(check));
        // Only the latest need their sample rows.
        let superseded = earlier.iter_mut().skip(usize::from(checks.is_empty()));
        superseded.flat_map(|check| &mut check.rules).for_each(|rule| rule.sample.clear());
        checks.append(&mut earlier);
        checks.sort_by_key(|check| Reverse(check.at));
        Ok(checks)
    }
}
