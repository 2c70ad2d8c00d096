//! What passes between a job and the catalog. A job never sees the store: the engine hands it a [`Recall`], and commits
//! its [`Findings`] together with the step's result.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Access, ParsedQuery, QueryOrigin, RuleResult, SchemaChange, Series, TableProfile, TableShape};
use crate::{Timestamp, Values, Workflow, chain::Chain};

/// What is known from before, about the step's connection. Only what the job type uses is filled in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Recall {
    /// What this step left last time, such as a cursor. Null at first.
    pub state: Value,
    /// Crawler Connector: the tables of earlier crawls. None before the first.
    pub tables: Option<Vec<TableShape>>,
    /// By table, oldest first, as `TableProfile::figures`. Anomaly Detection gets the history of the tables that it
    /// names, and Profile Unprofiled each table's latest.
    pub profiles: IndexMap<String, Vec<(Timestamp, TableProfile)>>,
    /// Crawl Users, Roles and Permissions: the last crawl.
    pub access: Option<Access>,
    /// Process New/Changed Queries: what it has parsed before, and the SQL that Jobgrid itself keeps.
    pub parsed_queries: Vec<ParsedQuery>,
    pub own_queries: Vec<OwnQuery>,
    /// Rule: the published version of the workflow that its action starts, if there is one.
    pub called: Option<Workflow>,
}

/// A saved query, or the SQL of a published workflow's step. It may hold templates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OwnQuery {
    pub origin: QueryOrigin,
    pub name: String,
    pub text: String,
}

/// What an attempt leaves behind. It is stored however the attempt ends, so a job sets only what it has finished.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// Replaces the step's state.
    pub state: Option<Value>,
    pub crawl: Option<Crawl>,
    pub profiles: IndexMap<String, TableProfile>,
    /// A table, and how it fared.
    pub checks: Option<(String, Vec<RuleResult>)>,
    /// Each replaces the table's earlier series of that name.
    pub series: Vec<Series>,
    pub access: Option<Access>,
    pub queries: Option<QueryChanges>,
    /// One notice, for these users or else the admins and experts.
    pub alert: Option<(String, Vec<String>)>,
    /// Runs of `Recall::called` to start, by their checked parameters.
    pub starts: Vec<Values>,
    /// What the step's `delivers` reports.
    pub delivery: Option<Delivered>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Crawl {
    /// The tables that are new or differ from `Recall::tables`.
    pub changed: Vec<TableShape>,
    pub removed: Vec<String>,
    pub changes: Vec<SchemaChange>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QueryChanges {
    /// Those that are new or differ from `Recall::parsed_queries`, if only in their calls.
    pub changed: Vec<ParsedQuery>,
    pub removed: Vec<(QueryOrigin, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delivered {
    pub dataset: String,
    pub date: chrono::NaiveDate,
    pub count: u64,
    pub is_correction: bool,
    pub by: String,
    /// A step's report has none, since its run tells it.
    pub chain: Chain,
}
