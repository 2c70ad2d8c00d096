//! Whether a rule's settings fit its check.

use serde_json::Value;

use super::{Check, Rule};
use crate::jobs::{Broken, one_of};

/// How many rows may fail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tolerance {
    Rows(u64),
    Percent(f64),
}

impl Tolerance {
    pub fn allows(self, failing_rows: u64, checked_rows: u64) -> bool {
        match self {
            Self::Rows(most) => failing_rows <= most,
            // The margin is for rounding: 0.57% of 10,000 rows is 57.
            Self::Percent(most) => failing_rows as f64 * 100.0 <= most * checked_rows as f64 * (1.0 + 1e-14),
        }
    }
}

impl Rule {
    pub fn tolerance(&self) -> Result<Tolerance, String> {
        let text = self.tolerance.as_ref().map_or_else(|| "0".to_owned(), text);
        let tolerance = match text.strip_suffix('%') {
            Some(share) => share.trim().parse().ok().filter(|it| (0.0..=100.0).contains(it)).map(Tolerance::Percent),
            None => text.parse().ok().map(Tolerance::Rows),
        };
        tolerance.ok_or_else(|| format!("`{text}` is no tolerance; write a number of rows, or a share such as `1%`"))
    }

    /// Templates are passed over while it `has_templates`, and checked once they are filled in.
    pub fn broken(&self, has_templates: bool) -> Vec<Broken> {
        let is_known = |value: &&Value| !(has_templates && text(value).contains("{{"));
        let mut broken = self.missing();
        if let Some(Err(message)) = self.tolerance.as_ref().filter(is_known).map(|_| self.tolerance()) {
            broken.push(Broken::new("tolerance", message));
        }
        let [min, max] = [&self.min, &self.max].map(|bound| bound.as_ref().filter(is_known).map(text));
        let number = |bound: &Option<String>| bound.as_ref()?.parse::<f64>().ok().filter(|number| number.is_finite());
        for (field, bound) in [("min", &min), ("max", &max)] {
            let wanted = match (self.check, bound) {
                (Check::Length | Check::RowCount, Some(text)) if text.parse::<u64>().is_err() => "a whole number",
                (Check::Mean | Check::Sum, Some(_)) if number(bound).is_none() => "a number",
                (_, Some(text)) if text.is_empty() => "a value",
                _ => continue,
            };
            broken.push(Broken::new(field, format!("`{field}` takes {wanted} here")));
        }
        if number(&min).zip(number(&max)).is_some_and(|(min, max)| min > max) {
            broken.push(Broken::new("max", "`max` is less than `min`, so nothing could pass; swap them"));
        }
        if self.values.iter().any(|value| value.is_array() || value.is_object()) {
            broken.push(Broken::new("values", "`values` takes a plain list, such as [new, paid]"));
        }
        if self.to.as_ref().is_some_and(|to| !(has_templates && to.contains("{{") || to.trim_matches('.').contains('.'))) {
            broken.push(Broken::new("to", "write `to` as Table.Column"));
        }
        #[cfg(feature = "server")]
        if let Some(Err(error)) = self.pattern.as_deref().map(regex::Regex::new) {
            let error = error.to_string();
            let cause = error.rsplit("error: ").next().unwrap_or_default();
            broken.push(Broken::new("pattern", format!("the pattern is no regular expression: {cause}")));
        }
        broken
    }

    fn missing(&self) -> Vec<Broken> {
        let column = ("column", self.column.is_some());
        let columns = ("columns", !self.columns.is_empty());
        let bound = ("min` or `max", self.min.is_some() || self.max.is_some());
        let needed = match self.check {
            Check::Unique => return one_of([column, columns]).into_iter().collect(),
            Check::NotNull => vec![column],
            Check::Between | Check::Length | Check::Mean | Check::Sum => vec![column, bound],
            Check::OneOf => vec![column, ("values", !self.values.is_empty())],
            Check::Matches => vec![column, ("pattern", self.pattern.is_some())],
            Check::Format => vec![column, ("format", self.format.is_some())],
            Check::References => vec![column, ("to", self.to.is_some())],
            Check::Compare => vec![column, ("is", self.is.is_some()), ("other", self.other.is_some())],
            Check::Fresh => vec![column, ("within", self.within.is_some())],
            Check::RowCount => vec![bound],
            Check::Columns => vec![columns],
            Check::Sql => vec![("query", self.query.is_some())],
        };
        let missing = |(name, _): (&str, bool)| {
            Broken::new(name.split('`').next().unwrap_or(name), format!("this check needs its `{name}`"))
        };
        needed.into_iter().filter(|(_, is_given)| !is_given).map(missing).collect()
    }
}

fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}
