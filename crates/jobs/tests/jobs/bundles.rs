//! Code bundles.

use std::{
    fs::{self, File},
    io::Write,
    path::PathBuf,
};

use jobgrid_jobs::{Job, Outcome, check_bundle};
use jobgrid_model::limits::BUNDLE_BYTES;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::support::{Attempt, failed, script, succeeded};

/// A name that ends in `*` is executable, and one that ends in `@` is a link.
fn zip(attempt: &Attempt, entries: &[(&str, &str)]) -> PathBuf {
    let path = attempt.path("bundle.zip");
    let (mut zip, options) = (ZipWriter::new(File::create(&path).unwrap()), SimpleFileOptions::default());
    for (name, text) in entries {
        if let Some(name) = name.strip_suffix('@') {
            zip.add_symlink(name, text, options).unwrap();
        } else {
            let mode = if name.ends_with('*') { 0o4755 } else { 0o444 };
            zip.start_file(name.trim_end_matches('*'), options.unix_permissions(mode)).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap();
    path
}

async fn run(attempt: &Attempt, command: &str) -> Outcome {
    jobgrid_jobs::run(&script(command), Job { bundle: Some(attempt.path("bundle.zip")), ..attempt.job("1") }).await
}

#[tokio::test]
async fn each_attempt_gets_fresh_files_with_their_executable_bits() {
    let attempt = Attempt::new();
    let entries =
        [("run*", "cat bin/data; echo changed > lib/data"), ("lib\\data", "fresh"), ("bin/data@", "../lib/data")];
    assert_eq!(check_bundle(&zip(&attempt, &entries)), Ok(2));
    for _ in 0..2 {
        let command = "test ! -x lib/data && test ! -u run && echo read=$(./run) > $JOBGRID_OUTPUT";
        assert_eq!(succeeded(run(&attempt, command).await)["read"], "fresh");
    }
    assert_eq!(fs::read_dir(attempt.path("work")).unwrap().count(), 0);
}

#[tokio::test]
async fn one_top_folder_may_be_named_or_not() {
    let attempt = Attempt::new();
    zip(&attempt, &[("tools/run.sh", "#!/bin/sh\ntest -f data"), ("tools/data", ""), ("__MACOSX/tools/._data", "")]);
    for command in ["./run.sh", "tools/run.sh", "cd tools && sh run.sh", "test \"$(ls | xargs)\" = 'data run.sh'"] {
        succeeded(run(&attempt, command).await);
    }
}

#[tokio::test]
async fn a3_an_entry_that_leads_outside_is_refused_by_name() {
    let attempt = Attempt::new();
    let absolute = attempt.path("outside.txt").display().to_string();
    let cases: [&[(&str, &str)]; 8] = [
        &[("../outside.txt", "")],
        &[("a\\..\\..\\outside.txt", "")],
        &[(&absolute, "")],
        &[("up@", "..")],
        &[("far@", &absolute)],
        &[("up@", "here/.."), ("here@", ".")],
        &[("here/outside.txt", ""), ("here@", ".")],
        &[("./first", "")],
    ];
    for entries in cases {
        let error = check_bundle(&zip(&attempt, &[entries, &[("first", "")]].concat())).unwrap_err();
        let name = format!("`{}`", entries[0].0.trim_end_matches('@'));
        assert!(error.contains(&name), "{error}");
        failed(&run(&attempt, "true").await, &name);
        assert_eq!(fs::read_dir(attempt.path("work")).unwrap().count(), 0);
        assert!(!attempt.path("outside.txt").exists());
    }
    let top = zip(&attempt, &[("top/file", ""), ("top/up@", "..")]);
    assert!(check_bundle(&top).unwrap_err().contains("`top/up`"));
}

#[test]
fn sizes_are_limited_and_not_believed() {
    let attempt = Attempt::new();
    let path = zip(&attempt, &[("big", &"0".repeat(100_000))]);
    let honest = fs::read(&path).unwrap();
    let size = honest.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap() + 24;
    for (stated, reason) in [(1_000_000_001_u32, "1 GB unpacked"), (10, "`big`")] {
        fs::write(&path, [&honest[..size], &stated.to_le_bytes(), &honest[size + 4..]].concat()).unwrap();
        assert!(check_bundle(&path).unwrap_err().contains(reason), "{stated}");
    }
    fs::write(&path, &honest[..honest.len() / 2]).unwrap();
    assert!(check_bundle(&path).unwrap_err().contains("not a zip"));
    File::create(&path).unwrap().set_len(BUNDLE_BYTES + 1).unwrap();
    assert!(check_bundle(&path).unwrap_err().contains("200 MB"));
    assert!(check_bundle(&zip(&attempt, &[])).unwrap_err().contains("no files"));
}
