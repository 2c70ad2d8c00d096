//! The caller's notices, and their choice of which to get.

use axum::{
    Json,
    extract::{Path, Query, State},
};
use http::StatusCode;
use jobgrid_model::{
    WorkflowId,
    api::{InboxFilter, List, MarkRead, Notice, Notifications, Paging, User},
};
use utoipa_axum::routes;

use super::{App, Body, Routes, workflows};
use crate::{
    auth::SignedIn,
    failure::{Answer, Failure},
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_notices))
        .routes(routes!(mark_read))
        .routes(routes!(get_notifications, choose_notifications))
}

/// List your notices
#[utoipa::path(get, path = "/api/inbox", tag = "inbox", params(InboxFilter, Paging),
    responses((status = OK, body = List<Notice>)))]
async fn list_notices(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Query(filter): Query<InboxFilter>,
    Query(paging): Query<Paging>,
) -> Answer<Json<List<Notice>>> {
    Ok(Json(app.store.inbox(&user, &filter, &paging).await?))
}

/// Mark notices as read
#[utoipa::path(post, path = "/api/inbox/read", tag = "inbox", request_body = MarkRead, responses((status = NO_CONTENT)))]
async fn mark_read(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Body(which): Body<MarkRead>,
) -> Answer<StatusCode> {
    app.store.mark_read(user.id, &which).await?;
    app.wake_streams();
    Ok(StatusCode::NO_CONTENT)
}

/// Get which of a workflow's results reach your inbox
#[utoipa::path(get, path = "/api/workflows/{name}/notifications", tag = "inbox",
    responses((status = OK, body = Notifications)))]
async fn get_notifications(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Path(name): Path<String>,
) -> Answer<Json<Notifications>> {
    let workflow = subscribable(&app, &name, &user).await?;
    Ok(Json(Notifications { notify: app.store.notifications(workflow, user.id).await? }))
}

/// Choose which of a workflow's results reach your inbox (admins, its creator and its experts)
#[utoipa::path(put, path = "/api/workflows/{name}/notifications", tag = "inbox", request_body = Notifications,
    responses((status = OK, body = Notifications)))]
async fn choose_notifications(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Path(name): Path<String>,
    Body(choice): Body<Notifications>,
) -> Answer<Json<Notifications>> {
    let workflow = subscribable(&app, &name, &user).await?;
    app.store.choose_notifications(workflow, user.id, &choice.notify).await?;
    Ok(Json(choice))
}

async fn subscribable(app: &App, name: &str, user: &User) -> Answer<WorkflowId> {
    let workflow = workflows::find(app, name, user).await?;
    let refusal =
        || Failure::forbidden("only admins, a workflow's experts and the author who created it hear of its results");
    workflow.may.subscribe.then_some(workflow.id).ok_or_else(refusal)
}
