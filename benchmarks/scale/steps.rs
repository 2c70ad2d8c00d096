//! A workflow of many steps.

use anyhow::Result;
use jobgrid_model::file;
use serde_json::json;

use crate::{
    support::load::{Load, run_to_end},
    trial::Trial,
};

pub async fn steps(trial: &Trial) -> Result<()> {
    let (long, wide) = (Load::Sequence(trial.size).named("long"), Load::Parallel(trial.size).named("wide"));
    let client = trial.server.client()?;
    trial.once("Save and publish, through REST", trial.server.publish_workflow(&long)).await?;
    trial.once("Run in sequence, through REST", run_to_end(&client, "long", 1)).await?;
    for tab in ["", "/review", "/versions/1", "/trends", "/history"] {
        trial.get(&[format!("/workflows/long{tab}").as_str()]).await?;
    }
    trial.get(&["/runs/1", "/tasks", "/api/workflows/long", "/api/runs/1", "/api/runs/1/outlook"]).await?;
    trial.post("/api/validations", &json!(long)).await?;
    trial.post("/api/foresight", &json!({"definition": long})).await?;
    trial.post("/api/comparisons", &json!({"before": long, "after": wide})).await?;

    std::fs::write(trial.server.folder.path().join("wide.yaml"), file::write(&wide))?;
    for words in ["validate wide.yaml", "apply wide.yaml --publish", "export wide", "schedule-dag wide --wait"] {
        trial.command(words, &[])?;
    }
    Ok(())
}
