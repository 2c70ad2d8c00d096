//! A database of many tables, and a table of many columns.

use anyhow::Result;
use jobgrid_model::JobType;
use serde_json::{Value, json};

use crate::{database::Database, trial::Trial};

const COLUMNS_OF_A_TABLE: u32 = 20;
/// PostgreSQL holds a lock on each new table until the commit, and has room for some thousands.
const TABLES_IN_A_TRANSACTION: usize = 500;
const ROWS_OF_THE_WIDE_TABLE: u32 = 10_000;

pub async fn tables(trial: &Trial) -> Result<()> {
    let columns: Vec<String> = (0..COLUMNS_OF_A_TABLE).map(|number| format!("c{number} integer")).collect();
    let columns = columns.join(", ");
    let creations: Vec<String> = (0..trial.size).map(|number| format!("CREATE TABLE t{number} ({columns});")).collect();
    let transactions: Vec<String> =
        creations.chunks(TABLES_IN_A_TRANSACTION).map(|some| format!("BEGIN;\n{}\nCOMMIT;", some.join("\n"))).collect();
    let _source = connect(trial, "source", &transactions.join("\n"))?;

    for name in ["First crawl", "Crawl again"] {
        job(trial, name, JobType::CrawlerConnector, json!({}), ("/tables", trial.size)).await?;
    }
    let (a_tenth, expected) = (json!({"tables": ["t*0"]}), ("/profiled", trial.size.div_ceil(10)));
    job(trial, "Profile a tenth of them", JobType::Profile, a_tenth, expected).await?;
    trial.get(&["/catalog", "/catalog/source", "/catalog?search=t77", "/catalog?search=absent"]).await?;
    trial.get(&["/catalog/source/t0", "/api/catalog", "/api/catalog/source/t0", "/api/connections/source/tables"]).await
}

pub async fn columns(trial: &Trial) -> Result<()> {
    let column = |number: u32| {
        let kind = if number.is_multiple_of(4) { "text" } else { "integer" };
        format!("CAST((value * 31 + {number}) % 997 AS {kind}) AS c{number}")
    };
    let columns = (0..trial.size).map(column).collect::<Vec<_>>().join(", ");
    let rows = format!("generate_series(1, {ROWS_OF_THE_WIDE_TABLE}) AS value");
    let _source = connect(trial, "source", &format!("CREATE TABLE wide AS SELECT {columns} FROM {rows};"))?;
    let _target = connect(trial, "target", "CREATE TABLE other (id integer);")?;

    job(trial, "Crawl", JobType::CrawlerConnector, json!({}), ("/columns", trial.size)).await?;
    job(trial, "Profile", JobType::Profile, json!({}), ("/tables/wide/rows", ROWS_OF_THE_WIDE_TABLE)).await?;
    let rules: Vec<Value> =
        (0..trial.size).map(|number| json!({"check": "not_null", "column": format!("c{number}")})).collect();
    let checks = json!({"table": "wide", "rules": rules});
    job(trial, "Check each column", JobType::DataQuality, checks, ("/passed", trial.size)).await?;
    let sync = json!({"table": "wide", "to": {"connection": "target", "table": "wide"}, "mode": "replace"});
    job(trial, "Sync", JobType::Sync, sync, ("/written", ROWS_OF_THE_WIDE_TABLE)).await?;
    trial.get(&["/catalog", "/catalog/source/wide", "/runs/2", "/api/catalog/source/wide"]).await?;
    trial.get(&["/api/catalog/source/wide/suggested-rules"]).await
}

/// A new database that holds what `sql` makes, and a connection to it.
fn connect(trial: &Trial, name: &str, sql: &str) -> Result<Database> {
    let database = trial.database(name)?;
    database.fill(sql)?;
    trial.server.add_connection(name, &database.url())?;
    Ok(database)
}

/// Runs one step on `source`. `expected` is a pointer into its outputs, and what must be there.
async fn job(trial: &Trial, name: &str, job_type: JobType, with: Value, expected: (&str, u32)) -> Result<()> {
    trial.server.publish(name, job_type, "source", with).await?;
    trial.once(name, trial.server.run_expecting(name, expected.0, expected.1.into())).await
}
