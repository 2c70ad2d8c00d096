//! What differs between two crawls.

use std::collections::BTreeSet;

use jobgrid_model::catalog::{Access, AccessChange, AccessChangeKind};

/// A table or none, a user or role, and something that they have. With nothing there, it says that they exist.
type Fact<'a> = (Option<&'a str>, &'a str, Option<Held<'a>>);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Held<'a> {
    Right(&'static str),
    Membership(&'a str),
}

/// Changes to the users and roles themselves come first, since the rest follows from them.
pub(super) fn between(earlier: &Access, now: &Access) -> Vec<AccessChange> {
    let (before, after) = (facts(earlier), facts(now));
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

fn facts(access: &Access) -> BTreeSet<Fact<'_>> {
    let mut facts = BTreeSet::new();
    for principal in &access.principals {
        let name = principal.name.as_str();
        let rights = [principal.is_user.then_some(SIGN_IN), principal.is_superuser.then_some(Held::Right("superuser"))];
        let held = rights.into_iter().flatten().chain(principal.member_of.iter().map(|role| Held::Membership(role)));
        facts.extend(held.map(Some).chain([None]).map(|held| (None, name, held)));
    }
    for grant in &access.grants {
        let rights = [grant.read.then_some("read"), grant.write.then_some("write")].into_iter().flatten();
        facts.extend(
            rights.map(|right| (Some(grant.table.as_str()), grant.principal.as_str(), Some(Held::Right(right)))),
        );
    }
    facts
}
