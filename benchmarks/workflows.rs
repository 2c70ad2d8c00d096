//! Workflows beside `make -j2` at two sizes, and then commands and pages. docs/performance.md has the method.
//!
//! `cargo bench --bench workflows`, with `-- --database-url URL` to measure an empty PostgreSQL database in place of SQLite.

mod support;

use anyhow::Result;
use jobgrid_model::file;
use support::{Samples, Server, beside_make, fetch, load::Load, succeed};

const LARGE_LOADS: [Load; 3] = [Load::Sequence(5000), Load::Parallel(5000), Load::Runs(5000)];

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let server = Server::start_with_our_flags().await?;
    beside_make::figures(&server).await?;
    beside_make::compare(&server, LARGE_LOADS, 3).await?;
    println!("{:.0} MB at the peak.\n", server.megabytes("VmHWM")?);
    time_commands(&server).await?;
    time_reads(&server).await
}

async fn time_commands(server: &Server) -> Result<()> {
    let (small, large) = (Load::Sequence(40).workflow(), Load::Parallel(5000).workflow());
    std::fs::write(server.folder.path().join("40-steps.yaml"), file::write(&small))?;
    std::fs::write(server.folder.path().join("5000-steps.yaml"), file::write(&large))?;
    println!("| Command | ms |\n| --- | ---: |");
    let commands: [&[&str]; 5] = [
        &["schedule-dag", &small.name, "--wait"],
        &["run", "40-steps.yaml"],
        &["run", "5000-steps.yaml"],
        &["validate", "5000-steps.yaml"],
        &["apply", "5000-steps.yaml", "--publish"],
    ];
    for arguments in commands {
        let mut samples = Samples::default();
        for _ in 0..3 {
            samples.time(async { succeed(&mut server.command(arguments)) }).await?;
        }
        println!("| `{}` | {:.0} |", arguments.join(" "), samples.milliseconds());
    }
    Ok(())
}

async fn time_reads(server: &Server) -> Result<()> {
    let http = server.http()?;
    let newest = server.client()?.runs(&Default::default(), &Default::default()).await?.items[0].id;
    println!("\n| Page or call, with {newest} runs stored | ms |\n| --- | ---: |");
    let paths = [
        "/workflows",
        "/workflows/40%20steps%20in%20sequence",
        "/workflows/5000%20parallel%20steps",
        "/executions",
        "/runs/1",
        "/inbox",
        "/api/runs",
        "/api/runs?steps=false&sort=duration",
        "/api/runs.csv",
    ];
    for path in paths {
        let mut samples = Samples::default();
        for _ in 0..5 {
            samples.time(fetch(&http, path, None)).await?;
        }
        println!("| `{path}` | {:.1} |", samples.milliseconds());
    }
    Ok(())
}
