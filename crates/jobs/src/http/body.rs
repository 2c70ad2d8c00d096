//! A request's body, with each value escaped as its media type needs.

use jobgrid_model::template::{self, Piece, Scope, TemplateError, to_text};
use serde::de::IgnoredAny;
use serde_json::Value;

use super::address::encode;

const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const TEXT: &str = "text/plain; charset=utf-8";

/// Gives the body, and the media type to send if none is `declared`.
pub(super) fn render(body: &Value, declared: Option<&str>, scope: &Scope) -> Result<(String, &'static str), String> {
    let explain = |error: TemplateError| error.to_string();
    let is_declared = |kind: &str| declared.is_some_and(|declared| declared.contains(kind));
    let pieces = template::pieces(body.as_str().unwrap_or_default()).map_err(explain)?;
    let is_blank = |piece: &&Piece| matches!(piece, Piece::Text(text) if text.trim().is_empty());
    let whole = match pieces.iter().filter(|piece| !is_blank(piece)).collect::<Vec<_>>()[..] {
        _ if !body.is_string() => Some(scope.resolve_value(body)),
        [Piece::Expression(expression)] => Some(scope.eval(expression)),
        _ => None,
    };
    match whole.transpose().map_err(explain)? {
        Some(Value::String(text)) if is_json(&text) => return Ok((text, JSON)),
        Some(Value::String(text)) if !is_declared(JSON) => return Ok((text, TEXT)),
        Some(Value::Object(fields)) if is_declared(FORM) => return Ok((form(&fields), FORM)),
        Some(value) => return Ok((value.to_string(), JSON)),
        None => {}
    }

    // The text alone decides what it is, whatever the values are.
    let outline = fill(&pieces, |_| Ok(Value::Null), in_json).map_err(explain)?;
    let looks_like_json = declared.is_none() && outline.trim_start().starts_with('{');
    if looks_like_json && let Err(error) = serde_json::from_str::<IgnoredAny>(&outline) {
        return Err(format!("the body is not valid JSON ({error}); correct it, or add a Content-Type header"));
    }
    let (escape, media_type): (Escape, _) = match declared {
        None if is_json(&outline) => (in_json, JSON),
        _ if is_declared("json") => (in_json, JSON),
        _ if is_declared(FORM) => (|value, _| encode(&to_text(value)), FORM),
        _ if is_declared("xml") || is_declared("html") => (in_markup, TEXT),
        _ => (|value, _| to_text(value), TEXT),
    };
    Ok((fill(&pieces, |expression| scope.eval(expression), escape).map_err(explain)?, media_type))
}

/// Takes a value, and whether it stands inside JSON's quotes.
type Escape = fn(&Value, bool) -> String;

fn fill(
    pieces: &[Piece<'_>],
    eval: impl Fn(&str) -> Result<Value, TemplateError>,
    escape: Escape,
) -> Result<String, TemplateError> {
    let (mut filled, mut is_quoted) = (String::new(), false);
    for piece in pieces {
        match piece {
            Piece::Expression(expression) => filled.push_str(&escape(&eval(expression)?, is_quoted)),
            Piece::Text(text) => {
                filled.push_str(text);
                is_quoted ^= text.replace(r"\\", "").replace("\\\"", "").matches('"').count() % 2 == 1;
            }
        }
    }
    Ok(filled)
}

fn in_json(value: &Value, is_quoted: bool) -> String {
    if !is_quoted {
        return value.to_string();
    }
    let quoted = Value::from(to_text(value)).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

fn in_markup(value: &Value, _is_quoted: bool) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.into_iter().fold(to_text(value), |text, (character, entity)| text.replace(character, entity))
}

/// A list repeats its field.
fn form(fields: &jobgrid_model::Values) -> String {
    let pairs = fields.iter().flat_map(|(name, value)| {
        let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        values.iter().map(|value| format!("{}={}", encode(name), encode(&to_text(value))))
    });
    pairs.collect::<Vec<_>>().join("&")
}

fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}
