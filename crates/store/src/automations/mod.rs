//! Automations: their documents, matching them to events, and the deliveries that follow.

mod deliveries;
mod documents;
mod email;
mod lineage;
mod loops;
mod matching;
mod names;
mod subjects;

use std::pin::Pin;

pub use deliveries::{DueDelivery, Errand, Settlement};
use jobgrid_model::{
    api::{AUTOMATION_USER, Service},
    event::Event,
};
pub use loops::LoopTurn;
pub(crate) use loops::{chain, insert_turns};
pub use matching::QueueMessage;
use sqlx::AnyConnection;
pub use subjects::QueueSubject;

use crate::Result;

/// Called in the transaction that stores `events`. `ids` are those of them that were new.
pub(crate) async fn follow_events(on: &mut AnyConnection, ids: &[i64], events: &[Event]) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    // This comes first, so that those which name a workflow hear of its rename.
    for event in events.iter().filter(|event| event.service == Service::Workflow) {
        let (Some(workflow), by) = (event.workflow, event.actor.as_deref().unwrap_or(AUTOMATION_USER)) else {
            continue;
        };
        match (event.action, event.data.get("from").and_then(|name| name.as_str())) {
            ("rename", Some(from)) => {
                let updates = documents::follow_rename(on, workflow, from, by).await?;
                raise(on, &updates).await?;
            }
            ("promote" | "rollback", _) => lineage::note_publication(on, workflow, by).await?,
            ("delete", _) => {}
            _ => continue,
        }
        follow_lineage(on, by).await?;
    }
    matching::queue_deliveries(on, ids, events.iter().any(|event| event.notice.is_some())).await
}

/// Called in a transaction that has changed what workflows read and write.
pub(crate) async fn follow_lineage(on: &mut AnyConnection, by: &str) -> Result<()> {
    let changes = lineage::bring_up_to_date(on, by).await?;
    raise(on, &changes).await
}

/// Boxed, since raising events calls `follow_events` again.
fn raise<'a>(on: &'a mut AnyConnection, events: &'a [Event]) -> Pin<Box<dyn Future<Output = Result<()>> + Send + 'a>> {
    Box::pin(crate::events::raise(on, events))
}
