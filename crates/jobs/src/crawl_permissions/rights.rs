//! From what a server has granted to what each user and role can do.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::IndexSet;
use jobgrid_model::{
    catalog::{Access, Grant, Principal},
    limits,
};

/// The grantee that stands for everyone. No user or role has an empty name.
pub(super) const PUBLIC: &str = "";

/// What a server says, in the same terms for each kind.
#[derive(Default)]
pub(super) struct Rights {
    pub principals: Vec<Principal>,
    /// Roles of the server's own, which pass rights on but are not listed.
    pub built_in: Vec<Principal>,
    pub tables: Vec<Table>,
    /// By grantee.
    pub granted: HashMap<String, Vec<Right>>,
}

pub(super) struct Table {
    pub name: String,
    /// Where rights on the table count only together with a right on its schema, the grantees of that.
    pub schema_users: Option<Vec<String>>,
}

#[derive(Clone, Copy)]
pub(super) struct Right {
    /// A position in [`Rights::tables`]. With none, every table.
    pub table: Option<usize>,
    pub read: bool,
    pub write: bool,
    /// What it is, if not a grant.
    pub as_what: Option<&'static str>,
}

const SUPERUSER: Right = Right { table: None, read: true, write: true, as_what: Some("superuser") };

impl Rights {
    pub fn grant(&mut self, grantee: &str, right: Right) {
        if right.read || right.write {
            self.granted.entry(grantee.to_owned()).or_default().push(right);
        }
    }

    pub fn into_access(mut self) -> Result<Access, String> {
        for principal in self.principals.iter_mut() {
            principal.member_of.sort();
            principal.member_of.dedup();
            if principal.is_superuser {
                self.granted.insert(principal.name.clone(), vec![SUPERUSER]);
            }
        }
        self.principals.sort_by(|a, b| a.name.cmp(&b.name));
        let all = self.principals.iter().chain(&self.built_in);
        let by_name: HashMap<&str, &Principal> = all.map(|principal| (principal.name.as_str(), principal)).collect();
        let mut grants = Vec::new();
        for principal in &self.principals {
            grants.extend(self.grants_of(principal, &roles_of(principal, &by_name)));
            if grants.len() > limits::GRANTS {
                return Err(format!("there are more than the limit of {} grants", limits::GRANTS));
            }
        }
        grants.sort_by(|a, b| a.table.cmp(&b.table));
        Ok(Access { principals: self.principals, grants })
    }

    fn grants_of(&self, principal: &Principal, roles: &IndexSet<&str>) -> Vec<Grant> {
        let mut found: BTreeMap<usize, (bool, bool, BTreeSet<&str>)> = BTreeMap::new();
        let mut uses_every_schema = false;
        for &role in roles {
            for right in self.granted.get(role).into_iter().flatten() {
                let through = match role {
                    PUBLIC => Some("public"),
                    _ if role == principal.name => right.as_what,
                    _ => Some(role),
                };
                uses_every_schema |= right.table.is_none();
                for table in right.table.map_or(0..self.tables.len(), |table| table..table + 1) {
                    let (read, write, ways) = found.entry(table).or_default();
                    *read |= right.read;
                    *write |= right.write;
                    ways.extend(through);
                }
            }
        }
        let can_reach = |table: &Table| {
            let is_held = |user: &String| roles.contains(user.as_str());
            uses_every_schema || table.schema_users.as_ref().is_none_or(|users| users.iter().any(is_held))
        };
        let reachable = found.into_iter().filter(|(table, _)| can_reach(&self.tables[*table]));
        let grant = |(table, (read, write, ways)): (usize, (bool, bool, BTreeSet<&str>))| Grant {
            table: self.tables[table].name.clone(),
            principal: principal.name.clone(),
            is_user: principal.is_user,
            read,
            write,
            through: ways.into_iter().map(Into::into).collect(),
        };
        reachable.map(grant).collect()
    }
}

/// Itself, everyone, and the roles that those are members of, at any remove.
fn roles_of<'a>(principal: &'a Principal, by_name: &HashMap<&str, &'a Principal>) -> IndexSet<&'a str> {
    let mut roles = IndexSet::from([principal.name.as_str(), PUBLIC]);
    let mut next = 0;
    while let Some(&role) = roles.get_index(next) {
        roles.extend(by_name.get(role).into_iter().flat_map(|role| role.member_of.iter().map(String::as_str)));
        next += 1;
    }
    roles
}
