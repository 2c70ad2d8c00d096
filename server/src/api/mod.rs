//! The REST API. A module for each noun; a handler's first argument says who may call it.

mod account;
mod alerts;
mod audit;
mod automations;
mod backfills;
mod body;
mod calendar;
mod catalog;
mod code;
mod connections;
mod datasets;
mod events;
mod executions;
mod files;
mod foresight;
mod guesses;
mod inbox;
mod items;
mod library;
mod logs;
mod monitoring;
mod openapi;
mod overview;
mod publications;
mod runs;
mod schedules;
mod settings;
mod sign_in;
mod single_sign_on;
mod spreadsheet;
mod staging;
mod starts;
mod tasks;
mod triggers;
mod upload;
mod users;
mod versions;
mod workers;
mod workflows;

use std::sync::Arc;

use axum::{
    Router,
    extract::{DefaultBodyLimit, Request, State},
    middleware::{Next, from_fn, from_fn_with_state, map_response},
    response::{IntoResponse, Response},
    routing::any,
};
use http::{StatusCode, Uri};
use jobgrid_engine::{DataFolder, Engine};
use jobgrid_model::limits;
use jobgrid_store::Store;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use url::Url;
use utoipa_axum::router::OpenApiRouter;

use self::{body::Body, guesses::Guesses};
use crate::{
    auth::{self, cross_site, oidc::Provider, sessions},
    failure::{self, Answer, Failure},
    installation::Installation,
};

pub type App = Arc<AppState>;
type Routes = OpenApiRouter<App>;

pub struct AppState {
    pub store: Store,
    pub engine: Engine,
    pub folder: DataFolder,
    pub public_url: Option<Url>,
    /// Creates the first admin. It is never stored.
    pub setup_token: Mutex<Option<String>>,
    pub stopping: CancellationToken,
    pub provider: Option<Provider>,
    attempts: Guesses,
}

impl AppState {
    pub(crate) async fn new(
        installation: &Installation,
        public_url: Option<Url>,
        provider: Option<Provider>,
    ) -> anyhow::Result<Self> {
        let needs_setup = !installation.store.has_admin().await?;
        // Any server may get the link that another has printed.
        let setup_token = installation.engine.common_secret("setup").unwrap_or_else(auth::random_secret);
        Ok(Self {
            store: installation.store.clone(),
            engine: installation.engine.clone(),
            folder: installation.folder.clone(),
            public_url,
            provider,
            setup_token: Mutex::new(needs_setup.then_some(setup_token)),
            stopping: CancellationToken::new(),
            attempts: Guesses::new(&installation.engine),
        })
    }

    /// Makes open streams, on every server, look again at who is reading them and at their inbox.
    fn wake_streams(&self) {
        self.store.note_happening();
    }
}

pub fn router(app: App) -> Router {
    let nouns = [
        sign_in::routes(),
        account::routes(),
        users::routes(),
        connections::routes(),
        workflows::routes(),
        starts::routes(),
        runs::routes(),
        executions::routes(),
        logs::routes(),
        inbox::routes(),
        events::routes(),
        catalog::routes(),
        library::routes(),
        files::routes(),
        alerts::routes(),
        audit::routes(),
        automations::routes(),
        backfills::routes(),
        calendar::routes(),
        code::routes(),
        datasets::routes(),
        foresight::routes(),
        items::routes(),
        overview::routes(),
        publications::routes(),
        schedules::routes(),
        settings::routes(),
        staging::routes(),
        tasks::routes(),
        triggers::routes(),
        versions::routes(),
        monitoring::routes(),
        single_sign_on::routes(),
        workers::routes(),
    ];
    let is_https = app.public_url.as_ref().is_some_and(|url| url.scheme() == "https");
    openapi::with_document(nouns.into_iter().fold(Routes::new(), Routes::merge))
        .route("/api/{*rest}", any(async |uri: Uri| Failure::not_found("API address", uri.path())))
        .layer(from_fn_with_state(app.clone(), automations::list_offers))
        .layer(DefaultBodyLimit::max(limits::WORKFLOW_BYTES + 10_000))
        .layer(sessions::layer(app.store.clone(), is_https))
        .layer(from_fn_with_state(app.clone(), cross_site::refuse))
        .layer(from_fn_with_state(app.clone(), follow_other_servers))
        .layer(from_fn(finish_changes))
        .layer(map_response(failure::as_problem_details))
        .with_state(app)
}

/// A connection that was just added through another server is known to the next request here.
async fn follow_other_servers(State(app): State<App>, request: Request, next: Next) -> Answer<Response> {
    if request.uri().path().starts_with("/api/") {
        app.engine.follow_other_servers().await?;
    }
    Ok(next.run(request).await)
}

/// A change is often stored first and taken up by the engine after, and a caller who hangs up must not come between.
async fn finish_changes(request: Request, next: Next) -> Response {
    if request.method().is_safe() {
        return next.run(request).await;
    }
    tokio::spawn(next.run(request)).await.unwrap_or_else(|error| Failure::unexpected(error).into_response())
}

fn created<T>(item: T) -> (StatusCode, axum::Json<T>) {
    (StatusCode::CREATED, axum::Json(item))
}

type Created<T> = Answer<(StatusCode, axum::Json<T>)>;

/// The answer to a delete.
fn deleted(existed: bool, what: &str, name: impl std::fmt::Display) -> Answer<StatusCode> {
    if existed { Ok(StatusCode::NO_CONTENT) } else { Err(Failure::not_found(what, name)) }
}
