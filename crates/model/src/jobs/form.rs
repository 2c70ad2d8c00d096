use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::Value;

use super::{Choice, Field, FieldKind};

/// Reads a settings struct's form from its JSON Schema.
pub(super) fn fields<T: JsonSchema>() -> Vec<Field> {
    let generator = SchemaSettings::default().with(|settings| settings.inline_subschemas = true).into_generator();
    fields_of(generator.into_root_schema_for::<T>().as_value())
}

fn fields_of(object: &Value) -> Vec<Field> {
    let properties = object["properties"].as_object().into_iter().flatten();
    properties.map(|(name, property)| field(name, property, list(&object["required"]).any(|key| key == name))).collect()
}

fn field(name: &str, property: &Value, required: bool) -> Field {
    // An optional choice is "the choice, or null".
    let inner = property["anyOf"].get(0).unwrap_or(property);
    let choice = |variant: &Value| Choice { value: text(&variant["const"]), label: text(&variant["description"]) };
    let choices: Vec<Choice> = list(&inner["oneOf"]).map(choice).collect();
    let (kind, fields) = match serde_json::from_value(property["x-kind"].clone()) {
        Ok(kind) => (kind, Vec::new()),
        Err(_) if !choices.is_empty() => (FieldKind::Choice, Vec::new()),
        Err(_) if inner["properties"].is_object() => (FieldKind::Group, fields_of(inner)),
        Err(_) if inner["items"]["properties"].is_object() => (FieldKind::Groups, fields_of(&inner["items"])),
        Err(_) => (FieldKind::Text, Vec::new()),
    };
    Field {
        name: name.to_owned(),
        label: text(&property["title"]),
        help: text(&property["description"]),
        only_for: list(&property["x-only-for"]).map(text).collect(),
        instead_of: property["x-instead-of"].as_str().map(str::to_owned),
        goes_with: property["x-goes-with"].as_str().map(str::to_owned),
        kind,
        required,
        choices,
        fields,
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().replace('\n', " ")
}
