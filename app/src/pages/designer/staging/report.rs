//! What a test has found.

use icondata_lu::{LuChevronRight, LuEye};
use jobgrid_model::{
    Status,
    api::{TestReport, TestedConnection, TestedRows, TestedStep, Withheld, WithheldKind},
};
use leptos::prelude::*;

use crate::{
    components::{Callout, Code, Icon, JobIcon, Language, Prose, StatusLabel, Time},
    findings::{Figure, RuleHistory, few, figures, row_table, rule_list},
    format,
};

const STEPS_AT_FIRST: usize = 50;
/// In a report with more steps, only those that need attention begin open.
const FEW_STEPS: usize = 4;

/// `edit` takes the ID of a step.
pub(super) fn view(report: TestReport, edit: Callback<String>) -> AnyView {
    let TestReport { status, error, date, tick, milliseconds, rows, steps } = report;
    let verdict = match status {
        Status::Success => "The test passed",
        Status::PartialSuccess => "The test passed in part",
        Status::Killed => "The test was stopped",
        _ => "The test failed",
    };
    // A step's own error is below, beside the step.
    let cause = error.filter(|_| steps.iter().all(|step| step.status != Status::Error));
    let (total, untested) = (steps.len(), steps.iter().filter(|step| step.untested).count());
    let tried = steps.iter().filter(|step| step.status != Status::Skipped).count();
    let is_whole = if untested == 0 { "" } else { " Some steps can be tried only in a real run." };
    let steps = few(steps, STEPS_AT_FIRST, move |step| tested_step(step, total <= FEW_STEPS, edit));
    view! {
        <div class="test-report">
            <Callout status>
                <p>
                    <strong>{verdict}</strong>
                    {format!(". Nothing was changed.{is_whole} ")}
                    {cause.map(|cause| format::sentence(&cause))}
                </p>
            </Callout>
            {figures(vec![
                Figure::tally("Rows succeeded", rows.succeeded, Status::Success),
                Figure::tally("Rows failed", rows.failed, Status::Error),
                Figure::new("Steps tried", format!("{tried} of {total}")),
                Figure::new("Took", took(milliseconds)),
            ])}
            <p class="facts">
                {tick.map(|at| view! { <span>"As of the next tick, "<Time at /></span> })}
                <span>{format!("Run date {date}")}</span>
                <span>"First 10 rows of each data set"</span>
            </p>
            {steps.list()}
        </div>
    }
    .into_any()
}

pub(super) fn took(milliseconds: u64) -> String {
    format::duration(chrono::TimeDelta::milliseconds(milliseconds as i64))
}

fn tested_step(step: TestedStep, is_one_of_few: bool, edit: Callback<String>) -> AnyView {
    let TestedStep { id, job_type, status, untested, reason, connections, rows, first_rows, rules, withheld, log } =
        step;
    let has_fault = matches!(status, Status::Error | Status::PartialSuccess | Status::Killed);
    let place = |TestedConnection { name, is_test_url }| if is_test_url { format!("{name} (test URL)") } else { name };
    let mut about = vec![job_type.about().label.to_owned()];
    about.extend(connections.into_iter().map(place));
    about.extend((!withheld.is_empty() && !untested).then(|| format!("{} not done", withheld.len())));
    let counts = match rows {
        TestedRows { succeeded: 0, failed: 0 } => String::new(),
        TestedRows { succeeded, failed } => format!("{} succeeded, {failed} failed", format::counted(succeeded, "row")),
    };
    let label = match (untested, &reason) {
        (false, _) => view! { <StatusLabel status badge=true /> }.into_any(),
        (true, reason) => {
            let word = if reason.is_some() { "Not tested" } else { "Shown only" };
            view! { <span class="badge accent"><Icon icon=LuEye />{word}</span> }.into_any()
        }
    };
    // The list of rules says the same, and better.
    let reason = reason.filter(|_| rules.is_empty());
    let rules: Vec<_> = rules.into_iter().map(|latest| RuleHistory { latest, outcomes: Vec::new() }).collect();
    let edited = id.clone();
    view! {
        <li>
            <details open=has_fault || is_one_of_few>
                <summary class="finding-row">
                    <Icon icon=LuChevronRight />
                    <JobIcon job_type />
                    <span class="finding-text">
                        <span class="lead">{id}</span>
                        <span class="quiet small">{about.join(" · ")}</span>
                    </span>
                    <span class="quiet small number">{counts}</span>
                    {label}
                </summary>
                <div class="tested-step">
                    {reason.map(|reason| explanation(status, reason))}
                    {(!rules.is_empty()).then(|| rule_list(rules))}
                    {(!first_rows.is_empty()).then(|| row_table(first_rows, Some("Why its action failed")))}
                    {withheld_list(withheld)}
                    {(!log.is_empty()).then(|| view! {
                        <details><summary class="link">"Log"</summary><pre class="code">{log}</pre></details>
                    })}
                    {has_fault.then(|| view! {
                        <button class="button small fit" on:click=move |_| edit.run(edited.clone())>"Edit this step"</button>
                    })}
                </div>
            </details>
        </li>
    }
    .into_any()
}

pub(super) fn explanation(status: Status, reason: String) -> AnyView {
    view! { <Callout status><Prose text=format::sentence(&reason) /></Callout> }.into_any()
}

/// Neighbours that share a reason share their heading.
pub(super) fn withheld_list(all: Vec<Withheld>) -> AnyView {
    let group = |alike: &[Withheld]| {
        let (heading, language) = match alike[0].kind {
            WithheldKind::Statement => ("Not run", Language::Sql),
            WithheldKind::Command => ("Not run", Language::Shell),
            WithheldKind::Request | WithheldKind::Alert => ("Not sent", Language::Verbatim),
            WithheldKind::Task => ("Not asked", Language::Verbatim),
            WithheldKind::Workflow => ("Not started", Language::Verbatim),
            WithheldKind::Write => ("Not written", Language::Verbatim),
            WithheldKind::Check => ("Not checked", Language::Verbatim),
        };
        let (text, texts) = (format!(": {}", alike[0].reason), alike.iter().map(|it| it.text.clone()));
        view! {
            <div class="withheld">
                <p class="quiet small"><strong>{heading}</strong><Prose text /></p>
                {texts.map(|code| view! { <Code language code /> }).collect_view()}
            </div>
        }
    };
    all.chunk_by(|a, b| a.reason == b.reason).map(group).collect_view().into_any()
}
