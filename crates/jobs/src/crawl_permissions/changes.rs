//! What differs between two crawls.

use std::collections::{BTreeMap, BTreeSet};

use jobgrid_model::catalog::{Access, AccessChange, AccessChangeKind, Grant, Principal};

/// A table or none, a user or role, and something that they have. With nothing there, it says that they exist.
type Fact<'a> = (Option<&'a str>, &'a str, Option<Held<'a>>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Held<'a> {
    Right(&'static str),
    Membership(&'a str),
}

pub(super) fn of_principals(earlier: &Access, now: &Access) -> Vec<AccessChange> {
    between(principal_facts(&earlier.principals), principal_facts(&now.principals))
}

/// Each table's earlier and present grants, in the order of the tables' names.
pub(super) fn by_table<'a>(earlier: &'a Access, now: &'a Access) -> Vec<[&'a [Grant]; 2]> {
    let mut tables = BTreeMap::<&str, [&[Grant]; 2]>::new();
    for (side, access) in [earlier, now].into_iter().enumerate() {
        for grants in access.grants.chunk_by(|a, b| a.table == b.table) {
            tables.entry(&grants[0].table).or_default()[side] = grants;
        }
    }
    tables.into_values().collect()
}

pub(super) fn of_grants(earlier: &[Grant], now: &[Grant]) -> Vec<AccessChange> {
    if earlier == now { Vec::new() } else { between(grant_facts(earlier), grant_facts(now)) }
}

fn between<'a>(before: BTreeSet<Fact<'a>>, after: BTreeSet<Fact<'a>>) -> Vec<AccessChange> {
    let is_in_both = |principal| [&before, &after].iter().all(|facts| facts.contains(&(None, principal, None)));
    let change = |fact: &Fact| {
        let &(table, principal, held) = fact;
        let kind = match (held, after.contains(fact)) {
            (None, true) => AccessChangeKind::Added,
            (None, false) => AccessChangeKind::Removed,
            (Some(_), true) => AccessChangeKind::Granted,
            (Some(_), false) => AccessChangeKind::Revoked,
        };
        let detail = held.map(|held| match held {
            Held::Right(right) => right.to_owned(),
            Held::Membership(role) => format!("member of {role}"),
        });
        AccessChange { kind, principal: principal.to_owned(), table: table.map(Into::into), detail }
    };
    // That a new user can sign in goes without saying.
    let is_news = |&&(_, principal, held): &&_| held != Some(SIGN_IN) || is_in_both(principal);
    before.symmetric_difference(&after).filter(is_news).map(change).collect()
}

const SIGN_IN: Held<'static> = Held::Right("sign-in");

fn principal_facts(principals: &[Principal]) -> BTreeSet<Fact<'_>> {
    let mut facts = BTreeSet::new();
    for principal in principals {
        let name = principal.name.as_str();
        let rights = [principal.is_user.then_some(SIGN_IN), principal.is_superuser.then_some(Held::Right("superuser"))];
        let held = rights.into_iter().flatten().chain(principal.member_of.iter().map(|role| Held::Membership(role)));
        facts.extend(held.map(Some).chain([None]).map(|held| (None, name, held)));
    }
    facts
}

fn grant_facts(grants: &[Grant]) -> BTreeSet<Fact<'_>> {
    let mut facts = BTreeSet::new();
    for grant in grants {
        let rights = [grant.read.then_some("read"), grant.write.then_some("write")].into_iter().flatten();
        facts.extend(
            rights.map(|right| (Some(grant.table.as_str()), grant.principal.as_str(), Some(Held::Right(right)))),
        );
    }
    facts
}
