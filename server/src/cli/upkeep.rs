//! `jobgrid backup`, `restore` and `key`.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use clap::{Args, Subcommand};
use jobgrid_engine::{DataFolder, Key, KeySource, Rotation, rotate_key};

use super::{Ending, Exit, print, stop_signal};
use crate::{
    backup::{self, RestoreOptions},
    installation::Storage,
};

#[derive(Args)]
pub(super) struct BackupArguments {
    /// The file to write; an earlier backup of that name is replaced
    file: PathBuf,
    /// Put the encryption key in too. Whoever gets the file can then read every connection and secret
    #[arg(long)]
    with_key: bool,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Args)]
pub(super) struct RestoreArguments {
    /// A file that `jobgrid backup` made
    file: PathBuf,
    #[command(flatten)]
    options: RestoreOptions,
    #[command(flatten)]
    storage: Storage,
}

#[derive(Subcommand)]
pub(super) enum KeyCommand {
    /// Print a new key, for JOBGRID_KEY or a --key-file
    Generate,
    /// Encrypt the connections and secrets with a new key, while no server runs
    Rotate {
        /// The new key's file, which is made if it is missing [default: replace the data folder's key]
        #[arg(long, value_name = "FILE")]
        to: Option<PathBuf>,
        #[command(flatten)]
        storage: Storage,
    },
}

pub(super) async fn back_up(BackupArguments { file, with_key, storage }: BackupArguments) -> Ending {
    let taken = unless_stopped(backup::take(&storage, &file, with_key)).await?;
    print(format_args!("Backed up {} to {}", taken.size, file.display()));
    match taken.key {
        None => {}
        Some((id, _)) if with_key => {
            print(format_args!("It holds the encryption key {id}, so guard it like a password."))
        }
        Some((id, Some(place))) => print(format_args!(
            "It does not hold the encryption key, and its connections and secrets can't be restored without that.\n\
             Keep a copy of the key {place} (key {id}) somewhere else, or back up --with-key."
        )),
        Some((id, None)) => eprintln!(
            "warning: the backup's connections and secrets need the encryption key {id}, which is not in it and was \
             not found here; make sure that you have a copy"
        ),
    }
    Ok(Exit::Success)
}

pub(super) async fn restore(RestoreArguments { file, options, storage }: RestoreArguments) -> Ending {
    let restored = unless_stopped(backup::restore(&storage, &file, &options)).await?;
    print(format_args!("Restored {}, as they were at {}", restored.size, restored.taken_at.format("%F %T UTC")));
    if restored.unfinished_runs > 0 {
        let fate = if options.cancel_unfinished { "are cancelled" } else { "carry on" };
        print(format_args!("Unfinished runs: {}. They {fate} when a server starts.", restored.unfinished_runs));
    }
    if let Some(retired) = restored.retired {
        let retired = retired.display();
        print(format_args!(
            "The old SQLite database is now {retired}. Give --database-url to every command, backups too."
        ));
    }
    if options.without_secrets {
        print("Connections and secrets were left out. Add them again under their old names.");
    }
    if let Some(place @ (KeySource::File(_) | KeySource::Variable)) = restored.key {
        print(format_args!("Start the server with the same encryption key {place}."));
    }
    Ok(Exit::Success)
}

pub(super) async fn key(command: KeyCommand) -> Ending {
    match command {
        KeyCommand::Generate => print(Key::generate()),
        KeyCommand::Rotate { to, storage } => {
            let Rotation { old_id, new_id, values, retired } = rotate(&storage, to.as_deref()).await?;
            print(format_args!("Key {new_id} has replaced key {old_id}. Values encrypted anew: {values}"));
            if let Some(to) = to {
                print(format_args!("Give every server the key in {}, by --key-file or JOBGRID_KEY.", to.display()));
            } else if storage.database_url.is_some() {
                print(format_args!("Give any other server the key in {}.", KeySource::own(&storage.data)));
            }
            let kept = retired.map(|path| format!(", which is now {}", path.display())).unwrap_or_default();
            print(format_args!("Keep a copy of the new key. Earlier backups need the old one{kept}."));
        }
    }
    Ok(Exit::Success)
}

async fn rotate(storage: &Storage, to: Option<&Path>) -> Result<Rotation> {
    let has_data = storage.database_url.is_some() || storage.data.join(backup::DATABASE).exists();
    ensure!(has_data, "there is no Jobgrid data in {}; give the server's own --data", storage.data.display());
    let folder = DataFolder::open(&storage.data)?.with_key(storage.key_file.as_deref())?;
    let _lock = folder.lock().map_err(|error| match error {
        jobgrid_engine::EngineError::FolderInUse(_) => anyhow!("a server is running on this data; stop it first"),
        other => other.into(),
    })?;
    let store = storage.open_store_with_key(folder.key()).await?.lock_for_server().await?;
    let rotation = rotate_key(&store, folder.key(), to).await;
    store.close().await;
    Ok(rotation?)
}

/// Dropping the work removes its temporary files, which dying of the signal would not.
async fn unless_stopped<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let stop = stop_signal()?;
    tokio::select! {
        done = work => done,
        () = stop => Err(anyhow!("stopped before the end")),
    }
}
