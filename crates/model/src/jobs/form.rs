use schemars::JsonSchema;
use serde_json::Value;

use super::{Field, FieldKind};

/// Reads a settings struct's form from its JSON Schema.
pub(super) fn fields<T: JsonSchema>() -> Vec<Field> {
    let schema = schemars::schema_for!(T).to_value();
    let required = schema["required"].as_array().map(Vec::as_slice).unwrap_or_default();
    let text = |property: &Value, key: &str| property[key].as_str().unwrap_or_default().replace('\n', " ");
    let properties = schema["properties"].as_object().into_iter().flatten();
    properties
        .map(|(name, property)| Field {
            name: name.clone(),
            label: text(property, "title"),
            help: text(property, "description"),
            kind: serde_json::from_value(property["x-kind"].clone()).unwrap_or(FieldKind::Text),
            required: required.iter().any(|key| key == name),
        })
        .collect()
}
