//! The grant tables of MySQL and MariaDB. `information_schema` would quietly show a user only their own grants.

use indexmap::{IndexMap, IndexSet};
use jobgrid_model::{catalog::Principal, template::Scope};

use super::rights::{PUBLIC, Right, Rights, Table};
use crate::rows::{Tables, ask};

const SERVER: &str = "SELECT VERSION(), DATABASE()";
/// `DROP` is what `TRUNCATE` needs.
const WRITES: &str = "CONCAT(Insert_priv, Update_priv, Delete_priv, Drop_priv)";
/// MySQL's role is an account that can't be used.
const IS_UNUSABLE: &str =
    "IF(account_locked = 'Y' AND password_expired = 'Y' AND authentication_string = '', 'Y', 'N')";
/// The server-wide privileges that a partial revoke withholds in this database, as a JSON list.
const REVOKED_HERE: &str = "(
    SELECT CAST(list AS CHAR) FROM JSON_TABLE(User_attributes, '$.Restrictions[*]'
        COLUMNS (name varchar(64) PATH '$.Database', list json PATH '$.Privileges')) revoked
    WHERE CAST(name AS BINARY) = CAST(DATABASE() AS BINARY))";
const TABLE_GRANTS: &str =
    "SELECT User, Host, Table_name, CONCAT(Table_priv, ',', Column_priv) FROM mysql.tables_priv WHERE Db = DATABASE()";

pub(super) async fn read(tables: &mut dyn Tables, scope: &Scope) -> Result<Rights, String> {
    let [version, database] = ask(tables, SERVER, scope).await?.pop().unwrap_or_default();
    if database.is_empty() {
        return Err("the connection names no database; end its URL with one".to_owned());
    }
    // This fails where the user's rights hide a table.
    let names: IndexSet<String> = tables.names().await?.into_iter().collect();
    let explain = |error: String| match error.contains("denied") {
        true => format!("the connection's user can't see others' grants; grant it SELECT ON mysql.* ({error})"),
        false => error,
    };
    let mut rights = read_grants(tables, &version, &names, scope).await.map_err(explain)?;
    rights.tables = names.into_iter().map(|name| Table { name, schema_users: None }).collect();
    Ok(rights)
}

async fn read_grants(
    tables: &mut dyn Tables,
    version: &str,
    names: &IndexSet<String>,
    scope: &Scope,
) -> Result<Rights, String> {
    let is_mysql_8 = !version.contains("MariaDB") && !version.starts_with("5.");
    let (is_role, members) = match version.contains("MariaDB") {
        true => ("is_role", Some("SELECT User, Host, Role, '' FROM mysql.roles_mapping")),
        false if is_mysql_8 => {
            (IS_UNUSABLE, Some("SELECT TO_USER, TO_HOST, FROM_USER, FROM_HOST FROM mysql.role_edges"))
        }
        false => ("'N'", None),
    };
    let mut rights = Rights::default();
    let mut accounts = IndexMap::new();
    let everywhere = |reads: &str, writes: &str| Right {
        table: None,
        read: reads == "Y",
        write: writes.contains('Y'),
        as_what: None,
    };
    let revoked = if is_mysql_8 { REVOKED_HERE } else { "''" };
    let sql = format!("SELECT User, Host, {is_role}, Super_priv, Select_priv, {WRITES}, {revoked} FROM mysql.user");
    for [user, host, is_role, is_super, reads, writes, revoked] in ask(tables, &sql, scope).await? {
        let kept = |flags: &str, privileges: &[&str]| -> String {
            let is_kept = |(_, privilege): &(char, &&str)| !revoked.contains(&format!("\"{privilege}\""));
            flags.chars().zip(privileges).filter(is_kept).map(|(flag, _)| flag).collect()
        };
        let name = account(&user, &host);
        let right = everywhere(&kept(&reads, &["SELECT"]), &kept(&writes, &["INSERT", "UPDATE", "DELETE", "DROP"]));
        rights.grant(&name, right);
        let is_superuser = is_super == "Y" && right.read && right.write && name != PUBLIC;
        accounts.insert(name.clone(), Principal { name, is_user: is_role != "Y", is_superuser, member_of: Vec::new() });
    }
    if let Some(sql) = members {
        for [user, host, role, role_host] in ask(tables, sql, scope).await? {
            accounts
                .entry(account(&user, &host))
                .and_modify(|member| member.member_of.push(account(&role, &role_host)));
        }
    }
    if is_mysql_8 {
        let [mandatory] = ask(tables, "SELECT @@mandatory_roles", scope).await?.pop().unwrap_or_default();
        let role = |role: &str| if role.contains('@') { role.to_owned() } else { account(role, "%") };
        let member_of = mandatory.replace(['`', '\'', '"'], "").split(',').map(str::trim).map(role).collect();
        accounts.insert(PUBLIC.to_owned(), Principal { member_of, ..Principal::default() });
    }
    // A database's name here is a pattern, and a row with no user applies to all users.
    let sql = format!("SELECT User, Host, Select_priv, {WRITES} FROM mysql.db WHERE DATABASE() LIKE Db");
    for [user, host, reads, writes] in ask(tables, &sql, scope).await? {
        rights.grant(&if user.is_empty() { PUBLIC.into() } else { account(&user, &host) }, everywhere(&reads, &writes));
    }
    for [user, host, table, privileges] in ask(tables, TABLE_GRANTS, scope).await? {
        let holds = |wanted: &[&str]| privileges.split(',').any(|privilege| wanted.contains(&privilege));
        let (read, write) = (holds(&["Select"]), holds(&["Insert", "Update", "Delete", "Drop"]));
        // A grant outlives its table.
        if let Some(table) = names.get_index_of(&table) {
            rights.grant(&account(&user, &host), Right { table: Some(table), read, write, as_what: None });
        }
    }
    (rights.built_in, rights.principals) = accounts.into_values().partition(|account| account.name == PUBLIC);
    Ok(rights)
}

/// MariaDB's roles have no host.
fn account(user: &str, host: &str) -> String {
    match (user, host) {
        ("PUBLIC", "") => PUBLIC.to_owned(),
        (_, "") => user.to_owned(),
        _ => format!("{user}@{host}"),
    }
}
