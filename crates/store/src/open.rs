//! Connecting and migrating.

use std::{path::PathBuf, time::Duration};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::{
    AnyConnection, AssertSqlSafe, Connection, Executor, SqlSafeStr,
    any::AnyPoolOptions,
    migrate::{MigrateError, Migration, MigrationType, Migrator},
};
use tokio::sync::watch;

use crate::{Result, Store, StoreError, latest_schema, lock::DURABLE, sql::sql};

/// In order. A released migration is never edited.
const MIGRATIONS: &[(&str, &str)] = &[
    ("initial", include_str!("../../../migrations/0001_initial.sql")),
    ("catalog", include_str!("../../../migrations/0002_catalog.sql")),
    ("schedules", include_str!("../../../migrations/0003_schedules.sql")),
    ("overview", include_str!("../../../migrations/0004_overview.sql")),
    ("reviews", include_str!("../../../migrations/0005_reviews.sql")),
    ("automations", include_str!("../../../migrations/0006_automations.sql")),
    ("watching", include_str!("../../../migrations/0007_watching.sql")),
    ("servers", include_str!("../../../migrations/0008_servers.sql")),
    ("single sign-on", include_str!("../../../migrations/0009_single_sign_on.sql")),
    ("backfill keys", include_str!("../../../migrations/0010_backfill_keys.sql")),
    ("loops", include_str!("../../../migrations/0011_loops.sql")),
    ("queue subjects", include_str!("../../../migrations/0012_queue_subjects.sql")),
    ("reached recipients", include_str!("../../../migrations/0013_reached_recipients.sql")),
    ("latest checks", include_str!("../../../migrations/0014_latest_checks.sql")),
];

/// `FULL` syncs each commit to the disk, so that it survives a power cut.
const SQLITE_SETTINGS: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA busy_timeout = 30000";

/// A generic plan can't use partial indexes, and may read a million runs to find none.
const POSTGRES_READER_SETTINGS: &str = "SET plan_cache_mode = force_custom_plan; SET jit = off";

/// A server that hangs must not keep rows locked against the one that takes over.
const POSTGRES_WRITER_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '6s'";

#[derive(Clone)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(String),
}

impl Location {
    /// `mode` is SQLite's.
    pub(crate) fn url(&self, mode: &str) -> Result<String> {
        match self {
            Self::Sqlite(path) => {
                let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
                Ok(format!("sqlite://{path}?mode={mode}"))
            }
            Self::Postgres(url) if url.starts_with("postgres://") || url.starts_with("postgresql://") => {
                Ok(url.clone())
            }
            Self::Postgres(_) => Err(StoreError::UnknownScheme),
        }
    }
}

impl Store {
    /// Opens the database, creating or migrating its tables as needed.
    pub async fn open(location: &Location) -> Result<Self> {
        Self::connect(location).await?.migrated().await
    }

    /// An older Jobgrid can't open migrated data, so an upgrade that lacks the key must fail first. Before it migrates
    /// anything, it gives `find_key` the ID of the key that the stored values need.
    pub async fn open_with_key<E: From<StoreError>>(
        location: &Location,
        find_key: impl FnOnce(&str) -> std::result::Result<(), E>,
    ) -> std::result::Result<Self, E> {
        let store = Self::connect(location).await?;
        let needed = store.key_of_older_data().await;
        if let Some(Err(error)) = needed.as_deref().map(find_key) {
            store.close().await;
            return Err(error);
        }
        Ok(store.migrated().await?)
    }

    /// A new database has no tables to read. Whatever else is wrong, migrating says it better.
    async fn key_of_older_data(&self) -> Option<String> {
        let last = sql!("SELECT max(version) AS version FROM _sqlx_migrations");
        let schema: i64 = last.one(&self.writer, |row| row.get("version")).await.ok()?;
        if schema < latest_schema() { self.key_in_use().await.ok()? } else { None }
    }

    async fn connect(location: &Location) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let (url, is_sqlite) = (&location.url("rwc")?, matches!(location, Location::Sqlite(_)));
        let (reader, writer, courier) = if is_sqlite {
            let writer = sqlite_pool(1).connect(url).await?;
            (sqlite_pool(4).connect_lazy(url)?, writer.clone(), writer)
        } else {
            // A pool would retry a refused connection until its timeout, and then hide the cause.
            check_version(AnyConnection::connect(url).await?).await?;
            let writers = pool(4, &[POSTGRES_WRITER_SETTINGS, DURABLE]);
            (
                pool(8, &[POSTGRES_READER_SETTINGS]).connect_lazy(url)?,
                writers.clone().connect_lazy(url)?,
                writers.acquire_timeout(Duration::from_secs(10)).connect_lazy(url)?,
            )
        };
        let (committer, happened, happened_here) = (writer.clone(), watch::Sender::new(()), watch::Sender::new(()));
        Ok(Self { reader, committer, writer, courier, is_sqlite, hold: None, happened, happened_here })
    }

    async fn migrated(self) -> Result<Self> {
        if let Err(error) = migrator(self.is_sqlite).run(&self.writer).await {
            self.close().await;
            return Err(match error {
                MigrateError::VersionMissing(_) => StoreError::Newer,
                other => StoreError::Migration(other),
            });
        }
        self.installation().await?;
        Ok(self)
    }

    /// Tells this database from any other that has used the same data folder, and whose runs had the same IDs.
    pub async fn installation(&self) -> Result<i64> {
        let select = || sql!("SELECT id FROM jobgrid_installation");
        if let Some(id) = select().first(&self.writer, |row| row.get("id")).await? {
            return Ok(id);
        }
        let mut transaction = self.begin().await?;
        if !self.is_sqlite {
            // Several servers may start together on an empty database.
            transaction.execute("LOCK TABLE jobgrid_installation").await?;
        }
        let id = chrono::Utc::now().timestamp_micros();
        sql!("INSERT INTO jobgrid_installation (id, server) SELECT ?, 0 WHERE NOT EXISTS (?)", id, select())
            .execute(&mut *transaction)
            .await?;
        let id = select().one(&mut *transaction, |row| row.get("id")).await?;
        transaction.commit().await?;
        Ok(id)
    }
}

async fn check_version(mut connection: AnyConnection) -> Result<()> {
    let version = sql!("SELECT current_setting('server_version_num')::bigint AS version");
    let version: i64 = version.one(&mut connection, |row| row.get("version")).await?;
    connection.close().await?;
    if version < 140_000 { Err(StoreError::OldPostgres) } else { Ok(()) }
}

fn pool(connections: u32, settings: &'static [&'static str]) -> AnyPoolOptions {
    AnyPoolOptions::new().max_connections(connections).after_connect(move |connection, _| {
        Box::pin(async move { connection.execute(AssertSqlSafe(settings.join("; "))).await.map(drop) })
    })
}

fn sqlite_pool(connections: u32) -> AnyPoolOptions {
    pool(connections, &[SQLITE_SETTINGS]).test_before_acquire(false).idle_timeout(None).max_lifetime(None)
}

pub(crate) fn migrator(is_sqlite: bool) -> Migrator {
    // Without AUTOINCREMENT, SQLite would give a new row the ID of a deleted last one.
    let identity_key = if is_sqlite {
        "INTEGER PRIMARY KEY AUTOINCREMENT"
    } else {
        "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY"
    };
    let migrations = (1..).zip(MIGRATIONS).map(|(version, (name, text))| {
        let text = AssertSqlSafe(text.replace("IDENTITY_KEY", identity_key)).into_sql_str();
        Migration::new(version, (*name).into(), MigrationType::Simple, text, false)
    });
    Migrator::with_migrations(migrations.collect())
}
