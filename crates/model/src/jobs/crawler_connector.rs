use super::{About, Group, Need};

pub const ABOUT: About = About {
    label: "Crawler Connector",
    group: Group::DataAcquisition,
    summary: "Catalogs a source's tables, columns and keys, and records what has changed.",
    connection: Need::Always,
    uses_env: false,
    outputs: &[("tables", "How many tables it found."),("views", "How many views, materialized ones included."),("columns", "How many columns the tables have."),("foreign_keys", "How many foreign keys."),("changes", "What differs from the last crawl: `kind`, `table`, `column` and `detail`."),("change_count", "How many changes there are in all, where `changes` holds only the first."),],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Names or `*` patterns. With none, all tables and views.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Tables", extend("x-kind" = "tables")))]
    pub tables: Vec<String>,
}

impl super::Rules for Settings {}
