//! Backups: the database at one moment with the logs, bundles and uploads, in one file that fits either kind of
//! database.

mod files;
mod format;
mod restore;
mod take;

use std::path::Path;

pub use files::DATABASE;
use jobgrid_engine::{EngineError, KeySource};
use jobgrid_model::wording::counted;
use jobgrid_store::Location;
pub(crate) use restore::holds_sqlite_of;
pub use restore::{RestoreOptions, restore};
pub use take::take;

use crate::installation::Storage;

/// How much a backup holds.
#[derive(Clone, Copy, Default)]
pub struct Size {
    pub rows: u64,
    pub files: u64,
}

impl std::fmt::Display for Size {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} and {}", counted(self.rows, "row"), counted(self.files, "file"))
    }
}

/// Neither this nor `key_source` makes the data folder, which a refusal must not leave behind.
pub(crate) fn location(storage: &Storage) -> Location {
    match &storage.database_url {
        Some(url) => Location::Postgres(url.clone()),
        None => Location::Sqlite(storage.data.join(files::DATABASE)),
    }
}

pub(crate) fn key_source(storage: &Storage) -> anyhow::Result<KeySource> {
    Ok(KeySource::own(&storage.data).unless_given(storage.key_file.as_deref())?)
}

fn refusal(file: &Path, cause: impl std::fmt::Display) -> anyhow::Error {
    EngineError::Invalid(format!("{} {cause}", file.display())).into()
}
