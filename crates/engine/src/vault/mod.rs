//! Connections and secrets: encrypted in the store, and in the clear only here and in the steps that use them.

mod key;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use chrono::Utc;
use jobgrid_jobs::{Mask, SHORTEST_MASKED, Source};
use jobgrid_model::{
    api::{
        Connection, ConnectionChange, ConnectionDetails, ConnectionKind, ConnectionTest, DEFAULT_MAX_STEPS,
        NewConnection, Secret,
    },
    validate::{Known, names},
};
use jobgrid_store::{SealedConnection, SealedSecret, Store};
use key::Key;
pub use key::KeyError;
use tokio::sync::{Mutex, watch};

use crate::{DataFolder, EngineError, Result, folder::unusable};

const LONGEST_SECRET: usize = 64_000;

pub struct Vault {
    store: Store,
    key: Key,
    folder: DataFolder,
    /// Connections by name and URL that stand in for stored ones, and are never stored.
    lent: Vec<(String, String)>,
    contents: watch::Sender<Arc<Contents>>,
    /// Keeps an earlier reload from finishing after a later one.
    reloading: Mutex<()>,
}

/// The vault at one moment.
pub(crate) struct Contents {
    pub secrets: BTreeMap<String, String>,
    pub connections: BTreeMap<String, OpenConnection>,
    pub mask: Arc<Mask>,
}

pub(crate) struct OpenConnection {
    /// A URL that was accepted may be refused later, say when its file has become a link to Jobgrid's own.
    pub source: std::result::Result<Source, String>,
    pub max_steps: u32,
    holds_uploads: bool,
}

impl Vault {
    /// Fails, and changes nothing, unless the key opens everything that is stored.
    pub async fn open(store: Store, folder: &DataFolder, lent: Vec<(String, String)>) -> Result<Self> {
        let is_in_use = !store.sealed_secrets().await?.is_empty() || !store.sealed_connections().await?.is_empty();
        let empty = Contents { secrets: BTreeMap::new(), connections: BTreeMap::new(), mask: Mask::new([]).into() };
        let vault = Self {
            store,
            key: Key::load(folder.key(), is_in_use)?,
            folder: folder.clone(),
            lent,
            contents: watch::Sender::new(empty.into()),
            reloading: Mutex::new(()),
        };
        for (name, url) in &vault.lent {
            vault.source(url).map_err(|error| EngineError::Invalid(format!("connection `{name}`: {error}")))?;
        }
        vault.reload().await?;
        Ok(vault)
    }

    pub(crate) fn contents(&self) -> Arc<Contents> {
        self.contents.borrow().clone()
    }

    /// The connections and secrets that a workflow may name.
    pub fn known(&self) -> Known {
        let contents = self.contents();
        Known {
            connections: Some(contents.connections.keys().cloned().collect()),
            secrets: Some(contents.secrets.keys().cloned().collect()),
            ..Known::default()
        }
    }

    pub fn kind_of(&self, connection: &str) -> Option<ConnectionKind> {
        self.contents().source(connection).ok().map(|source| source.kind())
    }

    /// The folder of a connection of uploads.
    pub fn uploads(&self, connection: &str) -> Option<PathBuf> {
        self.contents().connections.get(connection)?.holds_uploads.then(|| self.folder.uploads(connection))
    }

    /// Adds a connection of uploads, unless it is there.
    pub async fn ensure_uploads(&self, name: &str) -> Result<PathBuf> {
        let folder = self.folder.uploads(name);
        if self.uploads(name).is_none() {
            let new = NewConnection {
                name: name.to_owned(),
                url: file_url(&folder),
                description: String::new(),
                max_steps: None,
            };
            let added = self.add(new, true).await;
            // Several files that are uploaded together race to add it.
            self.reload().await?;
            if self.uploads(name).is_none() {
                added?;
            }
        }
        std::fs::create_dir_all(&folder).map_err(|cause| unusable(&folder, cause))?;
        Ok(folder)
    }

    pub async fn add_connection(&self, new: NewConnection) -> Result<Connection> {
        self.add(new, false).await
    }

    async fn add(&self, new: NewConnection, holds_uploads: bool) -> Result<Connection> {
        names::readable("connection", &new.name).map_err(EngineError::Invalid)?;
        let details = ConnectionDetails {
            kind: self.source(&new.url)?.kind(),
            holds_uploads,
            description: new.description,
            max_steps: at_least_one(new.max_steps.unwrap_or(DEFAULT_MAX_STEPS))?,
            updated_at: Utc::now(),
        };
        let sealed = SealedConnection { sealed_url: self.key.seal(&new.name, &new.url), name: new.name, details };
        self.store.add_connection(&sealed).await?;
        self.reload().await?;
        Ok(Connection { name: sealed.name, details: Some(sealed.details) })
    }

    /// Gives nothing if there is no such connection.
    pub async fn change_connection(&self, name: &str, change: ConnectionChange) -> Result<Option<Connection>> {
        let stored = self.store.sealed_connections().await?;
        let Some(mut sealed) = stored.into_iter().find(|connection| connection.name == name) else { return Ok(None) };
        if let Some(url) = &change.url {
            if sealed.details.holds_uploads {
                return Err(EngineError::Invalid("a connection of uploads has no URL to change".to_owned()));
            }
            sealed.details.kind = self.source(url)?.kind();
            sealed.sealed_url = self.key.seal(name, url);
        }
        sealed.details = ConnectionDetails {
            description: change.description.unwrap_or(sealed.details.description),
            max_steps: at_least_one(change.max_steps.unwrap_or(sealed.details.max_steps))?,
            updated_at: Utc::now(),
            ..sealed.details
        };
        self.store.replace_connection(&sealed).await?;
        self.reload().await?;
        Ok(Some(Connection { name: sealed.name, details: Some(sealed.details) }))
    }

    /// Whether there was one. Files that were uploaded to it go with it.
    pub async fn delete_connection(&self, name: &str) -> Result<bool> {
        let uploads = self.uploads(name);
        let existed = self.store.delete_connection(name).await?;
        self.reload().await?;
        if let Some(folder) = uploads.filter(|folder| folder.exists()) {
            tokio::fs::remove_dir_all(&folder).await.map_err(|cause| unusable(&folder, cause))?;
        }
        Ok(existed)
    }

    /// Connects, and says what answered.
    pub async fn test_connection(&self, test: &ConnectionTest) -> Result<String> {
        let source = match test {
            ConnectionTest::Url(url) => self.source(url)?,
            ConnectionTest::Name(name) => self.contents().source(name).map_err(EngineError::Invalid)?,
        };
        let mask = Mask::new(source.passwords());
        source.test().await.map_err(|error| EngineError::Invalid(mask.text(&error.to_string())))
    }

    pub async fn set_secret(&self, name: &str, value: &str) -> Result<Secret> {
        names::identifier("secret", name).map_err(EngineError::Invalid)?;
        if !(SHORTEST_MASKED..=LONGEST_SECRET).contains(&value.trim().len()) {
            let range = format!("a secret must have from {SHORTEST_MASKED} to {LONGEST_SECRET} characters");
            return Err(EngineError::Invalid(format!("{range}; a shorter one can't be told from other text in a log")));
        }
        let sealed = SealedSecret { name: name.to_owned(), sealed_value: self.key.seal(name, value) };
        let secret = self.store.set_secret(&sealed).await?;
        self.reload().await.map(|()| secret)
    }

    /// Whether there was one.
    pub async fn delete_secret(&self, name: &str) -> Result<bool> {
        let existed = self.store.delete_secret(name).await?;
        self.reload().await.map(|()| existed)
    }

    fn source(&self, url: &str) -> Result<Source> {
        Source::new(url, &self.folder.fence()).map_err(|error| EngineError::Invalid(error.to_string()))
    }

    async fn reload(&self) -> Result<()> {
        let _turn = self.reloading.lock().await;
        let open = |url: &str, max_steps, holds_uploads| OpenConnection {
            source: self.source(url).map_err(|e| e.to_string()),
            max_steps,
            holds_uploads,
        };
        let mut secrets = BTreeMap::new();
        for SealedSecret { name, sealed_value } in self.store.sealed_secrets().await? {
            let value = self.key.unseal(&name, &sealed_value)?;
            secrets.insert(name, value);
        }
        let mut connections = BTreeMap::new();
        for SealedConnection { name, details, sealed_url } in self.store.sealed_connections().await? {
            let stored = self.key.unseal(&name, &sealed_url)?;
            // Uploads move with the data folder.
            let url = if details.holds_uploads { file_url(&self.folder.uploads(&name)) } else { stored };
            connections.insert(name, open(&url, details.max_steps, details.holds_uploads));
        }
        connections.extend(self.lent.iter().map(|(name, url)| (name.clone(), open(url, DEFAULT_MAX_STEPS, false))));

        let passwords = connections.values().flat_map(|connection| &connection.source).flat_map(Source::passwords);
        let mask = Mask::new(secrets.values().cloned().chain(passwords)).into();
        self.contents.send_replace(Contents { secrets, connections, mask }.into());
        Ok(())
    }
}

impl Contents {
    pub fn source(&self, name: &str) -> std::result::Result<Source, String> {
        let missing = || format!("there is no connection named `{name}`; an admin can add it");
        self.connections.get(name).ok_or_else(missing)?.source.clone()
    }
}

fn file_url(folder: &Path) -> String {
    url::Url::from_file_path(folder).expect("the data folder's path is absolute").into()
}

fn at_least_one(max_steps: u32) -> Result<u32> {
    match max_steps {
        0 => Err(EngineError::Invalid("a connection must allow at least one step at a time".to_owned())),
        steps => Ok(steps),
    }
}
