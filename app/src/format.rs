//! Numbers, durations and values as people read them.

use chrono::TimeDelta;
use serde_json::Value;

/// `1 step`, `1,204 steps`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn grouped(number: u64) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}

/// The API words its messages to follow `error: ` on a terminal. A page shows them alone.
pub fn sentence(message: &str) -> String {
    let mut letters = message.chars();
    let stop = (!message.ends_with(['.', '?', '!'])).then_some('.');
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(stop).collect()
}

pub fn duration(length: TimeDelta) -> String {
    let millis = length.num_milliseconds().max(0);
    match millis / 1000 {
        0 => format!("{millis} ms"),
        seconds @ ..10 => format!("{seconds}.{} s", millis % 1000 / 100),
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
    }
}

/// A value without JSON's punctuation. Numbers keep all their digits.
pub fn value(shown: &Value) -> String {
    let nested = |inner: &Value| match inner {
        Value::Array(_) | Value::Object(_) => format!("({})", value(inner)),
        _ => value(inner),
    };
    match shown {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(nested).collect::<Vec<_>>().join(", "),
        Value::Object(entries) => {
            entries.iter().map(|(name, entry)| format!("{name}: {}", nested(entry))).collect::<Vec<_>>().join(", ")
        }
        Value::Bool(_) | Value::Number(_) => shown.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_use_the_units_that_suit_them() {
        let shown = [-5, 12, 1_250, 42_000, 125_000, 7_380_000].map(|ms| duration(TimeDelta::milliseconds(ms)));
        assert_eq!(shown, ["0 ms", "12 ms", "1.2 s", "42 s", "2 min 5 s", "2 h 3 min"]);
    }

    #[test]
    fn counts_are_grouped_and_plural() {
        assert_eq!([1, 0, 1_002_003].map(|rows| count(rows, "row")), ["1 row", "0 rows", "1,002,003 rows"]);
    }

    #[test]
    fn values_keep_their_digits() {
        let nested = serde_json::from_str(r#"{"total": 195.10, "tags": ["a", 12345678901234567890123]}"#).unwrap();
        assert_eq!(value(&nested), "total: 195.10, tags: (a, 12345678901234567890123)");
    }
}
