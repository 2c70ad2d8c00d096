use jobgrid_jobs::Mask;
use jobgrid_model::limits::LOG_BYTES;
use serde_json::json;

use crate::support::{Attempt, succeeded};

/// Runs two commands, the second only once the log shows `seen`.
async fn in_two_writes(attempt: &Attempt, first: &str, seen: &str, second: &str) {
    let command = format!("{first}; until [ -e ../../go ]; do sleep 0.01; done; {second}");
    let go_on = async {
        attempt.logged(seen).await;
        assert_eq!(attempt.log(), seen);
        std::fs::write(attempt.path("go"), "").unwrap();
    };
    succeeded(tokio::join!(attempt.script(&command), go_on).0);
}

#[tokio::test]
async fn both_streams_are_logged_in_order() {
    let attempt = Attempt::new();
    succeeded(attempt.script("echo 1; echo 2 >&2; echo 3 > /dev/stdout; echo 4 > /dev/stderr").await);
    assert_eq!(attempt.log(), "1\n2\n3\n4\n");
}

#[tokio::test]
async fn x3_an_overlong_log_keeps_its_start_and_its_end() {
    let attempt = Attempt::new();
    succeeded(attempt.script("seq 20000000; seq 200000 >&2").await);
    let log = attempt.log();
    assert!(log.len() as u64 <= LOG_BYTES);
    assert!(log.starts_with("1\n2\n") && log.ends_with("199999\n200000\n"));
    let (start, rest) = log.split_once("\n[The log is cut at its limit of 50 MB.").unwrap();
    let (mark, end) = rest.split_once(" bytes are left out here.]\n").unwrap();
    let left_out: usize = mark.rsplit_once('[').unwrap().1.parse().unwrap();
    assert_eq!(start.len() + left_out + end.len(), 168_888_897 + 1_288_895);
}

#[tokio::test]
async fn x5_a_secret_that_the_job_does_not_know_is_hidden_on_both_sides_of_the_cut() {
    let (attempt, secret) = (Attempt::new(), "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    let dots = |count| format!("head -c {count} /dev/zero | tr '\\0' .");
    let command = format!("{}; printf {secret}{secret}; {}", dots(48_999_690), dots(999_990));
    succeeded(attempt.script(&command).await);
    let log = attempt.log();
    let around = &log[48_999_680..49_000_100];
    assert!(around.contains(".ABCDEFGHIJ\n[") && around.contains("]\nQRSTUVWXYZ."), "{around}");

    let hidden = around.replace("ABCDEFGHIJ", "**********").replace("QRSTUVWXYZ", "**********");
    let mask = Mask::new([secret.to_owned()]);
    for piece in 1..=around.len() {
        // As a server takes a worker's log: each time from where it has got to.
        let mut blotted = Vec::new();
        for sent in (piece..around.len()).step_by(piece) {
            blotted.extend(mask.blot(&around[blotted.len()..sent], false));
        }
        blotted.extend(mask.blot(&around[blotted.len()..], true));
        assert_eq!(String::from_utf8(blotted).unwrap(), hidden, "in pieces of {piece}");
    }
}

#[tokio::test]
async fn x3_a_long_line_is_logged_whole_but_not_put_in_the_error() {
    let attempt = Attempt::new();
    let outcome = attempt.script("head -c 10000000 /dev/zero | tr '\\0' a; exit 1").await;
    assert_eq!(attempt.log().len(), 10_000_000);
    assert!(outcome.error.unwrap().len() < 500);
}

#[tokio::test]
async fn x4_bad_bytes_get_placeholders_and_split_characters_stay_whole() {
    let attempt = Attempt::new();
    in_two_writes(&attempt, r"printf 'a\377b\000c\303'", "a�b�c", r"printf '\251\n\342\202'").await;
    assert_eq!(attempt.log(), "a�b�cé\n�");
}

#[tokio::test]
async fn x5_a_secret_is_masked_across_writes() {
    let attempt = Attempt::new().secret("k9/Tz+q@71");
    in_two_writes(&attempt, "printf 'key k9/Tz'", "key ", "printf '+q@71 k9%%2FTz%%2Bq%%4071 k9/'").await;
    assert_eq!(attempt.log(), "key *** *** k9/");
}

#[tokio::test]
async fn x5_errors_and_outputs_are_masked() {
    let attempt = Attempt::new().secret("k9/Tz+q@71");
    let outcome = attempt.script("echo url=http://a/$SECRET | tee $JOBGRID_OUTPUT; exit 1").await;
    assert_eq!(outcome.error.unwrap(), "the command exited with code 1: url=http://a/***");
    assert_eq!(json!(outcome.outputs), json!({"exit_code": 1, "url": "http://a/***"}));
}
