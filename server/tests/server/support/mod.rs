//! A server of its own for each test, with one user of each role.

mod caller;
mod clock;
mod worker;

use std::{
    io::{BufRead, BufReader, Write},
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    time::Duration,
};

pub use caller::Caller;
pub use clock::{FakeTime, StoppedClock};
use jobgrid_testing::{Port, Process, Signal};
use tempfile::TempDir;
pub use worker::Worker;

pub const PASSWORD: &str = "correct horse";
/// How long a test waits for something that should happen at once.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub struct Jobgrid {
    process: Option<Process>,
    pub folder: TempDir,
    /// The environment of its next start.
    pub variables: Vec<(&'static str, String)>,
    /// A command that starts the server, such as `unshare`.
    pub launcher: Vec<String>,
    /// It is the same after a restart.
    port: Port,
    /// Follow `serve` and the other commands that open the data.
    storage: Vec<String>,
    pub url: String,
    pub setup_link: Option<String>,
    tokens: Vec<(&'static str, String)>,
}

impl Jobgrid {
    pub fn start() -> Self {
        Self::start_with(None, &[])
    }

    pub fn start_with(database_url: Option<String>, flags: &[&str]) -> Self {
        let mut jobgrid = Self::with_users(database_url);
        jobgrid.serve(flags);
        jobgrid
    }

    /// Not yet serving.
    pub fn with_users(database_url: Option<String>) -> Self {
        let mut jobgrid = Self::without_users(database_url);
        for name in ["admin", "author", "viewer"] {
            succeeded(&jobgrid.local(&["user", "add", name, "--role", name, "--password-stdin"], PASSWORD));
            jobgrid.tokens.push((name, succeeded(&jobgrid.local(&["token", "create", name], "")).trim().to_owned()));
        }
        jobgrid
    }

    /// Not yet serving.
    pub fn without_users(database_url: Option<String>) -> Self {
        let storage = database_url.into_iter().flat_map(|url| ["--database-url".to_owned(), url]).collect();
        let (folder, variables, tokens) = (tempfile::tempdir().unwrap(), Vec::new(), Vec::new());
        let (launcher, port, url) = (Vec::new(), Port::reserve(), String::new());
        Self { process: None, folder, variables, launcher, port, storage, url, setup_link: None, tokens }
    }

    /// As on another machine: the same PostgreSQL database and users, and a folder of its own with a copy of the key.
    /// Not yet serving.
    pub fn second_server(&self) -> Self {
        let mut second = Self::without_users(self.storage.last().cloned());
        std::fs::create_dir(second.path("jobgrid-data")).unwrap();
        std::fs::copy(self.path("jobgrid-data/key"), second.path("jobgrid-data/key")).unwrap();
        (second.tokens, second.variables) = (self.tokens.clone(), self.variables.clone());
        second
    }

    /// Its next commands reach the database at this URL, such as a relay's.
    pub fn reach_database_at(&mut self, url: &str) {
        self.storage[1] = url.to_owned();
    }

    pub fn serve(&mut self, flags: &[&str]) {
        let mut command = launched_binary(&self.launcher, self.folder.path());
        command.env("JOBGRID_LISTEN", format!("127.0.0.1:{}", self.port.number));
        command.envs(self.variables.clone()).args(&self.storage).args(flags);
        let process = self.process.insert(Process::spawn(command.stdout(Stdio::piped())).unwrap());
        let lines = BufReader::new(process.stdout().unwrap()).lines().map_while(Result::ok);
        let mut links = lines.map(|line| line.rsplit(' ').next().unwrap().to_owned());
        self.url = links.next().expect("the server starts");
        self.setup_link = if self.tokens.is_empty() { links.next() } else { None };
        std::thread::spawn(move || links.for_each(drop));
    }

    /// The latest, which may have ended.
    pub fn process(&mut self) -> &mut Process {
        self.process.as_mut().unwrap()
    }

    /// As `kill -9` would.
    pub fn crash(&mut self) {
        self.process().end_with(Signal::KILL);
    }

    pub fn stop(&mut self) {
        if let Some(process) = &mut self.process {
            process.end_with(Signal::TERM);
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn nobody(&self) -> Caller {
        Caller::new(&self.url, &[])
    }

    pub fn user(&self, name: &str) -> Caller {
        Caller::new(&self.url, &[("authorization", &format!("Bearer {}", self.token(name)))])
    }

    pub fn admin(&self) -> Caller {
        self.user("admin")
    }

    fn token(&self, name: &str) -> &str {
        &self.tokens.iter().find(|(user, _)| *user == name).unwrap().1
    }

    /// A command that opens this server's data.
    pub fn local(&self, arguments: &[&str], input: &str) -> Output {
        run(binary(self.folder.path()).args(arguments).args(&self.storage), input)
    }

    /// A command that calls this server as a user.
    pub fn remote(&self, user: &str, arguments: &[&str], input: &str) -> Output {
        let variables = [("JOBGRID_URL", self.url.as_str()), ("JOBGRID_TOKEN", self.token(user))];
        run(binary(self.folder.path()).args(arguments).envs(variables), input)
    }

    /// A script that notes its process ID in the file `NAME.pids`, and then runs until `open(name)`.
    pub fn gate(&self, name: &str) -> String {
        let path = self.path(name).display().to_string();
        format!("'echo $$ >> {path}.pids; until [ -e {path} ] || [ ! -e {path}.pids ]; do sleep 0.02; done'")
    }

    pub fn open(&self, gate: &str) {
        std::fs::write(self.path(gate), "").unwrap();
    }

    /// Waits until that many scripts have reached the gate, and gives their process IDs.
    pub async fn arrivals(&self, gate: &str, count: usize) -> Vec<String> {
        eventually(async || Some(self.lines(&format!("{gate}.pids"))).filter(|pids| pids.len() >= count)).await
    }

    pub fn lines(&self, file: &str) -> Vec<String> {
        std::fs::read_to_string(self.path(file)).unwrap_or_default().lines().map(Into::into).collect()
    }
}

impl Drop for Jobgrid {
    fn drop(&mut self) {
        self.stop();
    }
}

pub fn binary(folder: &Path) -> Command {
    launched_binary(&[], folder)
}

fn launched_binary(launcher: &[String], folder: &Path) -> Command {
    let words = [launcher, &[std::env::var("JOBGRID_BIN").unwrap_or(env!("CARGO_BIN_EXE_jobgrid").into())]].concat();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command.current_dir(folder).env_clear().env("PATH", std::env::var("PATH").unwrap());
    command.env("JOBGRID_GRACE", "0s");
    command
}

pub fn run(command: &mut Command, input: &str) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
    child.wait_with_output().unwrap()
}

/// The standard output of a command that must have succeeded.
#[track_caller]
pub fn succeeded(output: &Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout.clone()).unwrap()
}

/// The standard error of a command that must have exited with `code`.
#[track_caller]
pub fn exited(output: &Output, code: i32) -> String {
    let errors = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(code), "{errors}");
    errors
}

/// For what gives no signal to wait on, such as a script reaching a line.
pub async fn eventually<T>(probe: impl AsyncFn() -> Option<T>) -> T {
    let polling = async {
        loop {
            if let Some(found) = probe().await {
                return found;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(PATIENCE, polling).await.expect("it happens in time")
}

pub fn is_alive(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid]).output().unwrap().stdout;
    state.trim_ascii().first().is_some_and(|&letter| letter != b'Z')
}

/// A code bundle of these names and contents.
pub fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
