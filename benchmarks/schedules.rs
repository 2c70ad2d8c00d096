//! A server with 10,000 schedules: at rest, at one tick, and at 1,000 together. docs/performance.md has the method.
//!
//! `cargo bench --bench schedules`, with `-- --database-url URL` to measure an empty PostgreSQL database in place of SQLite.

mod support;

use std::{ops::Range, time::Duration};

use anyhow::{Context, Result, ensure};
use chrono::{Datelike, DurationRound, TimeDelta, Utc};
use futures::{StreamExt, TryStreamExt, stream};
use jobgrid_client::Client;
use jobgrid_model::{
    Schedule, Status, Timestamp, Workflow,
    api::{Paging, Publish, RunFilter, SaveDraft},
};
use support::{Server, load::Load};

const SCHEDULES: u32 = 10_000;
const TOGETHER: u32 = 1_000;
const AT_REST: Duration = Duration::from_secs(20);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let server = Server::start_with_our_flags().await?;
    let client = server.client()?;
    // No two are alike, and none falls due during the benchmark.
    let month = (Utc::now().month() + 5) % 12 + 1;
    publish(&client, 0..SCHEDULES, |n| format!("{} {} {} {month} *", n % 60, n / 60 % 24, n / 1440 + 1)).await?;

    let alone = (Utc::now() + TimeDelta::seconds(15)).duration_round_up(TimeDelta::minutes(1))?;
    let together = alone + TimeDelta::minutes(1);
    let only_at = |tick: Timestamp| tick.format("%M %H %d %m *").to_string();
    publish(&client, TOGETHER..TOGETHER + 1, |_| only_at(alone)).await?;
    publish(&client, 0..TOGETHER, |_| only_at(together)).await?;
    println!("A tick's first step started {:.1} ms after it.", last_start(&client, alone, 1).await?);

    tokio::time::sleep(Duration::from_secs(10)).await;
    let before = server.processor_time()?;
    tokio::time::sleep(AT_REST).await;
    let share = server.processor_time()?.saturating_sub(before).div_duration_f64(AT_REST);
    println!(
        "At rest with {SCHEDULES} schedules: {:.3}% of a core, {:.0} MB.",
        share * 100.0,
        server.megabytes("VmRSS")?
    );

    let last = last_start(&client, together, TOGETHER).await?;
    println!("Of {TOGETHER} ticks in one minute, the last one's first step started after {last:.0} ms.");
    Ok(())
}

async fn publish(client: &Client, numbers: Range<u32>, cron: impl Fn(u32) -> String) -> Result<()> {
    let one = async |number: u32| {
        let (name, schedule) = (format!("w{number}"), Some(Schedule::new(cron(number))));
        let draft =
            SaveDraft { definition: Workflow { schedule, ..Load::Sequence(1).named(&name) }, revision: None, id: None };
        let saved = match client.save_draft(&name, &draft).await {
            Err(error) if error.status == 404 => client.create_workflow(&draft.definition).await?,
            saved => saved?,
        };
        client.publish(&name, &Publish { revision: saved.revision }).await.map(drop)
    };
    Ok(stream::iter(numbers).map(one).buffer_unordered(8).try_collect().await?)
}

/// In milliseconds after the tick.
async fn last_start(client: &Client, tick: Timestamp, runs: u32) -> Result<f64> {
    let wait = (tick - Utc::now()).to_std().context("publishing took past the tick")?;
    tokio::time::sleep(wait + Duration::from_secs(5)).await;
    let filter =
        RunFilter { since: Some(tick), status: Some(Status::Success), steps: Some(false), ..RunFilter::default() };
    let ended = client.runs(&filter, &Paging { limit: Some(TOGETHER), after: None }).await?.items;
    ensure!(ended.len() == runs as usize, "{} of {runs} runs have succeeded", ended.len());
    let last = ended.iter().map(|run| run.started_at).max().context("no run")?;
    Ok((last - tick).as_seconds_f64() * 1000.0)
}
