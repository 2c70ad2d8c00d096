//! Guesses which step the reader came to see.

use jobgrid_model::{JobType, Status, Step, Workflow, api::StepRun};

/// The step that failed; else the first with a table to show; else one that is under way; else the first.
pub fn useful_step(steps: &[StepRun], definition: &Workflow) -> usize {
    let first = |wanted: fn(&StepRun, &Step) -> bool| {
        steps.iter().zip(&definition.steps).position(|(run, step)| wanted(run, step))
    };
    first(|run, step| run.status == Status::Error && !step.continue_on_failure)
        .or_else(|| first(|run, _| matches!(run.status, Status::Error | Status::Killed)))
        .or_else(|| first(|run, step| run.status == Status::Success && gives_rows(step)))
        .or_else(|| first(|run, _| matches!(run.status, Status::Running | Status::Waiting)))
        .unwrap_or(0)
}

/// Judged from the query, since fetching every step's outputs to look would be slow.
fn gives_rows(step: &Step) -> bool {
    let query = step.with.get("query").and_then(|query| query.as_str()).filter(|_| step.job_type == JobType::Sql);
    let last_statement = query.unwrap_or_default().rsplit(';').find_map(|statement| {
        statement.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with("--"))
    });
    last_statement.is_some_and(|start| ["select", "with"].iter().any(|word| start.to_lowercase().starts_with(word)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_closing_query_gives_rows() {
        let gives = |query: &str| {
            let mut step = Step::new("sql", JobType::Sql);
            step.with.insert("query".into(), query.into());
            gives_rows(&step)
        };
        assert!(gives("DELETE FROM t;\n-- what is left\n  SELECT * FROM t;\n"));
        assert!(!gives("SELECT 1; CREATE TABLE t AS SELECT 2"));
    }
}
