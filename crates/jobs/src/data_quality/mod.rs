//! Data Quality Rules: checks a table against rules, all in one scan of the columns that they need.

mod formats;
mod key_set;
mod keys;
mod literal;
mod plan;
mod row_test;
mod scan;
mod suggest;
mod tally;
mod total;
mod wording;

use jobgrid_model::{
    catalog::RuleResult,
    jobs::data_quality::{Rule, Settings, Severity},
    limits,
    wording::{counted, grouped},
};
use serde_json::Value;
pub use suggest::suggest_rules;

use crate::{
    Job,
    measure::{json_bytes, to_json},
    outcome::{Failure, Report},
    rows,
};

const DEFAULT_MEMORY_MB: u32 = 200;

/// How a rule fared.
struct Checked {
    result: RuleResult,
    /// It could not be checked at all, which is an error whatever its severity.
    is_broken: bool,
}

pub(crate) async fn run(settings: &Settings, job: &Job, report: &mut Report<'_>) -> Result<(), Failure> {
    let name = job.scope.render(&settings.table).map_err(|error| error.to_string())?;
    let fill = |(index, rule)| filled(rule, job).map_err(|error| format!("rule {}: {error}", index + 1));
    let rules: Vec<Rule> = settings.rules.iter().enumerate().map(fill).collect::<Result<_, _>>()?;
    let budget = crate::measure::budget(settings.memory_mb.unwrap_or(DEFAULT_MEMORY_MB));
    let (table, checked) = rows::with_tables(job, job.own_source()?, async |tables| {
        let table = scan::find_table(tables, &name).await?;
        let checked = scan::check(tables, &table, &rules, budget, job).await?;
        Ok((table.name, checked))
    })
    .await?;

    let mut failures = [Vec::new(), Vec::new()];
    for Checked { result, is_broken } in &checked {
        let line = describe(result);
        report.log.line(&format!("{}: {line}", if result.passed { "Passed" } else { "Failed" }));
        if !result.passed {
            failures[usize::from(result.severity == Severity::Warning && !is_broken)].push(line);
        }
    }
    let results: Vec<RuleResult> = checked.into_iter().map(|checked| checked.result).collect();
    fill_outputs(&results, report);
    let [error, warning] = failures.map(|lines| {
        let rules = counted(lines.len() as u64, "rule");
        (!lines.is_empty()).then(|| format!("{rules} failed on {table}: {}", lines.join("; ")))
    });
    report.findings.checks = Some((table, results));
    report.warning = warning;
    error.map_or(Ok(()), |message| Err(message.into()))
}

/// The rule with its templates filled in.
fn filled(rule: &Rule, job: &Job) -> Result<Rule, String> {
    let mut rule = rule.clone();
    let names = [&mut rule.column, &mut rule.other, &mut rule.to].into_iter().flatten();
    for name in names.chain(&mut rule.columns) {
        *name = job.scope.render(name).map_err(|error| error.to_string())?;
    }
    let values = [&mut rule.min, &mut rule.max, &mut rule.tolerance].into_iter().flatten();
    for value in values.chain(&mut rule.values) {
        *value = job.scope.resolve_value(value).map_err(|error| error.to_string())?;
    }
    // One template can stand for the whole list.
    let items = |value| if let Value::Array(items) = value { items } else { vec![value] };
    rule.values = rule.values.into_iter().flat_map(items).collect();
    rule.broken(false).into_iter().next().map_or(Ok(rule), |broken| Err(broken.message))
}

fn describe(result: &RuleResult) -> String {
    let (failing, checked) = (grouped(result.failing_rows), counted(result.checked_rows, "row"));
    match &result.found {
        Some(found) => format!("{} ({found})", result.rule),
        None if result.failing_rows == 0 => format!("{} ({checked} checked)", result.rule),
        None => format!("{} (broken by {failing} of {checked})", result.rule),
    }
}

fn fill_outputs(results: &[RuleResult], report: &mut Report<'_>) {
    let passed = results.iter().filter(|result| result.passed).count();
    let mut results = results.to_vec();
    let is_cut = json_bytes(&results) > limits::OUTPUT_BYTES * 9 / 10;
    if is_cut {
        results.iter_mut().for_each(|result| result.sample.clear());
    }
    report.outputs.insert("passed".into(), passed.into());
    report.outputs.insert("failed".into(), (results.len() - passed).into());
    report.outputs.insert("rules".into(), to_json(&results));
    if is_cut {
        let preview = "To fit the limit on outputs, the samples are left out. The catalog has them.";
        report.outputs.insert("preview".into(), preview.into());
    }
}
