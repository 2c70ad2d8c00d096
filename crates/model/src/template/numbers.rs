//! Text that stands where a number is meant. A script's outputs are text, and Jinja holds that any text is greater than
//! any number, so `steps.count.outputs.n > 10` would be true for "9".

use minijinja::{Environment, Error, ErrorKind, Value};

const EQUALITY: [&str; 2] = ["==", "!="];
const ORDER: [&str; 4] = ["<=", ">=", "<", ">"];
const ARITHMETIC: [&str; 4] = ["+", "-", "*", "/"];

pub(super) fn add_filters(environment: &mut Environment<'_>) {
    environment.add_filter("number_if_digits", |value: Value| digits(&value).unwrap_or(value));
    // Jinja holds that null is less than anything, and that a map is greater.
    environment.add_filter("null_as_greatest", |value: Value| {
        if value.is_none() { Value::from_pairs([("null", true)]) } else { value }
    });
    environment.add_filter("must_be_number", |value: Value| match value.as_str() {
        Some(text) => (text.trim().parse::<f64>().ok().filter(|number| number.is_finite()))
            .map(|number| digits(&value).unwrap_or(number.into()))
            .ok_or_else(|| Error::new(ErrorKind::InvalidOperation, format!("{text:?} is not a number"))),
        None => Ok(value),
    });
}

/// The filter that a value needs between the text `before` and `after` it in an expression.
pub(super) fn filter_between(before: &str, after: &str) -> Option<&'static str> {
    let mut operators = EQUALITY.into_iter().chain(ORDER).chain(ARITHMETIC);
    let (operator, other_side) = operators.find_map(|operator| {
        let on_the_right =
            || after.trim_start().strip_prefix(operator)?.trim_start().trim_start_matches('-').chars().next();
        let on_the_left = || before.trim_end().strip_suffix(operator)?.trim_end().chars().next_back();
        Some((operator, on_the_right().or_else(on_the_left)?))
    })?;
    match other_side {
        _ if after.trim_start().starts_with(['|', '[', '.', '(', '~']) || before.trim_end().ends_with('~') => None,
        '"' | '\'' => None,
        '0'..='9' if !EQUALITY.contains(&operator) => Some("must_be_number"),
        _ if ARITHMETIC.contains(&operator) => None,
        _ => Some("number_if_digits"),
    }
}

/// Whether a value between the text `before` and `after` it is what a comparison says is the lesser. As in SQL, that
/// doesn't hold for a null.
pub(super) fn is_lesser_side(before: &str, after: &str) -> bool {
    let (before, after) = (before.trim_end(), after.trim_start());
    let is_part = after.starts_with(['|', '[', '.', '(', '~']) || after.starts_with("is ") || before.ends_with('~');
    !is_part && (after.starts_with('<') || before.trim_end_matches('=').ends_with('>'))
}

/// Text that is a number as JSON writes it; so a code with leading zeros is not one.
fn digits(value: &Value) -> Option<Value> {
    let number: serde_json::Number = value.as_str()?.trim().parse().ok()?;
    number.as_i128().map(Value::from).or_else(|| number.as_f64().map(Value::from))
}
