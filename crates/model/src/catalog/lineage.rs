use serde::{Deserialize, Serialize};

/// A query as Process New/Changed Queries has read it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct ParsedQuery {
    pub origin: QueryOrigin,
    /// Unique within its origin: a view's name, a file's path, `workflow/step`.
    pub name: String,
    /// A hash of its text, by which a change is noticed.
    pub fingerprint: String,
    /// One for each statement that reads or writes a table.
    pub flows: Vec<Flow>,
    /// How often it ran, where the server counts that; otherwise 1.
    pub calls: u64,
    /// Why it can't be parsed.
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Flow {
    /// None for a statement that only reads.
    pub target: Option<String>,
    pub sources: Vec<String>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum QueryOrigin {
    View,
    SavedQuery,
    Workflow,
    File,
    Statistics,
}

impl QueryOrigin {
    pub fn label(self) -> &'static str {
        match self {
            Self::View => "View",
            Self::SavedQuery => "Saved query",
            Self::Workflow => "Workflow",
            Self::File => "File",
            Self::Statistics => "Server statistics",
        }
    }
}

/// A table that a step's settings say it uses.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Touch {
    pub connection: String,
    /// A name, or a `*` pattern.
    pub table: String,
    pub writes: bool,
}
