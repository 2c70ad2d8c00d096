use std::process::{Output, Stdio};

use jobgrid_model::{
    Status,
    api::{Method, Run},
    file,
};
use rustix::process::{Pid, Signal, kill_process};

use crate::{
    nesting::running,
    runs::ENDINGS,
    support::{Jobgrid, binary, exited, is_alive, succeeded},
};

fn with_file(jobgrid: &Jobgrid, yaml: &str, arguments: &[&str]) -> Output {
    std::fs::write(jobgrid.path("w.yaml"), yaml).unwrap();
    jobgrid.local(arguments, "")
}

fn printed_run(output: &Output) -> Run {
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn run_exits_with_the_result_and_keeps_nothing() {
    let machine = Jobgrid::without_users(None);
    let yaml = "name: w\nparams: {code: 0}\nsteps: [{id: a, type: script, continue_on_failure: true, with: {command: 'echo hi $WHO; exit $code'}}]";
    let run = |flags: &[&str]| with_file(&machine, yaml, &[&["run", "w.yaml", "--json"], flags].concat());
    assert!(exited(&run(&["--env", "WHO=you"]), 0).contains("a | hi you\n✓ a success"));
    let partial = run(&["--param", "code=7"]);
    exited(&partial, 3);
    assert_eq!(printed_run(&partial).steps[0].outputs.as_ref().unwrap()["exit_code"], 7);
    assert!(exited(&run(&["--param", "code=seven"]), 2).contains("takes a number"));
    exited(&with_file(&machine, ENDINGS, &["run", "w.yaml"]), 1);
    assert_eq!(std::fs::read_dir(machine.folder.path()).unwrap().count(), 1);
}

#[test]
fn run_takes_connections_and_shows_rows_as_a_table() {
    let machine = Jobgrid::without_users(None);
    std::fs::write(machine.path("empty.db"), "").unwrap();
    let yaml = "name: w\nsteps:\n- {id: q, type: sql, connection: db, with: {query: \"SELECT 'USA' AS country, 523.06 AS total\"}}";
    assert!(
        exited(&with_file(&machine, yaml, &["run", "w.yaml"]), 2)
            .contains("line 3: step `q`: there is no connection named `db`")
    );
    let shown = succeeded(&with_file(&machine, yaml, &["run", "w.yaml", "--connection", "db=sqlite://empty.db"]));
    assert!(shown.contains("  country   total\n  USA      523.06\n"), "{shown}");
}

#[tokio::test]
async fn run_with_data_is_kept_and_leaves_the_draft_and_the_published_version_alone() {
    let mut jobgrid = Jobgrid::start();
    let published = running("w", "echo published");
    jobgrid.admin().deploy(&published).await;
    let arguments = ["run", "w.yaml", "--data", "jobgrid-data"];
    assert!(exited(&with_file(&jobgrid, &running("w", "echo local"), &arguments), 1).contains("already running"));
    jobgrid.stop();
    succeeded(&jobgrid.local(&arguments, ""));
    jobgrid.serve(&[]);
    let admin = jobgrid.admin();
    let kept = &admin.all_runs().await[0];
    assert_eq!(admin.log(kept.id, "work", &Default::default()).await.unwrap().text, "local\n");
    let workflow = admin.workflow("w").await.unwrap();
    assert_eq!((workflow.definition, workflow.version), (file::parse(&published).unwrap(), Some(1)));
}

#[tokio::test]
async fn an_interrupt_kills_a_local_run() {
    let machine = Jobgrid::without_users(None);
    std::fs::write(machine.path("w.yaml"), running("w", &machine.gate("gate"))).unwrap();
    let mut command = binary(machine.folder.path());
    let child =
        command.args(["run", "w.yaml", "--json"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let pids = machine.arrivals("gate", 1).await;
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(
        (output.status.code(), printed_run(&output).status, is_alive(&pids[0])),
        (Some(1), Status::Killed, false)
    );
}

#[test]
fn validate_names_each_files_problems() {
    let machine = Jobgrid::without_users(None);
    assert_eq!(succeeded(&with_file(&machine, ENDINGS, &["validate", "w.yaml"])), "w.yaml: valid (Hybrid, 6 steps)\n");
    let errors =
        exited(&with_file(&machine, &ENDINGS.replace("needs:", "need:"), &["validate", "w.yaml", "gone.yaml"]), 2);
    assert!(
        errors.starts_with("w.yaml: line 6: unknown key `need`; did you mean `needs`?\ngone.yaml: No such file"),
        "{errors}"
    );
}

#[test]
fn a_workflow_is_applied_exported_and_started_on_a_server() {
    let jobgrid = Jobgrid::start();
    let yaml = "name: nightly load
params: {n: 1}
steps:
- {id: q, type: sql, connection: db, with: {query: 'SELECT {{ params.n }} AS n, length({{ secrets.KEY }}) AS key'}}";
    std::fs::write(jobgrid.path("w.yaml"), yaml).unwrap();
    std::fs::write(jobgrid.path("empty.db"), "").unwrap();
    let as_admin = |arguments: &[&str]| jobgrid.remote("admin", arguments, "four five\n");

    assert_eq!(succeeded(&jobgrid.remote("author", &["apply", "w.yaml"], "")), "nightly load: saved as a draft\n");
    assert!(
        exited(&as_admin(&["apply", "w.yaml", "--publish"]), 2).contains("line 4: step `q`: there is no connection")
    );
    assert!(exited(&as_admin(&["schedule-dag", "nightly load"]), 2).contains("not published"));
    succeeded(&as_admin(&["connection", "add", "db", "sqlite://empty.db"]));
    succeeded(&as_admin(&["secret", "set", "KEY"]));
    assert!(exited(&jobgrid.remote("author", &["apply", "w.yaml", "--publish"], ""), 1).contains("Only admins"));
    assert_eq!(succeeded(&as_admin(&["apply", "w.yaml", "--publish"])), "nightly load: published as version 1\n");
    assert_eq!(file::parse(&succeeded(&as_admin(&["export", "nightly load"]))), file::parse(yaml));

    let run = printed_run(&as_admin(&["schedule-dag", "nightly load", "--param", "n=5", "--wait", "--json"]));
    assert_eq!((run.status, run.method, run.executed_by.as_str()), (Status::Success, Method::CommandLine, "admin"));
    assert_eq!(run.steps[0].outputs.as_ref().unwrap()["rows"], serde_json::json!([{"n": 5, "key": 9}]));
}

/// Its connections were the command's own, and the server's may be other databases of the same names.
#[tokio::test]
async fn a_server_does_not_carry_on_a_local_run() {
    let mut jobgrid = Jobgrid::start();
    jobgrid.stop();
    let gated = format!("{{id: a, type: script, retries: 1, with: {{command: {}}}}}", jobgrid.gate("gate"));
    let yaml = format!("name: w\nsteps: [{gated}, {{id: b, type: alert, when: always, with: {{message: m}}}}]");
    std::fs::write(jobgrid.path("w.yaml"), yaml).unwrap();
    let mut local = binary(jobgrid.folder.path()).args(["run", "w.yaml", "--data", "jobgrid-data"]).spawn().unwrap();
    jobgrid.arrivals("gate", 1).await;
    local.kill().unwrap();
    local.wait().unwrap();
    jobgrid.serve(&[]);
    let run = &jobgrid.admin().all_runs().await[0];
    assert_eq!((run.status, run.steps[0].attempts, run.steps[1].status), (Status::Killed, 1, Status::Skipped));
}
