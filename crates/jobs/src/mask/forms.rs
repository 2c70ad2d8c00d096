//! The ways in which programs print a secret.

use base64::{Engine, prelude::BASE64_STANDARD};

/// The punctuation that common URL encoders leave alone: none, RFC 3986, Python's `quote`, JavaScript's
/// `encodeURIComponent`, and HTML forms.
const KEPT_IN_URLS: [&str; 5] = ["", "-._~", "-._~/", "-._~!'()*", "-._*"];

/// Where PEM and the `base64` command break their lines.
const BASE64_LINES: [usize; 2] = [64, 76];

/// A shorter piece of base64 would turn up by chance.
const SHORTEST_BASE64_PIECE: usize = 6;

pub(super) fn of(secret: &str) -> Vec<String> {
    // As a statement that a database quotes in an error may hold it.
    let in_sql = secret.replace('\'', "''");
    let mut forms = vec![secret.to_owned(), in_sql.replace('\\', r"\134"), in_sql, hex::encode(secret)];
    forms.extend(secret.lines().map(|line| line.trim().to_owned()));
    forms.extend(in_urls(secret));
    forms.extend(in_json(secret));
    forms.extend(in_base64(secret));
    forms
}

fn in_urls(secret: &str) -> impl Iterator<Item = String> {
    let encode = |kept: &str, digits: fn(u8) -> String| -> String {
        let is_kept = |byte: u8| byte.is_ascii_alphanumeric() || kept.as_bytes().contains(&byte);
        secret.bytes().map(|byte| if is_kept(byte) { char::from(byte).into() } else { digits(byte) }).collect()
    };
    KEPT_IN_URLS
        .into_iter()
        .flat_map(move |kept| {
            [encode(kept, |byte| format!("%{byte:02X}")), encode(kept, |byte| format!("%{byte:02x}"))]
        })
        .flat_map(|form| [form.replace("%20", "+"), form])
}

fn in_json(secret: &str) -> impl Iterator<Item = String> {
    let quoted = serde_json::Value::from(secret).to_string();
    let escaped = quoted[1..quoted.len() - 1].to_owned();
    let to_ascii = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    };
    let ascii: String = escaped.encode_utf16().map(to_ascii).collect();
    [escaped, ascii].into_iter().flat_map(|form| [form.replace('/', "\\/"), form])
}

fn in_base64(secret: &str) -> impl Iterator<Item = String> {
    // Inside longer data, as in `user:secret`, the secret starts at one of three places in a group of bytes. Only the
    // characters that depend on it alone are known.
    let inside = |offset: usize| {
        let encoded = BASE64_STANDARD.encode([&[0; 2][..offset], secret.as_bytes()].concat());
        encoded[(offset * 8).div_ceil(6)..(offset + secret.len()) * 8 / 6].to_owned()
    };
    let mut forms = Vec::from([0, 1, 2].map(inside));
    for width in BASE64_LINES {
        let lines = forms[0].as_bytes().chunks(width).map(|line| String::from_utf8_lossy(line).into_owned());
        forms.extend(lines.collect::<Vec<_>>());
    }
    forms.retain(|form| form.len() >= SHORTEST_BASE64_PIECE);
    forms.push(BASE64_STANDARD.encode(secret));
    forms.into_iter().flat_map(|form| [form.replace('+', "-").replace('/', "_"), form])
}
