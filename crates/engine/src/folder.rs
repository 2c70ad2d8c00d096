//! Where things are in the data folder.

use std::{
    fs::{DirBuilder, File, TryLockError},
    io,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use jobgrid_jobs::Fence;
use sha2::{Digest, Sha256};

use crate::{EngineError, Result};

#[derive(Clone, Debug)]
pub struct DataFolder(PathBuf);

impl DataFolder {
    /// Creates it, for its owner's eyes only, if it is missing.
    pub fn open(path: &Path) -> Result<Self> {
        let created = DirBuilder::new().recursive(true).mode(0o700).create(path.join("work"));
        created.and_then(|()| path.canonicalize()).map(Self).map_err(|cause| unusable(path, cause))
    }

    /// Keeps other servers out until the file is dropped or the process ends, however it ends.
    pub fn lock(&self) -> Result<File> {
        let file = File::create(self.0.join("lock")).map_err(|cause| unusable(&self.0, cause))?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(EngineError::FolderInUse(self.0.clone())),
            Err(TryLockError::Error(cause)) => Err(unusable(&self.0, cause)),
        }
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("jobgrid.db")
    }

    pub fn sample_database(&self) -> PathBuf {
        self.0.join("sample-shop.db")
    }

    pub fn bundle(&self, hash: &str) -> PathBuf {
        self.0.join(format!("bundles/{hash}.zip"))
    }

    /// A connection's name may be any text, so its folder is named by a hash of it.
    pub(crate) fn uploads(&self, connection: &str) -> PathBuf {
        self.0.join("uploads").join(hex::encode(&Sha256::digest(connection)[..12]))
    }

    pub(crate) fn key(&self) -> PathBuf {
        self.0.join("key")
    }

    pub fn workspaces(&self) -> PathBuf {
        self.0.join("work")
    }

    pub(crate) fn logs(&self, installation: i64) -> PathBuf {
        self.0.join(format!("logs/{installation}"))
    }

    /// The files that no connection may open.
    pub(crate) fn fence(&self) -> Fence {
        let database = ["", "-wal", "-shm", "-journal"].map(|ending| self.0.join(format!("jobgrid.db{ending}")));
        Fence { files: database.into_iter().chain([self.key()]).collect() }
    }
}

pub(crate) fn unusable(path: &Path, cause: io::Error) -> EngineError {
    EngineError::Folder { path: path.to_owned(), cause }
}
