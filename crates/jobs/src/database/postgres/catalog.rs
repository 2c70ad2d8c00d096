//! Queries on `pg_catalog`, which unlike `information_schema` shows all tables whatever the user's rights are.

use crate::database::tables::Relation;

pub(super) const DEFAULT_SCHEMA: &str = "SELECT coalesce(current_schema(), 'public')";

pub(super) const RELATIONS: &str = "
    SELECT c.oid, n.nspname, c.relname,
           CASE c.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized_view' ELSE 'table' END,
           CASE WHEN c.relispartition THEN pg_partition_root(c.oid)::oid END
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'";

pub(super) const DENIED_SCHEMAS: &str = "SELECT nspname FROM pg_namespace WHERE NOT has_schema_privilege(oid, 'USAGE')";

pub(super) fn columns(of: &[Relation]) -> String {
    format!(
        "SELECT a.attrelid, a.attname, format_type(a.atttypid, a.atttypmod), d.description,
                CASE WHEN t.typtype = 'd' THEN (
                    WITH RECURSIVE bases (id, modifier, depth) AS (
                        SELECT t.typbasetype, t.typtypmod, 1
                        UNION ALL
                        SELECT typbasetype, typtypmod, depth + 1 FROM bases JOIN pg_type ON oid = id AND typtype = 'd'
                    )
                    SELECT format_type(id, modifier) FROM bases ORDER BY depth DESC LIMIT 1
                ) END,
                (NOT a.attnotnull)::int, (a.attgenerated <> '')::int
         FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
         LEFT JOIN pg_description d
           ON d.objoid = a.attrelid AND d.objsubid = a.attnum AND d.classoid = 'pg_class'::regclass
         WHERE a.attrelid = ANY ({}) AND a.attnum > 0 AND NOT a.attisdropped
         ORDER BY a.attrelid, a.attnum",
        ids(of)
    )
}

/// A key that points to a partitioned table has a hidden copy for each partition.
pub(super) fn keys(of: &[Relation]) -> String {
    format!(
        "SELECT k.conrelid, k.oid,
                (SELECT attname FROM pg_attribute WHERE attrelid = k.conrelid AND attnum = part.own),
                (SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = k.confrelid),
                (SELECT relname FROM pg_class WHERE oid = k.confrelid),
                (SELECT attname FROM pg_attribute WHERE attrelid = k.confrelid AND attnum = part.other)
         FROM pg_constraint k, unnest(k.conkey, k.confkey) WITH ORDINALITY part (own, other, at)
         WHERE k.conrelid = ANY ({}) AND (k.contype = 'p' OR (k.contype = 'f' AND k.conparentid = 0))
         ORDER BY k.conrelid, k.conname, part.at",
        ids(of)
    )
}

pub(super) fn notes(of: &[Relation]) -> String {
    format!(
        "SELECT c.oid, d.description, CASE WHEN c.relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid, true) END
         FROM pg_class c
         LEFT JOIN pg_description d ON d.objoid = c.oid AND d.objsubid = 0 AND d.classoid = 'pg_class'::regclass
         WHERE c.oid = ANY ({})",
        ids(of)
    )
}

/// For each part of each domain, range and composite type that a table's columns hold at any depth, in order: the type,
/// its `typtype`, and the part's type. Servers before version 14 have no `rngmultitypid`.
pub(in crate::database) fn compound_types(table_literal: &str) -> String {
    format!(
        "SET LOCAL jit = off;
         WITH RECURSIVE parts (whole, form, part, modifier, at) AS (
             SELECT 0::oid, 'b'::\"char\", reltype, -1, 0 FROM pg_class WHERE oid = {table_literal}::regclass
             UNION
             SELECT t.oid, t.typtype, own.* FROM parts JOIN pg_type t ON t.oid = parts.part, LATERAL (
                 SELECT t.typbasetype, t.typtypmod, 0 WHERE t.typtype = 'd'
                 UNION ALL
                 SELECT t.typelem, -1, 0 WHERE t.typtype = 'b' AND t.typcategory = 'A'
                 UNION ALL
                 SELECT rngsubtype, -1, 0 FROM pg_range r
                 WHERE t.typtype IN ('r', 'm') AND t.oid IN (rngtypid, (to_jsonb(r) ->> 'rngmultitypid')::oid)
                 UNION ALL
                 SELECT atttypid, atttypmod, attnum FROM pg_attribute
                 WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped
             ) own
         )
         SELECT format_type(whole, -1), form, format_type(part, modifier) FROM parts WHERE form <> 'b' ORDER BY at"
    )
}

fn ids(of: &[Relation]) -> String {
    format!("'{{{}}}'::oid[]", of.iter().map(|relation| relation.id.as_str()).collect::<Vec<_>>().join(","))
}
