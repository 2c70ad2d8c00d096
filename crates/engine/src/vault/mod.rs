//! Connections and secrets: encrypted in the store, and in the clear only here and in the steps that use them.

mod contents;
mod key;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use chrono::Utc;
pub(crate) use contents::{Contents, OpenConnection};
use jobgrid_jobs::{Mask, SHORTEST_MASKED, Source};
use jobgrid_model::{
    api::{
        AUTOMATION_USER, Connection, ConnectionChange, ConnectionDetails, ConnectionKind, ConnectionTest,
        DEFAULT_MAX_STEPS, NewConnection, Secret,
    },
    catalog::TableShape,
    validate::{Known, names},
};
use jobgrid_store::{SealedConnection, SealedSecret, Store};
pub use key::*;
use tokio::sync::{Mutex, watch};

use crate::{DataFolder, EngineError, Files, Result, folder::unusable};

const LONGEST_SECRET: usize = 64_000;
/// Stands for the sample database, wherever the data folder is.
const SAMPLE_URL: &str = "sample:";

pub struct Vault {
    store: Store,
    key: Key,
    folder: DataFolder,
    pub(crate) files: Files,
    /// Connections by name and URL that stand in for stored ones, and are never stored.
    lent: Vec<(String, String)>,
    contents: watch::Sender<Arc<Contents>>,
    /// Keeps an earlier reload from finishing after a later one. It holds the store's stamp of the contents, if known.
    reloading: Mutex<Option<String>>,
}

impl Vault {
    /// Fails, and changes nothing, unless the key opens everything that is stored.
    pub async fn open(store: Store, folder: &DataFolder, lent: Vec<(String, String)>) -> Result<Self> {
        let key = Key::open(folder.key(), store.key_in_use().await?.as_deref())?;
        let empty = Contents { secrets: BTreeMap::new(), connections: BTreeMap::new(), mask: Mask::new([]).into() };
        let vault = Self {
            files: Files::new(store.clone(), folder.clone()),
            store,
            key,
            folder: folder.clone(),
            lent,
            contents: watch::Sender::new(empty.into()),
            reloading: Mutex::default(),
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

    pub(crate) fn key(&self) -> &Key {
        &self.key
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
    pub async fn ensure_uploads(&self, name: &str, by: &str) -> Result<PathBuf> {
        let folder = self.folder.uploads(name);
        if self.uploads(name).is_none() {
            let new = NewConnection { name: name.to_owned(), url: file_url(&folder), ..NewConnection::default() };
            let added = self.add(new, true, by).await;
            // Several files that are uploaded together race to add it.
            self.reload().await?;
            if self.uploads(name).is_none() {
                added?;
            }
        }
        std::fs::create_dir_all(&folder).map_err(|cause| unusable(&folder, cause))?;
        Ok(folder)
    }

    /// Adds the connection to the sample database.
    pub async fn add_sample(&self, new: NewConnection, by: &str) -> Result<Connection> {
        self.add(NewConnection { url: SAMPLE_URL.to_owned(), ..new }, false, by).await
    }

    pub async fn add_connection(&self, new: NewConnection, by: &str) -> Result<Connection> {
        self.add(new, false, by).await
    }

    async fn add(&self, new: NewConnection, holds_uploads: bool, by: &str) -> Result<Connection> {
        names::readable("connection", &new.name).map_err(EngineError::Invalid)?;
        let sealed_test_url = self.seal_test_url(&new.name, new.test_url.as_deref().unwrap_or_default())?;
        let details = ConnectionDetails {
            kind: self.source(&new.url)?.kind(),
            has_test_url: sealed_test_url.is_some(),
            users: self.known_users(new.users).await?,
            holds_uploads,
            description: new.description,
            max_steps: at_least_one(new.max_steps.unwrap_or(DEFAULT_MAX_STEPS))?,
            updated_at: Utc::now(),
        };
        let sealed_url = self.key.seal(&new.name, &new.url);
        let sealed = SealedConnection { name: new.name, details, sealed_url, sealed_test_url };
        self.store.add_connection(&sealed, by).await?;
        self.reload().await?;
        Ok(Connection { name: sealed.name, details: Some(sealed.details) })
    }

    /// Gives nothing if there is no such connection.
    pub async fn change_connection(
        &self,
        name: &str,
        change: ConnectionChange,
        by: &str,
    ) -> Result<Option<Connection>> {
        let stored = self.store.sealed_connections().await?;
        let Some(mut sealed) = stored.into_iter().find(|connection| connection.name == name) else { return Ok(None) };
        let changes = changes_in_words(&sealed.details, &change);
        if let Some(url) = &change.test_url {
            sealed.sealed_test_url = self.seal_test_url(name, url)?;
        }
        if let Some(url) = &change.url {
            let url = match url.trim() {
                _ if !sealed.details.holds_uploads => url.clone(),
                options if options.is_empty() || options.starts_with('?') => {
                    file_url(&self.folder.uploads(name)) + options
                }
                _ => {
                    let refusal = "a connection of uploads takes only a URL's options, such as `?dates=dmy`";
                    return Err(EngineError::Invalid(refusal.to_owned()));
                }
            };
            sealed.details.kind = self.source(&url)?.kind();
            sealed.sealed_url = self.key.seal(name, &url);
        }
        sealed.details = ConnectionDetails {
            description: change.description.unwrap_or(sealed.details.description),
            max_steps: at_least_one(change.max_steps.unwrap_or(sealed.details.max_steps))?,
            has_test_url: sealed.sealed_test_url.is_some(),
            users: self.known_users(change.users.unwrap_or(sealed.details.users)).await?,
            updated_at: Utc::now(),
            ..sealed.details
        };
        self.store.replace_connection(&sealed, &changes, by).await?;
        self.reload().await?;
        Ok(Some(Connection { name: sealed.name, details: Some(sealed.details) }))
    }

    /// Whether there was one. Files that were uploaded to it go with it.
    pub async fn delete_connection(&self, name: &str, by: &str) -> Result<bool> {
        let uploads = self.uploads(name);
        let existed = self.store.delete_connection(name, by).await?;
        self.reload().await?;
        if let Some(folder) = uploads {
            self.files.remove_folders(vec![folder]).await?;
        }
        Ok(existed)
    }

    /// Connects, and says what answered.
    pub async fn test_connection(&self, test: &ConnectionTest) -> Result<String> {
        let source = match test {
            ConnectionTest::Url(url) => self.source(url)?,
            ConnectionTest::Name(name) => self.ready_source(name).await?,
        };
        source.test().await.map_err(|error| without_passwords(&source, &error))
    }

    /// Connects, and names the tables and views.
    pub async fn table_names(&self, connection: &str) -> Result<Vec<String>> {
        let source = self.ready_source(connection).await?;
        source.table_names().await.map_err(|error| without_passwords(&source, &error))
    }

    /// Connects, and describes one table or view.
    pub async fn table(&self, connection: &str, name: &str) -> Result<Option<TableShape>> {
        let source = self.ready_source(connection).await?;
        source.table(name).await.map_err(|error| without_passwords(&source, &error))
    }

    pub async fn set_secret(&self, name: &str, value: &str, by: &str) -> Result<Secret> {
        names::identifier("secret", name).map_err(EngineError::Invalid)?;
        if !(SHORTEST_MASKED..=LONGEST_SECRET).contains(&value.trim().len()) {
            let range = format!("a secret must have from {SHORTEST_MASKED} to {LONGEST_SECRET} bytes");
            return Err(EngineError::Invalid(format!("{range}; a shorter one can't be told from other text in a log")));
        }
        let sealed = SealedSecret { name: name.to_owned(), sealed_value: self.key.seal(name, value) };
        let secret = self.store.set_secret(&sealed, by).await?;
        self.reload().await.map(|()| secret)
    }

    /// Whether there was one.
    pub async fn delete_secret(&self, name: &str, by: &str) -> Result<bool> {
        let existed = self.store.delete_secret(name, by).await?;
        self.reload().await.map(|()| existed)
    }

    /// An empty URL stands for none.
    fn seal_test_url(&self, name: &str, url: &str) -> Result<Option<String>> {
        (!url.is_empty()).then(|| self.source(url).map(|_| self.key.seal(name, url))).transpose()
    }

    async fn known_users(&self, users: Vec<String>) -> Result<Vec<String>> {
        let known = self.store.user_names().await?;
        match users.iter().find(|user| *user != AUTOMATION_USER && !known.contains(user)) {
            Some(unknown) => Err(EngineError::Invalid(format!("there is no user named `{unknown}`"))),
            None => Ok(users),
        }
    }

    /// With its files at hand.
    async fn ready_source(&self, name: &str) -> Result<Source> {
        let contents = self.contents();
        self.files.fetch_folders(&contents.kept_folders([&name.to_owned()])).await?;
        contents.source(name).map_err(EngineError::Invalid)
    }

    fn source(&self, url: &str) -> Result<Source> {
        let sample = (url == SAMPLE_URL).then(|| format!("sqlite://{}", self.folder.sample_database().display()));
        Source::new(sample.as_deref().unwrap_or(url), &self.folder.fence())
            .map_err(|error| EngineError::Invalid(error.to_string()))
    }

    /// Takes up what other servers have changed.
    pub(crate) async fn refresh(&self) -> Result<()> {
        let stamp = self.store.vault_stamp().await?;
        let mut known = self.reloading.lock().await;
        if known.as_ref() != Some(&stamp) {
            *known = None;
            self.load().await?;
            *known = (self.store.vault_stamp().await? == stamp).then_some(stamp);
        }
        Ok(())
    }

    async fn reload(&self) -> Result<()> {
        let mut known = self.reloading.lock().await;
        *known = None;
        self.load().await
    }

    async fn load(&self) -> Result<()> {
        let open = |url: &str| self.source(url).map_err(|error| error.to_string());
        let mut secrets = BTreeMap::new();
        for SealedSecret { name, sealed_value } in self.store.sealed_secrets().await? {
            let value = self.key.unseal(&name, &sealed_value)?;
            secrets.insert(name, value);
        }
        let mut connections = BTreeMap::new();
        for SealedConnection { name, details, sealed_url, sealed_test_url } in self.store.sealed_connections().await? {
            let stored = self.key.unseal(&name, &sealed_url)?;
            // Uploads move with the data folder.
            let options = stored.find('?').map_or("", |start| &stored[start..]);
            let url = if details.holds_uploads { file_url(&self.folder.uploads(&name)) + options } else { stored };
            let test_url = sealed_test_url.map(|sealed| self.key.unseal(&name, &sealed)).transpose()?;
            let (source, test_source) = (open(&url), test_url.as_deref().map(open));
            let ConnectionDetails { users, max_steps, holds_uploads, .. } = details;
            let uploads = holds_uploads.then(|| self.folder.uploads(&name));
            let kept_in = uploads.or_else(|| (url == SAMPLE_URL).then(|| self.folder.sample()));
            connections.insert(name, OpenConnection { source, test_source, users, max_steps, holds_uploads, kept_in });
        }
        for (name, url) in &self.lent {
            let (source, max_steps) = (open(url), DEFAULT_MAX_STEPS);
            let lent = OpenConnection {
                source,
                test_source: None,
                users: Vec::new(),
                max_steps,
                holds_uploads: false,
                kept_in: None,
            };
            connections.insert(name.clone(), lent);
        }

        let sources =
            connections.values().flat_map(|connection| connection.test_source.iter().chain([&connection.source]));
        let passwords = sources.flatten().flat_map(Source::passwords);
        let mask = Mask::new(secrets.values().cloned().chain(passwords)).into();
        self.contents.send_replace(Contents { secrets, connections, mask }.into());
        Ok(())
    }
}

fn changes_in_words(before: &ConnectionDetails, change: &ConnectionChange) -> String {
    let changes = [
        ("URL", change.url.is_some()),
        ("test URL", change.test_url.is_some()),
        ("description", change.description.as_ref().is_some_and(|new| *new != before.description)),
        ("steps at once", change.max_steps.is_some_and(|new| new != before.max_steps)),
        ("users", change.users.as_ref().is_some_and(|new| *new != before.users)),
    ];
    let changed: Vec<&str> = changes.into_iter().filter_map(|(what, differs)| differs.then_some(what)).collect();
    format!("Changed {}", if changed.is_empty() { "nothing".to_owned() } else { changed.join(", ") })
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

fn without_passwords(source: &Source, error: &impl ToString) -> EngineError {
    EngineError::Invalid(Mask::new(source.passwords()).text(&error.to_string()))
}
