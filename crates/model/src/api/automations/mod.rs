//! Automations: when something happens, act.

mod channels;
#[cfg(feature = "server")]
mod check;
mod deliveries;
mod sentences;
mod targets;

pub use channels::*;
pub use deliveries::*;
pub use sentences::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
pub use targets::*;

use super::Service;
use crate::{Timestamp, Values};

/// A condition's `id` that stands for every item of its service.
pub const ANY_ITEM: &str = "*";
const PRIVATE: &str = "private";

/// The fields from `id` on are Jobgrid's to set, and are ignored in a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Automation {
    pub target: AutomationTarget,
    #[serde(default = "yes")]
    pub enabled: bool,
    /// The name of a Lucide icon; the target's by default.
    #[serde(default)]
    pub icon: String,
    /// Its sentence, with `[property]` for each blank. By default it is made from the conditions and the target.
    #[serde(default)]
    pub template: String,
    /// It fires when any of them matches.
    pub conditions: Vec<AutomationCondition>,
    /// The target's settings. `@propertyName`, `@propertyValue` and `@transformer` here count for every condition.
    #[serde(default)]
    #[cfg_attr(feature = "server", schema(value_type = Object))]
    pub properties: Values,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<i64>,
    /// The template with the properties filled in.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// Whoever saved it last. It acts with their rights.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub owner: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "server", schema(value_type = Option<String>, format = DateTime))]
    pub updated_at: Option<Timestamp>,
    /// Whether it is made from a workflow's lineage. It can then be paused, but not edited.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub managed: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_delivery: Option<LastDelivery>,
    /// How the subjects of its `queue` conditions are heard. A list of automations leaves this out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subjects: Vec<HeardSubject>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
pub struct HeardSubject {
    pub subject: String,
    pub hearing: Hearing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Hearing {
    /// NATS has not been reached since the automation was saved or resumed.
    NotYet,
    /// By a plain subscription, which misses the messages that come while Jobgrid is away.
    Live,
    /// Through a JetStream stream, which keeps them.
    Stream,
    /// JetStream doesn't answer, and the messages wait in their stream.
    Waiting,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct AutomationCondition {
    pub service: Service,
    pub action: String,
    /// An item's name, or `*`.
    pub id: String,
    /// `private`, for this installation's items.
    #[serde(default = "private")]
    pub source: String,
    /// The item to send in place of the one that fired.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub did: Option<String>,
    /// It matches only an event that sets this property.
    #[serde(rename = "@propertyName", default, skip_serializing_if = "Option::is_none")]
    pub property_name: Option<String>,
    /// It matches only if the property is set to this.
    #[serde(rename = "@propertyValue", default, skip_serializing_if = "Option::is_none")]
    pub property_value: Option<Value>,
    #[serde(rename = "@transformer", default, skip_serializing_if = "Option::is_none")]
    pub transformer: Option<String>,
}

fn yes() -> bool {
    true
}

fn private() -> String {
    PRIVATE.to_owned()
}

impl AutomationCondition {
    pub fn new(service: Service, action: &str, id: &str) -> Self {
        Self {
            service,
            action: action.to_owned(),
            id: id.to_owned(),
            source: private(),
            did: None,
            property_name: None,
            property_value: None,
            transformer: None,
        }
    }
}

impl Automation {
    pub const PROPERTY_NAME: &str = "@propertyName";
    pub const PROPERTY_VALUE: &str = "@propertyValue";
    pub const TRANSFORMER: &str = "@transformer";

    /// With the usual icon and sentence.
    pub fn new(target: AutomationTarget, conditions: Vec<AutomationCondition>, properties: Values) -> Self {
        let mut automation = Self {
            target,
            enabled: true,
            icon: target.about().icon.to_owned(),
            template: String::new(),
            conditions,
            properties,
            id: None,
            name: String::new(),
            owner: String::new(),
            updated_at: None,
            managed: false,
            last_delivery: None,
            subjects: Vec::new(),
        };
        automation.template = automation.usual_template();
        automation
    }

    /// Only what people write, with the defaults filled in.
    pub fn document(self) -> Self {
        let usual = Self::new(self.target, self.conditions, self.properties);
        let or = |own: String, usual: &String| if own.trim().is_empty() { usual.clone() } else { own };
        Self {
            enabled: self.enabled,
            icon: or(self.icon, &usual.icon),
            template: or(self.template, &usual.template),
            ..usual
        }
    }

    /// A property that is text, unless it is blank.
    pub fn text(&self, property: &str) -> Option<&str> {
        self.properties.get(property)?.as_str().filter(|text| !text.trim().is_empty())
    }

    /// The workflow that it starts.
    pub fn starts(&self) -> Option<&str> {
        self.text("workflow")
    }

    /// Each with what `properties` says for all of them.
    pub fn full_conditions(&self) -> impl Iterator<Item = AutomationCondition> {
        let shared = |property| self.text(property).map(str::to_owned);
        self.conditions.iter().cloned().map(move |mut condition| {
            if condition.property_name.is_none() {
                condition.property_name = shared(Self::PROPERTY_NAME);
                condition.property_value = self.properties.get(Self::PROPERTY_VALUE).cloned();
            }
            condition.transformer = condition.transformer.or_else(|| shared(Self::TRANSFORMER));
            condition
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct AutomationFilter {
    /// Text to find in the name.
    pub search: Option<String>,
    pub service: Option<Service>,
    /// With `service`: those that listen to this item, or start it.
    pub item: Option<String>,
}

/// A stored template that reshapes an event before the target gets it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Transformer {
    pub name: String,
    pub description: String,
    /// Named values, or one text, with `{{ event.NAME }}` in them.
    pub template: Value,
}

super::items::items! {
    Transformer => Transformer, "/api/transformers";
}
