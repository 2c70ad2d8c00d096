use super::*;
use crate::support::{StoppedClock, binary, exited, run};

#[tokio::test]
async fn a_queue_and_a_namespace_have_names_of_up_to_64_characters() {
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let (longest, too_long) = ("n".repeat(64), "n".repeat(65));
    let jobgrid = Jobgrid::start_with(None, &["--nats-url", &nats.url, "--nats-namespace", &longest]);
    let (admin, _worker) =
        (jobgrid.admin(), Worker::start(&nats.url, &["--nats-namespace", &longest, "--queue", &longest]));
    let ran = start(&admin, "w", [with_keys(script("a", "true"), json!({"queue": longest}))]).await;
    assert_eq!(admin.ended(ran).await.status, Status::Success);
    for flag in ["--queue", "--nats-namespace"] {
        let refusal = exited(&run(binary(jobgrid.folder.path()).args(["worker", flag, &too_long]), ""), 2);
        assert!(refusal.contains("up to 64"), "{refusal}");
    }
}

#[tokio::test]
async fn a_worker_stops_its_steps_after_10_seconds_without_an_answer() {
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let (mut jobgrid, admin) = server_on(&nats);
    let Some(clock) = StoppedClock::new(jobgrid.path("clock")) else { return };
    let variables = Vec::from_iter(clock.variables.iter().map(|(name, value)| (*name, value.as_str())));
    let worker = Worker::start_with(&nats.url, &[], &variables);
    // It listens for a while before it joins.
    eventually(async || {
        clock.advance(20);
        admin.workers().await.unwrap().workers.pop()
    })
    .await;
    start(&admin, "w", [gated(&jobgrid, "a", json!({}))]).await;
    let script = jobgrid.arrivals("a", 1).await.remove(0);

    jobgrid.crash();
    clock.advance(9_990);
    worker.process.wait_for("the server doesn't answer");
    assert!(is_alive(&script) && !worker.process.log().contains("so it is stopped"));
    clock.advance(20);
    worker.process.wait_for("so it is stopped");
    until_ended(&script).await;
}

#[tokio::test]
async fn a_server_gives_up_on_a_worker_after_15_seconds_of_silence() {
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let mut jobgrid = Jobgrid::with_users(None);
    let Some(clock) = StoppedClock::of(&mut jobgrid) else { return };
    jobgrid.serve(&["--nats-url", &nats.url]);
    let (admin, mut worker) = (jobgrid.admin(), Worker::start(&nats.url, &[]));
    let id = start(&admin, "w", [gated(&jobgrid, "a", json!({}))]).await;
    let script = jobgrid.arrivals("a", 1).await.remove(0);
    worker.crash();
    let ended = clock.times_out(&jobgrid, 15, admin.ended(id), until_ended(&script)).await;
    assert_eq!(endings(&ended.steps[0]), ["interrupted"]);
}
