//! How databases' values read as JSON.

use serde_json::Value;

/// Readers of JSON refuse what is nested much deeper than this.
pub(crate) const DEEPEST_JSON: usize = 64;

/// With all its digits. What JSON has no number for, such as `NaN`, stays text.
pub(super) fn number(text: &str) -> Value {
    text.parse().map_or_else(|_| text.into(), Value::Number)
}

pub(super) fn binary(bytes: &[u8]) -> Value {
    format!("\\x{}", hex::encode(bytes)).into()
}

pub(crate) fn json(text: &str) -> Value {
    serde_json::from_str(text).ok().filter(|value| depth(value) <= DEEPEST_JSON).unwrap_or_else(|| text.into())
}

fn depth(value: &Value) -> usize {
    let deepest = match value {
        Value::Array(items) => items.iter().map(depth).max(),
        Value::Object(entries) => entries.values().map(depth).max(),
        _ => None,
    };
    deepest.map_or(0, |deepest| deepest + 1)
}
