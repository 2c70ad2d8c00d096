//! Numbers, durations and values as people read them.

use chrono::TimeDelta;
pub use jobgrid_model::wording::{counted, grouped};
use serde_json::Value;

/// A measured value, with as many decimals as are worth reading.
pub fn number(value: f64) -> String {
    let size = value.abs();
    if !value.is_finite() || size >= 1e15 || (size < 1e-4 && size > 0.0) {
        return format!("{value:.3e}");
    }
    let decimals = [1_000.0, 100.0, 1.0, 0.1, 0.01, 0.001].iter().take_while(|&&bound| size < bound).count();
    let digits = format!("{size:.decimals$}");
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let (sign, fraction) = (if value < 0.0 { "-" } else { "" }, fraction.trim_end_matches('0'));
    format!("{sign}{}.{fraction}", grouped(whole.parse().unwrap_or(0))).trim_end_matches('.').to_owned()
}

/// A value on an axis: `20k` or `1.5M`, if all its `ticks` stay distinct that way.
pub fn compact(value: f64, ticks: &[f64]) -> String {
    let step = ticks.get(1).map_or(0.0, |second| second - ticks[0]);
    match [(1e9, "B"), (1e6, "M"), (1e3, "k")].into_iter().find(|(unit, _)| step >= *unit) {
        Some((unit, letter)) if value != 0.0 && value.abs() < 1e15 => number(value / unit) + letter,
        _ if (1e-4..1.0).contains(&step) => format!("{value:.*}", (-step.log10() - 0.01).ceil() as usize),
        _ => number(value),
    }
}

/// Never `0%` or `100%` unless it is exactly that.
pub fn share(part: u64, whole: u64) -> String {
    match 100.0 * part as f64 / whole as f64 {
        _ if part == 0 => "0%".to_owned(),
        _ if part >= whole => "100%".to_owned(),
        ..0.1 => "<0.1%".to_owned(),
        99.9.. => ">99.9%".to_owned(),
        percent => format!("{percent:.1}%"),
    }
}

pub fn bytes(size: u64) -> String {
    match [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")].into_iter().find(|(unit, _)| size as f64 >= *unit) {
        Some((unit, name)) => format!("{} {name}", number((size as f64 / unit * 10.0).round() / 10.0)),
        None => counted(size, "byte"),
    }
}

/// Ends a list of which only the first `shown` entries are drawn.
pub fn left_out(total: usize, shown: usize) -> Option<String> {
    (total > shown).then(|| format!("and {} more", grouped((total - shown) as u64)))
}

pub fn clipped(text: &str, most_chars: usize) -> String {
    text.char_indices().nth(most_chars).map_or(text.to_owned(), |(end, _)| format!("{}…", text[..end].trim_end()))
}

/// The API words its messages to follow `error: ` on a terminal. A page shows them alone.
pub fn sentence(message: &str) -> String {
    capitalized(message) + if message.ends_with(['.', '?', '!']) { "" } else { "." }
}

pub fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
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
        assert_eq!([1, 0, 1_002_003].map(|rows| counted(rows, "row")), ["1 row", "0 rows", "1,002,003 rows"]);
    }

    #[test]
    fn measures_are_rounded_for_reading() {
        let shown = [0.0, 393_599.21, -12.5, 0.99, 0.012_345, 100.0, 2e20].map(number);
        assert_eq!(shown, ["0", "393,599", "-12.5", "0.99", "0.0123", "100", "2.000e20"]);
        assert_eq!([0, 1, 977, 3_502, 3_503].map(|it| share(it, 3_503)), ["0%", "<0.1%", "27.9%", ">99.9%", "100%"]);
    }

    #[test]
    fn values_keep_their_digits() {
        let nested = serde_json::from_str(r#"{"total": 195.10, "tags": ["a", 12345678901234567890123]}"#).unwrap();
        assert_eq!(value(&nested), "total: 195.10, tags: (a, 12345678901234567890123)");
    }
}
