//! Every query on Jobgrid's own database, each written once for SQLite and PostgreSQL.
//!
//! [`Store`] is the one entry. It decides nothing about runs, and never sees a password, a token or a secret in the
//! clear. Queries that take a `User` give only what that user may see.

mod alerts;
mod audit;
mod automations;
mod backfills;
mod backup;
mod catalog;
mod column;
mod datasets;
mod edits;
mod errands;
mod events;
mod files;
mod foresight;
mod inbox;
mod items;
mod library;
mod lock;
mod metrics;
mod open;
mod overview;
mod page;
mod runs;
mod schedules;
mod servers;
mod sessions;
mod sql;
mod tasks;
mod ticks;
mod triggers;
mod users;
mod vault;
mod versions;
mod workflows;

use std::sync::Arc;

pub use automations::*;
pub use backup::*;
pub use catalog::StepFindings;
pub use errands::{ErrandState, TakenErrand};
pub use files::{CHUNK_BYTES, StoredFile};
pub use foresight::*;
pub use metrics::*;
pub use open::Location;
pub use runs::{Batch, Detail, StepChange, UnfinishedRun};
pub use servers::{Line, Survey};
use sqlx::{Any, AnyPool, Transaction};
pub use triggers::{WatchedFolder, Webhook};
pub use users::{Account, AccountChange};
pub use vault::{SealedConnection, SealedSecret};
pub use versions::Publication;
pub use workflows::{Editor, WorkflowHead};

pub type Result<T> = std::result::Result<T, StoreError>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("there is already a {what} named `{name}`; choose another name")]
    Taken { what: &'static str, name: String },
    #[error("it has changed since this copy of it was opened")]
    Stale,
    #[error("this is the only admin; make someone else an admin first")]
    LastAdmin,
    #[error("{0}")]
    BadPaging(String),
    #[error("another Jobgrid is already running on this database; stop it first")]
    InUse,
    #[error("the database was written by a newer Jobgrid; upgrade this one to open it")]
    Newer,
    #[error("the database URL must start with postgres://; leave it out to use SQLite")]
    UnknownScheme,
    #[error("Jobgrid needs PostgreSQL 14 or newer; upgrade the database server")]
    OldPostgres,
    #[error("a file can't be copied to or from Jobgrid's database: {0}")]
    File(std::io::Error),
    #[error("Jobgrid's database could not be prepared: {0}")]
    Migration(sqlx::migrate::MigrateError),
    #[error("Jobgrid's database failed: {0}")]
    Database(sqlx::Error),
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

impl StoreError {
    /// Reads a broken unique index as a name that is in use.
    fn or_taken(self, what: &'static str, name: &str) -> Self {
        match self {
            Self::Database(sqlx::Error::Database(error)) if error.is_unique_violation() => {
                Self::Taken { what, name: name.to_owned() }
            }
            other => other,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Store {
    reader: AnyPool,
    /// On SQLite this is one connection, so writers take turns here and never meet a locked database.
    writer: AnyPool,
    /// For the engine's commits; the writer, unless the lock has given it a connection of its own.
    committer: AnyPool,
    /// For files and messages between servers, which on PostgreSQL must not queue behind the driver's one connection.
    courier: AnyPool,
    is_sqlite: bool,
    hold: Option<Arc<lock::Hold>>,
    happened: tokio::sync::watch::Sender<()>,
    happened_here: tokio::sync::watch::Sender<()>,
}

impl Store {
    async fn begin(&self) -> Result<Transaction<'static, Any>> {
        self.begin_on(&self.writer).await
    }

    async fn begin_on(&self, pool: &AnyPool) -> Result<Transaction<'static, Any>> {
        // A deferred SQLite transaction fails, without waiting, if another process wrote since it first read.
        Ok(pool.begin_with(if self.is_sqlite { "BEGIN IMMEDIATE" } else { "BEGIN" }).await?)
    }

    /// Fails if the database doesn't answer.
    pub async fn ping(&self) -> Result<()> {
        sql::sql!("SELECT count(*) FROM jobgrid_installation").execute(&self.reader).await.map(drop)
    }

    /// Frees the pages that SQLite's idle connections have cached, up to 2 MB each.
    pub async fn forget_cached_pages(&self) -> Result<()> {
        for pool in [&self.reader, &self.writer].into_iter().filter(|_| self.is_sqlite) {
            for mut connection in std::iter::from_fn(|| pool.try_acquire()).collect::<Vec<_>>() {
                sql::sql!("PRAGMA shrink_memory").execute(&mut *connection).await?;
            }
        }
        Ok(())
    }

    /// Waits for queries under way, and leaves SQLite's file whole, without a write-ahead log beside it.
    pub async fn close(&self) {
        self.reader.close().await;
        self.writer.close().await;
        self.committer.close().await;
        self.courier.close().await;
    }
}
