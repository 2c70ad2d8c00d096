//! A rule in words.

use jobgrid_model::{
    jobs::data_quality::{Check, Comparison, Format, Rule},
    template::to_text,
    wording::with_commas,
};
use serde_json::Value;

use crate::{Mask, outcome::shorten};

const LONGEST: usize = 300;

pub(super) fn of(rule: &Rule, mask: &Mask) -> String {
    // Masked first, since commas would disguise a secret number.
    let value = |value: &Value| match mask.json(value.clone()) {
        Value::Number(number) => with_commas(number.as_str()),
        other => to_text(&other),
    };
    let bounds = match (rule.min.as_ref().map(value), rule.max.as_ref().map(value)) {
        (Some(min), Some(max)) if min == max => min,
        (Some(min), Some(max)) => format!("between {min} and {max}"),
        (Some(min), None) => format!("at least {min}"),
        (None, max) => format!("at most {}", max.unwrap_or_default()),
    };
    let [column, pattern, to, other, query] = [&rule.column, &rule.pattern, &rule.to, &rule.other, &rule.query]
        .map(|text| text.as_deref().unwrap_or_default());
    let columns = rule.columns.join(", ");
    let words = match rule.check {
        Check::NotNull => format!("{column} has no nulls"),
        Check::Unique if rule.columns.len() > 1 => format!("{columns} are unique together"),
        Check::Unique => format!("{column}{columns} is unique"),
        Check::Between => format!("{column} is {bounds}"),
        Check::OneOf => {
            format!("{column} is one of {}", rule.values.iter().map(to_text).collect::<Vec<_>>().join(", "))
        }
        Check::Matches => format!("{column} matches {pattern}"),
        Check::Format => format!("{column} is {}", rule.format.map(format).unwrap_or_default()),
        Check::Length => format!("The length of {column} is {bounds}"),
        Check::References => format!("{column} refers to {to}"),
        Check::Compare => format!("{column} is {} {other}", rule.is.map(comparison).unwrap_or_default()),
        Check::Mean => format!("The mean of {column} is {bounds}"),
        Check::Sum => format!("The sum of {column} is {bounds}"),
        Check::Fresh => {
            format!("The newest {column} is at most {} old", rule.within.map(|it| it.to_string()).unwrap_or_default())
        }
        Check::RowCount => format!("The number of rows is {bounds}"),
        Check::Columns => format!("The table has the columns {columns}"),
        Check::Sql => {
            format!("This finds no rows: {}", mask.text(query).split_whitespace().collect::<Vec<_>>().join(" "))
        }
    };
    shorten(&mask.text(&words), LONGEST)
}

fn format(format: Format) -> &'static str {
    match format {
        Format::Email => "an email address",
        Format::Url => "a web address",
        Format::Uuid => "a UUID",
        Format::Ip => "an IP address",
        Format::Phone => "a phone number",
        Format::Date => "a date",
        Format::Integer => "a whole number",
        Format::Number => "a number",
        Format::Json => "JSON",
    }
}

fn comparison(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::EqualTo => "equal to",
        Comparison::NotEqualTo => "not equal to",
        Comparison::LessThan => "less than",
        Comparison::AtMost => "at most",
        Comparison::GreaterThan => "greater than",
        Comparison::AtLeast => "at least",
    }
}
