//! Runs for past dates.

use axum::{
    Json,
    extract::{Path, Query, State},
};
use http::HeaderMap;
use jobgrid_engine::NewRun;
use jobgrid_model::{
    BackfillId,
    api::{Backfill, BackfillFilter, List, Method, NewBackfill, Paging, User},
};
use utoipa_axum::routes;

use super::{App, Body, Created, Routes, created, starts, workflows};
use crate::{
    auth::{Admin, SignedIn},
    failure::{Answer, Failure},
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(start_backfill))
        .routes(routes!(list_backfills))
        .routes(routes!(get_backfill))
        .routes(routes!(cancel_backfill))
}

/// Run the published version for each tick in a range of dates, one after another (admins)
#[utoipa::path(post, path = "/api/workflows/{name}/backfills", tag = "backfills", request_body = NewBackfill,
    params(
        ("name" = String, Path),
        ("Idempotency-Key" = Option<String>, Header, description = "A request that repeats this key gets the first one's backfill"),
    ),
    responses((status = CREATED, body = Backfill)))]
async fn start_backfill(
    Admin(user): Admin,
    State(app): State<App>,
    Path(name): Path<String>,
    headers: HeaderMap,
    Body(new): Body<NewBackfill>,
) -> Created<Backfill> {
    let workflow = workflows::find(&app, &name, &user).await?;
    let version = starts::published(workflow.published, &name)?;
    let run = NewRun::new(workflow.id, version, new.inputs, Method::Backfill, &user.name);
    let run = NewRun { idempotency_key: starts::idempotency_key(&headers)?, ..run };
    let id = app.engine.start_backfill(run, new.start_date, new.end_date).await?;
    find(&app, id, &user).await.map(created)
}

/// List backfills and catch-ups
#[utoipa::path(get, path = "/api/backfills", tag = "backfills", params(BackfillFilter, Paging),
    responses((status = OK, body = List<Backfill>)))]
async fn list_backfills(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Query(filter): Query<BackfillFilter>,
    Query(paging): Query<Paging>,
) -> Answer<Json<List<Backfill>>> {
    Ok(Json(app.store.backfills(&user, &filter, &paging).await?))
}

/// Get how far a backfill has come
#[utoipa::path(get, path = "/api/backfills/{id}", tag = "backfills", responses((status = OK, body = Backfill)))]
async fn get_backfill(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Path(id): Path<BackfillId>,
) -> Answer<Json<Backfill>> {
    find(&app, id, &user).await.map(Json)
}

/// Cancel a backfill's live run, and start no more (admins)
#[utoipa::path(post, path = "/api/backfills/{id}/cancel", tag = "backfills", responses((status = OK, body = Backfill)))]
async fn cancel_backfill(
    Admin(user): Admin,
    State(app): State<App>,
    Path(id): Path<BackfillId>,
) -> Answer<Json<Backfill>> {
    app.engine.cancel_backfill(id, &user.name).await?;
    find(&app, id, &user).await.map(Json)
}

async fn find(app: &App, id: BackfillId, user: &User) -> Answer<Backfill> {
    app.store.backfill(id, user).await?.ok_or_else(|| Failure::not_found("backfill", id))
}
