//! A run on the terminal. Progress goes to standard error, and the result to standard output.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use jobgrid_model::{
    Status, Timestamp,
    api::{Run, StepRun},
    template::to_text,
};
use serde_json::Value;

use super::{Ending, print};

const ROWS_SHOWN: usize = 10;
const WIDEST_CELL: usize = 40;

/// Prints a line as each step ends, above a bar that only a terminal shows.
pub(super) struct Progress {
    bar: ProgressBar,
    /// For each step, the attempts and the status that were last reported.
    reported: Vec<(u32, Status)>,
}

impl Progress {
    pub fn new() -> Self {
        let style =
            ProgressStyle::with_template("{spinner} {bar:24.blue/dim} {pos}/{len} steps · {elapsed} · {wide_msg}");
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self { bar, reported: Vec::new() }
    }

    pub fn show(&mut self, run: &Run) {
        self.reported.resize(run.steps.len(), (0, Status::Queued));
        let mut news: Vec<&StepRun> = (run.steps.iter().zip(&mut self.reported))
            .filter(|(step, _)| step.status.has_ended() || step.retry_at.is_some())
            .filter_map(|(step, last)| (std::mem::replace(last, (step.attempts, step.status)) != *last).then_some(step))
            .collect();
        news.sort_by_key(|step| step.ended_at);
        self.print(&news.into_iter().map(step_line).collect::<String>());

        let active = run.steps.iter().filter(|step| matches!(step.status, Status::Running | Status::Waiting));
        let doing = |step: &StepRun| {
            step.progress.as_ref().map_or_else(|| step.id.clone(), |how_far| format!("{} ({how_far})", step.id))
        };
        let active: Vec<String> = active.map(doing).collect();
        self.bar.set_message(if active.is_empty() { run.status.to_string() } else { active.join(", ") });
        self.bar.set_length(run.counts.total.into());
        self.bar.set_position((run.counts.executed + run.counts.skipped).into());
        if run.status.has_ended() {
            self.bar.finish_and_clear();
        }
    }

    pub fn print(&self, lines: &str) {
        if !lines.is_empty() {
            self.bar.suspend(|| eprint!("{lines}"));
        }
    }
}

fn step_line(step: &StepRun) -> String {
    let (mark, word) = match step.status {
        Status::Success => ('✓', "success"),
        Status::PartialSuccess => ('!', "partial success"),
        Status::Skipped => ('-', "skipped"),
        Status::Killed => ('✗', "killed"),
        Status::Error => ('✗', "error"),
        Status::Queued | Status::Running | Status::Waiting => ('↻', "will be retried"),
    };
    let attempts = if step.attempts > 1 { format!(" after {} attempts", step.attempts) } else { String::new() };
    let reason =
        step.error.as_ref().or(step.skip_reason.as_ref()).map(|reason| format!(": {reason}")).unwrap_or_default();
    format!("{mark} {} {word}{attempts}{}{reason}\n", step.id, duration(step.started_at, step.ended_at))
}

fn duration(start: Option<Timestamp>, end: Option<Timestamp>) -> String {
    match start.zip(end).map(|(start, end)| (end - start).num_milliseconds()) {
        None => String::new(),
        Some(milliseconds @ ..1000) => format!(" in {milliseconds} ms"),
        Some(milliseconds) => format!(" in {:.1} s", milliseconds as f64 / 1000.0),
    }
}

/// Prints an ended run, and gives its exit code.
pub(super) fn conclude(run: &Run, json: bool) -> Ending {
    if json {
        print(serde_json::to_string_pretty(run)?);
        return Ok(run.status.into());
    }
    for (step, outputs) in run.steps.iter().filter_map(|step| Some((step, step.outputs.as_ref()?))) {
        match (outputs.get("rows"), outputs.get("message")) {
            (Some(Value::Array(rows)), _) if !rows.is_empty() => {
                let count = outputs.get("row_count").map(to_text).unwrap_or_default();
                let shown = rows.len().min(ROWS_SHOWN);
                print(format_args!("\n{} ({shown} of {count} rows)\n{}", step.id, table(&rows[..shown])));
            }
            (_, Some(message)) => print(format_args!("\n{}: {}", step.id, to_text(message))),
            _ => {}
        }
    }
    let reason = run.error.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    let took = duration(Some(run.started_at), run.ended_at);
    print(format_args!("\n{}: {}{took}{reason}", run.workflow, run.status.label()));
    Ok(run.status.into())
}

fn table(rows: &[Value]) -> String {
    let cell =
        |text: &str| text.chars().take(WIDEST_CELL).map(|c| if c.is_control() { ' ' } else { c }).collect::<String>();
    let mut lines = vec![String::new(); rows.len() + 1];
    for name in rows[0].as_object().into_iter().flat_map(|row| row.keys()) {
        let cells: Vec<String> =
            std::iter::once(cell(name)).chain(rows.iter().map(|row| cell(&to_text(&row[name])))).collect();
        let width = cells.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
        let is_numeric = rows.iter().any(|row| row[name].is_number());
        for (line, cell) in lines.iter_mut().zip(cells) {
            *line += &if is_numeric { format!("  {cell:>width$}") } else { format!("  {cell:<width$}") };
        }
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}
