use super::{About, Group, Need};

pub const ABOUT: About = About {
    label: "SQL",
    group: Group::DataAcquisition,
    summary: "Runs statements on a database and keeps the last one's rows.",
    connection: Need::Always,
    uses_env: false,
    outputs: &[
        ("rows", "The first 1,000 rows of the last statement, as objects."),
        ("row_count", "How many rows the last statement returned in all."),
        ("rows_affected", "How many rows the statements inserted, updated or deleted."),
    ],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// One or more statements, separated by semicolons. A template such as `{{ params.top }}` is always a value.
    #[cfg_attr(feature = "server", schemars(title = "Query", extend("x-kind" = "sql")))]
    pub query: Option<String>,
    /// A query from the library, in place of one of its own. Publishing pins its text.
    #[cfg_attr(feature = "server", schemars(title = "Saved query", extend("x-instead-of" = "query", "x-kind" = "saved_query")))]
    pub saved_query: Option<String>,
}

impl super::Rules for Settings {
    fn broken_rules(&self) -> Vec<super::Broken> {
 super::one_of([("query", self.query.is_some()), ("saved_query", self.saved_query.is_some())]).into_iter().collect()
    }
}
