//! A step's connections, open for as long as its work takes.

use std::{sync::atomic::Ordering, time::Duration};

use tokio::time::{sleep, timeout};

use super::Tables;
use crate::{Job, Source, outcome::Failure};

/// How long a stop waits for a commit that is under way. Breaking it off would leave its result unknown.
pub(crate) const COMMIT_GRACE: Duration = Duration::from_secs(3);
/// How long a database gets to stop a statement and to undo its work.
pub(crate) const LONGEST_CLOSE: Duration = Duration::from_secs(30);

impl Job {
    pub(crate) fn own_source(&self) -> Result<&Source, String> {
        self.source.as_ref().ok_or_else(|| "this step needs a connection; choose one".to_owned())
    }

    pub(crate) fn other_source(&self, name: &str) -> Result<&Source, String> {
        self.other_sources.get(name).ok_or_else(|| format!("there is no connection named `{name}`"))
    }
}

/// Opens the source, does the work until it ends or the job is stopped, and returns once the server is idle again.
pub(crate) async fn with_tables<T>(
    job: &Job,
    source: &Source,
    work: impl for<'t> AsyncFnOnce(&mut (dyn Tables + 't)) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let opened = job.stop.run_until_cancelled(source.open_tables()).await.ok_or(Failure::Stopped)?;
    let mut tables = opened.map_err(|error| error.to_string())?;
    let is_committing = tables.commit_flag();
    let stopped = async {
        job.stop.cancelled().await;
        if is_committing.load(Ordering::Relaxed) {
            sleep(COMMIT_GRACE).await;
        }
    };
    let result = tokio::select! {
        biased;
        () = stopped => Err(Failure::Stopped),
        result = work(&mut *tables) => result,
    };
    timeout(LONGEST_CLOSE, tables.close()).await.ok();
    result
}
