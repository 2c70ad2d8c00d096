//! A request with its values filled in, ready to send.

use std::{fmt, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use jobgrid_model::{
    chain::CHAIN_HEADER,
    jobs::http::{self, Settings},
    template::Scope,
};
use reqwest::{
    Method,
    header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
};
use url::Url;

use super::{Address, body};
use crate::Mask;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Request {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<String>,
    /// For the whole exchange, to the answer's last byte.
    pub timeout: Duration,
    /// The address without its secrets.
    pub shown: String,
}

impl Request {
    pub fn new(settings: &Settings, scope: &Scope, mask: &Mask) -> Result<Self, String> {
        let Address { url, credentials, shown } = Address::new(&settings.url, scope, mask)?;
        let mut headers = HeaderMap::new();
        if let Some(credentials) = credentials {
            add_header(
                &mut headers,
                AUTHORIZATION.as_str(),
                &format!("Basic {}", BASE64_STANDARD.encode(credentials)),
            )?;
        }
        // A workflow's webhook can close a loop with no automation in it.
        if scope.chain_links > 0 || url.path().contains("/api/hooks/") {
            add_header(&mut headers, CHAIN_HEADER, &scope.chain_header)?;
        }
        for (name, template) in &settings.headers {
            add_header(&mut headers, name, &scope.render(template).map_err(|error| error.to_string())?)?;
        }
        let declared = headers.get(CONTENT_TYPE).and_then(|value| value.to_str().ok()).map(str::to_lowercase);
        let body = settings.body.as_ref().map(|body| body::render(body, declared.as_deref(), scope)).transpose()?;
        if let Some((_, media_type)) = body {
            headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static(media_type));
        }
        let method =
            match settings.method.unwrap_or(if body.is_some() { http::Method::Post } else { http::Method::Get }) {
                http::Method::Get => Method::GET,
                http::Method::Post => Method::POST,
                http::Method::Put => Method::PUT,
                http::Method::Patch => Method::PATCH,
                http::Method::Delete => Method::DELETE,
                http::Method::Head => Method::HEAD,
            };
        let timeout = settings.timeout.map_or(DEFAULT_TIMEOUT, |timeout| timeout.0);
        Ok(Self { method, url, headers, body: body.map(|(text, _)| text), timeout, shown })
    }
}

impl fmt::Display for Request {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.method, self.shown)
    }
}

fn add_header(headers: &mut HeaderMap, name: &str, text: &str) -> Result<(), String> {
    let key = HeaderName::try_from(name).map_err(|error| format!("`{name}`: {error}"))?;
    let mut value = HeaderValue::from_bytes(text.trim().as_bytes())
        .map_err(|_| format!("the header `{name}` can't hold a line break or another control character"))?;
    value.set_sensitive(true);
    headers.insert(key, value);
    Ok(())
}
