//! Makes docs/job-types.md and docs/workflow.schema.json from the structs, and holds docs/limits.md to the constants.

use std::fmt::Write;

use jobgrid_model::{
    JobType,
    jobs::{Field, FieldKind, Need},
    limits::*,
};
use jobgrid_testing::manual::{self, assert_current};

fn page() -> Result<String, std::fmt::Error> {
    let mut page = "<!-- Made from crates/model/src/jobs by: UPDATE_DOCS=1 cargo test --workspace reference -->\n\n# Job types\n\n".to_owned();
    writeln!(page, "A step's `type` picks one, and its `with` holds the settings.")?;
    for job_type in JobType::ALL {
        let about = job_type.about();
        let connection = if about.connection == Need::Always { " It needs a `connection`." } else { "" };
        writeln!(page, "\n## {} (`{job_type}`)\n\n{}{connection}\n", about.label, about.summary)?;
        let has_settings = !job_type.fields().is_empty();
        writeln!(
            page,
            "{}",
            if has_settings { "| Setting | Required | Meaning |\n| --- | --- | --- |" } else { "It has no settings." }
        )?;
        write_fields(&mut page, "", job_type.fields())?;
        writeln!(page, "\n| Output | Meaning |\n| --- | --- |")?;
        for (name, meaning) in about.outputs {
            writeln!(page, "| `{name}` | {meaning} |")?;
        }
    }
    Ok(page)
}

fn write_fields(page: &mut String, within: &str, fields: &[Field]) -> std::fmt::Result {
    for field in fields {
        let choices: Vec<String> =
            field.choices.iter().map(|choice| format!("`{}` ({})", choice.value, choice.label)).collect();
        let default = if field.required || !field.only_for.is_empty() { "" } else { ", the first by default" };
        let choices =
            if choices.is_empty() { String::new() } else { format!(" One of these{default}: {}.", choices.join(", ")) };
        let only_for =
            if field.only_for.is_empty() { String::new() } else { format!(" For `{}`.", field.only_for.join("`, `")) };
        let required = if field.required { "yes" } else { "no" };
        writeln!(page, "| `{within}{}` | {required} | {}{choices}{only_for} |", field.name, field.help)?;
        let list = if field.kind == FieldKind::Groups { "[]" } else { "" };
        write_fields(page, &format!("{within}{}{list}.", field.name), &field.fields)?;
    }
    Ok(())
}

#[test]
fn the_reference_page_is_current() {
    assert_current("job-types.md", &page().unwrap());
}

#[test]
fn the_schema_is_current() {
    assert_current("workflow.schema.json", &format!("{:#}\n", jobgrid_model::file::schema()));
}

#[test]
fn the_page_on_limits_gives_the_constants() {
    let page = std::fs::read_to_string(manual::path("docs/limits.md")).unwrap().replace(',', "");
    let (mb, gb) = (1_000_000, 1_000_000_000);
    let (bundle, unpacked) = (BUNDLE_BYTES / mb, UNPACKED_BUNDLE_BYTES / gb);
    for words in [
        format!("Steps in a workflow | {STEPS} |"),
        format!("of the grid | {GRID_SIDE} |"),
        format!("a request's JSON | {} MB |", WORKFLOW_BYTES as u64 / mb),
        format!("nested in one another | {NESTING} deep"),
        format!("retries; a run's automatic restarts | {RETRIES} |"),
        format!("retries; a run's automatic restarts | {RESTARTS} |"),
        format!("An expression | {EXPRESSION_BYTES} bytes; a value that it makes {EXPRESSION_ITEMS} items"),
        format!("in a parameter or an output | {VALUE_DEPTH} deep"),
        format!("an alert's recipients | {RECIPIENTS} |"),
        format!("for each attempt | {} MB;", LOG_BYTES / mb),
        format!("A step's outputs | {} MB;", OUTPUT_BYTES as u64 / mb),
        format!("first {PREVIEW_ROWS} `rows`"),
        format!("A step's error | {ERROR_CHARS} characters"),
        format!("An alert's message | {ALERT_CHARS} characters"),
        format!("Runs in one backfill | {BACKFILL_RUNS} |"),
        format!("on a task or an alert | {COMMENT_CHARS} characters"),
        format!("a workflow's webhook | {} MB |", WEBHOOK_BYTES as u64 / mb),
        format!("a version's tag | {NAME_CHARS} characters;"),
        format!("A page of a list | {PAGE_ITEMS} items"),
        format!("set each other off | {CHAIN} in a chain"),
        format!("that follow from one of its own | {LOOP_TURNS} |"),
        format!("An uploaded data file | {} GB |", UPLOAD_BYTES / gb),
        format!("A code bundle | {bundle} MB; unpacked {unpacked} GB and {BUNDLE_ENTRIES} entries"),
        format!("{REMEMBERED_ROWS} rows with `only_changed`; {RULE_STARTS} runs started"),
        format!("Grants in one database | {GRANTS} |"),
    ] {
        assert!(page.contains(&words), "docs/limits.md should say, with commas: {words}");
    }
}
