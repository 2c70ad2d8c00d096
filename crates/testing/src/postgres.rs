//! A PostgreSQL server of one test's own, which the test may crash.

use std::{
    fs,
    os::unix::{fs::chown, process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

use crate::{Port, Process, Signal};

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    /// Of an empty database.
    pub url: String,
    pub process: Process,
    command: Command,
    _port: Port,
    _folder: TempDir,
}

impl Postgres {
    pub fn start() -> Option<Self> {
        Self::start_with(&[])
    }

    /// Each setting is `name=value`.
    pub fn start_with(settings: &[&str]) -> Option<Self> {
        let programs = crate::or_skip(programs(), "PostgreSQL's server is not installed")?;
        let (port, folder) = (Port::reserve(), tempfile::tempdir().expect("a folder can be made"));
        let password = format!("{:016x}", rand::random::<u64>());
        fs::write(folder.path().join("password"), &password).expect("the folder is ours");

        let mut initdb = as_owner(&programs.join("initdb"), folder.path());
        // SCRAM costs an unoptimized client dearly on each connection, and these tests reconnect all the time.
        initdb.args("-U postgres -A password --pwfile password -E UTF8 --no-locale -N data".split(' '));
        let made = initdb.output().expect("initdb runs");
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));

        let mut command = as_owner(&programs.join("postgres"), folder.path());
        command.args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-p", &port.number.to_string()]);
        command.args(settings.iter().flat_map(|&setting| ["-c", setting]));
        let url = format!("postgres://postgres:{password}@127.0.0.1:{}/postgres", port.number);
        Some(Self { url, process: ready(&mut command), command, _port: port, _folder: folder })
    }

    /// PostgreSQL's fast shutdown: it ends every session with an error.
    pub fn stop(&mut self) {
        self.process.end_with(Signal::INT);
    }

    /// PostgreSQL's immediate shutdown: all its processes die at once, and the next start recovers from the log.
    pub fn crash(&mut self) {
        self.process.end_with(Signal::QUIT);
    }

    /// Crashes it if it still runs, and starts it on the same port and data.
    pub fn restart(&mut self) {
        self.crash();
        self.process = ready(&mut self.command);
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}

/// On `PATH`, or where Debian keeps them.
fn programs() -> Option<PathBuf> {
    let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|it| it.path().join("bin"));
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path).chain(debian).find(|folder| folder.join("initdb").exists())
}

fn as_owner(program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_clear();
    if rustix::process::geteuid().is_root() {
        chown(folder, Some(NOBODY), Some(NOBODY)).expect("root may give a folder away");
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

fn ready(command: &mut Command) -> Process {
    let process = Process::spawn(command).expect("postgres runs");
    process.wait_for("ready to accept connections");
    process
}
