//! What the benchmarks share: a server to measure, and timing.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub mod beside_make;
pub mod data_jobs;
pub mod load;
pub mod postgres;

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use jobgrid::cli::Http;
use jobgrid_client::{Client, Transport};
use jobgrid_model::{
    JobType, Status, Step, Workflow,
    api::{Publish, RunQuery, StartRun},
};
use serde_json::Value;
use tempfile::TempDir;

/// A Jobgrid with its defaults, in a temporary folder.
pub struct Server {
    process: Child,
    pub folder: TempDir,
    pub url: String,
    pub token: String,
    /// From launch until it answered.
    pub ready_after: Duration,
}

impl Server {
    pub async fn start(flags: &[&str]) -> Result<Self> {
        Self::start_with(flags, &[]).await
    }

    /// With the flags that the benchmark was given.
    pub async fn start_with_our_flags() -> Result<Self> {
        Self::start(&arguments().iter().map(String::as_str).collect::<Vec<_>>()).await
    }

    /// `flags` say where the data is, and go to the other commands too.
    pub async fn start_with(flags: &[&str], serve_flags: &[&str]) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let launched = Instant::now();
        let (process, url) = launch(&folder, &[flags, serve_flags].concat())?;
        let mut server = Self { process, folder, url, token: String::new(), ready_after: Duration::ZERO };
        ensure!(server.client()?.me().await.is_err_and(|error| error.status == 401));
        server.ready_after = launched.elapsed();

        let mut add_user = jobgrid(&server.folder);
        add_user.args(["user", "add", "admin", "--role", "admin", "--password-stdin"]).args(flags);
        let mut add_user = add_user.stdin(Stdio::piped()).stdout(Stdio::null()).spawn()?;
        add_user.stdin.take().context("no input")?.write_all(b"a benchmark's password")?;
        ensure!(add_user.wait()?.success());
        let token = jobgrid(&server.folder).args(["token", "create", "admin"]).args(flags).output()?.stdout;
        server.token = String::from_utf8(token)?.trim().to_owned();
        Ok(server)
    }

    /// Kills it, and starts another on its data.
    pub async fn restart(&mut self, flags: &[&str]) -> Result<()> {
        self.process.kill()?;
        self.process.wait()?;
        let launched = Instant::now();
        (self.process, self.url) = launch(&self.folder, flags)?;
        self.client()?.me().await?;
        self.ready_after = launched.elapsed();
        Ok(())
    }

    pub fn http(&self) -> Result<Http> {
        let authorization = (http::header::AUTHORIZATION, format!("Bearer {}", self.token).parse()?);
        Http::new(self.url.parse()?, [authorization].into_iter().collect())
    }

    pub fn client(&self) -> Result<Client> {
        self.http().map(Client::new)
    }

    /// The command line, set up to call this server.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = jobgrid(&self.folder);
        command.args(arguments).env("JOBGRID_URL", &self.url).env("JOBGRID_TOKEN", &self.token);
        command
    }

    pub fn add_connection(&self, name: &str, url: &str) -> Result<()> {
        succeed(&mut self.command(&["connection", "add", name, url]))
    }

    /// Publishes a workflow of one step.
    pub async fn publish(&self, name: &str, job_type: JobType, connection: &str, with: Value) -> Result<()> {
        let (connection, with) = (Some(connection.to_owned()), serde_json::from_value(with)?);
        let step = Step { connection, with, ..Step::new("only", job_type) };
        self.publish_workflow(&Workflow { steps: vec![step], ..Workflow::new(name) }).await
    }

    pub async fn publish_workflow(&self, workflow: &Workflow) -> Result<()> {
        let client = self.client()?;
        let saved = client.create_workflow(workflow).await?;
        client.publish(&workflow.name, &Publish { revision: saved.revision }).await?;
        Ok(())
    }

    /// Runs a workflow of one step to its end, and gives its step's outputs.
    pub async fn outputs(&self, name: &str) -> Result<Value> {
        let client = self.client()?;
        let run = client.start_run(name, &StartRun::default()).await?;
        let run = client.run(run.id, &RunQuery { wait: Some(600.0), outputs: None }).await?;
        let mut step = serde_json::to_value(&run)?["steps"][0].take();
        ensure!(matches!(run.status, Status::Success | Status::PartialSuccess), "{name}: {}", step["error"]);
        Ok(step["outputs"].take())
    }

    /// Runs a workflow of one step, which must give `expected` at this `pointer` into its outputs.
    pub async fn run_expecting(&self, name: &str, pointer: &str, expected: u64) -> Result<()> {
        let outputs = self.outputs(name).await?;
        ensure!(outputs.pointer(pointer) == Some(&Value::from(expected)), "{name}: {pointer} is not {expected}");
        Ok(())
    }

    /// How long its threads have spent on a processor.
    pub fn processor_time(&self) -> Result<Duration> {
        let of_thread = |thread: std::io::Result<std::fs::DirEntry>| -> Result<u64> {
            let figures = std::fs::read_to_string(thread?.path().join("schedstat"))?;
            Ok(figures.split(' ').next().context("no figure")?.parse()?)
        };
        let threads = std::fs::read_dir(format!("/proc/{}/task", self.process.id()))?;
        threads.map(of_thread).sum::<Result<u64>>().map(Duration::from_nanos)
    }

    pub fn megabytes(&self, measure: &str) -> Result<f64> {
        megabytes(self.process.id(), measure)
    }

    /// Makes `VmHWM` count from now.
    pub fn forget_peak(&self) -> Result<()> {
        Ok(std::fs::write(format!("/proc/{}/clear_refs", self.process.id()), "5")?)
    }
}

/// Gives the server's process and its address.
fn launch(folder: &TempDir, flags: &[&str]) -> Result<(Child, String)> {
    let mut process = jobgrid(folder).args(["--listen", "127.0.0.1:0"]).args(flags).stdout(Stdio::piped()).spawn()?;
    let greeting =
        BufReader::new(process.stdout.as_mut().context("no output")?).lines().next().context("no start")??;
    Ok((process, greeting.rsplit(' ').next().unwrap_or_default().to_owned()))
}

/// A line of Linux's account of a process: `VmRSS` now, or `VmHWM` at its peak.
pub fn megabytes(process: u32, measure: &str) -> Result<f64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let line = status.lines().find(|line| line.starts_with(measure)).context("no such measure")?;
    Ok(line.split_whitespace().nth(1).context("no figure")?.parse::<f64>()? * 1024.0 / 1e6)
}

/// Reads the whole answer to a GET, or to a POST of `json`.
pub async fn fetch(server: &Http, path: &str, json: Option<&[u8]>) -> Result<()> {
    let request = match json {
        Some(_) => http::Request::post(path).header(http::header::CONTENT_TYPE, "application/json"),
        None => http::Request::get(path),
    };
    let response = server.send(request.body(json.unwrap_or_default().to_vec())?).await.map_err(anyhow::Error::msg)?;
    ensure!(response.status().is_success(), "{path}: {}", response.status());
    Ok(())
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

/// The benchmark's own, without the one that cargo adds.
pub fn arguments() -> Vec<String> {
    std::env::args().skip(1).filter(|argument| argument != "--bench").collect()
}

/// The binary of this build, or the one that `JOBGRID_BIN` names.
pub fn jobgrid(folder: &TempDir) -> Command {
    let mut command = plain(&std::env::var("JOBGRID_BIN").unwrap_or(env!("CARGO_BIN_EXE_jobgrid").into()));
    command.current_dir(folder).env("JOBGRID_LOG_LEVEL", "warn");
    command
}

/// Without the library path that cargo sets, which slows the start of every program.
pub fn plain(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("PATH", "/usr/bin:/bin");
    command
}

pub fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

#[derive(Default)]
pub struct Samples(pub Vec<Duration>);

impl Samples {
    pub async fn time(&mut self, work: impl Future<Output = Result<()>>) -> Result<()> {
        let start = Instant::now();
        work.await?;
        self.0.push(start.elapsed());
        Ok(())
    }

    /// The median, in milliseconds.
    pub fn milliseconds(&mut self) -> f64 {
        self.0.sort();
        self.0.get(self.0.len() / 2).map_or(f64::NAN, |median| median.as_secs_f64() * 1000.0)
    }
}
