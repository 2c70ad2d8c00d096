//! The line under a step's name on its card.

use jobgrid_model::{JobType, Step};
use serde_json::Value;

use super::panel::as_list;
use crate::format;

const MOST_CHARS: usize = 60;

/// The step's description, or else what it works on.
pub fn subtitle(step: &Step) -> String {
    if !step.description.is_empty() {
        return step.description.clone();
    }
    let text = |value: &Value| Some(format::value(value)).filter(|text| !text.is_empty());
    let setting = |key: &str| step.with.get(key).and_then(text);
    let site = || setting("url").map(|url| url.split_once("://").map_or(url.clone(), |(_, rest)| rest.to_owned()));
    let on_connection = |what: Option<String>| joined([step.connection.clone(), what], " · ");
    let line = match step.job_type {
        JobType::CrawlerConnector | JobType::Profile | JobType::ProfileUnprofiled | JobType::AnomalyDetection => {
            setting("tables").or_else(|| on_connection(setting("query").or_else(|| Some("all tables".into()))))
        }
        JobType::DataQuality => {
            let rules = step.with.get("rules").map(|rules| format::counted(as_list(rules).len() as u64, "rule"));
            joined([setting("table"), rules], " · ")
        }
        JobType::Sync => {
            let target =
                step.with.get("to").and_then(|to| joined([text(&to["connection"]), text(&to["table"])], " · "));
            joined([setting("table").or_else(|| step.connection.clone()), target], " → ")
        }
        JobType::Sql => on_connection(setting("saved_query").or_else(|| setting("query"))),
        JobType::Rule => setting("match").or_else(site).or_else(|| on_connection(setting("query"))),
        JobType::Crawler => site(),
        JobType::Http => {
            site().map(|site| format!("{} {site}", setting("method").unwrap_or("get".into()).to_uppercase()))
        }
        JobType::Workflow => setting("workflow"),
        JobType::Script => setting("command"),
        JobType::Manual => setting("instructions"),
        JobType::Alert => setting("message"),
        _ => on_connection(setting("folder")),
    };
    line.as_deref().unwrap_or(step.job_type.about().label).trim().chars().take(MOST_CHARS).collect()
}

fn joined(parts: [Option<String>; 2], between: &str) -> Option<String> {
    parts.into_iter().flatten().reduce(|first, second| first + between + &second)
}
