//! PostgreSQL's roles and access lists. They are read from `pg_catalog`, since `information_schema` shows a user only
//! the grants that concern them.

use std::collections::HashMap;

use indexmap::IndexMap;
use jobgrid_model::{catalog::Principal, template::Scope};

use super::rights::{Right, Rights, Table};
use crate::rows::{Tables, ask};

const ROLES: &str = "SELECT rolname::text, rolcanlogin, rolsuper FROM pg_catalog.pg_roles";

/// A member who doesn't inherit a role's rights can still take them with SET ROLE. Only from version 16 can both be
/// withheld.
const MEMBERS: &str = "
    SELECT pg_get_userbyid(m.member)::text, pg_get_userbyid(m.roleid)::text FROM pg_catalog.pg_auth_members m
    WHERE NOT to_jsonb(m) @> jsonb_build_object('inherit_option', false, 'set_option', false)";

const DATABASE_OWNER: &str =
    "SELECT pg_get_userbyid(datdba)::text FROM pg_catalog.pg_database WHERE datname = current_database()";

const SCHEMA_USERS: &str = "
    SELECT n.nspname::text, CASE WHEN a.grantee <> 0 THEN pg_get_userbyid(a.grantee)::text END
    FROM pg_catalog.pg_namespace n, aclexplode(coalesce(n.nspacl, acldefault('n', n.nspowner))) a
    WHERE a.privilege_type = 'USAGE'";

/// A right on a partition or on a column counts for its table. An owner can always grant themselves any right.
const GRANTS: &str = "
    WITH part AS (
        SELECT c.oid, c.relowner, c.relacl, n.nspname, root.relname
        FROM pg_catalog.pg_class c
        JOIN pg_catalog.pg_class root
            ON root.oid = CASE WHEN c.relispartition THEN pg_partition_root(c.oid)::oid ELSE c.oid END
        JOIN pg_catalog.pg_namespace n ON n.oid = root.relnamespace
        WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
    ), held AS (
        SELECT nspname, relname, relowner AS grantee, 'OWNER' AS privilege FROM part
        UNION ALL
        SELECT nspname, relname, a.grantee, a.privilege_type FROM part, aclexplode(relacl) a WHERE a.grantee <> relowner
        UNION ALL
        SELECT nspname, relname, a.grantee, a.privilege_type
        FROM part JOIN pg_catalog.pg_attribute ON attrelid = part.oid AND NOT attisdropped, aclexplode(attacl) a
    )
    SELECT nspname::text, CASE WHEN nspname = current_schema() THEN relname::text ELSE nspname || '.' || relname END,
        CASE WHEN grantee <> 0 THEN pg_get_userbyid(grantee)::text END, bool_or(privilege = 'OWNER'),
        bool_or(privilege IN ('OWNER', 'SELECT')),
        bool_or(privilege IN ('OWNER', 'INSERT', 'UPDATE', 'DELETE', 'TRUNCATE'))
    FROM held GROUP BY nspname, relname, grantee";

pub(super) async fn read(tables: &mut dyn Tables, scope: &Scope) -> Result<Rights, String> {
    let mut roles = IndexMap::new();
    for [name, can_sign_in, is_super] in ask(tables, ROLES, scope).await? {
        let (is_user, is_superuser) = (can_sign_in == "true", is_super == "true");
        roles.insert(name.clone(), Principal { name, is_user, is_superuser, member_of: Vec::new() });
    }
    for [member, role] in ask(tables, MEMBERS, scope).await? {
        roles.entry(member).and_modify(|member| member.member_of.push(role));
    }
    if roles.contains_key("pg_database_owner") {
        for [owner] in ask(tables, DATABASE_OWNER, scope).await? {
            roles.entry(owner).and_modify(|owner| owner.member_of.push("pg_database_owner".to_owned()));
        }
    }
    let (built_in, principals) = roles.into_values().partition(|role| role.name.starts_with("pg_"));
    let mut rights = Rights { principals, built_in, ..Rights::default() };
    rights.grant("pg_read_all_data", Right { table: None, read: true, write: false, as_what: None });
    rights.grant("pg_write_all_data", Right { table: None, read: false, write: true, as_what: None });

    let mut schema_users: HashMap<String, Vec<String>> = HashMap::new();
    for [schema, user] in ask(tables, SCHEMA_USERS, scope).await? {
        schema_users.entry(schema).or_default().push(user);
    }
    let mut positions = HashMap::new();
    for [schema, name, grantee, owns, reads, writes] in ask(tables, GRANTS, scope).await? {
        let table = *positions.entry(name.clone()).or_insert_with(|| {
            rights
                .tables
                .push(Table { name, schema_users: Some(schema_users.get(&schema).cloned().unwrap_or_default()) });
            rights.tables.len() - 1
        });
        let as_what = (owns == "true").then_some("owner");
        rights.grant(&grantee, Right { table: Some(table), read: reads == "true", write: writes == "true", as_what });
    }
    Ok(rights)
}
