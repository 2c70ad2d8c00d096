//! Makes docs/job-types.md from the settings structs.

use std::fmt::Write;

use jobgrid_model::JobType;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/job-types.md");

fn page() -> Result<String, std::fmt::Error> {
    let mut page = "<!-- Made from crates/model/src/jobs by: UPDATE_DOCS=1 cargo test --workspace reference -->\n\n# Job types\n\n".to_owned();
    writeln!(page, "A step's `type` picks one, and its `with` holds the settings.")?;
    writeln!(page, "[SQL and scripts](sql-and-scripts.md) has the details of how those two run.")?;
    for job_type in JobType::ALL {
        let about = job_type.about();
        let connection =
            if about.connection == jobgrid_model::jobs::Need::Always { " It needs a `connection`." } else { "" };
        writeln!(page, "\n## {} (`{job_type}`)\n\n{}{connection}\n", about.label, about.summary)?;
        writeln!(page, "| Setting | Required | Meaning |\n| --- | --- | --- |")?;
        for field in job_type.fields() {
            writeln!(page, "| `{}` | {} | {} |", field.name, if field.required { "yes" } else { "no" }, field.help)?;
        }
        writeln!(page, "\n| Output | Meaning |\n| --- | --- |")?;
        for (name, meaning) in about.outputs {
            writeln!(page, "| `{name}` | {meaning} |")?;
        }
    }
    Ok(page)
}

#[test]
fn the_reference_page_is_current() {
    let page = page().unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(PATH, &page).unwrap();
    }
    assert_eq!(std::fs::read_to_string(PATH).unwrap(), page, "run the command in the page's first line");
}
