//! Removing old runs and their logs.

use chrono::TimeDelta;
use jobgrid_model::{
    RunId, Timestamp,
    api::{AUTOMATION_USER, Service},
    event::Event,
    wording::{counted, grouped},
};

use crate::{Engine, Result};

const BETWEEN_ROUNDS: TimeDelta = TimeDelta::hours(1);

impl Engine {
    /// Removes the runs that ended more than `days` ago, and gives how many that were.
    pub async fn clear_history(&self, days: u32, by: &str) -> Result<u64> {
        let store = &self.shared.store;
        let cutoff = self.now().checked_sub_signed(TimeDelta::days(days.into())).unwrap_or(Timestamp::UNIX_EPOCH);
        let (mut removed, mut after) = (0, RunId(0));
        while let runs @ [.., last] = &store.expired_runs(cutoff, after).await?[..] {
            // Logs go first: after a crash in between, the runs are found again, and logs alone would not be.
            self.shared.files.remove_folders(runs.iter().map(|&run| self.shared.log_folder(run)).collect()).await?;
            store.delete_runs(runs).await?;
            (removed, after) = (removed + runs.len() as u64, *last);
        }
        store.delete_old_ticks(cutoff).await?;
        if removed > 0 || by != AUTOMATION_USER {
            let event = Event::new(self.now(), Service::Settings, "clear", "history").by(by).with("runs", removed);
            let words = format!("Runs older than {}: {} removed", counted(days.into(), "day"), grouped(removed));
            store.record(event.saying(words)).await?;
        }
        Ok(removed)
    }

    /// Applies the retention setting every hour.
    pub(crate) async fn keep_retention(self) {
        loop {
            let round = async {
                let Some(days) = self.shared.store.settings().await?.retention_days else { return Ok(0) };
                self.clear_history(days, AUTOMATION_USER).await
            };
            if let Err(error) = round.await {
                tracing::error!("old runs were not removed: {error}");
            }
            self.shared.clock.sleep_until(Some(self.now() + BETWEEN_ROUNDS)).await;
        }
    }
}
