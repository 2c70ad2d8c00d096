//! Everything that happens is an event, stored in the transaction that caused it. The inbox, the audit trail and the
//! automations read them.

use crate::{
    RunId, Timestamp, Values, WorkflowId,
    api::{NoticeKind, Service},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub at: Timestamp,
    pub service: Service,
    /// One lower-case word, such as `create` or `promote`.
    pub action: &'static str,
    /// The name of what it happened to. The store fills in a workflow's.
    pub item: String,
    /// Who did it. Events that have one make up the audit trail.
    pub actor: Option<String>,
    pub message: Option<String>,
    /// The properties that it set, or what else it carries. Never a secret.
    pub data: Values,
    pub workflow: Option<WorkflowId>,
    pub run: Option<RunId>,
    pub step: Option<String>,
    pub tick: Option<Timestamp>,
    /// Of the events with one key, only the first is stored.
    pub key: Option<String>,
    pub notice: Option<(NoticeKind, Audience)>,
}

/// Whose inboxes an event reaches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Audience {
    /// Those who have chosen to hear of this result of the workflow.
    Subscribers,
    Admins,
    AdminsAndExperts,
    /// The workflow's experts, or the admins if it has none.
    Experts,
    Named(Vec<String>),
}

impl Audience {
    pub fn named_or(names: &[String], otherwise: Self) -> Self {
        if names.is_empty() { otherwise } else { Self::Named(names.to_vec()) }
    }
}

impl Event {
    pub fn new(at: Timestamp, service: Service, action: &'static str, item: impl Into<String>) -> Self {
        Self {
            at,
            service,
            action,
            item: item.into(),
            actor: None,
            message: None,
            data: Values::new(),
            workflow: None,
            run: None,
            step: None,
            tick: None,
            key: None,
            notice: None,
        }
    }

    pub fn of_workflow(at: Timestamp, workflow: WorkflowId, action: &'static str) -> Self {
        Self { workflow: Some(workflow), ..Self::new(at, Service::Workflow, action, "") }
    }

    pub fn by(self, actor: &str) -> Self {
        Self { actor: Some(actor.to_owned()), ..self }
    }

    pub fn saying(self, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..self }
    }

    pub fn with(mut self, property: &str, value: impl Into<serde_json::Value>) -> Self {
        self.data.insert(property.to_owned(), value.into());
        self
    }

    pub fn once(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    pub fn telling(self, audience: Audience, kind: NoticeKind) -> Self {
        Self { notice: Some((kind, audience)), ..self }
    }
}
