//! Queries on SQLite's schema. A relation's ID is its name.

use jobgrid_model::{api::ConnectionKind, sql::Dialect};

use crate::database::tables::Relation;

pub(super) const SCHEMA: &str = "main";

/// Without SQLite's own tables, and those that it keeps for a virtual one. Only `pragma_table_list` knows the
/// latter, but it goes through the whole schema again for each view.
pub(super) const RELATIONS: &str = "
    SELECT name, 'main', name, type FROM main.sqlite_schema
    WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
      AND CASE WHEN EXISTS (SELECT 1 FROM main.sqlite_schema WHERE type = 'table' AND coalesce(rootpage, 0) = 0)
               THEN name NOT IN (SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'shadow')
               ELSE TRUE END";

pub(super) const NOTES: &str = "SELECT name, '', sql FROM sqlite_schema WHERE type = 'view'";

/// An `INTEGER PRIMARY KEY` is the row's own number, and so never null.
pub(super) fn columns(of: &[&Relation]) -> Result<String, String> {
    Ok(format!(
        "SELECT t.value, c.name, c.type, '', '',
                NOT (c.`notnull` OR (c.pk AND NOT EXISTS (SELECT 1 FROM pragma_index_list(t.value) WHERE origin = 'pk'))),
                c.hidden > 1
         FROM {} t, pragma_table_xinfo(t.value) c WHERE c.hidden <> 1",
        names(of)?
    ))
}

/// A foreign key may spell its table in another letter case, and leave out the columns of its primary key.
pub(super) fn keys(of: &[&Relation]) -> Result<String, String> {
    let names = names(of)?;
    Ok(format!(
        "WITH known (name, folded) AS MATERIALIZED (SELECT name, lower(name) FROM sqlite_schema WHERE type = 'table')
         SELECT t.value, -1, c.name, '', '', '', c.pk FROM {names} t, pragma_table_info(t.value) c WHERE c.pk
         UNION ALL
         SELECT t.value, k.id, k.`from`, 'main', coalesce(known.name, k.`table`),
                coalesce(k.`to`, (SELECT name FROM pragma_table_info(k.`table`) WHERE pk = k.seq + 1)), k.seq
         FROM {names} t, pragma_foreign_key_list(t.value) k LEFT JOIN known ON known.folded = lower(k.`table`)
         ORDER BY 1, 2, 7"
    ))
}

fn names(of: &[&Relation]) -> Result<String, String> {
    let names: serde_json::Value = of.iter().map(|relation| relation.table.as_str()).collect();
    Ok(format!("json_each({})", Dialect::of(ConnectionKind::Sqlite).quote_text(&names.to_string())?))
}
