//! What everyday kinds of text look like.

use std::{net::IpAddr, sync::LazyLock};

use chrono::NaiveDate;
use jobgrid_model::jobs::data_quality::Format;
use regex::Regex;

static EMAIL: LazyLock<Regex> = LazyLock::new(|| {
    let (word, label) = (r#"[^\s@.,;:<>()\[\]"\\]+"#, r"[\pL\pN](?:[\pL\pN-]*[\pL\pN])?");
    pattern(&format!(r"^{word}(?:\.{word})*@(?:{label}\.)+\pL[\pL\pN-]*[\pL\pN]$"))
});
static UUID: LazyLock<Regex> = LazyLock::new(|| pattern("^[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$"));
static PHONE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\+?[0-9 ./-]*(?:\(\+?[0-9]+\))?[0-9 ./-]*[0-9]$"));

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns here are valid")
}

pub(super) fn fits(format: Format, text: &str) -> bool {
    let digits = || text.bytes().filter(u8::is_ascii_digit).count();
    match format {
        Format::Email => EMAIL.is_match(text),
        Format::Url => {
            let is_web = text.split_once("://").is_some_and(|(it, _)| matches!(&*it.to_lowercase(), "http" | "https"));
            is_web && !text.contains(char::is_whitespace) && url::Url::parse(text).is_ok()
        }
        Format::Uuid => UUID.is_match(text),
        Format::Ip => text.parse::<IpAddr>().is_ok(),
        // No country's numbers have more than 15 digits.
        Format::Phone => PHONE.is_match(text) && (7..=15).contains(&digits()),
        Format::Date => text.len() == 10 && digits() == 8 && NaiveDate::parse_from_str(text, "%F").is_ok(),
        Format::Integer => digits() > 0 && digits() == text.strip_prefix(['-', '+']).unwrap_or(text).len(),
        Format::Number => digits() > 0 && text.parse::<f64>().is_ok(),
        Format::Json => serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok(),
    }
}
