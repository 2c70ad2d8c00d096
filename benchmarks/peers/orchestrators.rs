//! Other orchestrators on the same loads.
//!
//! Their scripts start their own servers, and report `chain40`, `fan200`, `runs200`, a `cold_start`, and for
//! `idle_memory` the MiB of all their processes, as `pss_mb`. Airflow's leaves out its database, which is
//! `postgres_pss_mb`.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{
    scripts::{Peer, Peers, Script, best_seconds, version},
    support::beside_make::{LOADS, Times},
};

pub const TUNED_TEMPORAL: &str = "temporal";
const ORCHESTRATORS: [Orchestrator; 7] = [
    orchestrator("dbos-postgres", "dbos", &["postgres"], "DBOS", "PostgreSQL"),
    orchestrator("dbos-sqlite", "dbos", &["sqlite"], "DBOS", "SQLite"),
    orchestrator(TUNED_TEMPORAL, "temporal", &["tuned"], "Temporal", "tuned"),
    orchestrator("temporal-local", "temporal", &["local"], "Temporal", "local activities"),
    orchestrator("prefect-postgres", "prefect", &["inprocess", "postgres"], "Prefect", "PostgreSQL"),
    orchestrator("prefect-sqlite", "prefect", &["inprocess", "sqlite"], "Prefect", "SQLite"),
    orchestrator("airflow", "airflow", &[], "Airflow", "PostgreSQL"),
];
/// The scripts' names for `LOADS`.
const WORKLOADS: [&str; 3] = ["chain40", "fan200", "runs200"];
const MEGABYTES_IN_A_MEBIBYTE: f64 = 1.048_576;

struct Orchestrator {
    peer: Peer,
    arguments: &'static [&'static str],
    title: &'static str,
    settings: &'static str,
}

const fn orchestrator(
    name: &'static str,
    tool: &'static str,
    arguments: &'static [&'static str],
    title: &'static str,
    settings: &'static str,
) -> Orchestrator {
    Orchestrator { peer: Peer { name, tool, environment: tool }, arguments, title, settings }
}

pub fn peers() -> impl Iterator<Item = Peer> {
    ORCHESTRATORS.into_iter().map(|orchestrator| orchestrator.peer)
}

/// Runs one after the other, and prints their table.
pub fn measure(peers: &Peers, ours: &Times, repeats: u32) -> Vec<(Peer, Times)> {
    let loads = LOADS.map(|load| format!("{}, ms", load.title())).join(" | ");
    println!("| Peer, and its time over Jobgrid's | {loads} | Ready, ms | Idle, MB |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: |");
    let mut all = Vec::new();
    for orchestrator in ORCHESTRATORS {
        let times = peers.measure(orchestrator.peer, |script| orchestrator.measure(script, ours, repeats));
        all.extend(times.map(|times| (orchestrator.peer, times)));
    }
    println!();
    all
}

impl Orchestrator {
    fn measure(&self, script: &Script, ours: &Times, repeats: u32) -> Result<Times> {
        let reports = script.reports(&[], self.arguments, repeats)?;
        let tool = format!("{} {}, {}", self.title, version(&reports)?, self.settings);
        let (mut times, mut cells) = (Times { tool, milliseconds: [0.0; 3] }, Vec::new());
        for (index, workload) in WORKLOADS.into_iter().enumerate() {
            let theirs = best_seconds(&reports, workload)? * 1000.0;
            times.milliseconds[index] = theirs;
            cells.push(format!("{theirs:.0} ({:.1}×)", theirs / ours.milliseconds[index]));
        }
        let (ready, idle) = (best_seconds(&reports, "cold_start")? * 1000.0, self.idle_megabytes(&reports)?);
        println!("| {} | {} | {ready:.0} | {idle:.0} |", times.tool, cells.join(" | "));
        Ok(times)
    }

    fn idle_megabytes(&self, reports: &[Value]) -> Result<f64> {
        let report = reports.iter().find(|report| report["workload"] == "idle_memory");
        let report = report.context("it gave no idle memory")?;
        let parts: &[&str] = if self.peer.tool == "airflow" { &["pss_mb", "postgres_pss_mb"] } else { &["pss_mb"] };
        let mebibytes: Option<f64> = parts.iter().map(|&part| report[part].as_f64()).sum();
        Ok(mebibytes.with_context(|| format!("there is no idle memory in {report}"))? * MEGABYTES_IN_A_MEBIBYTE)
    }
}
