//! Gives freed memory back to the system. glibc keeps it otherwise, so an idle server would stay as large as its
//! largest job.

use std::{sync::Arc, time::Duration};

use jobgrid_engine::Update;
use jobgrid_store::Store;
use tokio::{
    sync::broadcast::{Receiver, error::RecvError},
    time::timeout,
};

const QUIET: Duration = Duration::from_secs(1);

pub async fn release_when_runs_are_quiet(mut updates: Receiver<Arc<Update>>, store: Store) {
    while !matches!(updates.recv().await, Err(RecvError::Closed)) {
        while let Ok(Ok(_) | Err(RecvError::Lagged(_))) = timeout(QUIET, updates.recv()).await {}
        // A database that fails is reported by whatever needs it.
        store.forget_cached_pages().await.ok();
        tokio::task::spawn_blocking(release);
    }
}

pub fn release() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code, reason = "it takes no pointer, and any thread may call it at any time")]
    unsafe {
        libc::malloc_trim(0);
    }
}
