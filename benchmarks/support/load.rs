//! Workflows whose steps do nothing.

use anyhow::{Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use jobgrid_client::Client;
use jobgrid_model::{
    Cell, JobType, Status, Step, Workflow,
    api::{RunQuery, StartRun},
};

pub const STEP: &str = "/bin/true";
/// How many requests the client has open at once.
const CONNECTIONS: usize = 32;

#[derive(Clone, Copy)]
pub enum Load {
    Sequence(u32),
    Parallel(u32),
    Runs(u32),
}

impl Load {
    pub fn title(self) -> String {
        match self {
            Self::Sequence(steps) => format!("{steps} steps in sequence"),
            Self::Parallel(steps) => format!("{steps} parallel steps"),
            Self::Runs(runs) => format!("{runs} runs together"),
        }
    }

    pub fn workflow(self) -> Workflow {
        self.named(&self.title())
    }

    pub fn named(self, name: &str) -> Workflow {
        self.running(STEP, name)
    }

    /// With another command in each step.
    pub fn running(self, command: &str, name: &str) -> Workflow {
        let cells: Vec<Cell> = match self {
            Self::Sequence(steps) => (0..steps).map(|column| Cell { column, row: 0 }).collect(),
            Self::Parallel(steps) => (0..steps).map(|row| Cell { column: 0, row }).collect(),
            Self::Runs(_) => vec![Cell { column: 0, row: 0 }],
        };
        let step = |cell: Cell| Step {
            cell: Some(cell),
            with: [("command".to_owned(), command.into())].into_iter().collect(),
            ..Step::new(cell.to_string(), JobType::Script)
        };
        Workflow { steps: cells.into_iter().map(step).collect(), ..Workflow::new(name) }
    }
}

/// Submits all the runs, and then sees each one end.
pub async fn run_to_end(client: &Client, name: &str, runs: u32) -> Result<()> {
    let (inputs, wait) = (StartRun::default(), RunQuery { wait: Some(600.0), outputs: None });
    let starts = stream::iter(0..runs).map(|_| client.start_run(name, &inputs)).buffer_unordered(CONNECTIONS);
    let started: Vec<_> = starts.try_collect().await?;
    let ends = stream::iter(started).map(|run| client.run(run.id, &wait)).buffer_unordered(CONNECTIONS);
    let ended: Vec<_> = ends.try_collect().await?;
    ensure!(ended.iter().all(|run| run.status == Status::Success), "a run failed");
    Ok(())
}
