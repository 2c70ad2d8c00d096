//! What Jobgrid's parts agree on: workflows, their graph, roles and the API's types.
//!
//! Nothing here does I/O or reads a clock, and the default features build for the browser. Start at [`Workflow`], which
//! is what people write, and [`Graph`], which is what waits for what. The `server` feature adds files, templates,
//! validation and `Plan`, a workflow that is known to be runnable.

pub mod api;
pub mod catalog;
mod cell;
mod duration;
mod graph;
mod ids;
pub mod jobs;
pub mod limits;
mod placement;
mod problem;
mod role;
pub mod schedule;
mod status;
pub mod triggers;
pub mod wording;
mod workflow;

#[cfg(feature = "server")]
pub mod access;
#[cfg(feature = "server")]
pub mod chain;
#[cfg(feature = "server")]
pub mod event;
#[cfg(feature = "server")]
pub mod file;
#[cfg(feature = "server")]
pub mod inputs;
#[cfg(feature = "server")]
mod iso_time;
#[cfg(feature = "server")]
mod pins;
#[cfg(feature = "server")]
mod plain;
#[cfg(feature = "server")]
mod plan;
#[cfg(feature = "server")]
pub mod record;
#[cfg(feature = "server")]
pub mod sql;
#[cfg(feature = "server")]
pub mod template;
#[cfg(feature = "server")]
pub mod validate;

pub use cell::Cell;
pub use duration::Duration;
#[cfg(feature = "server")]
pub use graph::Precedence;
pub use graph::{Graph, Link, Shape};
pub use ids::{BackfillId, NoticeId, RunId, TokenId, UserId, VersionId, WorkflowId};
#[cfg(feature = "server")]
pub use iso_time::{IsoTime, TimeForm};
pub use jobs::JobType;
#[cfg(feature = "server")]
pub use pins::Pins;
#[cfg(feature = "server")]
pub use plan::{Plan, PlannedStep};
pub use problem::Problem;
pub use role::Role;
pub use schedule::{Schedule, Strategy};
pub use status::Status;
pub use workflow::{Concurrency, Env, Notify, RunOnError, Step, Values, When, Workflow};

/// A moment in time. The API writes it as RFC 3339.
pub type Timestamp = chrono::DateTime<chrono::Utc>;
