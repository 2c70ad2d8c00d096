//! Loads on Jobgrid and on `make -j2`, which runs the same steps and records nothing.

use std::time::Duration;

use anyhow::Result;
use jobgrid_client::Client;

use super::{
    Samples, Server,
    load::{Load, STEP, run_to_end},
    plain, succeed,
};

/// What every tool runs.
pub const LOADS: [Load; 3] = [Load::Sequence(40), Load::Parallel(200), Load::Runs(200)];
const REPEATS: usize = 21;

/// One tool's times.
pub struct Times {
    pub tool: String,
    /// For each of the loads.
    pub milliseconds: [f64; 3],
}

/// Jobgrid on `LOADS`, and what it costs while it does nothing.
pub struct Figures {
    pub ours: Times,
    pub make: Times,
    pub ready_milliseconds: f64,
    pub fresh_megabytes: f64,
    pub megabytes_after_loads: f64,
}

/// Takes them on a new server, and prints them.
pub async fn figures(server: &Server) -> Result<Figures> {
    let (mut starts, fresh_megabytes) = (Samples::default(), server.megabytes("VmRSS")?);
    for _ in 0..5 {
        starts.0.push(Server::start(&[]).await?.ready_after);
    }
    let ready_milliseconds = starts.milliseconds();
    println!("Ready in {ready_milliseconds:.0} ms, and then idle in {fresh_megabytes:.0} MB.\n");

    let (ours, make) = compare(server, LOADS, REPEATS).await?;
    tokio::time::sleep(Duration::from_secs(5)).await;
    let (used, own) = (server.megabytes("VmRSS")?, server.megabytes("RssAnon")?);
    println!("Idle in {used:.0} MB after these, and {own:.0} MB without the binary's pages.\n");
    Ok(Figures { ours, make, ready_milliseconds, fresh_megabytes, megabytes_after_loads: used })
}

/// Gives Jobgrid's times and make's, and prints their table.
pub async fn compare(server: &Server, loads: [Load; 3], repeats: usize) -> Result<(Times, Times)> {
    let times_of = |tool: &str| Times { tool: tool.to_owned(), milliseconds: [0.0; 3] };
    let (mut jobgrid, mut make) = (times_of("Jobgrid"), times_of("make -j2, which records nothing"));
    let client = server.client()?;
    println!("| Load, through REST | Jobgrid, ms | make -j2, ms | Ratio |\n| --- | ---: | ---: | ---: |");
    for (index, load) in loads.into_iter().enumerate() {
        let (ours, floor) = take_turns(server, &client, load, repeats).await?;
        println!("| {} | {ours:.0} | {floor:.0} | {:.2} |", load.title(), ours / floor);
        (jobgrid.milliseconds[index], make.milliseconds[index]) = (ours, floor);
    }
    println!();
    Ok((jobgrid, make))
}

/// So that the machine's moods fall on both.
async fn take_turns(server: &Server, client: &Client, load: Load, repeats: usize) -> Result<(f64, f64)> {
    let workflow = load.workflow();
    server.publish_workflow(&workflow).await?;
    std::fs::write(server.folder.path().join("Makefile"), load.makefile())?;
    let make = async || succeed(plain("sh").args(["-c", &load.make_command()]).current_dir(&server.folder));
    let runs = if let Load::Runs(runs) = load { runs } else { 1 };

    run_to_end(client, &workflow.name, 1).await?;
    let (mut ours, mut floor) = (Samples::default(), Samples::default());
    for _ in 0..repeats {
        ours.time(run_to_end(client, &workflow.name, runs)).await?;
        floor.time(make()).await?;
    }
    Ok((ours.milliseconds(), floor.milliseconds()))
}

impl Load {
    fn makefile(self) -> String {
        let (steps, is_sequence) = match self {
            Self::Sequence(steps) => (steps, true),
            Self::Parallel(steps) => (steps, false),
            Self::Runs(_) => (1, false),
        };
        let before = |step: u32| if is_sequence && step > 0 { format!("s{}", step - 1) } else { String::new() };
        let all: String = (0..steps).map(|step| format!(" s{step}")).collect();
        let rules: String = (0..steps).map(|step| format!("s{step}: {}\n\t@{STEP}\n", before(step))).collect();
        format!("all:{all}\n{rules}")
    }

    fn make_command(self) -> String {
        match self {
            Self::Sequence(_) | Self::Parallel(_) => "make -j2".to_owned(),
            Self::Runs(runs) => format!("yes s0 | head -{runs} | xargs -P2 -n1 make -r"),
        }
    }
}
