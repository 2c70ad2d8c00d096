//! Anomaly Detection on series of the Numenta Anomaly Benchmark. docs/profiles-and-checks.md has the method.
//!
//! `cargo bench --bench anomalies -- FOLDER`, where the folder holds the series as CSV files, and `windows.json`.

mod support;

use anyhow::{Context, Result};
use jobgrid_model::JobType;
use jobgrid_testing::nab::{self, Score};
use serde_json::json;
use support::Server;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let given = support::arguments().pop().map(Into::into);
    let folder = given.or_else(|| jobgrid_testing::data("nab")).context("name the folder of the series")?;
    let server = Server::start(&[]).await?;
    server.add_connection("nab", &format!("file://{}", folder.canonicalize()?.display()))?;

    println!("| Method | Series | Windows found | False points | Raw score |\n| --- | --- | ---: | ---: | ---: |");
    for method in ["seasonal", "deviation", "iqr"] {
        let print = |series: &str, Score { raw, found, windows, false_points }: &Score| {
            println!("| {method} | {series} | {found} of {windows} | {false_points} | {raw:.2} |");
        };
        let mut sum = Score::default();
        for series in nab::read(&folder)? {
            let name = format!("{method} {}", series.name);
            let query = format!(r#"SELECT timestamp, value FROM "{}""#, series.name);
            server.publish(&name, JobType::AnomalyDetection, "nab", json!({"query": query, "method": method})).await?;
            let score = series.score(&server.outputs(&name).await?["anomalies"]);
            print(&series.name, &score);
            (sum.raw, sum.false_points) = (sum.raw + score.raw, sum.false_points + score.false_points);
            (sum.found, sum.windows) = (sum.found + score.found, sum.windows + score.windows);
        }
        print("**All**", &sum);
    }
    Ok(())
}
