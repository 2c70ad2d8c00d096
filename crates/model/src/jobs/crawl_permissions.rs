use super::{About, Group, Need};

pub const ABOUT: About = About {
    label: "Crawl Users, Roles and Permissions",
    group: Group::UserManagement,
    summary: "Finds who can read or write each table of a PostgreSQL or MySQL database, and what has changed.",
    connection: Need::Always,
    uses_env: false,
    outputs: &[
        ("users", "How many users there are."),
        ("roles", "How many roles."),
        ("grants", "How many pairs of a user or role and a table that it can read or write."),
        ("changes", "What differs from the last crawl: `kind`, `principal`, `table` and `detail`."),
        ("change_count", "How many changes there are in all, where `changes` holds only the first."),
    ],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {}

impl super::Rules for Settings {}
