//! Rules that a profiled table meets, and that new rows of the same sort will meet too. So there is no upper bound on
//! what grows, and nothing is concluded from a handful of rows.

use jobgrid_model::{
    Values,
    catalog::{ColumnProfile, TableProfile, TableShape},
    jobs::data_quality::Format,
};
use serde_json::{Value, json};

use super::formats;

/// How many rows make a habit.
const ENOUGH_ROWS: u64 = 30;
/// A column is a set of choices if it has no more values than this, and even the rarest is this common.
const MOST_CHOICES: u64 = 12;
const RAREST_CHOICE: u64 = 10;

/// Each is one item of `rules`. What the table declares is an error to break, and what is only seen in it a warning.
pub fn suggest_rules(profile: &TableProfile, shape: Option<&TableShape>) -> Vec<Values> {
    let mut rules = Vec::new();
    if profile.rows > 0 {
        rules.push(json!({"check": "row_count", "min": 1}));
    }
    let key = shape.map_or(&[][..], |shape| &shape.primary_key);
    if key.len() > 1 {
        rules.push(json!({"check": "unique", "columns": key}));
    }
    for (place, (name, column)) in profile.columns.iter().enumerate() {
        let declared = shape.and_then(|shape| shape.columns.iter().find(|declared| declared.name == *name));
        if shape.is_some() && declared.is_none() {
            continue;
        }
        let values = profile.rows.saturating_sub(column.nulls);
        let is_key = key == std::slice::from_ref(name);
        let mut add = |is_declared: bool, check: &str, settings: Value| {
            let mut rule = json!({"check": check, "column": name});
            settings.as_object().into_iter().flatten().for_each(|(name, value)| rule[name] = value.clone());
            if !is_declared {
                rule["severity"] = "warning".into();
            }
            rules.extend((is_declared || values >= ENOUGH_ROWS).then_some(rule));
        };
        if column.nulls == 0 {
            add(key.contains(name) || declared.is_some_and(|declared| !declared.nullable), "not_null", Value::Null);
        }
        let link =
            shape.and_then(|shape| shape.foreign_keys.iter().find(|link| link.columns == std::slice::from_ref(name)));
        let is_all_distinct = column.distinct == values && column.estimated.is_empty();
        if let Some((link, [to])) = link.map(|link| (link, &link.references[..])) {
            add(true, "references", json!({"to": format!("{}.{to}", link.table)}));
        }
        if is_key || is_all_distinct && link.is_none() && is_identifier(name, column, place == 0 && key.is_empty()) {
            add(is_key, "unique", Value::Null);
        }
        if let Some((check, settings)) = usual_values(column, values).filter(|_| !is_key && link.is_none()) {
            add(false, check, settings);
        }
    }
    rules.into_iter().filter_map(|rule| serde_json::from_value(rule).ok()).collect()
}

/// Names, amounts and times can all differ by chance.
fn is_identifier(name: &str, column: &ColumnProfile, is_first: bool) -> bool {
    let lower = name.to_lowercase();
    let last_word = lower.rsplit(['_', ' ', '-']).next().unwrap_or_default();
    let is_named_so = ["id", "key", "code", "uuid", "sku", "email"].contains(&last_word) || name.ends_with("Id");
    let is_plain = |value: &Value| value.is_i64() || value.as_str().is_some_and(|text| !text.contains([' ', ':']));
    is_named_so || is_first && column.top.iter().all(|top| is_plain(&top.value))
}

fn usual_values(column: &ColumnProfile, values: u64) -> Option<(&'static str, Value)> {
    if column.min.is_number() {
        let is_whole_family = column.histogram.iter().map(|bin| bin.count).sum::<u64>() == values;
        return (is_whole_family && column.min.as_f64()? >= 0.0).then(|| ("between", json!({"min": 0})));
    }
    let texts: Vec<&str> = column.top.iter().map(|top| top.value.as_str()).collect::<Option<_>>()?;
    // Cut or masked text is not the value itself, and braces would be read as a template.
    let is_exact = |text: &&str| !text.ends_with('…') && !text.contains("***") && !text.contains("{{");
    let is_time = |text: &&str| text.get(..10).is_some_and(|start| formats::fits(Format::Date, start));
    if texts.is_empty() || !texts.iter().all(is_exact) || texts.iter().any(is_time) || !column.estimated.is_empty() {
        return None;
    }
    // The profile shows every value only if they are among the top ones.
    let is_complete = texts.len() as u64 == column.distinct;
    if is_complete && (2..=MOST_CHOICES).contains(&column.distinct) && column.top.last()?.count >= RAREST_CHOICE {
        return Some(("one_of", json!({"values": texts})));
    }
    let all_fit = |format: &Format| texts.iter().all(|text| formats::fits(*format, text));
    if let Some(format) =
        [Format::Email, Format::Url, Format::Uuid, Format::Ip].into_iter().find(all_fit).filter(|_| is_complete)
    {
        return Some(("format", json!({"format": format})));
    }
    let [only] = &column.histogram[..] else { return None };
    let length = only.from.as_u64().filter(|length| only.to.as_u64() == Some(length + 1) && only.count == values)?;
    // Codes that count up from 1 get longer; those that are all as long, and this many, are padded.
    (column.distinct > MOST_CHOICES).then(|| ("length", json!({"min": length, "max": length})))
}
