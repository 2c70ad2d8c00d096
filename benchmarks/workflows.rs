//! Jobgrid beside `make -j2`, which runs the same steps and records nothing. docs/performance.md has the method.
//!
//! `cargo bench --bench workflows`, with `-- --database-url URL` to measure an empty PostgreSQL database in place of SQLite.

mod support;

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use jobgrid_client::{Client, Transport};
use jobgrid_model::{
    Cell, JobType, Status, Step, Workflow,
    api::{Publish, RunQuery, StartRun},
    file,
};
use support::{Samples, Server, plain, succeed};

const STEP: &str = "/bin/true";
const REPEATS: usize = 21;
/// How many requests the client has open at once.
const CONNECTIONS: usize = 32;

#[derive(Clone, Copy)]
enum Load {
    Sequence(u32),
    Parallel(u32),
    Runs(u32),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let flags: Vec<String> = std::env::args().skip(1).filter(|flag| flag != "--bench").collect();
    let flags: Vec<&str> = flags.iter().map(String::as_str).collect();
    let server = Server::start(&flags).await?;
    let client = server.client()?;
    let (mut starts, fresh) = (Samples::default(), server.megabytes("VmRSS")?);
    for _ in 0..5 {
        starts.0.push(Server::start(&[]).await?.ready_after);
    }
    println!("Ready after {:.0} ms on an empty folder, in {fresh:.0} MB.\n", starts.milliseconds());

    println!("| Load, through REST | Jobgrid, ms | make -j2, ms | Ratio |\n| --- | ---: | ---: | ---: |");
    for load in [Load::Sequence(40), Load::Parallel(200), Load::Runs(200)] {
        compare(&server, &client, load, REPEATS).await?;
    }
    tokio::time::sleep(std::time::Duration::from_secs(5)).await;
    let (used, own) = (server.megabytes("VmRSS")?, server.megabytes("RssAnon")?);
    for load in [Load::Sequence(5000), Load::Parallel(5000), Load::Runs(5000)] {
        compare(&server, &client, load, 3).await?;
    }
    let peak = server.megabytes("VmHWM")?;
    println!(
        "
Idle in {used:.0} MB after the first three loads, {own:.0} MB without the binary's pages; {peak:.0} MB at the peak.
"
    );

    time_commands(&server).await?;
    time_reads(&server).await
}

/// The two take turns, so that the machine's moods fall on both.
async fn compare(server: &Server, client: &Client, load: Load, repeats: usize) -> Result<()> {
    let workflow = load.workflow();
    let saved = client.create_workflow(&workflow).await?;
    client.publish(&workflow.name, &Publish { revision: saved.revision }).await?;
    std::fs::write(server.folder.path().join("Makefile"), load.makefile())?;
    let make = async || succeed(plain("sh").args(["-c", &load.make_command()]).current_dir(&server.folder));
    let runs = if let Load::Runs(runs) = load { runs } else { 1 };

    run_to_end(client, &workflow.name, 1).await?;
    let (mut ours, mut floor) = (Samples::default(), Samples::default());
    for _ in 0..repeats {
        ours.time(run_to_end(client, &workflow.name, runs)).await?;
        floor.time(make()).await?;
    }
    let (ours, floor) = (ours.milliseconds(), floor.milliseconds());
    println!("| {} | {ours:.0} | {floor:.0} | {:.2} |", workflow.name, ours / floor);
    Ok(())
}

/// Submits all the runs, and then sees each one end.
async fn run_to_end(client: &Client, name: &str, runs: u32) -> Result<()> {
    let (inputs, wait) = (StartRun::default(), RunQuery { wait: Some(600.0), outputs: None });
    let starts = stream::iter(0..runs).map(|_| client.start_run(name, &inputs)).buffer_unordered(CONNECTIONS);
    let started: Vec<_> = starts.try_collect().await?;
    let ends = stream::iter(started).map(|run| client.run(run.id, &wait)).buffer_unordered(CONNECTIONS);
    let ended: Vec<_> = ends.try_collect().await?;
    ensure!(ended.iter().all(|run| run.status == Status::Success), "a run failed");
    Ok(())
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
            let get = async {
                let response =
                    http.send(http::Request::get(path).body(Vec::new())?).await.map_err(anyhow::Error::msg)?;
                ensure!(response.status().is_success(), "{path}: {}", response.status());
                Ok(())
            };
            samples.time(get).await?;
        }
        println!("| `{path}` | {:.1} |", samples.milliseconds());
    }
    Ok(())
}

impl Load {
    fn workflow(self) -> Workflow {
        let (name, cells): (String, Vec<Cell>) = match self {
            Self::Sequence(n) => {
                (format!("{n} steps in sequence"), (0..n).map(|column| Cell { column, row: 0 }).collect())
            }
            Self::Parallel(n) => (format!("{n} parallel steps"), (0..n).map(|row| Cell { column: 0, row }).collect()),
            Self::Runs(n) => (format!("{n} runs together"), vec![Cell { column: 0, row: 0 }]),
        };
        let step = |cell: Cell| Step {
            cell: Some(cell),
            with: [("command".to_owned(), STEP.into())].into_iter().collect(),
            ..Step::new(cell.to_string(), JobType::Script)
        };
        Workflow { steps: cells.into_iter().map(step).collect(), ..Workflow::new(name) }
    }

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
