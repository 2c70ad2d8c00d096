//! Times steps that go through NATS and PostgreSQL. docs/performance.md has the method.
//!
//! `cargo bench --bench workers -- POSTGRES_URL`, with an empty database. Without one, it starts a PostgreSQL of its own.

mod support;

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use jobgrid_client::Client;
use jobgrid_model::{
    Status,
    api::{RunQuery, StartRun},
};
use jobgrid_testing::{Nats, Postgres, Process};
use support::{
    Samples, Server, jobgrid,
    load::{Load, STEP},
    plain,
};
use tempfile::TempDir;

/// Of each worker, by default.
const SLOTS: u32 = 16;
const SEQUENCE: u32 = 100;
/// How many steps of one second each slot gets.
const WAVES: u32 = 8;
const FLOOD: u32 = 5000;

struct Cluster {
    workers: Vec<(Process, TempDir)>,
    client: Client,
    server: Server,
    nats: Nats,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let own;
    let database = match support::arguments().pop() {
        Some(url) => url,
        None => {
            own = Postgres::start().context("name a PostgreSQL database, or install its server")?;
            own.url.clone()
        }
    };
    let nats = Nats::with_jetstream(&[]).context("install nats-server")?;
    let server = Server::start_with(&["--database-url", &database], &["--nats-url", &nats.url]).await?;
    let mut cluster = Cluster { workers: Vec::new(), client: server.client()?, server, nats };
    time_a_step(&mut cluster).await?;
    time_sleepers(&mut cluster).await?;
    time_a_flood(&cluster).await
}

async fn time_a_step(cluster: &mut Cluster) -> Result<()> {
    cluster.grow_to(1).await?;
    cluster.server.publish_workflow(&Load::Sequence(SEQUENCE).named("sequence")).await?;
    let (mut runs, mut alone) = (Samples::default(), Samples::default());
    for _ in 0..9 {
        runs.0.push(cluster.time("sequence").await? / SEQUENCE);
        for _ in 0..SEQUENCE {
            alone.time(async { Ok(plain(STEP).status().map(drop)?) }).await?;
        }
    }
    let (step, alone) = (runs.milliseconds(), alone.milliseconds());
    println!("A step in a sequence takes {step:.2} ms, and its command alone {alone:.2} ms.");
    println!("The overhead is {:.2} ms; the goal is under 10.\n", step - alone);
    Ok(())
}

async fn time_sleepers(cluster: &mut Cluster) -> Result<()> {
    println!("| Workers of {SLOTS} slots | Steps of `sleep 1`, per second | Of linear (goal: 90%) |");
    println!("| ---: | ---: | ---: |");
    let mut of_one = None;
    for workers in [1, 2, 4, 8] {
        cluster.grow_to(workers as usize).await?;
        let (name, steps) = (format!("sleepers-{workers}"), workers * SLOTS * WAVES);
        cluster.server.publish_workflow(&Load::Parallel(steps).running("sleep 1", &name)).await?;
        let rate = f64::from(steps) / cluster.time(&name).await?.as_secs_f64();
        let linear = *of_one.get_or_insert(rate) * f64::from(workers);
        println!("| {workers} | {rate:.1} | {:.1}% |", 100.0 * rate / linear);
    }
    Ok(())
}

/// Workers, NATS and PostgreSQL share the processors here, so the server's own time says more about its ceiling.
async fn time_a_flood(cluster: &Cluster) -> Result<()> {
    cluster.server.publish_workflow(&Load::Parallel(FLOOD).named("flood")).await?;
    let before = cluster.server.processor_time()?;
    let rate = f64::from(FLOOD) / cluster.time("flood").await?.as_secs_f64();
    let cost = (cluster.server.processor_time()?.saturating_sub(before) / FLOOD).as_secs_f64();
    println!("\nOne driver and {} workers take {rate:.0} steps of `{STEP}` a second.", cluster.workers.len());
    println!("Each costs the server {:.2} ms of processor time: {:.0} a second for one core.", cost * 1e3, 1.0 / cost);
    Ok(())
}

impl Cluster {
    async fn grow_to(&mut self, workers: usize) -> Result<()> {
        while self.workers.len() < workers {
            let folder = tempfile::tempdir()?;
            let mut command = jobgrid(&folder);
            command.args(["worker", "--nats-url", &self.nats.url]).stdout(Stdio::null());
            self.workers.push((Process::spawn(&mut command)?, folder));
        }
        let began = Instant::now();
        while self.client.workers().await?.workers.len() < workers {
            let logs: String = self.workers.iter().map(|(worker, _)| worker.log()).collect();
            ensure!(began.elapsed() < Duration::from_secs(30), "a worker doesn't connect: {logs}");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok(())
    }

    /// From the request that starts a run until the answer that it has ended.
    async fn time(&self, name: &str) -> Result<Duration> {
        let began = Instant::now();
        let run = self.client.start_run(name, &StartRun::default()).await?;
        let run = self.client.run(run.id, &RunQuery { wait: Some(300.0), outputs: Some(false) }).await?;
        ensure!(run.status == Status::Success, "{name} is {}: {:?}", run.status, run.error);
        Ok(began.elapsed())
    }
}
