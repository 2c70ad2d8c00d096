//! Keeps other sites' pages from acting with a visitor's cookie.

use axum::{
    extract::{Request, State},
    middleware::Next,
    response::Response,
};
use http::header;

use super::caller::bearer_token;
use crate::{
    api::App,
    failure::{Answer, Failure},
};

/// Browsers say where a request comes from, and pages can't change what they say. A request that says nothing is not a
/// browser's, and one with a token doesn't use the cookie.
pub async fn refuse(State(app): State<App>, request: Request, next: Next) -> Answer<Response> {
    let text = |name: &str| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
    let is_ours = match (text("sec-fetch-site"), text(header::ORIGIN.as_str())) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        // Over plain HTTP, browsers send only the origin.
        (None, Some(origin)) => {
            origin.split_once("://").is_some_and(|(_, host)| Some(host) == text(header::HOST.as_str()))
                || app.public_url.as_ref().is_some_and(|url| url.origin().ascii_serialization() == origin)
        }
        (None, None) => true,
    };
    if is_ours || request.method().is_safe() || bearer_token(request.headers()).is_some() {
        Ok(next.run(request).await)
    } else {
        Err(Failure::forbidden("the request came from another site's page; behind a proxy, set --public-url"))
    }
}
