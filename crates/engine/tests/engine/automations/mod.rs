//! Automations, on a whole engine with real targets.

mod bounds;
mod email;
mod loops;
mod queues;
mod webhooks;
mod workflows;

use std::time::Duration;

use jobgrid_model::{
    api::*,
    chain::{CHAIN, Chain},
    event::Event,
    limits,
};
use serde_json::{Value, json};

use crate::rig::{Rig, all};

const NOW: &str = "2027-03-01T09:00:00Z";

fn when(service: &str, action: &str, id: &str) -> Value {
    json!({"service": service, "action": action, "id": id})
}

/// For what happens outside the store, and so gives no signal.
async fn eventually<T>(probe: impl Fn() -> Option<T>) -> T {
    for _ in 0..6_000 {
        if let Some(found) = probe() {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    panic!("it never happened");
}

/// Saves an automation with one condition or a list as the admin, and gives its ID.
async fn automate(rig: &Rig, condition: Value, target: &str, properties: Value) -> i64 {
    let conditions = if condition.is_array() { condition } else { json!([condition]) };
    let document = json!({"target": format!("jobgrid.{target}"), "conditions": conditions, "properties": properties});
    let saved = rig.engine.save_automation(None, serde_json::from_value(document).unwrap(), "admin").await;
    saved.unwrap().unwrap().id.unwrap()
}

async fn raise(rig: &Rig, action: &'static str, dataset: &str, data: Value) {
    let event = Event::new(rig.engine.now(), Service::Dataset, action, dataset);
    rig.store.record(Event { data: serde_json::from_value(data).unwrap(), ..event }).await.unwrap();
}

/// Oldest first, once the automation's deliveries have had that many attempts in all.
async fn after_attempts(rig: &Rig, automation: i64, attempts: usize) -> Vec<AutomationDelivery> {
    rig.until(async || {
        let deliveries = rig.store.automation_deliveries(automation, &all()).await.unwrap().items;
        let made: usize = deliveries.iter().map(|delivery| delivery.attempts.len()).sum();
        (made >= attempts).then(|| deliveries.into_iter().rev().collect())
    })
    .await
}

async fn automation_notices(rig: &Rig, user: &str) -> Vec<String> {
    let notices = rig.notices(user).await.into_iter().filter(|notice| notice.kind == NoticeKind::Automation);
    notices.filter_map(|notice| notice.message).collect()
}
