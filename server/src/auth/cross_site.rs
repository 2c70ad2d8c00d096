//! Keeps other sites' pages from acting with a visitor's cookie.

use axum::{
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use http::HeaderMap;

use super::caller::bearer_token;
use crate::{
    api::App,
    failure::{Answer, Failure},
};

/// A request with a token doesn't use the cookie, so it may come from anywhere.
pub async fn refuse(State(app): State<App>, request: Request, next: Next) -> Answer<Response> {
    let headers = request.headers();
    if request.method().is_safe() || bearer_token(headers).is_some() || !is_from_another_site(&app, headers) {
        Ok(next.run(request).await)
    } else {
        Err(Failure::forbidden("the request came from another site's page; behind a proxy, set --public-url"))
    }
}

/// Browsers say where a request comes from, and pages can't change what they say.
fn is_from_another_site(app: &App, headers: &HeaderMap) -> bool {
    let text = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    match (text("sec-fetch-site"), text("origin")) {
        (Some(site), _) => !matches!(site, "same-origin" | "none"),
        // Over plain HTTP, browsers send only the origin.
        (None, Some(origin)) => {
            origin.split_once("://").is_none_or(|(_, host)| Some(host) != text("host"))
                && app.public_url.as_ref().is_none_or(|url| url.origin().ascii_serialization() != origin)
        }
        (None, None) => false,
    }
}
