mod fit;

pub use fit::Tolerance;
use serde_json::Value;

use super::{About, Broken, Group, Need};

pub const ABOUT: About = About {
    label: "Data Quality Rules",
    group: Group::DataQuality,
    summary: "Checks a table against rules, in one scan.",
    connection: Need::Always,
    uses_env: false,
    outputs: &[("passed", "How many rules passed."),("failed", "How many rules failed, warnings included."),("rules", "For each rule: `check`, `column`, `passed`, `checked_rows`, `failing_rows` and a `sample` of those."),("preview", "Present if some samples are left out to fit the limit on outputs."),],
};

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The table to check.
    #[cfg_attr(feature = "server", schemars(title = "Table", extend("x-kind" = "table")))]
    pub table: String,
    /// What must hold. Only `not_null` fails on a null.
    #[cfg_attr(feature = "server", schemars(title = "Rules"))]
    pub rules: Vec<Rule>,
    /// Megabytes for the values of `unique` and `references`, 200 by default. The rest go to temporary files.
    #[cfg_attr(feature = "server", schemars(title = "Memory, MB", extend("x-kind" = "integer")))]
    pub memory_mb: Option<u32>,
}

#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// What to check.
    #[cfg_attr(feature = "server", schemars(title = "Check"))]
    pub check: Check,
    /// The column to check.
    #[cfg_attr(feature = "server", schemars(title = "Column", extend("x-kind" = "column", "x-only-for" = ["not_null", "unique", "between", "one_of", "matches", "format", "length", "references", "fresh", "compare", "mean", "sum"])))]
    pub column: Option<String>,
    /// For `unique`, columns that are unique together; for `columns`, those that the table must have.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Columns", extend("x-instead-of" = "column", "x-kind" = "columns", "x-only-for" = ["unique", "columns"])))]
    pub columns: Vec<String>,
    /// The least that is allowed.
    #[cfg_attr(feature = "server", schemars(title = "At least", extend("x-kind" = "value", "x-only-for" = ["between", "length", "row_count", "mean", "sum"])))]
    pub min: Option<Value>,
    /// The most that is allowed.
    #[cfg_attr(feature = "server", schemars(title = "At most", extend("x-kind" = "value", "x-only-for" = ["between", "length", "row_count", "mean", "sum"])))]
    pub max: Option<Value>,
    /// The values that are allowed.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Values", extend("x-kind" = "list", "x-only-for" = ["one_of"])))]
    pub values: Vec<Value>,
    /// A regular expression that must match somewhere in the value; `^` and `$` anchor it.
    #[cfg_attr(feature = "server", schemars(title = "Pattern", extend("x-kind" = "code", "x-only-for" = ["matches"])))]
    pub pattern: Option<String>,
    /// What the value must look like.
    #[cfg_attr(feature = "server", schemars(title = "Format", extend("x-only-for" = ["format"])))]
    pub format: Option<Format>,
    /// The column that holds the allowed values, as `Table.Column`.
    #[cfg_attr(feature = "server", schemars(title = "Refers to", extend("x-kind" = "reference", "x-only-for" = ["references"])))]
    pub to: Option<String>,
    /// How old the newest value may be.
    #[cfg_attr(feature = "server", schemars(title = "Within", extend("x-kind" = "duration", "x-only-for" = ["fresh"])))]
    pub within: Option<crate::Duration>,
    /// How the column must compare with the other.
    #[cfg_attr(feature = "server", schemars(title = "Is", extend("x-only-for" = ["compare"])))]
    pub is: Option<Comparison>,
    /// The column to compare with.
    #[cfg_attr(feature = "server", schemars(title = "Other column", extend("x-kind" = "column", "x-only-for" = ["compare"])))]
    pub other: Option<String>,
    /// A query that gives the failing rows.
    #[cfg_attr(feature = "server", schemars(title = "Query", extend("x-kind" = "sql", "x-only-for" = ["sql"])))]
    pub query: Option<String>,
    /// What a failure does.
    #[serde(default)]
    #[cfg_attr(feature = "server", schemars(title = "Severity"))]
    pub severity: Severity,
    /// How many rows may fail: a number, or a share such as `1%`.
    #[cfg_attr(feature = "server", schemars(title = "Tolerance", extend("x-kind" = "value", "x-only-for" = ["not_null", "unique", "between", "one_of", "matches", "format", "length", "references", "compare", "sql"])))]
    pub tolerance: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema, utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// Has no nulls
    NotNull,
    /// Is unique
    Unique,
    /// Is between
    Between,
    /// Is one of
    OneOf,
    /// Matches a pattern
    Matches,
    /// Has a format
    Format,
    /// Has a length
    Length,
    /// Refers to another table
    References,
    /// Compares with another column
    Compare,
    /// Has a mean between
    Mean,
    /// Has a sum between
    Sum,
    /// Is fresh
    Fresh,
    /// The table has a number of rows
    RowCount,
    /// The table has columns
    Columns,
    /// A query finds no rows
    Sql,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// Email address
    Email,
    /// Web address
    Url,
    /// UUID
    Uuid,
    /// IP address
    Ip,
    /// Phone number
    Phone,
    /// Date, as 2027-01-31
    Date,
    /// Whole number
    Integer,
    /// Number
    Number,
    /// JSON
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    /// Equal to
    EqualTo,
    /// Not equal to
    NotEqualTo,
    /// Less than
    LessThan,
    /// At most
    AtMost,
    /// Greater than
    GreaterThan,
    /// At least
    AtLeast,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "server", derive(schemars::JsonSchema, utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Error: stop the workflow
    #[default]
    Error,
    /// Warning: a partial success
    Warning,
}

impl super::Rules for Settings {
    fn broken_rules(&self) -> Vec<Broken> {
        let within = |(index, rule): (usize, &Rule)| {
            let under = move |Broken { field, message }| Broken::new(format!("rules.{index}.{field}"), message);
            rule.broken(true).into_iter().map(under)
        };
        self.rules.iter().enumerate().flat_map(within).chain(super::some_memory(self.memory_mb)).collect()
    }
}
