//! From an event to the start of its run, with 10,000 automations stored. docs/performance.md has the method.
//!
//! `cargo bench --bench automations`, with `-- --database-url URL` to measure an empty PostgreSQL database in place of SQLite.

mod support;

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use jobgrid_client::Client;
use jobgrid_model::{
    Status, Values,
    api::{Automation, AutomationCondition, AutomationTarget, Method, Paging, RunFilter, RunQuery, Service, StartRun},
};
use support::{Samples, Server, load::Load};

const AUTOMATIONS: usize = 10_000;
const REPEATS: usize = 201;
const WAIT: RunQuery = RunQuery { wait: Some(60.0), outputs: None };

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let server = Server::start_with_our_flags().await?;
    let client = server.client()?;
    for name in ["cause", "effect"] {
        server.publish_workflow(&Load::Sequence(1).named(name)).await?;
    }

    println!("| Automations stored | Median, ms | 99th percentile, ms |\n| ---: | ---: | ---: |");
    follow(&client, "cause".to_owned()).await?;
    measure(&client, 1).await?;
    // All have the service and the action of the one that fires, so only its item tells them apart.
    let others = (1..AUTOMATIONS).map(|number| follow(&client, format!("other-{number}")));
    stream::iter(others).buffer_unordered(8).try_collect::<()>().await?;
    measure(&client, AUTOMATIONS).await
}

async fn follow(client: &Client, workflow: String) -> Result<()> {
    let condition = AutomationCondition::new(Service::Workflow, "success", &workflow);
    let properties = Values::from_iter([("workflow".to_owned(), "effect".into())]);
    client.save_automation(&Automation::new(AutomationTarget::Workflow, vec![condition], properties)).await?;
    Ok(())
}

/// By the server's own clock: from the end of one run until the first step of the next begins.
async fn measure(client: &Client, stored: usize) -> Result<()> {
    let mut samples = Samples::default();
    for _ in 0..REPEATS {
        let cause = client.start_run("cause", &StartRun::default()).await?.id;
        let ended_at = client.run(cause, &WAIT).await?.ended_at.context("the cause has not ended")?;
        let effect = loop {
            // Asking sooner would take time from what is measured.
            tokio::time::sleep(std::time::Duration::from_millis(25)).await;
            let newest = client.runs(&RunFilter::default(), &Paging { limit: Some(1), after: None }).await?.items;
            if let Some(effect) = newest.first().filter(|run| run.id > cause) {
                break client.run(effect.id, &WAIT).await?;
            }
        };
        ensure!((effect.status, effect.method) == (Status::Success, Method::Automation));
        let began_at = effect.steps.first().and_then(|step| step.started_at).context("no step began")?;
        samples.0.push((began_at - ended_at).to_std()?);
    }
    let median = samples.milliseconds();
    println!("| {stored} | {median:.1} | {:.1} |", samples.0[REPEATS * 99 / 100].as_secs_f64() * 1000.0);
    Ok(())
}
