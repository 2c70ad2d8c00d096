//! What a server answered.

use std::{sync::LazyLock, time::Duration};

use chrono::{DateTime, Utc};
use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use regex::bytes::Regex;
use reqwest::{
    Response, StatusCode,
    header::{CONTENT_TYPE, HeaderMap, HeaderName, LOCATION, RETRY_AFTER},
};
use serde_json::Value;
use url::Url;

use super::{Address, Request};
use crate::{Mask, database::values, outcome::shorten};

const QUOTED_CHARS: usize = 200;
/// How far into a page its character set may be declared.
const PROLOGUE_BYTES: usize = 8_192;

static CHARSET: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)(?:^[^<>]*;\s*charset|<meta\s[^>]*charset|<\?xml\s[^>]*encoding)\s*=\s*["']?([\w:.-]+)"#)
        .expect("the pattern is valid")
});

pub(crate) struct Answer {
    pub url: Url,
    pub status: StatusCode,
    headers: HeaderMap,
    pub body: Vec<u8>,
    /// Whether the body goes on beyond what was read.
    pub is_cut: bool,
}

impl Answer {
    pub(super) async fn read(mut response: Response, most_bytes: usize) -> reqwest::Result<Self> {
        let mut body = Vec::new();
        while body.len() <= most_bytes
            && let Some(chunk) = response.chunk().await?
        {
            body.extend_from_slice(&chunk);
        }
        let is_cut = body.len() > most_bytes;
        body.truncate(most_bytes);
        let headers = std::mem::take(response.headers_mut());
        Ok(Self { url: response.url().clone(), status: response.status(), headers, body, is_cut })
    }

    /// Fails for a status of 400 or more, and quotes the server's reason.
    pub fn check(&self, request: &Request, mask: &Mask) -> Result<(), String> {
        if self.status.as_u16() < 400 {
            return Ok(());
        }
        let text = mask.text(&self.text());
        let said = shorten(&text.split_whitespace().take(QUOTED_CHARS).collect::<Vec<_>>().join(" "), QUOTED_CHARS);
        Err(format!("{request} was answered with {}{}{said}", self.status, if said.is_empty() { "" } else { ": " }))
    }

    pub fn redirect(&self) -> Option<Result<Url, String>> {
        let location = self.header(LOCATION).filter(|_| matches!(self.status.as_u16(), 301..=303 | 307 | 308))?;
        Some(Address::follow(&self.url, location).ok_or_else(|| "it redirects to what is no web address".to_owned()))
    }

    pub fn retry_after(&self) -> Option<Duration> {
        let text = self.header(RETRY_AFTER)?.trim();
        let until =
            || Some((DateTime::parse_from_rfc2822(text).ok()?.to_utc() - Utc::now()).to_std().unwrap_or_default());
        text.parse().ok().map(Duration::from_secs).or_else(until)
    }

    /// In lower case, and empty if none is given.
    pub fn media_type(&self) -> String {
        self.header(CONTENT_TYPE).and_then(|value| value.split(';').next()).unwrap_or_default().trim().to_lowercase()
    }

    /// As a browser reads it: by its byte-order mark, its header or its own declaration, in that order.
    pub fn text(&self) -> String {
        let declared_in = |bytes: &[u8]| Encoding::for_label(CHARSET.captures(bytes)?.get(1)?.as_bytes());
        let prologue = &self.body[..self.body.len().min(PROLOGUE_BYTES)];
        let is_markup = prologue.trim_ascii_start().starts_with(b"<");
        // A page whose declaration can be read as ASCII is not UTF-16, whatever it says.
        let in_page = || declared_in(prologue).filter(|_| is_markup).map(Encoding::output_encoding);
        let guess = || match str::from_utf8(&self.body) {
            Err(error) if error.error_len().is_some() => WINDOWS_1252,
            _ => UTF_8,
        };
        let in_header = self.header(CONTENT_TYPE).and_then(|value| declared_in(value.as_bytes()));
        in_header.or_else(in_page).unwrap_or_else(guess).decode(&self.body).0.into_owned()
    }

    pub fn json_or_text(&self) -> Value {
        let text = self.text();
        let may_be_json = self.media_type().ends_with("json") || text.trim_start().starts_with(['{', '[']);
        if may_be_json { values::json(&text) } else { text.into() }
    }

    fn header(&self, name: HeaderName) -> Option<&str> {
        str::from_utf8(self.headers.get(name)?.as_bytes()).ok()
    }
}
