//! Bringing a backup back into an empty database. All of it arrives, or nothing.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use anyhow::{Result, bail, ensure};
use jobgrid_engine::{DataFolder, KEPT_FOLDERS, Key, KeyError, KeySource};
use jobgrid_model::Timestamp;
use jobgrid_store::{Location, Restoration, SEALED_COLUMNS, Snapshot, StartedAttempts};

use super::{
    Size,
    files::{self, DATABASE, Walk},
    format::{Header, Reader, Record},
    key_source,
};
use crate::installation::Storage;

#[derive(clap::Args)]
pub struct RestoreOptions {
    /// Cancel the runs and backfills that were unfinished, since they may have gone on after the backup
    #[arg(long)]
    pub cancel_unfinished: bool,
    /// Leave out the connections and secrets, for when their key is lost
    #[arg(long)]
    pub without_secrets: bool,
}

pub struct Restored {
    pub size: Size,
    pub taken_at: Timestamp,
    pub unfinished_runs: usize,
    /// Where the key is that its server needs.
    pub key: Option<KeySource>,
    /// The new name of the SQLite database that PostgreSQL has taken over from.
    pub retired: Option<PathBuf>,
}

pub async fn restore(storage: &Storage, file: &Path, options: &RestoreOptions) -> Result<Restored> {
    let (mut reader, header) = Reader::open(file)?;
    let source = key_source(storage)?;
    let needed = header.key_id.as_deref().filter(|_| !options.without_secrets);
    let key_to_save = needed.map(|id| check_key(&header, id, &source, file)).transpose()?.flatten();

    let folder = DataFolder::open(&storage.data)?;
    let _lock = folder.lock()?;
    // Among the work folders, which a server clears out if this is killed.
    let stage = tempfile::tempdir_in(folder.workspaces())?;
    let (location, files_go_to) = match &storage.database_url {
        Some(url) => (Location::Postgres(url.clone()), None),
        None => {
            refuse_occupied(&storage.data)?;
            (Location::Sqlite(stage.path().join(DATABASE)), Some(stage.path()))
        }
    };
    let mut restoration = Restoration::begin(&location, header.schema).await?;
    let after_tables = load_tables(&mut reader, &mut restoration, options).await?;
    let attempts = restoration.started_attempts().await?;
    refuse_later_logs(&storage.data, &attempts)?;
    load_files(&mut reader, after_tables, &mut restoration, files_go_to).await?;
    if options.cancel_unfinished {
        restoration.cancel_unfinished("it was unfinished in the backup that was restored").await?;
    }
    if let (Some(key), KeySource::Own(path) | KeySource::File(path)) = (key_to_save, &source) {
        key.save(path)?;
    }
    restoration.finish(format!("Taken at {}", header.taken_at.format("%F %T UTC"))).await?;
    let retired = match files_go_to {
        Some(stage) => move_in(stage, &storage.data).map(|()| None)?,
        None => retire_sqlite(&storage.data, attempts.installation).await?,
    };
    let (taken_at, unfinished_runs) = (header.taken_at, attempts.unfinished_runs());
    Ok(Restored { size: reader.size, taken_at, unfinished_runs, key: needed.map(|_| source), retired })
}

/// Gives the key if only the backup has it.
fn check_key(header: &Header, id: &str, source: &KeySource, file: &Path) -> Result<Option<Key>> {
    match (Key::find(source, id), &header.key) {
        (Ok(_), _) => Ok(None),
        (Err(KeyError::Missing { .. }), Some(key)) => {
            Ok(Some(Key::parse(key.as_bytes(), format!("in {}", file.display()))?))
        }
        (Err(error), Some(_)) => bail!("{error}. The backup holds that key, and saves it if there is none"),
        (Err(error), None) => bail!("{error}. If that key is lost, --without-secrets restores everything else"),
    }
}

fn refuse_occupied(data: &Path) -> Result<()> {
    for name in [DATABASE, "jobgrid.db-wal"].into_iter().chain(KEPT_FOLDERS) {
        ensure!(
            Walk::below(data.join(name)).next_file()?.is_none(),
            "the data folder {} already holds a Jobgrid's data ({name}), and a restore replaces nothing; give it a new \
             --data, or move that folder away",
            data.display()
        );
    }
    Ok(())
}

/// For a move to PostgreSQL that keeps its data folder.
fn refuse_later_logs(data: &Path, attempts: &StartedAttempts) -> Result<()> {
    let mut walk = Walk::kept_files(data, attempts.installation);
    while let Some(file) = walk.next_file()? {
        ensure!(
            !files::is_later_log(data, &file, attempts),
            "the data folder {} has logs of steps that ran after this backup, which new runs would show as theirs; \
             restore a newer backup, or give a new --data",
            data.display()
        );
    }
    Ok(())
}

/// Gives the record that follows them.
async fn load_tables(reader: &mut Reader, restoration: &mut Restoration, options: &RestoreOptions) -> Result<Record> {
    let mut record = reader.record()?;
    while let Record::Table(head) = record {
        let is_wanted = !options.without_secrets || SEALED_COLUMNS.iter().all(|(table, _)| *table != head.name);
        let mut table = restoration.table(head)?;
        record = loop {
            match reader.record()? {
                Record::Row(row) if is_wanted => table.add(row).await?,
                Record::Row(_) => {}
                other => break other,
            }
        };
        table.finish().await?;
    }
    restoration.end_tables().await?;
    Ok(record)
}

/// Into `folder`, or without one into the database.
async fn load_files(
    reader: &mut Reader,
    mut record: Record,
    restoration: &mut Restoration,
    folder: Option<&Path>,
) -> Result<()> {
    loop {
        match record {
            Record::End => return Ok(()),
            Record::Chunk(chunk, count) if files::is_kept(&chunk) => {
                let bytes = reader.bytes(count)?;
                match folder {
                    Some(folder) => files::write(folder, &chunk, &bytes)?,
                    None => restoration.add_chunk(chunk, bytes).await?,
                }
            }
            _ => return Err(reader.damaged("it holds something that is not a log, a bundle or an upload")),
        }
        tokio::task::coop::consume_budget().await;
        record = reader.record()?;
    }
}

/// The database comes last, so that no server finds it without its files.
fn move_in(stage: &Path, data: &Path) -> Result<()> {
    for name in KEPT_FOLDERS.into_iter().filter(|name| stage.join(name).exists()) {
        // It may be there with empty folders in it.
        fs::remove_dir_all(data.join(name)).ok();
        fs::rename(stage.join(name), data.join(name))?;
    }
    refuse_existing(&data.join(DATABASE))?;
    fs::rename(stage.join(DATABASE), data.join(DATABASE))?;
    Ok(File::open(data)?.sync_all()?)
}

/// After a move, a backup, a rotation or a server that lacks `--database-url` must not quietly use the old data.
async fn retire_sqlite(data: &Path, installation: i64) -> Result<Option<PathBuf>> {
    if !holds_sqlite_of(data, installation).await {
        return Ok(None);
    }
    let database = data.join(DATABASE);
    let retired = database.with_added_extension(format!("moved-{}", chrono::Utc::now().timestamp()));
    fs::rename(database, &retired)?;
    Ok(Some(retired))
}

/// Whether the data folder has this installation's SQLite database, and so the only copies of that one's logs.
pub(crate) async fn holds_sqlite_of(data: &Path, installation: i64) -> bool {
    let Ok(mut old) = Snapshot::open(&Location::Sqlite(data.join(DATABASE))).await else { return false };
    let is_same = old.started_attempts().await.is_ok_and(|old| old.installation == installation);
    // As the last connection, it also folds the write-ahead log into the file.
    old.close().await;
    is_same
}

/// Commands such as `user add` make a database without taking the folder's lock.
fn refuse_existing(database: &Path) -> Result<()> {
    ensure!(!database.exists(), "{} was made during the restore; restore into a new --data", database.display());
    Ok(())
}
