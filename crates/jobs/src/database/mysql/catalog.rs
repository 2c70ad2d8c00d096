//! Queries on `information_schema`. MariaDB opens every table that it reports on, so each query names one schema.

use std::collections::BTreeSet;

use jobgrid_model::sql::Dialect;

use crate::database::tables::Relation;

const ID: &str = "CONCAT(table_schema, '/', table_name)";
/// For more tables than this, the whole schema is asked for.
const MOST_NAMED: usize = 200;

pub(super) const SCHEMAS: &str = "
    SELECT schema_name FROM information_schema.schemata
    WHERE schema_name NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')";

pub(super) fn relations(filter: &str) -> String {
    format!(
        "SELECT {ID}, table_schema, table_name, IF(table_type LIKE '%VIEW', 'view', 'table')
         FROM information_schema.tables WHERE {filter} AND table_type NOT IN ('SEQUENCE', 'TEMPORARY')"
    )
}

pub(super) fn columns(filter: &str) -> String {
    format!(
        "SELECT {ID}, column_name, column_type, column_comment, '', is_nullable = 'YES', generation_expression <> ''
         FROM information_schema.columns WHERE {filter} ORDER BY ordinal_position"
    )
}

pub(super) fn keys(filter: &str) -> String {
    format!(
        "SELECT {ID}, constraint_name, column_name,
                referenced_table_schema, referenced_table_name, referenced_column_name
         FROM information_schema.key_column_usage
         WHERE {filter} AND (constraint_name = 'PRIMARY' OR referenced_table_name IS NOT NULL)
         ORDER BY CAST(table_name AS BINARY), constraint_name, ordinal_position"
    )
}

pub(super) fn notes(filter: &str) -> String {
    format!(
        "SELECT {ID}, table_comment, '' FROM information_schema.tables WHERE {filter} AND table_type <> 'VIEW';
         SELECT {ID}, '', view_definition FROM information_schema.views WHERE {filter}"
    )
}

/// One condition for each schema that these relations are in.
pub(super) fn filters(of: &[Relation], dialect: Dialect) -> Result<Vec<String>, String> {
    let filter = |schema: &String| {
        let own = of.iter().filter(|relation| relation.schema == *schema);
        let tables = own.map(|relation| dialect.quote_text(&relation.table)).collect::<Result<Vec<_>, _>>()?;
        let in_schema = in_schema(schema, dialect)?;
        Ok(if tables.len() > MOST_NAMED {
            in_schema
        } else {
            format!("{in_schema} AND table_name IN ({})", tables.join(", "))
        })
    };
    of.iter().map(|relation| &relation.schema).collect::<BTreeSet<_>>().into_iter().map(filter).collect()
}

pub(super) fn in_schema(schema: &str, dialect: Dialect) -> Result<String, String> {
    Ok(format!("table_schema = {}", dialect.quote_text(schema)?))
}
