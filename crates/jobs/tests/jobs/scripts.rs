use std::{fs, os::unix::fs::PermissionsExt};

use jobgrid_model::Status;
use serde_json::json;

use crate::support::{Attempt, failed, succeeded};

#[tokio::test]
async fn a_silent_command_leaves_no_log_and_no_folder() {
    let attempt = Attempt::new();
    let outcome = tokio::spawn(async move { (attempt.script("/bin/true").await, attempt) });
    let (outcome, attempt) = outcome.await.unwrap();
    assert_eq!(succeeded(outcome), json!({"exit_code": 0}));
    assert!(!attempt.path("logs").exists() && !attempt.path("work/1").exists());
}

#[tokio::test]
async fn the_work_folder_starts_empty_and_is_removed() {
    let attempt = Attempt::new();
    succeeded(attempt.script("ls -A; cat; pwd; mkdir -p a/b; touch a/b/c; chmod 500 a/b a").await);
    assert_eq!(attempt.log().trim(), attempt.path("work/1").to_str().unwrap());
    assert!(!attempt.path("work/1").exists());
}

#[tokio::test]
async fn outputs_are_text_and_the_last_line_for_a_name_wins() {
    let outcome = Attempt::new().script(r#"printf 'n=1\n\nurl=a=b \r\nn=007\nempty=' > "$JOBGRID_OUTPUT""#).await;
    assert_eq!(succeeded(outcome), json!({"exit_code": 0, "n": "007", "url": "a=b ", "empty": ""}));
}

#[tokio::test]
async fn bad_outputs_fail_the_step() {
    for (command, message) in [
        ("printf 'a=1\\noops\\n' >", "line 2 of $JOBGRID_OUTPUT must read NAME=VALUE, but it is `oops`"),
        ("echo exit_code=3 >", "sets `exit_code`"),
        ("printf 'a=\\377' >", "not UTF-8"),
        ("yes a=1 | head -c 1000001 >", "limit of 1 MB"),
        ("(printf a=; head -c 500000 /dev/zero) >", "limit of 1 MB"),
        ("mkfifo", "not a regular file"),
    ] {
        let outcome = Attempt::new().script(&format!("{command} $JOBGRID_OUTPUT")).await;
        failed(&outcome, message);
        assert_eq!(json!(outcome.outputs), json!({"exit_code": 0}));
    }
}

#[tokio::test]
async fn a_failure_gives_its_code_its_last_lines_and_its_outputs() {
    let outcome = Attempt::new().script("seq 9; echo no disk >&2; echo a=1 > $JOBGRID_OUTPUT; exit 4").await;
    assert_eq!(outcome.error.unwrap(), "the command exited with code 4: 8\n9\nno disk");
    assert_eq!(json!(outcome.outputs), json!({"exit_code": 4, "a": "1"}));

    let outcome = Attempt::new().script("kill -9 $$").await;
    failed(&outcome, "ended by signal 9 (SIGKILL)");
    assert_eq!(outcome.outputs["exit_code"], 137);
}

#[tokio::test]
async fn the_environment_is_clean_and_env_wins_over_parameters() {
    let mut attempt = Attempt::new().param("top", 3).param("region", "us").param("ids", json!([1, 2]));
    attempt.env.insert("region".into(), "eu".into());
    succeeded(attempt.script("env").await);
    let log = attempt.log();
    for expected in ["top=3", "region=eu", "ids=[1,2]", "JOBGRID_RUN_ID=7", "JOBGRID_RUN_DATE=2027-01-02"] {
        assert!(log.lines().any(|line| line == expected), "no {expected} in {log}");
    }
    assert!(std::env::var_os("CARGO_PKG_NAME").is_some() && !log.contains("CARGO_PKG_NAME"));
}

#[tokio::test]
async fn x7_a_parameter_arrives_byte_for_byte() {
    let note = "it's \"a, b\" $(touch made) *\n";
    let attempt = Attempt::new().param("NOTE", note);
    succeeded(attempt.script(r#"printf %s "$NOTE"; ls"#).await);
    assert_eq!(attempt.log(), note);
}

#[tokio::test]
async fn a_value_that_no_variable_can_hold_is_explained() {
    failed(&Attempt::new().param("NOTE", "a\0b").script("true").await, "`NOTE` holds a NUL");
    failed(&Attempt::new().param("NOTE", "a".repeat(3_000_000)).script("/bin/true").await, "too long");
}

#[tokio::test]
async fn a_plain_command_behaves_as_it_does_in_the_shell() {
    let mut attempt = Attempt::new();
    for (name, mode) in [("no-shebang", 0o755), ("not-executable", 0o644)] {
        fs::write(attempt.path(name), "echo ran $1; exit 5").unwrap();
        fs::set_permissions(attempt.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }
    let folder = attempt.folder.path().display().to_string();
    attempt.env.insert("PATH".into(), format!("{folder}:/usr/bin:/bin"));
    let (not_executable, missing) = (format!("{folder}/not-executable"), format!("{folder}/missing"));
    for (command, code) in [
        ("seq  1\t3\n", 0),
        ("printenv PWD", 0),
        ("A=1 printenv A", 0),
        ("echo -e a", 0),
        ("ls missing", 2),
        ("exit 3", 3),
        ("no-shebang x", 5),
        (&not_executable, 126),
        (&folder, 126),
        (&missing, 127),
        ("no-such-program", 127),
        ("-x", 127),
        ("", 0),
    ] {
        let direct = (attempt.script(command).await, attempt.log());
        fs::remove_file(attempt.path("logs/1")).ok();
        assert_eq!(direct.0.outputs["exit_code"], code, "{command}");
        assert_eq!(direct, (attempt.script(&format!("{command} # in the shell")).await, attempt.log()));
        fs::remove_file(attempt.path("logs/1")).ok();
    }
}

#[tokio::test]
async fn a_stopped_attempt_never_starts() {
    let attempt = Attempt::new();
    attempt.stop.cancel();
    assert_eq!(attempt.script("echo ran").await.status, Status::Killed);
    assert_eq!(attempt.log(), "");
}
