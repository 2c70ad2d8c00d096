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

    /// A connection to write to.
    pub(crate) fn target_source(&self, name: &str) -> Result<&Source, String> {
        let source = self.other_sources.get(name).ok_or_else(|| format!("there is no connection named `{name}`"))?;
        source.create_if_missing().map(|()| source)
    }
}

pub(crate) async fn open(job: &Job, source: &Source) -> Result<Box<dyn Tables>, Failure> {
    let opened = job.stop.run_until_cancelled(source.open_tables()).await.ok_or(Failure::Stopped)?;
    Ok(opened.map_err(|error| error.to_string())?)
}

pub(crate) async fn close(tables: Box<dyn Tables>) {
    timeout(LONGEST_CLOSE, tables.close()).await.ok();
}

/// Opens the source, does the work until it ends or the job is stopped, and returns once the server is idle again.
/// A stop drops the work, so a second connection is opened and closed around this call, and not within it.
pub(crate) async fn with_tables<T>(
    job: &Job,
    source: &Source,
    work: impl for<'t> AsyncFnOnce(&mut (dyn Tables + 't)) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut tables = open(job, source).await?;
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
    close(tables).await;
    result
}
