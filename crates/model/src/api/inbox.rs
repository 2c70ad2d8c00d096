use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::{NoticeId, RunId, Status, WorkflowId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct Notice {
    pub id: NoticeId,
    pub kind: NoticeKind,
    /// The result that it reports; for an alert, where the run stands now.
    pub status: Status,
    pub job_id: WorkflowId,
    pub workflow: String,
    pub run: RunId,
    /// When the run began.
    pub executed_at: DateTime<Utc>,
    pub created_at: DateTime<Utc>,
    /// The step that failed, or that sent the alert.
    pub step: Option<String>,
    /// That step's message.
    pub message: Option<String>,
    pub read: bool,
    /// Whether the caller may open the run.
    pub may_open: bool,
    /// Whether the caller may restart the run now.
    pub may_restart: bool,
    /// The run that restarted this one.
    pub restarted_as: Option<RunId>,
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
pub enum NoticeKind {
    Error,
    Success,
    PartialSuccess,
    Alert,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct InboxFilter {
    /// True leaves out what has been read.
    pub unread: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum MarkRead {
    Notice(NoticeId),
    /// This notice and all older ones, so that one that arrives meanwhile stays unread.
    Through(NoticeId),
}

/// The data of one server-sent event from `/api/events`. The first comes at once and names no runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct LiveUpdate {
    /// Runs that have changed since the last update.
    pub runs: Vec<RunId>,
    /// How many notices in the caller's inbox are unread.
    pub unread: u64,
}
