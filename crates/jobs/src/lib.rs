//! The job types, and the adapters for users' databases.
//!
//! [`run`] does one attempt of one step: it takes the step's settings and a [`Job`], and gives an [`Outcome`]. Nothing
//! here knows of the store, of retries or of timeouts; whoever wants an attempt to end cancels [`Job::stop`].

mod database;
mod log;
mod mask;
mod outcome;
mod script;
mod sql;

use std::{path::PathBuf, sync::Arc};

pub use database::{Fence, Source, SourceError};
use jobgrid_model::{
    Env, Values,
    jobs::{self, Settings},
    template::Scope,
};
pub use mask::{Mask, MaskStream, SHORTEST_MASKED};
use outcome::Failure;
pub use outcome::Outcome;
pub use script::end_leftovers;
use tokio_util::sync::CancellationToken;

/// What one attempt of a step is given apart from its settings.
pub struct Job {
    /// What templates read. Its parameters are the step's.
    pub scope: Scope,
    /// Already rendered. It wins over parameters of the same name.
    pub env: Env,
    pub source: Option<Source>,
    /// An absolute path that is unique to the attempt and not yet created. Its parent exists and holds only workspaces.
    pub workspace: PathBuf,
    /// Created, with its parent folders, on the first byte.
    pub log: PathBuf,
    pub mask: Arc<Mask>,
    pub stop: CancellationToken,
}

/// Runs one attempt, and returns only when its processes and queries have ended.
pub async fn run(settings: &Settings, job: Job) -> Outcome {
    let mut log = log::Log::new(&job.log, &job.mask);
    let mut outputs = Values::new();
    let (about, result) = match settings {
        Settings::Script(script) => (&jobs::script::ABOUT, script::run(script, &job, &mut log, &mut outputs).await),
        Settings::Sql(query) => (&jobs::sql::ABOUT, Box::pin(sql::run(query, &job, &mut log, &mut outputs)).await),
        Settings::Alert(_) => (&jobs::alert::ABOUT, Err(engines_own())),
        Settings::Workflow(_) => (&jobs::workflow::ABOUT, Err(engines_own())),
    };
    log.close();
    Outcome::new(about, result, outputs, &job.mask)
}

fn engines_own() -> Failure {
    Failure::Error("only the engine can run this job type".to_owned())
}
