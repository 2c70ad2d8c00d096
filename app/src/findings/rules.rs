//! How a table fared against its rules.

use jobgrid_model::{RunId, Status, Timestamp, api::TableCheck, catalog::RuleResult, jobs::data_quality::Severity};
use leptos::prelude::*;

use super::{few, row_table};
use crate::{
    Route,
    browser::Clock,
    components::{Icon, status_icon},
    format,
    sorting::Sort,
};

const RULES_AT_FIRST: usize = 100;

#[derive(Clone)]
pub struct RuleHistory {
    pub latest: RuleResult,
    /// Oldest first, up to the latest. Empty in a step's result.
    pub outcomes: Vec<(Timestamp, RunId, Status)>,
}

impl RuleHistory {
    /// Each rule that any of the checks has, since several workflows may check one table. `checks` are newest first.
    pub fn of(checks: Vec<TableCheck>) -> Vec<Self> {
        let mut rules: Vec<Self> = Vec::new();
        for TableCheck { at, run, rules: results } in checks {
            for result in results {
                let outcome = (at, run, outcome(&result).0);
                match rules.iter_mut().find(|known| known.latest.rule == result.rule) {
                    Some(known) => known.outcomes.insert(0, outcome),
                    None => rules.push(Self { latest: result, outcomes: vec![outcome] }),
                }
            }
        }
        rules
    }

    pub fn status(&self) -> Status {
        outcome(&self.latest).0
    }
}

fn outcome(rule: &RuleResult) -> (Status, &'static str) {
    match (rule.passed, rule.severity) {
        (true, _) => (Status::Success, "Passed"),
        (false, Severity::Warning) => (Status::PartialSuccess, "Warning"),
        (false, Severity::Error) => (Status::Error, "Failed"),
    }
}

/// Errors come first, then warnings.
pub fn rule_list(mut rules: Vec<RuleHistory>) -> AnyView {
    rules.order_by_key(|rule| (rule.latest.passed, rule.status() != Status::Error));
    few(rules, RULES_AT_FIRST, rule).list()
}

fn rule(RuleHistory { latest, outcomes }: RuleHistory) -> AnyView {
    let (status, word) = outcome(&latest);
    let RuleResult { rule, column, passed, checked_rows, failing_rows, found, sample, .. } = latest;
    let (failing, checked) = (format::grouped(failing_rows), format::counted(checked_rows, "row"));
    let count = match found {
        Some(found) => format::sentence(&found).trim_end_matches('.').to_owned(),
        None if failing_rows == 0 && checked_rows == 0 => "No failing rows".to_owned(),
        None if failing_rows == 0 => format!("{checked} checked"),
        None if failing_rows > checked_rows => format::counted(failing_rows, "failing row"),
        None => {
            let tolerated = if passed { ", within the tolerance" } else { "" };
            format!("{failing} of {checked} failed ({}){tolerated}", format::share(failing_rows, checked_rows))
        }
    };
    let sample = (!sample.is_empty()).then(|| {
        let title = match sample.len() as u64 {
            shown if shown < failing_rows => format!("{shown} of the failing rows"),
            _ => "Failing rows".to_owned(),
        };
        // Beside a history, the sample would push the other rules out of sight.
        let is_open = !passed && outcomes.is_empty();
        view! {
            <details class="sample" open=is_open>
                <summary>{title}</summary>
                {row_table(sample, column.as_deref())}
            </details>
        }
    });
    view! {
        <li class="rule">
            <div class="finding-row">
                <div class="finding-text"><span class="lead">{rule}</span><span class="quiet small">{count}</span></div>
                {history(outcomes)}
                <span class="status badge" data-status=status.to_string()><Icon icon=status_icon(status) />{word}</span>
            </div>
            {sample}
        </li>
    }
    .into_any()
}

fn history(outcomes: Vec<(Timestamp, RunId, Status)>) -> Option<impl IntoView> {
    let clock = expect_context::<Clock>();
    let mark = move |(at, run, status): (Timestamp, RunId, Status)| {
        let title =
            move || format!("Execution {run} · {} · {}", status.label(), clock.local(at).format("%b %-d, %H:%M"));
        view! { <span role="img" data-status=status.to_string() title=title aria-label=title></span> }
    };
    // The marks are too narrow to point at, so together they lead to the latest.
    let latest = Route::run(outcomes.iter().max_by_key(|(at, ..)| *at)?.1).to_string();
    Some(view! { <a class="outcomes" href=latest>{outcomes.into_iter().map(mark).collect_view()}</a> })
}
