//! What steps use by name: saved queries, code bundles and uploaded files.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct SavedQuery {
    pub name: String,
    pub description: String,
    pub sql: String,
    /// Counts its changes.
    pub revision: i64,
    pub updated_by: String,
    pub updated_at: DateTime<Utc>,
}

/// Published workflows keep the text that they were published with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SaveQuery {
    #[serde(default)]
    pub description: String,
    pub sql: String,
    /// The revision that was edited, or 0 for a new query. The save is refused if that is not so; null overwrites.
    pub revision: Option<i64>,
}

/// A zip of code that an Advanced Job starts in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Bundle {
    pub name: String,
    pub bytes: u64,
    pub files: u64,
    pub updated_by: String,
    pub updated_at: DateTime<Utc>,
}

/// A file that an admin has uploaded to a connection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct UploadedFile {
    pub name: String,
    pub bytes: u64,
    pub updated_at: DateTime<Utc>,
}
