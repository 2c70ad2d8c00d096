//! The pages, rendered on the server, and the files that they load.

mod assets;
mod in_process;

use axum::{
    Router,
    extract::{Request, State},
    response::{Html, IntoResponse, Redirect, Response},
    routing::get,
};
use http::{StatusCode, header::CONTENT_SECURITY_POLICY};
use jobgrid_app::{Arrival, Outcome, arrive, document, outcome_document};
use jobgrid_client::Client;
use leptos::{nonce::Nonce, prelude::*};

use self::in_process::InProcess;
use crate::headers::page_policy;

/// Serves every path that no other route takes. The pages get all their data from `api`, as the caller.
pub fn router(api: Router) -> Router {
    Router::new()
        .route("/assets/{*file}", get(assets::serve))
        .route("/", get(page))
        .route("/{*page}", get(page))
        .with_state(api)
}

async fn page(State(api): State<Router>, request: Request) -> Response {
    let client = Client::new(InProcess::on_behalf_of(&request, api));
    let address = request.uri().path_and_query().map_or("/", |address| address.as_str()).to_owned();
    let mut visit = match arrive(&client, &address).await {
        Arrival::Redirect(route) => return Redirect::to(&route.to_string()).into_response(),
        Arrival::Show(visit) => *visit,
    };
    visit.offer_single_sign_on(&client).await;
    render(visit.status(), || document(visit, assets::urls()))
}

/// The page that ends a single sign-on, where that doesn't lead into the app.
pub fn outcome(status: StatusCode, outcome: Outcome) -> Response {
    render(status, || outcome_document(outcome, assets::urls()))
}

/// A page has all its data before it is drawn, so there is nothing to await or to stream.
fn render(status: StatusCode, view: impl FnOnce() -> AnyView) -> Response {
    let (owner, nonce) = (Owner::new(), Nonce::new());
    let policy = page_policy(&nonce);
    let html = owner.with(|| {
        provide_context(nonce);
        view().to_html()
    });
    // A signal may hold its own owner, so dropping the owner would not free them.
    owner.cleanup();
    (status, [(CONTENT_SECURITY_POLICY, policy)], Html(html)).into_response()
}
