//! Many workflows, many runs, and a backup of them.

use anyhow::Result;
use chrono::Utc;
use jobgrid_model::{Workflow, file};

use crate::{
    support::load::{Load, run_to_end},
    trial::Trial,
};

/// As the SQL spaces them.
const RUNS_A_DAY: u32 = 2_880;

pub async fn workflows(trial: &mut Trial) -> Result<()> {
    fill(trial, trial.size, trial.size * 5).await?;
    let pages = ["/", "/workflows", "/workflows?search=flow-7", "/workflows?by_package=true", "/workflows/busy"];
    trial.get(&pages).await?;
    trial.get(&["/tasks", "/calendar", "/executions?sort=workflow", "/automations", "/admin/schedules"]).await?;
    trial.get(&["/api/workflows", "/api/workflow-names", "/api/overview", "/api/calendar", "/metrics"]).await?;
    let client = trial.server.client()?;
    trial.once("List every workflow, through REST", async { Ok(client.all_workflows().await.map(drop)?) }).await?;

    trial.command("export busy", &[])?;
    trial.command("schedule-dag busy --wait", &[])?;
    let mut files = Vec::new();
    for number in 0..trial.size.div_ceil(20) {
        let (name, path) = (format!("applied-{number}"), format!("applied-{number}.yaml"));
        std::fs::write(trial.server.folder.path().join(&path), file::write(&two_steps(&name)))?;
        files.push(path);
    }
    trial.command("validate", &files)?;
    trial.command("apply --publish", &files)?;
    trial.restart().await
}

pub async fn runs(trial: &mut Trial) -> Result<()> {
    fill(trial, 1_000, trial.size).await?;
    trial.get(&["/", "/workflows", "/running", "/runs/1005", "/inbox", "/alerts", "/calendar", "/admin/audit"]).await?;
    for tab in ["", "/executions", "/history", "/history?status=killed", "/trends"] {
        trial.get(&[format!("/workflows/busy{tab}").as_str()]).await?;
    }
    for query in ["", "?sort=duration", "?sort=workflow", "?status=error&sort=duration", "?search=flow-77"] {
        trial.get(&[format!("/executions{query}").as_str()]).await?;
    }
    trial.get(&["/api/runs", "/api/runs.csv?status=error", "/api/audit.csv", "/metrics"]).await?;
    trial.once("200 runs together, through REST", run_to_end(&trial.server.client()?, "busy", 200)).await?;

    trial.command("schedule-dag busy --wait", &[])?;
    let days_without_the_oldest_tenth = trial.size * 9 / 10 / RUNS_A_DAY;
    trial.command("clear-history", &[format!("--days={days_without_the_oldest_tenth}")])?;
    trial.restart().await
}

pub async fn backup(trial: &Trial) -> Result<()> {
    fill(trial, trial.size.div_ceil(100), trial.size).await?;
    trial.command("backup all.backup --with-key", &trial.store.flags())?;
    let restored = trial.database("restored")?;
    trial.command("restore all.backup", &restored.flags())
}

/// Stores the rows directly, since making them through the server would take far longer than all that is measured.
async fn fill(trial: &Trial, workflows: u32, runs: u32) -> Result<()> {
    trial.server.publish_workflow(&two_steps("busy")).await?;
    let sql = include_str!("../busy-installation.sql")
        .replace("WORKFLOW_COUNT", &workflows.to_string())
        .replace("RUN_COUNT", &runs.to_string())
        .replace("NOW_MICROS", &Utc::now().timestamp_micros().to_string());
    trial.store.fill(&sql)
}

fn two_steps(name: &str) -> Workflow {
    let mut workflow = Load::Sequence(2).named(name);
    for (step, id) in workflow.steps.iter_mut().zip(["extract", "load"]) {
        step.id = id.into();
    }
    workflow
}
