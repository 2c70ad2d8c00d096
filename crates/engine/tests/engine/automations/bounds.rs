//! The limits on automations, at each and just past it.

use futures::FutureExt;
use tokio::net::TcpListener;

use super::*;

fn email(conditions: usize, template: usize, recipients: usize) -> Automation {
    let conditions: Vec<_> = (0..conditions).map(|n| when("dataset", "late", &n.to_string())).collect();
    let to: Vec<_> = (0..recipients).map(|n| format!("user{n}@example.com")).collect();
    let document = json!({"target": "jobgrid.email", "conditions": conditions, "template": "é".repeat(template),
        "properties": {"to": to, "message": ""}});
    serde_json::from_value::<Automation>(document).unwrap().document()
}

fn of_bytes(bytes: usize) -> Automation {
    let mut automation = email(1, 1, 1);
    let padding = "x".repeat(bytes - json!(automation).to_string().len());
    automation.properties.insert("message".to_owned(), padding.into());
    automation
}

#[tokio::test]
async fn documents_are_taken_at_their_limits_and_refused_past_them() {
    let rig = Rig::start(NOW).await;
    for (most, more, refusal) in [
        (email(100, 0, 1), email(101, 0, 1), "to 100 conditions"),
        (email(1, 1_000, 1), email(1, 1_001, 1), "limit of 1000 characters"),
        (email(1, 0, 1_000), email(1, 0, 1_001), "limit of 1000 recipients"),
        (of_bytes(100_000), of_bytes(100_001), "up to 100 kB"),
    ] {
        rig.engine.save_automation(None, most, "admin").await.unwrap();
        let said = rig.engine.save_automation(None, more, "admin").await.unwrap_err().to_string();
        assert!(said.contains(refusal), "{said}");
    }
    let check =
        |bytes: usize| Transformer { template: "x".repeat(bytes - 2).into(), ..Default::default() }.check_template();
    assert_eq!(check(100_000), Ok(()));
    assert!(check(100_001).unwrap_err().contains("up to 100 kB"));
}

#[tokio::test]
async fn deliveries_past_a_targets_places_wait_heed_a_pause_and_hold_up_no_other_target() {
    for (target, places) in [("email", 8), ("queue", 32), ("webhook", 128)] {
        let (rig, silent) = (Rig::start(NOW).await, TcpListener::bind("127.0.0.1:0").await.unwrap());
        let url = |scheme: &str| format!("{scheme}://{}", silent.local_addr().unwrap());
        let [smtp, nats] = ["smtp", "nats"].map(|scheme| Channel { url: url(scheme), ..Channel::default() });
        rig.engine.save_channels(Channels { smtp, nats, ..Channels::default() }, "admin").await.unwrap();
        let properties = match target {
            "email" => json!({"to": "ops@example.com"}),
            "queue" => json!({"subject": "late"}),
            _ => json!({"url": url("http")}),
        };
        let mut automations = Vec::new();
        for _ in 0..=places {
            automations.push(automate(&rig, when("dataset", "late", "a"), target, properties.clone()).await);
        }
        let paused = automate(&rig, when("dataset", "late", "b"), target, properties).await;
        let witness = automate(&rig, when("dataset", "late", "b"), "inbox", json!({})).await;
        raise(&rig, "late", "a", json!({})).await;

        let mut connections = Vec::new();
        while connections.len() < places {
            connections.push(tokio::time::timeout(Duration::from_secs(20), silent.accept()).await.unwrap().unwrap());
        }
        raise(&rig, "late", "b", json!({})).await;
        after_attempts(&rig, witness, 1).await;
        assert!(silent.accept().now_or_never().is_none(), "{target}");
        rig.engine.enable_automation(paused, false, "admin").await.unwrap();
        drop((silent, connections));
        assert_eq!(after_attempts(&rig, paused, 1).await[0].outcome, AutomationOutcome::Skipped, "{target}");
        for automation in automations {
            assert_eq!(after_attempts(&rig, automation, 1).await[0].outcome, AutomationOutcome::Retrying, "{target}");
        }
    }
}
