//! Reads PostgreSQL's text form of a value. A type that JSON has nothing for keeps that form, which is exact.

use std::{iter::Peekable, str::Chars};

use serde_json::Value;

use crate::database::values;

/// PostgreSQL refuses an array with more.
const DIMENSIONS: usize = 6;

pub(super) fn decode(text: &str, type_name: &str) -> Value {
    match type_name {
        "BOOL" => (text == "t").into(),
        "INT2" | "INT4" | "INT8" | "OID" | "FLOAT4" | "FLOAT8" | "NUMERIC" => values::number(text),
        "JSON" | "JSONB" => values::json(text),
        // Its items are not separated by commas.
        "BOX[]" => text.into(),
        _ => {
            let items =
                type_name.strip_suffix("[]").and_then(|item| array(&mut text.chars().peekable(), item, DIMENSIONS));
            items.unwrap_or_else(|| text.into())
        }
    }
}

/// Each as text, in nested lists.
pub(in crate::database) fn array_items(text: &str) -> Option<Value> {
    array(&mut text[text.find('{')?..].chars().peekable(), "TEXT", DIMENSIONS)
}

/// The bounds in `{[1,2),[3,4]}` or the fields in `(1,"a b")`. Outside quotes, any of `ends` closes the brackets.
pub(in crate::database) fn bracketed_parts(text: &str, ends: &str) -> Vec<String> {
    let (mut text, mut parts, mut part) = (text.chars().peekable(), Vec::new(), String::new());
    while text.any(|c| "([".contains(c)) {
        let mut is_quoted = false;
        while let Some(c) = text.next() {
            match c {
                '\\' => part.extend(text.next()),
                '"' if is_quoted && text.peek() == Some(&'"') => part.extend(text.next()),
                '"' => is_quoted = !is_quoted,
                _ if is_quoted || !(c == ',' || ends.contains(c)) => part.push(c),
                _ => {
                    parts.push(std::mem::take(&mut part));
                    if c != ',' {
                        break;
                    }
                }
            }
        }
    }
    parts
}

/// Nothing for an array that starts with its own bounds, as in `[0:1]={1,2}`.
fn array(text: &mut Peekable<Chars>, type_name: &str, dimensions: usize) -> Option<Value> {
    let inner = dimensions.checked_sub(1)?;
    text.next_if_eq(&'{')?;
    let mut items = Vec::new();
    loop {
        while text.next_if(|c| *c == ',' || c.is_ascii_whitespace()).is_some() {}
        items.push(match text.peek()? {
            '}' => break,
            '{' => array(text, type_name, inner)?,
            '"' => decode(&quoted(text)?, type_name),
            _ => match std::iter::from_fn(|| text.next_if(|c| !",}".contains(*c))).collect::<String>().trim_ascii() {
                null if null.eq_ignore_ascii_case("NULL") => Value::Null,
                item => decode(item, type_name),
            },
        });
    }
    text.next();
    Some(items.into())
}

fn quoted(text: &mut Peekable<Chars>) -> Option<String> {
    let mut item = String::new();
    text.next();
    loop {
        match text.next()? {
            '"' => return Some(item),
            '\\' => item.push(text.next()?),
            other => item.push(other),
        }
    }
}
