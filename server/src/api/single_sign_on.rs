//! Signing in through OpenID Connect. Browsers open the two addresses of a trip, so those answer with pages.

use std::{
    net::{IpAddr, SocketAddr},
    time::Instant,
};

use axum::{
    Json,
    extract::{ConnectInfo, Query, State},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use http::{
    HeaderMap, StatusCode,
    header::{COOKIE, SET_COOKIE},
};
use jobgrid_app::{Outcome, Route};
use jobgrid_model::api::SingleSignOn;
use jobgrid_store::Account;
use serde::Deserialize;
use tower_sessions::{
    Expiry, Session,
    cookie::{Cookie, SameSite, time},
};
use utoipa_axum::routes;

use super::{
    App, Routes,
    sign_in::{DISABLED, at_the_door, try_again_in},
};
use crate::{
    auth::{
        self,
        oidc::{CALLBACK_PATH, Person, Provider, START_PATH, Trip},
        sessions,
    },
    failure::{Answer, Failure},
    pages,
};

/// Ties trips to the browser. It is apart from the sign-in's cookie, which a trip must not renew.
const BROWSER_COOKIE: &str = "jobgrid_browser";

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(single_sign_on)).route(START_PATH, get(leave)).route(CALLBACK_PATH, get(come_back))
}

/// Whether single sign-on is set up
#[utoipa::path(get, path = "/api/single-sign-on", tag = "sign-in", security(()),
    responses((status = OK, body = SingleSignOn)))]
async fn single_sign_on(State(app): State<App>) -> Json<SingleSignOn> {
    Json(SingleSignOn { label: app.provider.as_ref().map(|provider| provider.label().to_owned()) })
}

#[derive(Deserialize)]
struct Departure {
    next: Option<String>,
    /// Whether it is in a tab of its own.
    #[serde(default)]
    aside: bool,
}

async fn leave(
    State(app): State<App>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Query(departure): Query<Departure>,
    headers: HeaderMap,
) -> Response {
    // A route can't lead to another site.
    let next = departure.next.as_deref().and_then(Route::parse_whole).unwrap_or(Route::Home);
    let trip = Trip::new((!departure.aside).then(|| next.to_string()));
    let browser = browser(&headers).unwrap_or_else(auth::random_secret);
    begin(&app, peer.ip(), &trip, browser).await.unwrap_or_else(|failure| refusal(failure, trip.next))
}

async fn begin(app: &App, from: IpAddr, trip: &Trip, browser: String) -> Answer<Response> {
    let provider = provider(app)?;
    let counted = provider.unfinished.begin(from, &trip.state, Instant::now());
    counted.map_err(|wait| try_again_in(wait, "too many unfinished sign-ins came from your address"))?;
    let address = provider.address_for(trip).await.map_err(provider_failed)?;
    trip.keep(&app.store, &browser).await?;
    let cookie = Cookie::build((BROWSER_COOKIE, browser))
        .path(START_PATH)
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(app.public_url.as_ref().is_some_and(|url| url.scheme() == "https"))
        .max_age(time::Duration::seconds(Trip::LONGEST.num_seconds()));
    Ok(([(SET_COOKIE, cookie.to_string())], Redirect::to(address.as_str())).into_response())
}

/// What the provider adds to the callback's address.
#[derive(Deserialize)]
struct Verdict {
    #[serde(default)]
    state: String,
    code: Option<String>,
    error: Option<String>,
    error_description: Option<String>,
}

impl Verdict {
    fn code(self) -> Answer<String> {
        let cause = match (self.error.as_deref(), self.code) {
            (None, Some(code)) => return Ok(code),
            (None, None) => "the provider sent no code".to_owned(),
            (Some("access_denied"), _) => "the sign-in was cancelled, or the provider denied it".to_owned(),
            (Some("server_error" | "temporarily_unavailable"), _) => "the provider has trouble just now".to_owned(),
            (Some(error), _) => format!("the provider refused the request ({})", error.replace('_', " ")),
        };
        let said = self.error_description.map(|text| format!(". It said: {text}"));
        Err(Failure::forbidden(cause + &said.unwrap_or_default()))
    }
}

async fn come_back(
    State(app): State<App>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Query(verdict): Query<Verdict>,
    session: Session,
    headers: HeaderMap,
) -> Response {
    let trip = Trip::take(&app.store, &browser(&headers).unwrap_or_default(), &verdict.state).await;
    let unknown = "this sign-in took too long, was already used, or began in another browser or at another address";
    let trip = match trip.and_then(|trip| trip.ok_or_else(|| Failure::new(StatusCode::BAD_REQUEST, unknown))) {
        Ok(trip) => trip,
        Err(failure) => return refusal(failure, Some(Route::Home.to_string())),
    };
    match (finish(&app, peer.ip(), &trip, verdict, &session).await, trip.next) {
        (Ok(()), Some(next)) => Redirect::to(&next).into_response(),
        (Ok(()), None) => pages::outcome(StatusCode::OK, Outcome::SignedIn),
        (Err(failure), next) => refusal(failure, next),
    }
}

async fn finish(app: &App, from: IpAddr, trip: &Trip, verdict: Verdict, session: &Session) -> Answer<()> {
    let provider = provider(app)?;
    let person = provider.identify(trip, verdict.code()?).await.map_err(provider_failed)?;
    provider.unfinished.succeeded(from, &trip.state);
    let account = admit(app, from, person).await;
    // Their role may have changed.
    app.wake_streams();
    let account = account?;
    let lasts = time::Duration::try_from(provider.sign_in_lasts()).map_err(Failure::unexpected)?;
    session.set_expiry(Some(Expiry::OnInactivity(lasts)));
    sessions::begin(session, &account).await
}

async fn admit(app: &App, from: IpAddr, Person { identity, name, role }: Person) -> Answer<Account> {
    let event = |action, name: &str| at_the_door(app, action, name, format!("From {from}, by single sign-on"));
    let (name, cause) = match role {
        Ok(role) => {
            let numbered = (2..).map(|number| format!("{name} {number}"));
            let names = std::iter::once(name.clone()).filter(|name| !auth::is_built_in(name)).chain(numbered);
            let vouched_until = chrono::Utc::now() + provider(app)?.tokens_last();
            let account = app.store.admit(&identity, role, vouched_until, names).await?;
            if !account.user.disabled {
                app.store.record(event("signin", &account.user.name)).await?;
                return Ok(account);
            }
            (account.user.name, DISABLED.to_owned())
        }
        // Someone without an account must not pass for a user of the same name in the audit trail.
        Err(cause) => (app.store.lapse(&identity).await?.unwrap_or_else(|| format!("{name} (no account)")), cause),
    };
    app.store.record(event("refused", &name)).await?;
    Err(Failure::forbidden(cause))
}

fn provider(app: &App) -> Answer<&Provider> {
    let missing = || Failure::new(StatusCode::NOT_FOUND, "single sign-on is not set up on this server");
    app.provider.as_ref().ok_or_else(missing)
}

fn browser(headers: &HeaderMap) -> Option<String> {
    let lines = headers.get_all(COOKIE).iter().filter_map(|line| line.to_str().ok());
    let cookie = lines.flat_map(Cookie::split_parse).flatten().find(|cookie| cookie.name() == BROWSER_COOKIE)?;
    Some(cookie.value().to_owned()).filter(|secret| !secret.is_empty())
}

/// The outermost cause says what failed and the innermost why; the log has those between.
fn provider_failed(error: anyhow::Error) -> Failure {
    tracing::warn!("a single sign-on failed: {error:#}");
    let why = error.chain().skip(1).last().map(|cause| format!(" ({cause})")).unwrap_or_default();
    Failure::new(StatusCode::BAD_GATEWAY, format!("{error}{why}. If this goes on, tell an admin"))
}

fn refusal(Failure(error): Failure, next: Option<String>) -> Response {
    let status = StatusCode::from_u16(error.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    pages::outcome(status, Outcome::Refused { reason: error.detail, next })
}
