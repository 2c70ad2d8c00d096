//! Jobgrid beside other orchestrators and data tools, in one run, and whether it meets its targets.
//! docs/performance.md has the method.
//!
//! `cargo bench --bench peers -- --peers FOLDER --environments FOLDER`; `--help` has the rest. Without the peers, it
//! gives the targets that need none.

mod chart;
mod data_tools;
mod orchestrators;
mod scripts;
#[path = "../support/mod.rs"]
mod support;
mod targets;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use scripts::Peers;
use support::{
    Server, beside_make,
    data_jobs::{Tables, USUAL_ROWS, start_postgres},
    postgres::psql,
    succeed,
};
use targets::Targets;
use url::Url;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    peers: Peers,
    /// How many runs the time of a peer or of a data job is the median of.
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// The absolute path of an SVG file to draw the orchestrators' times in.
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// Run the data jobs once more on ten times the rows, for their target of memory. It takes minutes.
    #[arg(long)]
    ten_times: bool,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (peers, mut targets) = (&arguments.peers, Targets::default());
    peers.check()?;
    if peers.wants_any(orchestrators::peers()) || arguments.chart.is_some() {
        measure_workflows(&arguments, &mut targets).await?;
    }
    if peers.wants_any(data_tools::peers()) || arguments.ten_times {
        measure_data_jobs(&arguments, &mut targets).await?;
    }
    targets.print();
    peers.ensure_none_failed()
}

async fn measure_workflows(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let figures = beside_make::figures(&Server::start(&[]).await?).await?;
    let peers = orchestrators::measure(&arguments.peers, &figures.ours, arguments.repeats);
    targets.add_workflows(&figures, &peers);
    let Some(path) = &arguments.chart else { return Ok(()) };
    let svg = chart::draw(&figures.ours, &figures.make, peers.iter().map(|(_, times)| times).collect());
    std::fs::write(path, svg).with_context(|| format!("{} can't be written", path.display()))
}

async fn measure_data_jobs(arguments: &Arguments, targets: &mut Targets) -> Result<()> {
    let postgres = start_postgres()?;
    let url: Url = postgres.url.parse()?;
    let tables_at_rest = |rows: u64| -> Result<Tables> {
        let tables = Tables::create(&url, rows)?;
        succeed(psql(&url).args(["-c", "CHECKPOINT"]))?;
        Ok(tables)
    };
    let compared = data_tools::measure(&arguments.peers, &tables_at_rest(USUAL_ROWS)?, arguments.repeats).await?;
    targets.add_data_jobs(&compared);
    if arguments.ten_times {
        let figures = tables_at_rest(10 * USUAL_ROWS)?.measure_all(1).await?;
        targets.add_data_jobs_at_ten_times(&figures);
    }
    Ok(())
}
