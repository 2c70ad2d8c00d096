use futures::future::join_all;
use jobgrid_model::api::{HistoryFilter, Paging};
use serde_json::Value;

use crate::{runs::ENDINGS, support::Jobgrid};

#[tokio::test]
async fn the_csv_has_the_tables_columns_and_keeps_names_as_text() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let run = admin.run_to_end(&ENDINGS.replace("name: endings", "name: '=1+1, \"é\"'")).await;
    let csv = admin.call("GET /api/runs.csv", Value::Null).await.text;
    let lines: Vec<&str> = csv.lines().collect();
    let heading = "\u{feff}Execution ID,Job ID,Workflow,Total Steps,Executed Steps,Status,Success,Partial Success,Error,Killed,\
        Skipped,Execution Method,Start Time,End Time,Duration,Executed By";
    assert_eq!((lines.len(), lines[0]), (2, heading));
    assert!(
        lines[1].starts_with(r#"1,1,"'=1+1, ""é""",6,5,Error,3,0,2,0,1,API,20"#) && lines[1].ends_with(",admin"),
        "{csv}"
    );

    let history = admin.history(&run.workflow, &HistoryFilter::default(), &Paging::default()).await.unwrap();
    let steps: Vec<_> = history.items.iter().rev().map(|entry| (&entry.step.id, entry.step.status)).collect();
    assert_eq!(steps, run.steps.iter().map(|step| (&step.id, step.status)).collect::<Vec<_>>());
}

#[tokio::test]
async fn the_csv_holds_every_matching_run_and_not_only_a_page() {
    let jobgrid = Jobgrid::start();
    let admin = jobgrid.admin();
    let name = admin.deploy("name: w\nsteps: [{id: a, type: alert, if: 'false', with: {message: m}}]").await;
    for _ in 0..21 {
        join_all((0..50).map(|_| admin.start(&name))).await;
    }
    let csv = admin.call("GET /api/runs.csv?status=success&ascending=true", Value::Null).await.text;
    let ids: Vec<i64> = csv.lines().skip(1).map(|line| line.split(',').next().unwrap().parse().unwrap()).collect();
    assert_eq!(ids, (1..=1050).collect::<Vec<_>>());
}
