//! Opening one Jobgrid's data, for a server or for a run from a file.

use std::{fs::File, io, path::PathBuf, process::Stdio, time::Duration};

use anyhow::{Context, Result, bail};
use jobgrid_engine::{Clock, Config, DataFolder, Engine, Key, KeySource, Vault, automations::Presets};
use jobgrid_store::{Location, Store};
use tokio::{io::AsyncWriteExt, process::Command};

use crate::backup;

/// Where Jobgrid keeps things.
#[derive(Clone, clap::Args)]
pub struct Storage {
    /// The folder for the database, the logs and the encryption key
    #[arg(long, value_name = "DIR", env = "JOBGRID_DATA", default_value = Self::DEFAULT_FOLDER)]
    pub data: PathBuf,
    /// A PostgreSQL database to use in place of SQLite, as postgres://USER:PASSWORD@HOST/NAME
    #[arg(long, value_name = "URL", env = "JOBGRID_DATABASE_URL", hide_env_values = true)]
    pub database_url: Option<String>,
    /// A file with the encryption key, in place of the data folder's; or put the key itself in JOBGRID_KEY
    #[arg(long, value_name = "FILE", env = "JOBGRID_KEY_FILE")]
    pub key_file: Option<PathBuf>,
}

impl Storage {
    pub(crate) const DEFAULT_FOLDER: &str = "jobgrid-data";

    /// Safe beside a running server.
    pub(crate) async fn open_store(&self) -> Result<Store> {
        Ok(Store::open(&self.location()?).await?)
    }

    /// For what needs the encryption key: without that, older data is left as it is.
    pub(crate) async fn open_store_with_key(&self, key: &KeySource) -> Result<Store> {
        Store::open_with_key(&self.location()?, |needed| Ok(Key::open(key, Some(needed)).map(drop)?)).await
    }

    fn location(&self) -> Result<Location> {
        Ok(match &self.database_url {
            Some(url) => Location::Postgres(url.clone()),
            None => Location::Sqlite(DataFolder::open(&self.data)?.database()),
        })
    }
}

/// Data that this process drives until it is closed: alone, or taking turns with other servers on PostgreSQL.
pub(crate) struct Installation {
    pub store: Store,
    pub engine: Engine,
    pub folder: DataFolder,
    _folder_lock: File,
}

pub(crate) enum Purpose {
    /// With the address that it is reached at, and the channels that it was started with.
    Server(String, Presets),
    /// With connections, by name and URL, that are not stored.
    OneRun(Vec<(String, String)>),
}

impl Installation {
    pub async fn open(storage: &Storage, slots: usize, purpose: Purpose) -> Result<Self> {
        let mut folder = DataFolder::open(&storage.data)?.with_key(storage.key_file.as_deref())?;
        let takes_turns = storage.database_url.is_some() && matches!(purpose, Purpose::Server(..));
        let folder_lock = if takes_turns { folder.share().await? } else { folder.lock()? };
        let store = storage.open_store_with_key(folder.key()).await?;
        if store.can_be_shared() && backup::holds_sqlite_of(&storage.data, store.installation().await?).await {
            bail!(
                "the data folder {} holds the SQLite database that this one is a copy of, and would lose its logs; give \
                 a new --data",
                storage.data.display()
            );
        }
        let store = if takes_turns { store } else { store.lock_for_server().await? };
        if takes_turns {
            start_watchdog(&folder).context("the server's watchdog can't be started")?;
        }
        let (url, lent, channels) = match purpose {
            Purpose::Server(url, channels) => (Some(url), Vec::new(), channels),
            Purpose::OneRun(connections) => (None, connections, Presets::default()),
        };
        let vault = Vault::open(store.clone(), &folder, lent).await?;
        let (is_server, clock) = (url.is_some(), Clock::System);
        let config =
            Config { store: store.clone(), folder: folder.clone(), vault, slots, is_server, url, clock, channels };
        let engine = Engine::start(config).await?;
        Ok(Self { store, engine, folder, _folder_lock: folder_lock })
    }

    pub async fn close(self) {
        self.engine.shut_down().await;
        self.store.close().await;
    }
}

/// A second process, as a worker has. It ends the scripts of a server that is killed or frozen, which a driver on
/// another machine can't reach before it retries them.
fn start_watchdog(folder: &DataFolder) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["worker", "--watch"]).arg(folder.own()).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut beats = command.process_group(0).spawn()?.stdin.take().expect("it is piped");
    tokio::spawn(async move {
        while beats.write_all(b".").await.is_ok() {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    });
    Ok(())
}
