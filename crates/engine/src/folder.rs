//! Where things are in the data folder.

use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io,
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use jobgrid_jobs::Fence;
use sha2::{Digest, Sha256};

use crate::{EngineError, KeySource, Result};

/// The folders whose files are kept for good: on the disk with SQLite, and in the database with PostgreSQL.
pub const KEPT_FOLDERS: [&str; 4] = ["logs", "bundles", "uploads", "sample"];

/// A script that a killed server was just starting holds that server's lock and address for a moment longer.
pub const LINGERING: Duration = Duration::from_millis(500);

#[derive(Clone, Debug)]
pub struct DataFolder {
    path: PathBuf,
    key: KeySource,
    /// Holds the folder of workspaces. Each server on PostgreSQL has its own.
    own: PathBuf,
}

impl DataFolder {
    /// Creates it, for its owner's eyes only, if it is missing.
    pub fn open(path: &Path) -> Result<Self> {
        let create = |folder| DirBuilder::new().recursive(true).mode(0o700).create(path.join(folder));
        let found = create("work").and_then(|()| create("partial")).and_then(|()| path.canonicalize());
        let path = found.map_err(|cause| unusable(path, cause))?;
        Ok(Self { key: KeySource::own(&path), own: path.clone(), path })
    }

    /// With the key in `file` or in `JOBGRID_KEY`, if there is either, in place of its own.
    pub fn with_key(self, file: Option<&Path>) -> Result<Self> {
        Ok(Self { key: self.key.unless_given(file)?, ..self })
    }

    /// Keeps other servers out until the file is dropped or the process ends, however it ends.
    pub fn lock(&self) -> Result<File> {
        self.lock_with(File::try_lock)
    }

    /// Like `lock`, but it lets in other servers on PostgreSQL, and gives this one workspaces of its own.
    pub async fn share(&mut self) -> Result<File> {
        // They start one at a time, since each has the folder to itself for a moment.
        let _turn = self.turn_to_start()?;
        // This server may only stand by, and the scripts that it left behind must not run on beside their retries.
        if let Ok(_alone) = self.lock() {
            jobgrid_jobs::end_leftovers(&self.all_workspaces()).await;
        }
        let lock = self.lock_with(File::try_lock_shared)?;
        self.own = self.all_workspaces().join(format!("server-{:08x}", rand::random::<u32>()));
        let created = DirBuilder::new().recursive(true).mode(0o700).create(self.workspaces());
        created.map(|()| lock).map_err(|cause| unusable(&self.path, cause))
    }

    fn turn_to_start(&self) -> Result<File> {
        let turn = File::create(self.path.join("start-lock")).and_then(|turn| turn.lock().map(|()| turn));
        turn.map_err(|cause| unusable(&self.path, cause))
    }

    /// A restored database gives later runs' IDs again, so copies of logs hold only for the `database` that they came from.
    pub(crate) fn cache_logs_of(&self, installation: i64, database: &str) -> Result<()> {
        let (_turn, mark, logs) = (self.turn_to_start()?, self.path.join("cached-from"), self.logs(installation));
        if fs::read_to_string(&mark).is_ok_and(|marked| marked == database) {
            return Ok(());
        }
        if logs.exists() {
            fs::remove_dir_all(&logs).map_err(|cause| unusable(&logs, cause))?;
        }
        fs::write(&mark, database).map_err(|cause| unusable(&mark, cause))
    }

    /// What a watchdog is given.
    pub fn own(&self) -> &Path {
        &self.own
    }

    fn lock_with(&self, lock: fn(&File) -> std::result::Result<(), TryLockError>) -> Result<File> {
        // Over NFS, a shared lock needs a file that is open for reading.
        let file = File::options().read(true).append(true).create(true).open(self.path.join("lock"));
        let file = file.map_err(|cause| unusable(&self.path, cause))?;
        let (began, mut locked) = (Instant::now(), lock(&file));
        while matches!(locked, Err(TryLockError::WouldBlock)) && began.elapsed() < LINGERING {
            std::thread::sleep(LINGERING / 50);
            locked = lock(&file);
        }
        match locked {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(EngineError::FolderInUse(self.path.clone())),
            Err(TryLockError::Error(cause)) => Err(unusable(&self.path, cause)),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// For files that are still being written. Those that a crash leaves behind are removed later.
    pub fn incoming(&self) -> PathBuf {
        self.path.join("partial")
    }

    pub fn database(&self) -> PathBuf {
        self.path.join("jobgrid.db")
    }

    pub fn sample_database(&self) -> PathBuf {
        self.sample().join("shop.db")
    }

    pub(crate) fn sample(&self) -> PathBuf {
        self.path.join("sample")
    }

    pub fn bundle(&self, hash: &str) -> PathBuf {
        self.path.join(format!("bundles/{hash}.zip"))
    }

    /// A connection's name may be any text, so its folder is named by a hash of it.
    pub(crate) fn uploads(&self, connection: &str) -> PathBuf {
        self.path.join("uploads").join(hex::encode(&Sha256::digest(connection)[..12]))
    }

    pub fn key(&self) -> &KeySource {
        &self.key
    }

    pub fn workspaces(&self) -> PathBuf {
        self.own.join("work")
    }

    /// Those of every server that shares the folder.
    pub(crate) fn all_workspaces(&self) -> PathBuf {
        self.path.join("work")
    }

    pub(crate) fn logs(&self, installation: i64) -> PathBuf {
        self.path.join(format!("logs/{installation}"))
    }

    /// The files that no connection may open.
    pub(crate) fn fence(&self) -> Fence {
        let database = ["", "-wal", "-shm", "-journal"].map(|ending| self.path.join(format!("jobgrid.db{ending}")));
        Fence { files: database.into_iter().chain(self.key.files()).collect() }
    }
}

pub(crate) fn unusable(path: &Path, cause: io::Error) -> EngineError {
    EngineError::Folder { path: path.to_owned(), cause }
}
