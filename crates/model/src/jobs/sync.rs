use serde_json::Value;

use super::{About, Group, Need};

pub const ABOUT: About = About {
    label: "Data Sync",
    group: Group::DataAcquisition,
    summary: "Copies a table or a query to another connection.",
    connection: Need::Always,
    uses_env: false,
    outputs: &[("read", "How many rows it read."),("written", "How many rows it wrote."),("cursor", "The greatest value of the cursor column so far."),],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The table to copy.
    #[cfg_attr(feature = "server", schemars(title = "Table", extend("x-kind" = "table")))]
    pub table: Option<String>,
    /// A query to copy the rows of, in place of a table.
    #[cfg_attr(feature = "server", schemars(title = "Query", extend("x-instead-of" = "table", "x-kind" = "sql")))]
    pub query: Option<String>,
    /// Where the rows go. A missing table is created.
    #[cfg_attr(feature = "server", schemars(title = "To"))]
    pub to: Target,
    /// What happens to the rows that are there.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Mode"))]
    pub mode: Mode,
    /// The columns that identify a row; the table's primary key by default.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Key", extend("x-kind" = "columns")))]
    pub key: Vec<String>,
    /// A column that only grows, such as a time of change. Each run copies only what is new by it.
    #[cfg_attr(feature = "server", schemars(title = "Cursor", extend("x-kind" = "column")))]
    pub cursor: Option<String>,
    /// How far behind the cursor to look for rows that were committed late: a duration for times, or a number.
    #[cfg_attr(feature = "server", schemars(title = "Lookback", extend("x-kind" = "value")))]
    pub lookback: Option<Value>,
}

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// The connection to write to.
    #[cfg_attr(feature = "server", schemars(title = "Connection", extend("x-kind" = "connection")))]
    pub connection: String,
    /// The table to write.
    #[cfg_attr(feature = "server", schemars(title = "Table", extend("x-kind" = "table")))]
    pub table: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Append: add the rows
    #[default]
    Append,
    /// Upsert: add or update them by their key
    Upsert,
    /// Replace: keep only these rows
    Replace,
}

impl super::Rules for Settings {
    fn broken_rules(&self) -> Vec<super::Broken> {
super::one_of([("table", self.table.is_some()), ("query", self.query.is_some())]).into_iter().collect()
    }
}
