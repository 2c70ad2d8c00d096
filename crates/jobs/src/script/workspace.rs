//! An attempt's work folder, and the file in it that takes the command's outputs.

use std::{
    fs::{self, DirBuilder, File, Permissions},
    io::{self, Read},
    os::unix::fs::{DirBuilderExt, PermissionsExt},
    path::{Path, PathBuf},
};

use jobgrid_model::{Values, limits::OUTPUT_BYTES};

use crate::outcome::outputs_too_large;

pub(crate) const OUTPUT_FILE: &str = ".jobgrid-output";
pub(super) const OUTPUT_VARIABLE: &str = "JOBGRID_OUTPUT";

pub(super) fn output_file(workspace: &Path) -> PathBuf {
    workspace.join(OUTPUT_FILE)
}

pub(super) fn create(workspace: &Path) -> Result<(), String> {
    let created = DirBuilder::new().mode(0o700).create(workspace);
    created.map_err(|error| format!("the work folder {} can't be created: {error}", workspace.display()))
}

/// Reads the outputs and removes the folder.
pub(super) async fn take_outputs(workspace: &Path) -> Result<Values, String> {
    // Most commands leave it empty, and then one call both finds that out and tidies up.
    if fs::remove_dir(workspace).is_ok() {
        return Ok(Values::new());
    }
    let workspace = workspace.to_owned();
    super::blocking(move || {
        let written = read(&output_file(&workspace));
        remove(&workspace);
        parse(&written.map_err(|error| format!("${OUTPUT_VARIABLE} can't be read: {error}"))?)
    })
    .await
}

pub(super) fn remove(workspace: &Path) {
    let removed = fs::remove_dir_all(workspace).or_else(|_| {
        make_writable(workspace);
        fs::remove_dir_all(workspace)
    });
    if let Err(error) = removed
        && error.kind() != io::ErrorKind::NotFound
    {
        tracing::warn!("the work folder {} can't be removed: {error}", workspace.display());
    }
}

/// Some package managers leave read-only folders.
fn make_writable(path: &Path) {
    if path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        fs::set_permissions(path, Permissions::from_mode(0o700)).ok();
        fs::read_dir(path).into_iter().flatten().flatten().for_each(|entry| make_writable(&entry.path()));
    }
}

fn read(file: &Path) -> io::Result<Vec<u8>> {
    let mut written = Vec::new();
    if file.try_exists()? {
        // Opening a named pipe would wait forever.
        if !file.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        File::open(file)?.take(OUTPUT_BYTES as u64 + 1).read_to_end(&mut written)?;
    }
    Ok(written)
}

fn parse(written: &[u8]) -> Result<Values, String> {
    if written.len() > OUTPUT_BYTES {
        return Err(outputs_too_large());
    }
    let text =
        str::from_utf8(written).map_err(|_| format!("${OUTPUT_VARIABLE} holds bytes that are not UTF-8 text"))?;
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    let parse_line = |(number, line): (usize, &str)| match line.split_once('=') {
        Some(("exit_code", _)) => {
            Err(format!("line {number} of ${OUTPUT_VARIABLE} sets `exit_code`; use another name"))
        }
        Some((name, value)) if is_name(name) => Ok((name.to_owned(), value.into())),
        _ => Err(format!("line {number} of ${OUTPUT_VARIABLE} must read NAME=VALUE, but it is `{line}`")),
    };
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).map(parse_line).collect()
}
