use serde_json::Value;

use super::{About, Broken, Group, Need};
use crate::Duration;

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
    #[cfg_attr(feature = "server", schemars(title = "Query", extend("x-kind" = "sql")))]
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

/// What the `lookback` setting comes to.
#[derive(Clone, Copy, Debug)]
pub enum Lookback {
    Time(Duration),
    Number(i64),
}

impl Lookback {
    pub fn read(value: &Value) -> Result<Self, String> {
        let text = value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
        match text.parse() {
            Ok(number @ 0..) => Ok(Self::Number(number)),
            _ => text.parse().map(Self::Time).map_err(|_| {
                format!("`{text}` is no `lookback`; give a duration of up to a year, such as 10m, or a whole number")
            }),
        }
    }
}

impl super::Rules for Settings {
    fn broken_rules(&self) -> Vec<Broken> {
        let source = super::one_of([("table", self.table.is_some()), ("query", self.query.is_some())]);
        let replaces = (self.cursor.is_some() && self.mode == Mode::Replace)
            .then(|| Broken::new("cursor", "`replace` with a `cursor` would keep only the newest rows; use `upsert`"));
        let lookback = self.lookback.as_ref().and_then(|value| match value {
            _ if self.cursor.is_none() => Some("`lookback` needs a `cursor`".to_owned()),
            Value::String(text) if text.contains("{{") => None,
            _ => Lookback::read(value).err(),
        });
        [source, replaces, lookback.map(|message| Broken::new("lookback", message))].into_iter().flatten().collect()
    }
}
