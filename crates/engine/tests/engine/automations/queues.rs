use async_nats::jetstream::{
    self,
    stream::{Config, RetentionPolicy},
};
use futures::StreamExt;
use jobgrid_testing::{Nats, Signal};

use super::*;

async fn set_up(rig: &Rig, url: String) {
    let nats = Channel { url, ..Channel::default() };
    rig.engine.save_channels(Channels { nats, ..Channels::default() }, "admin").await.unwrap();
}

#[tokio::test]
async fn a_message_raises_an_event_and_an_event_publishes_a_message() {
    let Some(nats) = Nats::start(&["--auth", "a-token"]) else { return };
    let rig = Rig::start(NOW).await;
    set_up(&rig, nats.url.replace("//", "//a-token@")).await;
    assert!(!format!("{:?}", rig.engine.channels().await.unwrap()).contains("a-token"));
    let client = async_nats::ConnectOptions::with_token("a-token".into()).connect(&nats.url).await.unwrap();
    let mut passed_on = client.subscribe("seen").await.unwrap();
    let automation = automate(&rig, when("queue", "message", "orders.*"), "queue", json!({"subject": "seen"})).await;

    for (subject, body) in [("orders.eu", r#"{"id": 7, "total": 1.10}"#), ("other.eu", "{}"), ("orders.us", "plain")] {
        client.publish(subject, body.into()).await.unwrap();
    }
    let deliveries = after_attempts(&rig, automation, 2).await;
    assert_eq!(deliveries.len(), 2);
    let expected = [r#"["orders.eu",{"id":7,"total":1.10}]"#, r#"["orders.us",{"body":"plain"}]"#];
    for (delivery, expected) in deliveries.iter().zip(expected) {
        assert_eq!(delivery.outcome, AutomationOutcome::Delivered, "{delivery:?}");
        let message = passed_on.next().await.unwrap();
        let event: Value = serde_json::from_slice(&message.payload).unwrap();
        assert_eq!(json!([event["id"], event["data"]]).to_string(), expected);
        assert_eq!(message.headers.unwrap().get("Nats-Msg-Id").unwrap().as_str(), delivery.key);
    }
}

#[tokio::test]
async fn e1_a_loop_through_a_queue_is_stopped() {
    let Some(nats) = Nats::start(&[]) else { return };
    let rig = Rig::start(NOW).await;
    let automation = automate(&rig, when("queue", "message", "ping"), "queue", json!({"subject": "ping"})).await;
    set_up(&rig, nats.url.clone()).await;
    let client = async_nats::connect(&nats.url).await.unwrap();
    client.publish("ping", "{}".into()).await.unwrap();

    let deliveries = after_attempts(&rig, automation, limits::CHAIN as usize + 1).await;
    assert_eq!((deliveries.len(), deliveries[10].outcome), (11, AutomationOutcome::Failed));
    assert!(automation_notices(&rig, "admin").await[0].contains("loop"));
}

#[tokio::test]
async fn a_loop_of_messages_that_branches_ends_after_a_hundred_turns() {
    let Some(nats) = Nats::start(&[]) else { return };
    let rig = Rig::start(NOW).await;
    set_up(&rig, nats.url.clone()).await;
    let automation = automate(&rig, when("queue", "message", "ping"), "queue", json!({"subject": "pong"})).await;
    let client = async_nats::connect(&nats.url).await.unwrap();
    let mut pongs = client.subscribe("pong").await.unwrap();
    client.publish("ping", "{}".into()).await.unwrap();

    // A program that answers each message with two would otherwise get 1,023.
    let pongs_sent = 1 + limits::LOOP_TURNS;
    for _ in 0..pongs_sent {
        let chain = pongs.next().await.unwrap().headers.unwrap().get("Jobgrid-Chain").unwrap().clone();
        for _ in 0..2 {
            let mut headers = async_nats::HeaderMap::new();
            headers.insert("Jobgrid-Chain", chain.clone());
            client.publish_with_headers("ping", headers, "{}".into()).await.unwrap();
        }
    }
    let deliveries = after_attempts(&rig, automation, 1 + 2 * pongs_sent).await;
    assert_eq!(deliveries.iter().filter(|it| it.outcome == AutomationOutcome::Delivered).count(), pongs_sent);
    let [report] = &automation_notices(&rig, "admin").await[..] else { panic!("one report") };
    assert!(report.contains("limit of 100 deliveries"), "{report}");
}

#[tokio::test]
async fn a_message_that_fits_several_conditions_is_delivered_once() {
    let Some(nats) = Nats::start(&[]) else { return };
    let rig = Rig::start(NOW).await;
    set_up(&rig, nats.url.clone()).await;
    let mut conditions = ["orders.>", "orders.*", "orders.new"].map(|subject| when("queue", "message", subject));
    conditions[0]["@propertyName"] = "rush".into();
    let automation = automate(&rig, json!(conditions), "inbox", json!({})).await;
    // Each of these hears one subscription, and so shows when that has been read to its end.
    let mut witnesses = Vec::new();
    for subject in ["orders.>", "orders.*", "orders.new"] {
        witnesses.push(automate(&rig, when("queue", "message", subject), "inbox", json!({})).await);
    }
    let client = async_nats::connect(&nats.url).await.unwrap();
    for body in ["{}", "{}", r#"{"rush": true}"#] {
        client.publish("orders.new", body.into()).await.unwrap();
    }
    for witness in witnesses {
        assert_eq!(after_attempts(&rig, witness, 3).await.len(), 3);
    }
    assert_eq!(after_attempts(&rig, automation, 3).await.len(), 3);
}

fn stream(name: &str, retention: RetentionPolicy) -> Config {
    Config { name: name.into(), subjects: vec![format!("{name}.>")], retention, ..Config::default() }
}

fn bodies(deliveries: Vec<AutomationDelivery>) -> Vec<Value> {
    deliveries.iter().map(|delivery| delivery.event["data"]["body"].clone()).collect()
}

#[tokio::test]
async fn messages_that_a_stream_keeps_are_heard_once_though_jobgrid_was_stopped() {
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let jetstream = jetstream::new(async_nats::connect(&nats.url).await.unwrap());
    let orders = jetstream.create_stream(stream("orders", RetentionPolicy::Limits)).await.unwrap();
    let send = async |n: u8| jetstream.publish("orders.eu", n.to_string().into()).await.unwrap().await.unwrap();
    let mut rig = Rig::start(NOW).await;
    set_up(&rig, nats.url.clone()).await;
    send(0).await;
    let automation = automate(&rig, when("queue", "message", "orders.*"), "inbox", json!({})).await;
    send(1).await;
    after_attempts(&rig, automation, 1).await;

    rig.engine.shut_down().await;
    send(2).await;
    send(3).await;
    rig.restart_at(rig.engine.now()).await;
    let mut heard = bodies(after_attempts(&rig, automation, 3).await);
    heard.sort_by_key(Value::as_u64);
    assert_eq!(heard, [1, 2, 3]);

    let stored = rig.store.automation(automation).await.unwrap().unwrap();
    rig.engine.save_automation(Some(&stored), Automation { enabled: false, ..stored.clone() }, "admin").await.unwrap();
    assert_eq!(orders.get_info().await.unwrap().state.consumer_count, 0, "nothing is kept for a paused automation");
}

#[tokio::test]
async fn a_work_queue_keeps_its_messages_and_a_streams_copies_are_no_events() {
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let jetstream = jetstream::new(async_nats::connect(&nats.url).await.unwrap());
    let tasks = jetstream.create_stream(stream("tasks", RetentionPolicy::WorkQueue)).await.unwrap();
    jetstream.create_stream(stream("orders", RetentionPolicy::Limits)).await.unwrap();
    let rig = Rig::start(NOW).await;
    set_up(&rig, nats.url.clone()).await;
    let everything = automate(&rig, when("queue", "message", ">"), "inbox", json!({})).await;
    for (n, subject) in [(1, "orders.new"), (2, "tasks.new")] {
        let automation = automate(&rig, when("queue", "message", subject), "inbox", json!({})).await;
        jetstream.publish(subject, n.to_string().into()).await.unwrap().await.unwrap();
        assert_eq!(bodies(after_attempts(&rig, automation, 1).await), [n]);
    }
    assert_eq!(bodies(after_attempts(&rig, everything, 2).await), [1, 2]);
    assert_eq!(tasks.get_info().await.unwrap().state.messages, 1);
    let subjects = rig.store.queue_subjects(None).await.unwrap();
    let hearing = |name: &str| subjects.iter().find(|subject| subject.name == name).unwrap().hearing;
    assert_eq!([">", "orders.new", "tasks.new"].map(hearing), [Hearing::Live, Hearing::Stream, Hearing::Live]);
}

async fn until_heard(rig: &Rig, hearing: Hearing) {
    rig.until(async || (rig.store.queue_subjects(None).await.unwrap()[0].hearing == hearing).then_some(())).await;
}

async fn send(jetstream: &jetstream::Context, n: u8) {
    jetstream.publish("orders.eu", n.to_string().into()).await.unwrap().await.unwrap();
}

#[tokio::test]
async fn messages_wait_in_their_stream_while_jetstream_does_not_answer() {
    let folder = tempfile::tempdir().unwrap();
    let settings = folder.path().join("nats.conf");
    let deny = |subjects: &str| {
        let jobgrid = format!("{{user: jobgrid, password: hush, permissions: {{publish: {{deny: ['{subjects}']}}}}}}");
        let users = format!("authorization {{users: [{jobgrid}, {{user: shop, password: hush}}]}}");
        // Reading the file again turns off a JetStream that only a flag asks for.
        std::fs::write(&settings, format!("{users}\njetstream {{store_dir: {:?}}}", folder.path())).unwrap();
    };
    deny("nothing");
    let Some(mut nats) = Nats::start(&["--config", settings.to_str().unwrap()]) else { return };
    let shop = async_nats::ConnectOptions::with_user_and_password("shop".into(), "hush".into());
    let jetstream = jetstream::new(shop.connect(&nats.url).await.unwrap());
    jetstream.create_stream(stream("orders", RetentionPolicy::Limits)).await.unwrap();
    let (mut rig, url) = (Rig::start(NOW).await, nats.url.replace("//", "//jobgrid:hush@"));
    set_up(&rig, url.clone()).await;
    let automation = automate(&rig, when("queue", "message", "orders.*"), "inbox", json!({})).await;
    until_heard(&rig, Hearing::Stream).await;

    rig.engine.shut_down().await;
    deny("$JS.API.>");
    nats.process.signal(Signal::HUP);
    nats.process.wait_for("Reloaded server configuration");
    send(&jetstream, 1).await;
    rig.restart_at(rig.engine.now()).await;
    until_heard(&rig, Hearing::Waiting).await;
    send(&jetstream, 2).await;

    deny("nothing");
    nats.process.signal(Signal::HUP);
    eventually(|| (nats.process.log().matches("Reloaded server configuration").count() == 2).then_some(())).await;
    set_up(&rig, url).await;
    until_heard(&rig, Hearing::Stream).await;
    send(&jetstream, 3).await;
    let mut heard = bodies(after_attempts(&rig, automation, 3).await);
    heard.sort_by_key(Value::as_u64);
    assert_eq!(heard, [1, 2, 3]);
}

#[tokio::test]
async fn a_pause_counts_though_nats_was_down() {
    let Some(mut nats) = Nats::with_jetstream(&[]) else { return };
    let before = jetstream::new(async_nats::connect(&nats.url).await.unwrap());
    before.create_stream(stream("orders", RetentionPolicy::Limits)).await.unwrap();
    let mut rig = Rig::start(NOW).await;
    set_up(&rig, nats.url.clone()).await;
    let automation = automate(&rig, when("queue", "message", "orders.*"), "inbox", json!({})).await;
    until_heard(&rig, Hearing::Stream).await;
    nats.crash();
    rig.restart_at(rig.engine.now()).await;
    rig.engine.enable_automation(automation, false, "admin").await.unwrap();

    nats.restart();
    let jetstream = jetstream::new(async_nats::connect(&nats.url).await.unwrap());
    assert_eq!(jetstream.get_stream("orders").await.unwrap().cached_info().state.consumer_count, 1);
    send(&jetstream, 1).await;
    rig.engine.enable_automation(automation, true, "admin").await.unwrap();
    until_heard(&rig, Hearing::Stream).await;
    send(&jetstream, 2).await;
    assert_eq!(bodies(after_attempts(&rig, automation, 1).await), [2]);
}

#[tokio::test]
async fn messages_that_have_arrived_are_still_heard_when_a_stream_takes_over() {
    let Some(nats) = Nats::with_jetstream(&[]) else { return };
    let rig = Rig::start(NOW).await;
    set_up(&rig, nats.url.clone()).await;
    let mut condition = when("queue", "message", "orders.*");
    condition["@propertyName"] = "last".into();
    let automation = automate(&rig, condition, "inbox", json!({})).await;
    until_heard(&rig, Hearing::Live).await;

    // Storing these takes much longer than changing over.
    let client = async_nats::connect(&nats.url).await.unwrap();
    for body in std::iter::repeat_n("{}", 5_000).chain([r#"{"last": true}"#]) {
        client.publish("orders.eu", body.into()).await.unwrap();
    }
    jetstream::new(client).create_stream(stream("orders", RetentionPolicy::Limits)).await.unwrap();
    set_up(&rig, nats.url.clone()).await;
    until_heard(&rig, Hearing::Stream).await;
    assert_eq!(after_attempts(&rig, automation, 1).await.len(), 1);
}
