//! What a target gets: the event, reshaped if a transformer is named, and the automation's properties filled in.

use jobgrid_model::{
    RunId, Values,
    api::{Automation, Service, Transformer, encoded, listed_names},
    chain::Member,
    limits,
    template::{self, Scope},
};
use jobgrid_store::DueDelivery;
use serde_json::Value;

use super::attempt::{Miss, Sent};
use crate::Engine;

pub(super) struct Letter<'a> {
    pub due: &'a DueDelivery,
    pub automation: &'a Automation,
    /// What templates read as `event`.
    pub event: Values,
    /// The result of a transformer that is one text.
    pub document: Option<String>,
    pub scope: Scope,
}

impl<'a> Letter<'a> {
    pub async fn write(engine: &Engine, due: &'a DueDelivery, automation: &'a Automation) -> Sent<Self> {
        let mut event = due.delivery.event.clone();
        event.extend(link(engine, &event).map(|link| ("link".to_owned(), link.into())));
        // `{{ event.rows }}` is short for `{{ event.data.rows }}`.
        for (name, value) in due.delivery.event.get("data").and_then(Value::as_object).into_iter().flatten() {
            event.entry(name).or_insert_with(|| value.clone());
        }
        let mut scope = Scope::new(RunId::default(), engine.now().date_naive());
        scope.set_event(event.clone());
        let mut document = None;
        if let Some(name) = &due.transformer {
            let missing = || Miss::ForGood(format!("there is no transformer named `{name}`"));
            let transformer = engine.shared.store.item::<Transformer>(name).await?.ok_or_else(missing)?;
            let result = scope.resolve_value(&transformer.template);
            let mut reshaped = match result.map_err(|error| Miss::ForGood(format!("transformer `{name}`: {error}")))? {
                Value::Object(values) => values,
                other => {
                    let text = document.insert(template::to_text(&other));
                    Values::from_iter([("text".to_owned(), text.as_str().into())])
                }
            };
            for name in ["id", "ondate", "range"] {
                reshaped.entry(name).or_insert_with(|| event.get(name).cloned().unwrap_or_default());
            }
            event = reshaped;
            scope.set_event(event.clone());
        }
        Ok(Self { due, automation, event, document, scope })
    }

    pub fn key(&self) -> &str {
        &self.due.delivery.key
    }

    /// For the webhook's call or the message.
    pub fn chain_header(&self, engine: &Engine) -> String {
        let member = Member::Automation(self.automation.id.unwrap_or_default());
        self.due.chain.through(member, self.due.delivery.id).one_link_longer().header(engine.shared.installation)
    }

    pub fn json(&self) -> String {
        Value::from(self.event.clone()).to_string()
    }

    /// A property that is text, filled in.
    pub fn text(&self, property: &str) -> Sent<Option<String>> {
        Ok(self.automation.text(property).map(|text| self.scope.render(text)).transpose()?)
    }

    pub fn recipients(&self) -> Sent<Vec<String>> {
        let to = self.automation.properties.get("to").map(|to| self.scope.resolve_value(to)).transpose()?;
        let names = listed_names(to.as_ref());
        if names.len() > limits::RECIPIENTS {
            return Err(Miss::ForGood(format!("it has more than the limit of {} recipients", limits::RECIPIENTS)));
        }
        Ok(names)
    }

    /// For people to read: the property `message`, a transformer's text, or else what happened.
    pub fn message(&self) -> Sent<String> {
        let message = self.text("message")?.or_else(|| self.document.clone()).unwrap_or_else(|| account(self.due));
        Ok(limits::shorten(&message, limits::ALERT_CHARS))
    }
}

/// What happened, in a few lines.
pub(super) fn account(due: &DueDelivery) -> String {
    let (delivery, event) = (&due.delivery, &due.delivery.event);
    let text = |name| event.get(name).map(template::to_text);
    let (headline, message) = (delivery.headline.clone(), text("message"));
    // An automation's notice has its first line as its headline.
    let is_repeated = message.as_ref().is_some_and(|message| message.starts_with(headline.trim_end_matches('…')));
    let test = if delivery.test { " (a test)" } else { "" };
    let is_dated = event.contains_key("run") || event.get("data").is_some_and(|data| data.get("ondate").is_some());
    let lines = [
        (!is_repeated).then(|| format!("{headline}{test}.")),
        message,
        text("step").map(|step| format!("Step: {step}")),
        text("ondate").filter(|_| is_dated).map(|date| format!("For {date}")),
    ];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

/// The page that shows what happened.
pub(super) fn link(engine: &Engine, event: &Values) -> Option<String> {
    let (url, id) = (engine.shared.url.as_ref()?, encoded(event.get("id")?.as_str()?));
    let pages = match (event.get("service")?.as_str()?.parse().ok()?, event.get("run")) {
        (Service::Dataset, _) => "datasets",
        (Service::Alert, _) => "alerts",
        (_, Some(run)) => return Some(format!("{url}/runs/{run}")),
        (Service::Workflow, _) => "workflows",
        (Service::Automation, _) => "automations",
        _ => return None,
    };
    Some(format!("{url}/{pages}/{id}"))
}
