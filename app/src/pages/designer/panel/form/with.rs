//! Reads and changes a group of settings, in any of the spellings that a file may use.

use jobgrid_model::{
    Values,
    jobs::{Field, FieldKind},
};
use serde_json::{Number, Value};

use crate::format;

/// A file may give one item in place of a list.
pub fn as_list(value: &Value) -> Vec<Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.clone(),
        item => vec![item.clone()],
    }
}

/// A file may give a group's first setting in place of the group.
pub fn as_group(value: &Value, fields: &[Field]) -> Values {
    match value {
        Value::Null => Values::new(),
        Value::Object(values) => values.clone(),
        first => fields.iter().take(1).map(|field| (field.name.clone(), first.clone())).collect(),
    }
}

/// A number if it reads back as it was typed, so that `007` stays text.
pub fn typed(text: String) -> Value {
    text.parse::<Number>().ok().filter(|number| number.to_string() == text).map_or_else(|| text.into(), Value::from)
}

/// The value of the first setting, on which `only_for` depends.
pub fn chosen(values: &Values, fields: &[Field]) -> String {
    fields.first().and_then(|first| values.get(&first.name)).map(format::value).unwrap_or_default().to_lowercase()
}

pub fn applies(field: &Field, chosen: &str) -> bool {
    field.only_for.is_empty() || field.only_for.iter().any(|value| value == chosen)
}

/// An empty value takes the key out. A new choice takes out the keys that it has no use for.
pub fn set(values: &mut Values, fields: &[Field], key: &str, value: Value) {
    if [Value::Null, "".into(), Value::Array(Vec::new()), Values::new().into()].contains(&value) {
        values.shift_remove(key);
    } else {
        values.insert(key.to_owned(), value);
    }
    if fields.first().is_some_and(|first| first.name == key) {
        let chosen = chosen(values, fields);
        values.retain(|key, _| fields.iter().all(|field| field.name != *key || applies(field, &chosen)));
    }
}

pub fn strays(values: &Values, fields: &[Field]) -> Vec<String> {
    let chosen = chosen(values, fields);
    let has_field = |key: &String| fields.iter().any(|field| field.name == *key && applies(field, &chosen));
    values.keys().filter(|key| !has_field(key)).cloned().collect()
}

/// One item of a list of groups, in a few words.
#[derive(Clone, Default, PartialEq)]
pub struct Gist {
    /// The columns that it is about.
    pub subject: String,
    /// Its first setting.
    pub choice: String,
    pub details: String,
}

impl Gist {
    pub fn of(item: &Value, fields: &[Field]) -> Self {
        let values = as_group(item, fields);
        let (mut gist, mut details) = (Self::default(), Vec::new());
        for (index, field) in fields.iter().enumerate() {
            let Some(text) = values.get(&field.name).map(format::value) else { continue };
            let choice = field.choices.iter().find(|choice| choice.value.eq_ignore_ascii_case(&text));
            // What follows a colon explains the choice.
            let label = choice.and_then(|choice| choice.label.split(':').next()).map(str::to_owned);
            match (field.kind, label) {
                (_, label) if index == 0 => gist.choice = label.unwrap_or(text),
                (FieldKind::Column | FieldKind::Columns, _) if gist.subject.is_empty() => gist.subject = text,
                (_, Some(label)) => details.push(label),
                (FieldKind::Value | FieldKind::Duration, None) => details.push(format!("{} {text}", field.label)),
                _ => details.push(text),
            }
        }
        Self { details: details.join(" · "), ..gist }
    }

    pub fn line(&self) -> String {
        let parts = [&self.subject, &self.choice, &self.details];
        parts.into_iter().filter(|part| !part.is_empty()).cloned().collect::<Vec<_>>().join(" · ")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fields() -> Vec<Field> {
        let field = |name: &str, only_for: &[&str]| {
            let field = json!({"name": name, "label": name, "help": "", "kind": "line", "required": false,
                "choices": [], "fields": [], "only_for": only_for});
            serde_json::from_value(field).unwrap()
        };
        vec![field("check", &[]), field("column", &["unique", "between"]), field("min", &["between"])]
    }

    #[test]
    fn a_new_choice_drops_only_the_keys_that_no_longer_apply() {
        let mut rule = as_group(&json!({"check": "between", "column": "a", "min": 1, "mystery": 2}), &fields());
        set(&mut rule, &fields(), "check", "unique".into());
        assert_eq!(strays(&rule, &fields()), ["mystery"]);
        assert_eq!(Value::from(rule), json!({"check": "unique", "column": "a", "mystery": 2}));
    }

    #[test]
    fn typed_text_reads_back_the_same() {
        let values = ["1.50", "-3", "007", "1.", "5%"].map(|text| typed(text.into()).to_string());
        assert_eq!(values, ["1.50", "-3", r#""007""#, r#""1.""#, r#""5%""#]);
    }
}
