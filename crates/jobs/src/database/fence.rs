//! Keeps connections away from Jobgrid's own files.

use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The files that no connection may open: Jobgrid's database, its `-wal` and `-shm`, and its key.
#[derive(Clone, Debug, Default)]
pub struct Fence {
    pub files: Vec<PathBuf>,
}

impl Fence {
    pub(crate) fn check(&self, path: &Path) -> Result<(), String> {
        if self.forbids(path) {
            return Err("this file is Jobgrid's own, and no connection may open it; use another".to_owned());
        }
        Ok(())
    }

    /// Nothing is opened here: closing a file would drop the locks that the store holds on it.
    pub(crate) fn forbids(&self, path: &Path) -> bool {
        let identity = |path: &Path| fs::metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()));
        let resolved = resolve(path);
        let found = identity(&resolved);
        self.files.iter().any(|file| {
            let own = resolve(file);
            (found.is_some() && found == identity(file)) || resolved == own || resolved == journal_of(own)
        })
    }
}

/// SQLite would play a file of this name back into the database.
fn journal_of(mut database: PathBuf) -> PathBuf {
    database.as_mut_os_string().push("-journal");
    database
}

/// Follows links and `..` as SQLite does, which is also through what doesn't exist.
fn resolve(path: &Path) -> PathBuf {
    let mut links = MOST_LINKS;
    follow(PathBuf::new(), &std::path::absolute(path).unwrap_or_else(|_| path.to_owned()), &mut links)
}

fn follow(mut resolved: PathBuf, path: &Path, links: &mut usize) -> PathBuf {
    for part in path {
        if part == ".." {
            resolved.pop();
            continue;
        }
        resolved.push(part);
        if *links > 0
            && let Ok(target) = fs::read_link(&resolved)
        {
            *links -= 1;
            resolved.pop();
            resolved = follow(resolved, &target, links);
        }
    }
    resolved
}
