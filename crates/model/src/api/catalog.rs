use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{
    RunId, Values,
    catalog::{ColumnShape, Grant, QueryOrigin, RuleResult, SchemaChange, Series, TableKind, TableProfile, TableShape},
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct CatalogFilter {
    pub connection: Option<String>,
    /// Text to find in the names and comments of tables and their columns.
    pub search: Option<String>,
}

/// A row of the catalog: a table that has been crawled, profiled or checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct CatalogEntry {
    pub connection: String,
    pub name: String,
    pub kind: TableKind,
    pub comment: Option<String>,
    /// From the crawl, or else from the profile.
    pub columns: Vec<ColumnShape>,
    /// At the last profile.
    pub rows: Option<u64>,
    pub profiled_at: Option<DateTime<Utc>>,
    /// How many rules passed and failed at the last check of each step.
    pub rules_passed: u32,
    pub rules_failed: u32,
    /// When a crawl found it gone.
    pub removed_at: Option<DateTime<Utc>>,
}

/// All that is known of one table. Lists over time are newest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct CatalogTable {
    pub entry: CatalogEntry,
    pub shape: Option<TableShape>,
    pub profile: Option<TableProfile>,
    /// Its rows at each of the last 100 profiles.
    pub row_counts: Vec<RowCount>,
    /// The last 30 checks, and the last of each step. Only a step's last has sample rows.
    pub checks: Vec<TableCheck>,
    pub series: Vec<Series>,
    /// The last 200 changes.
    pub changes: Vec<DatedChange>,
    pub access: Vec<Grant>,
    /// What flows into and out of it, up to three tables away.
    pub lineage: Vec<LineageEdge>,
    /// The parsed queries that read or write it.
    pub queries: Vec<TableUse>,
    /// The published workflows whose steps name it.
    pub workflows: Vec<TableWorkflow>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct RowCount {
    pub at: DateTime<Utc>,
    pub rows: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct TableCheck {
    pub at: DateTime<Utc>,
    pub run: RunId,
    pub rules: Vec<RuleResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct DatedChange {
    pub at: DateTime<Utc>,
    pub run: RunId,
    pub change: SchemaChange,
}

/// Both tables are of the same connection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct LineageEdge {
    pub source: String,
    pub target: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct TableUse {
    pub origin: QueryOrigin,
    pub query: String,
    pub writes: bool,
    pub calls: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct TableWorkflow {
    pub workflow: String,
    pub step: String,
    pub writes: bool,
}

/// Rules that a table's latest profile meets, each as one item of a Data Quality Rules step's `rules`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct SuggestedRules {
    #[cfg_attr(feature = "server", schema(value_type = Vec<Object>))]
    pub rules: Vec<Values>,
}
