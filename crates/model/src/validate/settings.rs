//! A step's `with` against its job type's form. What passes comes out in the form that the settings struct reads.

use serde_json::Value;

use super::{Checker, exists, names, values::Reads};
use crate::{
    Duration, Values,
    jobs::{Field, FieldKind},
    sql,
    template::{self, to_text},
};

impl Checker<'_> {
    pub(super) fn check_group(&mut self, path: &str, fields: &[Field], given: &Values, reads: &mut Reads) -> Values {
        let known: Vec<&str> = fields.iter().map(|field| field.name.as_str()).collect();
        for key in given.keys().filter(|key| !known.contains(&key.as_str())) {
            self.report(&format!("{path}.{key}"), names::unknown("key", key, &known));
        }
        let mut checked = Values::new();
        for field in fields {
            let path = format!("{path}.{}", field.name);
            let chosen = checked.get(known[0]).map(to_text).unwrap_or_default();
            let applies = field.only_for.is_empty() || field.only_for.contains(&chosen);
            let is_chosen = !chosen.is_empty();
            match given.get(&field.name).filter(|value| !is_blank(value)) {
                Some(_) if !applies && !is_chosen => {}
                Some(_) if !applies => self.report(&path, format!("`{chosen}` takes no `{}`; remove it", field.name)),
                Some(value) => drop(checked.insert(field.name.clone(), self.check_field(&path, field, value, reads))),
                None if field.required => self.report(&path, format!("the `{}` is missing", field.name)),
                None => {}
            }
        }
        checked
    }

    fn check_field(&mut self, path: &str, field: &Field, value: &Value, reads: &mut Reads) -> Value {
        use FieldKind::{Columns, Group, Groups, Json, List, Tables, Texts, Users};
        match (field.kind, value) {
            (Group, Value::Object(given)) => return self.check_group(path, &field.fields, given, reads).into(),
            // A group whose first setting is its only required one may be written as that setting alone.
            (Group, Value::String(_)) if field.fields.iter().skip(1).all(|inner| !inner.required) => {
                let given = Values::from_iter([(field.fields[0].name.clone(), value.clone())]);
                return self.check_group(path, &field.fields, &given, reads).into();
            }
            (Groups, Value::Array(items)) => {
                let group = Field { kind: Group, ..field.clone() };
                let item = |(index, item)| self.check_field(&format!("{path}.{index}"), &group, item, reads);
                return items.iter().enumerate().map(item).collect();
            }
            (Users, Value::Array(users)) => {
                let users: Vec<String> = users.iter().map(to_text).collect();
                self.check_users(path, &users);
                return users.into();
            }
            (Tables | Columns, Value::Array(items)) => {
                return items.iter().map(|item| self.check_scalar(path, field, item, reads)).collect();
            }
            (Texts, Value::Object(entries)) => {
                return entries
                    .iter()
                    .map(|(name, text)| (name.clone(), self.check_scalar(path, field, text, reads)))
                    .collect();
            }
            (FieldKind::Values, Value::Object(_)) | (List, Value::Array(_)) | (Json, _) => {
                self.check_value(path, value, reads)
            }
            (FieldKind::Values | Texts | Group, _) => {
                self.report(path, format!("`{}` takes names and values", field.name))
            }
            (Groups | Users | Tables | Columns | List, one) => {
                return self.check_field(path, field, &vec![one.clone()].into(), reads);
            }
            (_, scalar) => return self.check_scalar(path, field, scalar, reads),
        }
        value.clone()
    }

    /// YAML reads `command: true` as a boolean and its author means the word, so most scalars become text.
    fn check_scalar(&mut self, path: &str, field: &Field, value: &Value, reads: &mut Reads) -> Value {
        let (name, text, known) = (&field.name, to_text(value), self.known);
        let parsed = match field.kind {
            _ if value.is_array() || value.is_object() => {
                Err(format!("`{name}` takes text; put it in quotes if it starts with {{ or ["))
            }
            FieldKind::Integer => {
                text.parse::<u32>().map(Value::from).map_err(|_| format!("`{name}` takes a whole number"))
            }
            FieldKind::Flag => text.parse::<bool>().map(Value::from).map_err(|_| format!("`{name}` is true or false")),
            FieldKind::Duration => text.parse::<Duration>().map(|_| text.into()),
            FieldKind::Choice => {
                let choices: Vec<&str> = field.choices.iter().map(|choice| choice.value.as_str()).collect();
                let chosen = choices.iter().find(|choice| choice.eq_ignore_ascii_case(&text));
                chosen.map(|&choice| choice.into()).ok_or_else(|| names::unknown(name, &text, &choices))
            }
            FieldKind::SavedQuery => exists("saved query", &text, known.saved_queries.as_ref()).map(|()| text.into()),
            FieldKind::Bundle => exists("code bundle", &text, known.bundles.as_ref()).map(|()| text.into()),
            FieldKind::Connection => {
                reads.connections.insert(text.clone());
                exists("connection", &text, known.connections.as_ref()).map(|()| text.into())
            }
            FieldKind::Command | FieldKind::Code => Ok(text.into()),
            FieldKind::Expression => {
                self.check_expression(path, template::condition(&text), reads);
                Ok(text.into())
            }
            FieldKind::Sql => sql::check(&text).map(|expressions| {
                expressions.iter().for_each(|found| self.check_expression(path, found, reads));
                text.as_str().into()
            }),
            kind => {
                self.check_template(path, &text, reads);
                Ok(if kind == FieldKind::Value { value.clone() } else { text.into() })
            }
        };
        parsed.unwrap_or_else(|message| {
            self.report(path, message);
            Value::Null
        })
    }
}

/// What a form holds where nothing has been filled in.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
        other => to_text(other).trim().is_empty(),
    }
}
