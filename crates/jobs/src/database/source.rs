//! A connection's URL, checked and ready to open.

use std::{fmt, path::Path, sync::Arc, time::Duration};

use jobgrid_model::{api::ConnectionKind, catalog::TableShape};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use sqlx::{mysql::MySqlConnectOptions, postgres::PgConnectOptions};
use tokio::time::timeout;

use super::{
    Fence, QueryError, Session, mysql, postgres,
    server::ServerUrl,
    sqlite,
    tables::{Backend, DatabaseTables},
};
use crate::{
    files::Location,
    staging::{Stage, StagedTables},
};

const PATIENCE: Duration = Duration::from_secs(10);

/// Names the cause and the fix, and never the URL.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct SourceError(String);

/// A database, or files, that steps can run on.
#[derive(Clone)]
pub struct Source {
    target: Arc<Target>,
    url: String,
    passwords: Vec<String>,
    stage: Option<Arc<Stage>>,
}

enum Target {
    Sqlite(sqlite::File),
    Postgres(PgConnectOptions),
    Mysql(MySqlConnectOptions),
    Files(Location),
}

impl Source {
    /// Checks the URL without connecting.
    pub fn new(url: &str, fence: &Fence) -> Result<Self, SourceError> {
        let (target, passwords) = parse(url.trim(), fence).map_err(SourceError)?;
        Ok(Self { target: Arc::new(target), url: url.trim().to_owned(), passwords, stage: None })
    }

    pub(crate) fn of_sqlite_file(path: &Path, is_read_only: bool, fence: &Fence) -> Self {
        let file = sqlite::File::at(path.to_owned(), is_read_only, fence);
        Self { target: Arc::new(Target::Sqlite(file)), ..Self::in_memory() }
    }

    /// An empty database that leaves nothing behind.
    pub fn in_memory() -> Self {
        let target = Arc::new(Target::Sqlite(sqlite::File::default()));
        Self { target, url: "sqlite::memory:".to_owned(), passwords: Vec::new(), stage: None }
    }

    /// For a test. From now on it opens only through the stage.
    pub fn staged(self, stage: &Arc<Stage>) -> Self {
        Self { stage: Some(stage.clone()), ..self }
    }

    pub(crate) fn unstaged(&self) -> Self {
        Self { stage: None, ..self.clone() }
    }

    pub(crate) fn stage(&self) -> Option<&Stage> {
        self.stage.as_deref()
    }

    pub(crate) fn files(&self) -> Option<&Location> {
        if let Target::Files(location) = &*self.target { Some(location) } else { None }
    }

    /// Its file or folder, as an absolute path.
    pub fn path(&self) -> Option<&Path> {
        match &*self.target {
            Target::Sqlite(file) => file.path.as_deref(),
            Target::Files(location) => Some(&location.path),
            Target::Postgres(_) | Target::Mysql(_) => None,
        }
    }

    /// The URL that it was made from, password and all, so written that it means the same in any working folder.
    pub fn portable_url(&self) -> String {
        let (Some(path), Some((scheme, _))) = (self.path(), self.url.split_once(':')) else { return self.url.clone() };
        let options = self.url.find('?').map_or("", |start| &self.url[start..]);
        format!("{scheme}://{}{options}", utf8_percent_encode(&path.to_string_lossy(), NON_ALPHANUMERIC))
    }

    pub fn kind(&self) -> ConnectionKind {
        match *self.target {
            Target::Sqlite(_) => ConnectionKind::Sqlite,
            Target::Postgres(_) => ConnectionKind::Postgres,
            Target::Mysql(_) => ConnectionKind::Mysql,
            Target::Files(_) => ConnectionKind::File,
        }
    }

    /// Differs between sources whose tables may differ, and holds no password.
    pub(crate) fn place(&self) -> String {
        match &*self.target {
            Target::Sqlite(file) => format!("{:?}", file.path),
            Target::Postgres(to) => {
                let server = (to.get_host(), to.get_port(), to.get_socket());
                format!("{:?}", (server, to.get_database(), to.get_username(), to.get_options()))
            }
            Target::Mysql(to) => format!("{:?}", (to.get_host(), to.get_port(), to.get_socket(), to.get_database())),
            Target::Files(location) => format!("{:?}", location.path),
        }
    }

    /// As `place`, and differs with the rights too.
    pub(crate) fn identity(&self) -> String {
        match &*self.target {
            Target::Sqlite(file) => format!("{} {}", self.place(), file.is_read_only),
            Target::Mysql(to) => format!("{} {}", self.place(), to.get_username()),
            Target::Postgres(_) | Target::Files(_) => self.place(),
        }
    }

    /// What to mask. For a password that is too short for that, it is the whole URL.
    pub fn passwords(&self) -> Vec<String> {
        self.passwords.clone()
    }

    /// Connects, and gives the product's name and version.
    pub async fn test(&self) -> Result<String, SourceError> {
        if let Some(location) = self.files() {
            return self.in_time(async { Ok(location.test().await?) }).await;
        }
        let mut session = self.connect().await?;
        let version = self.in_time(session.version()).await;
        self.in_time(session.close()).await.ok();
        version
    }

    /// Connects, and names the tables and views.
    pub async fn table_names(&self) -> Result<Vec<String>, SourceError> {
        let mut tables = self.open_tables().await?;
        let names = timeout(PATIENCE, tables.names()).await;
        crate::rows::close(tables).await;
        names.map_err(|_| slow_listing())?.map_err(SourceError)
    }

    /// Connects, and describes the table or view of exactly this name.
    pub async fn table(&self, name: &str) -> Result<Option<TableShape>, SourceError> {
        let (mut tables, patterns) = (self.open_tables().await?, [name.to_owned()]);
        let listed = timeout(PATIENCE, tables.list(&patterns)).await;
        crate::rows::close(tables).await;
        Ok(listed.map_err(|_| slow_listing())?.map_err(SourceError)?.into_iter().find(|table| table.name == name))
    }

    pub(crate) async fn connect(&self) -> Result<Box<dyn Session>, SourceError> {
        match &*self.target {
            _ if self.stage.is_some() => Err(SourceError("a test opens no connection of its own".to_owned())),
            Target::Sqlite(file) => self.in_time(sqlite::connect(file)).await,
            Target::Postgres(options) => self.in_time(postgres::connect(options)).await,
            Target::Mysql(options) => self.in_time(mysql::connect(options)).await,
            Target::Files(_) => Err(no_database()),
        }
    }

    pub(crate) async fn open_tables(&self) -> Result<Box<dyn crate::rows::Tables>, SourceError> {
        Ok(match (&self.stage, self.files()) {
            (Some(stage), _) => Box::new(StagedTables::new(stage.clone(), self.unstaged())),
            (None, Some(location)) => Box::new(location.open()),
            (None, None) => Box::new(DatabaseTables::new(self.clone(), self.open_backend().await?)),
        })
    }

    pub(super) async fn open_backend(&self) -> Result<Box<dyn Backend>, SourceError> {
        match &*self.target {
            Target::Sqlite(file) => self.in_time(sqlite::open_tables(file)).await,
            Target::Postgres(options) => self.in_time(postgres::open_tables(options)).await,
            Target::Mysql(options) => self.in_time(mysql::open_tables(options)).await,
            Target::Files(_) => Err(no_database()),
        }
    }

    /// Only a SQLite file can be made.
    pub(crate) fn create_if_missing(&self) -> Result<(), String> {
        match (&*self.target, &self.stage) {
            (Target::Sqlite(file), None) => file.create_if_missing()?,
            (Target::Sqlite(file), Some(stage)) if file.to_create().is_some() => stage.stand_in_for(self),
            _ => {}
        }
        Ok(())
    }

    async fn in_time<T>(&self, work: impl Future<Output = Result<T, QueryError>>) -> Result<T, SourceError> {
        let reason = match timeout(PATIENCE, work).await {
            Ok(Ok(result)) => return Ok(result),
            Ok(Err(error)) => error.message,
            Err(_) => format!("there was no answer in {} seconds; check that it can be reached", PATIENCE.as_secs()),
        };
        Err(SourceError(format!("can't connect to {}: {reason}", self.kind().label())))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Source").field(&self.kind()).finish()
    }
}

fn slow_listing() -> SourceError {
    SourceError("listing the tables took too long".to_owned())
}

fn no_database() -> SourceError {
    SourceError("this needs a database, and the connection is to files; choose another".to_owned())
}

fn parse(url: &str, fence: &Fence) -> Result<(Target, Vec<String>), String> {
    let (scheme, rest) = url.split_once(':').unwrap_or_default();
    match scheme.to_ascii_lowercase().as_str() {
        "sqlite" => Ok((Target::Sqlite(sqlite::File::parse(rest, fence)?), Vec::new())),
        "file" => Ok((Target::Files(Location::parse(rest, fence)?), Vec::new())),
        "postgres" | "postgresql" => {
            let url = ServerUrl::parse(url, postgres::URL_OPTIONS)?;
            Ok((Target::Postgres(postgres::options(&url)?), url.passwords()))
        }
        "mysql" | "mariadb" => {
            let url = ServerUrl::parse(url, mysql::URL_OPTIONS)?;
            Ok((Target::Mysql(mysql::options(&url)?), url.passwords()))
        }
        _ => Err("a connection's URL must start with sqlite://, postgres://, mysql:// or file://".to_owned()),
    }
}
