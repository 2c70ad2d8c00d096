//! A workflow's incoming webhook, and how its triggers stand.

use axum::{
    Json,
    body::Bytes,
    extract::{Path, Query, State},
};
use http::{HeaderMap, StatusCode};
use jobgrid_engine::NewRun;
use jobgrid_model::{
    Values, WorkflowId,
    api::{AUTOMATION_USER, CreatedWebhook, Method, StartRun, TriggerState, WebhookAccepted},
    limits,
};
use serde_json::Value;
use utoipa_axum::routes;

use super::{
    App, Created, Routes, created, deleted,
    starts::{chain, idempotency_key},
    workflows,
};
use crate::{
    auth::{self, Admin, bearer_token, digest},
    failure::{Answer, Failure},
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_trigger_state))
        .routes(routes!(create_webhook, delete_webhook))
        .routes(routes!(call_webhook))
}

/// Get whether a workflow has a webhook, and whether its folder can be read (admins)
#[utoipa::path(get, path = "/api/workflows/{name}/triggers", tag = "triggers", responses((status = OK, body = TriggerState)))]
async fn get_trigger_state(
    Admin(user): Admin,
    State(app): State<App>,
    Path(name): Path<String>,
) -> Answer<Json<TriggerState>> {
    let id = workflows::find(&app, &name, &user).await?.id;
    let mut state =
        TriggerState { webhook_since: app.store.webhook(id).await?.map(|it| it.created_at), folder_problem: None };
    if let Some(watched) = app.store.watched_folders().await?.into_iter().find(|folder| folder.workflow == id) {
        let path = watched.arrival.path;
        state.folder_problem =
            tokio::fs::read_dir(&path).await.err().map(|error| format!("`{path}` can't be read: {error}"));
    }
    Ok(Json(state))
}

/// Give a workflow a webhook, or its webhook a new secret (admins)
#[utoipa::path(post, path = "/api/workflows/{name}/webhook", tag = "triggers", responses((status = CREATED, body = CreatedWebhook)))]
async fn create_webhook(
    Admin(user): Admin,
    State(app): State<App>,
    Path(name): Path<String>,
) -> Created<CreatedWebhook> {
    let (id, secret) = (workflows::find(&app, &name, &user).await?.id, format!("jgh_{}", auth::random_secret()));
    app.store.set_webhook(id, Some(&digest(&secret)), &user.name).await?;
    Ok(created(CreatedWebhook { url: format!("{}/api/hooks/{id}", app.engine.url()), secret }))
}

/// Remove a workflow's webhook (admins)
#[utoipa::path(delete, path = "/api/workflows/{name}/webhook", tag = "triggers", responses((status = NO_CONTENT)))]
async fn delete_webhook(Admin(user): Admin, State(app): State<App>, Path(name): Path<String>) -> Answer<StatusCode> {
    let id = workflows::find(&app, &name, &user).await?.id;
    deleted(app.store.set_webhook(id, None, &user.name).await?, "webhook of the workflow", name)
}

#[derive(serde::Deserialize, utoipa::IntoParams)]
#[into_params(parameter_in = Query)]
struct HookQuery {
    /// For senders that can't set the `Authorization: Bearer` header.
    secret: Option<String>,
}

/// Start a workflow with its webhook's secret; a JSON object becomes `event`, and any other body `event.body`
#[utoipa::path(post, path = "/api/hooks/{id}", tag = "triggers", security(()), params(("id" = i64, Path), HookQuery),
    request_body(content = Option<Object>), responses((status = CREATED, body = WebhookAccepted)))]
async fn call_webhook(
    State(app): State<App>,
    Path(id): Path<WorkflowId>,
    Query(query): Query<HookQuery>,
    headers: HeaderMap,
    body: Bytes,
) -> Created<WebhookAccepted> {
    let hash = query.secret.as_deref().or(bearer_token(&headers)).map(digest);
    let webhook = app.store.webhook(id).await?.filter(|webhook| Some(&webhook.secret_hash) == hash.as_ref());
    let webhook = webhook.ok_or_else(|| Failure::new(StatusCode::UNAUTHORIZED, "that is not this webhook's secret"))?;
    let version = webhook.version.ok_or_else(|| Failure::conflict("the workflow is not published"))?;
    if webhook.is_paused {
        return Err(Failure::conflict("the workflow is paused"));
    }
    let run = NewRun::new(id, version, StartRun::default(), Method::Webhook, AUTOMATION_USER);
    let idempotency_key = idempotency_key(&headers)?.map(|key| format!("webhook {key}"));
    let chain = chain(&app, &headers);
    let run = app.engine.start_run(NewRun { event: event_of(&body)?, idempotency_key, chain, ..run }).await?;
    Ok(created(WebhookAccepted { run }))
}

fn event_of(body: &[u8]) -> Answer<Values> {
    if body.len() > limits::WEBHOOK_BYTES {
        let cause = format!("the body is larger than the limit of {} MB", limits::WEBHOOK_BYTES / 1_000_000);
        return Err(Failure::new(StatusCode::PAYLOAD_TOO_LARGE, cause));
    }
    match serde_json::from_slice(body).unwrap_or_else(|_| Value::from(String::from_utf8_lossy(body))) {
        body if limits::is_too_deep(&body) => {
            Err(Failure::invalid(format!("the body is nested past the limit of {} deep", limits::VALUE_DEPTH)))
        }
        Value::Object(event) => Ok(event),
        body => Ok(Values::from_iter([("body".to_owned(), body)])),
    }
}
