//! Finding and running the peers' scripts, which are not part of Jobgrid.
//!
//! Each prints lines of JSON with its tool's `version`, a `workload`, and the median `seconds` of `REPEATS` runs.

use std::{cell::RefCell, path::PathBuf, process::Command};

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use serde_json::Value;

use crate::{data_tools, orchestrators};

#[derive(clap::Args)]
pub struct Peers {
    /// The absolute path of the folder of the peers' scripts.
    #[arg(long, value_name = "FOLDER", env = "JOBGRID_BENCH_PEERS", requires = "environments")]
    peers: Option<PathBuf>,
    /// The absolute path of a folder of Python environments: temporal, dbos, prefect, airflow, and data, which has
    /// duckdb, soda-core-postgres, dlt with connectorx and ADBC, and sqlalchemy. `temporal` and PostgreSQL's `pg_ctl`
    /// must be in their `bin` or on PATH.
    #[arg(long, value_name = "FOLDER", env = "JOBGRID_BENCH_ENVIRONMENTS")]
    environments: Option<PathBuf>,
    /// Run these peers and no others, and leave out the workflows or the data jobs if none of them does those. Prefect
    /// and Airflow take minutes.
    #[arg(long, value_name = "PEERS", value_delimiter = ',', requires = "peers")]
    #[arg(value_parser = PossibleValuesParser::new(all().map(|peer| peer.name)))]
    only: Vec<String>,
    #[arg(skip)]
    failed: RefCell<Vec<&'static str>>,
}

#[derive(Clone, Copy)]
pub struct Peer {
    /// For `--only`.
    pub name: &'static str,
    /// Its script is `TOOL_bench.py`.
    pub tool: &'static str,
    pub environment: &'static str,
}

pub struct Script {
    path: PathBuf,
    /// The `bin` of its environment.
    programs: PathBuf,
}

fn all() -> impl Iterator<Item = Peer> {
    orchestrators::peers().chain(data_tools::peers())
}

impl Peers {
    pub fn wants_any(&self, mut peers: impl Iterator<Item = Peer>) -> bool {
        peers.any(|peer| self.wants(peer))
    }

    /// Finds a missing peer before minutes are spent on the others.
    pub fn check(&self) -> Result<()> {
        for script in all().filter_map(|peer| self.script(peer)) {
            for path in [script.programs.join("python"), script.path] {
                ensure!(path.exists(), "{} is missing; install it, or choose peers with --only", path.display());
            }
        }
        Ok(())
    }

    /// Gives nothing if the peer was not asked for, or if it fails, which shouldn't cost the others' minutes.
    pub fn measure<T>(&self, peer: Peer, measure: impl FnOnce(&Script) -> Result<T>) -> Option<T> {
        let measured = measure(&self.script(peer)?);
        if let Err(error) = &measured {
            eprintln!("{} failed: {error:#}", peer.name);
            self.failed.borrow_mut().push(peer.name);
        }
        measured.ok()
    }

    pub fn ensure_none_failed(&self) -> Result<()> {
        let failed = self.failed.borrow();
        ensure!(failed.is_empty(), "the tables lack these peers, which failed: {}", failed.join(", "));
        Ok(())
    }

    fn wants(&self, peer: Peer) -> bool {
        self.only.is_empty() || self.only.iter().any(|name| name == peer.name)
    }

    fn script(&self, peer: Peer) -> Option<Script> {
        let path = self.peers.as_ref()?.join(format!("{}_bench.py", peer.tool));
        let programs = self.environments.as_ref()?.join(peer.environment).join("bin");
        self.wants(peer).then_some(Script { path, programs })
    }
}

impl Script {
    /// Runs its Python in a new home folder, with `options` before the script and `arguments` after it.
    pub fn reports(&self, options: &[&str], arguments: &[&str], repeats: u32) -> Result<Vec<Value>> {
        let (home, our_path) = (tempfile::tempdir()?, std::env::var_os("PATH").unwrap_or_default());
        let path = std::iter::once(self.programs.clone()).chain(std::env::split_paths(&our_path));
        let mut python = Command::new(self.programs.join("python"));
        python.env_clear().env("PATH", std::env::join_paths(path)?).env("HOME", home.path());
        python.env("REPEATS", repeats.to_string()).args(options).arg(&self.path).args(arguments);
        let output = python.output().context("its Python can't be started")?;
        ensure!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        let lines = String::from_utf8(output.stdout)?;
        Ok(lines.lines().filter_map(|line| line.parse::<Value>().ok()).filter(Value::is_object).collect())
    }
}

pub fn version(reports: &[Value]) -> Result<&str> {
    reports.iter().find_map(|report| report["version"].as_str()).context("it gave no version")
}

/// A script may try a workload in several ways.
pub fn best_seconds(reports: &[Value], workload: &str) -> Result<f64> {
    let tries = reports.iter().filter(|report| report["workload"] == workload);
    let seconds = tries.filter_map(|report| report["seconds"].as_f64()).reduce(f64::min);
    seconds.with_context(|| format!("it gave no time for {workload}"))
}
