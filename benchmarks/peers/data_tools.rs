//! The fastest other tool for each data job, on the same server and table as Jobgrid.
//!
//! Beside their scripts lie `orders.py` with the checks, and `common.py`, whose `Peer.measure` times a workload.

use anyhow::{Result, ensure};

use crate::{
    scripts::{Peer, Peers, Script, best_seconds, version},
    support::data_jobs::{DataJob, Figure, Tables},
};

/// Jobgrid's figure for a job, and the peer's title and seconds if it ran.
pub type Comparison = (Figure, Option<(String, f64)>);

struct DataTool {
    title: &'static str,
    workload: &'static str,
    argument: Option<&'static str>,
    /// What its report must say, to show that it did the same work.
    expected: Option<(&'static str, u64)>,
}

pub fn peers() -> impl Iterator<Item = Peer> {
    DataJob::ALL.into_iter().map(peer)
}

fn peer(job: DataJob) -> Peer {
    let tool = match job {
        DataJob::Profile => "sql",
        DataJob::CsvProfile => "duckdb",
        DataJob::Checks => "soda",
        DataJob::Sync => "dlt",
        DataJob::Crawl => "sqlalchemy",
    };
    Peer { name: tool, tool, environment: "data" }
}

/// Each peer runs right after Jobgrid has done its job. Prints their table.
pub async fn measure(peers: &Peers, tables: &Tables, repeats: u32) -> Result<Vec<Comparison>> {
    tables.print_heading(repeats, &["Fastest peer", "Peer, s", "Its time over Jobgrid's"]);
    let mut all = Vec::new();
    for job in DataJob::ALL {
        let ours = tables.measure(job, repeats).await?;
        let theirs = peers.measure(peer(job), |script| DataTool::of(job, tables.rows).measure(script, tables, repeats));
        match &theirs {
            Some((title, time)) => println!("{} {title} | {time:.2} | {:.2} |", ours.row(), time / ours.seconds),
            None => println!("{} | | |", ours.row()),
        }
        all.push((ours, theirs));
    }
    println!();
    Ok(all)
}

impl DataTool {
    fn of(job: DataJob, rows: u64) -> Self {
        let (title, workload, argument, expected) = match job {
            DataJob::Profile => ("Tuned SQL on PostgreSQL", "profile_grouped", None, None),
            DataJob::CsvProfile => ("DuckDB", "profile", None, None),
            DataJob::Checks => ("Soda Core", "checks20", None, Some(("failed", 4))),
            DataJob::Sync => ("dlt", "copy", Some("connectorx:parquet"), Some(("rows", rows))),
            DataJob::Crawl => ("SQLAlchemy", "catalogue2000", None, Some(("columns", 40_000))),
        };
        Self { title, workload, argument, expected }
    }

    fn measure(&self, script: &Script, tables: &Tables, repeats: u32) -> Result<(String, f64)> {
        let url = format!("postgresql{}", &tables.source.url[url::Position::AfterScheme..]);
        let rows = tables.rows.to_string();
        let mut arguments: Vec<&str> = vec![self.workload, &rows, &url];
        arguments.extend(self.argument);
        let mut reports = script.reports(&["-B", "-c", include_str!("one_workload.py")], &arguments, repeats)?;
        // A script may go on to time its floor under the same name.
        reports.truncate(1);
        let seconds = best_seconds(&reports, self.workload)?;
        if let Some((fact, expected)) = self.expected {
            ensure!(reports[0][fact] == expected, "`{fact}` is not {expected} in {}", reports[0]);
        }
        Ok((format!("{} {}", self.title, version(&reports)?), seconds))
    }
}
