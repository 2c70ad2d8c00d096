//! A zip's entries, each with a place that is certain to be inside the work folder.

use std::{
    collections::HashMap,
    fmt::Display,
    io::Read,
    path::{Component, Path, PathBuf},
};

use jobgrid_model::limits::{BUNDLE_ENTRIES, UNPACKED_BUNDLE_BYTES};

use super::{Archive, too_large};
use crate::{outcome::shorten, script::OUTPUT_FILE};

const LONGEST_NAME: usize = 255;
const LONGEST_PATH: usize = 1_000;

pub(super) struct Contents {
    pub entries: Vec<Entry>,
    /// The one folder that held everything, and that the paths now leave out.
    pub top: Option<String>,
}

pub(super) struct Entry {
    pub index: usize,
    /// As the zip has it.
    name: String,
    pub path: PathBuf,
    pub what: What,
}

pub(super) enum What {
    Folder,
    File { is_executable: bool },
    Link(PathBuf),
}

impl Contents {
    pub fn of(archive: &mut Archive) -> Result<Self, String> {
        if archive.len() > BUNDLE_ENTRIES {
            return Err(format!("the zip is over the limit of {BUNDLE_ENTRIES} files and folders"));
        }
        let mut room = UNPACKED_BUNDLE_BYTES;
        let entries = (0..archive.len()).map(|index| Entry::read(archive, index, &mut room));
        let mut entries = entries.collect::<Result<Vec<_>, _>>()?;
        // macOS adds these beside the folder that is zipped.
        entries.retain(|entry| !(entry.path.starts_with("__MACOSX") || entry.path.ends_with(".DS_Store")));
        entries.retain(|entry| entry.path.file_name().is_some());
        let top = top_folder(&entries);
        for entry in &mut entries {
            entry.path = entry.path.iter().skip(top.iter().len()).collect();
        }
        let by_path: HashMap<_, _> = entries.iter().map(|entry| (entry.path.as_path(), entry)).collect();
        entries.iter().try_for_each(|entry| entry.check(&by_path).map_err(|reason| entry.explain(reason)))?;
        Ok(Self { entries, top })
    }
}

fn top_folder(entries: &[Entry]) -> Option<String> {
    let top = entries.first()?.path.iter().next()?;
    let is_inside =
        |entry: &Entry| entry.path.starts_with(top) && (entry.path != top || matches!(entry.what, What::Folder));
    entries.iter().all(is_inside).then(|| top.to_string_lossy().into_owned())
}

impl Entry {
    fn read(archive: &mut Archive, index: usize, room: &mut u64) -> Result<Self, String> {
        let damaged = |error| format!("the zip is damaged ({error}); zip it again");
        let file = archive.by_index_raw(index).map_err(damaged)?;
        let name = file.name().map_err(damaged)?.into_owned();
        // Some programs on Windows write backslashes.
        let written = name.replace('\\', "/");
        let parts: Vec<_> = written.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let is_executable = file.unix_mode().is_some_and(|mode| mode & 0o111 != 0);
        let what = if written.ends_with('/') { What::Folder } else { What::File { is_executable } };
        let mut entry = Self { index, name, path: parts.iter().collect(), what };
        if written.starts_with('/') || parts.contains(&"..") || parts.first().is_some_and(|first| first.ends_with(':'))
        {
            return Err(entry.explain("it would land outside the work folder; zip the files from inside their folder"));
        } else if written.len() > LONGEST_PATH
            || parts.iter().any(|part| part.len() > LONGEST_NAME || part.contains('\0'))
        {
            return Err(entry.explain("no file can have this name; shorten or correct it"));
        } else if file.encrypted() {
            return Err(entry.explain("it has a password; zip it again without one"));
        }
        *room = room.checked_sub(file.size()).ok_or_else(|| entry.explain(too_large()))?;
        if file.is_symlink() {
            drop(file);
            let mut target = String::new();
            let link = archive.by_index(index).map_err(|error| entry.explain(error))?;
            link.take(LONGEST_PATH as u64 + 1).read_to_string(&mut target).map_err(|error| entry.explain(error))?;
            entry.what = What::Link(target.into());
        }
        Ok(entry)
    }

    fn check(&self, by_path: &HashMap<&Path, &Self>) -> Result<(), String> {
        let clashes = |other: &&&Self| match (&self.what, &other.what) {
            _ if other.index == self.index => false,
            (_, What::Folder) => other.path == self.path && !matches!(self.what, What::Folder),
            _ => true,
        };
        if let Some(other) = self.path.ancestors().filter_map(|path| by_path.get(path)).find(clashes) {
            return Err(format!("`{}` is in its way; leave one of them out", other.name));
        }
        match &self.what {
            _ if self.path.starts_with(OUTPUT_FILE) => {
                Err("this name is kept for the outputs; leave it out".to_owned())
            }
            What::Link(target) if !stays_inside(&self.path, target) => {
                Err(format!("it links to `{}`, outside the bundle; zip the file itself", target.display()))
            }
            _ => Ok(()),
        }
    }

    pub fn explain(&self, reason: impl Display) -> String {
        format!("the zip's entry `{}` is refused: {reason}", shorten(&self.name, 200))
    }
}

/// A `..` after a name could climb out of another link, so all of them must come first.
fn stays_inside(link: &Path, target: &Path) -> bool {
    let parts = || target.components().filter(|part| *part != Component::CurDir);
    let climbs = parts().take_while(|part| *part == Component::ParentDir).count();
    (1..=LONGEST_PATH).contains(&target.as_os_str().len())
        && climbs < link.iter().count()
        && parts().skip(climbs).all(|part| matches!(part, Component::Normal(_)))
}
