//! The pages, rendered on the server, and the files that they load.

mod assets;
mod in_process;

use axum::{
    Router,
    extract::{Request, State},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use http::{HeaderValue, header::CACHE_CONTROL};
use jobgrid_app::{Arrival, arrive, document};
use jobgrid_client::Client;

use self::in_process::InProcess;

/// Serves every path that no other route takes. The pages get all their data from `api`, as the caller.
pub fn router(api: Router) -> Router {
    // It fails only if an earlier server in this process has done the same.
    let _ = any_spawner::Executor::init_tokio();
    Router::new()
        .route("/assets/{*file}", get(assets::serve))
        .route("/", get(page))
        .route("/{*page}", get(page))
        .with_state(api)
}

async fn page(State(api): State<Router>, request: Request) -> Response {
    let client = Client::new(InProcess::on_behalf_of(&request, api));
    let address = request.uri().path_and_query().map_or("/", |address| address.as_str()).to_owned();
    let mut response = match arrive(&client, &address).await {
        Arrival::Redirect(route) => Redirect::to(&route.to_string()).into_response(),
        Arrival::Show(visit) => {
            let status = visit.status();
            let render = leptos_axum::render_app_async(move || document((*visit).clone(), assets::urls()));
            (status, render(request).await).into_response()
        }
    };
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}
