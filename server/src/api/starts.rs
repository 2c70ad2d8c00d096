//! The ways to start a run.

use axum::extract::{Path, State};
use http::{HeaderMap, header};
use jobgrid_engine::NewRun;
use jobgrid_model::{
    RunId, Status, VersionId,
    api::{Execute, Method, Run, StartRun, User},
    inputs,
    record::RunRecord,
};
use jobgrid_store::Detail;
use utoipa_axum::routes;

use super::{App, Body, Created, Routes, created, runs, workflows};
use crate::{
    auth::{Admin, Author, Credential},
    cli::USER_AGENT_PREFIX,
    failure::{Answer, Failure},
};

const LONGEST_KEY: usize = 255;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(start_run))
        .routes(routes!(execute_workflow))
        .routes(routes!(re_execute_run))
        .routes(routes!(restart_run))
}

/// Run the published version (admins)
#[utoipa::path(post, path = "/api/workflows/{name}/runs", tag = "runs", request_body = Option<StartRun>,
    params(
        ("name" = String, Path),
        ("Idempotency-Key" = Option<String>, Header, description = "A request that repeats this key gets the first one's run"),
    ),
    responses((status = CREATED, body = Run)))]
async fn start_run(
    Admin(user): Admin,
    credential: Credential,
    State(app): State<App>,
    Path(name): Path<String>,
    headers: HeaderMap,
    Body(inputs): Body<StartRun>,
) -> Created<Run> {
    let workflow = workflows::find(&app, &name, &user).await?;
    let version = published(workflow.published, &name)?;
    let idempotency_key = match headers.get("idempotency-key").map(|key| key.to_str()) {
        None => None,
        Some(Ok(key)) if (1..=LONGEST_KEY).contains(&key.len()) => Some(format!("request {key}")),
        Some(_) => return Err(Failure::invalid(format!("an Idempotency-Key has 1 to {LONGEST_KEY} ASCII characters"))),
    };
    let run = NewRun::new(workflow.id, version, inputs, method(&credential, &headers), &user.name);
    start(&app, NewRun { idempotency_key, ..run }, &user).await
}

/// Publish the draft and run it (admins)
#[utoipa::path(post, path = "/api/workflows/{name}/execute", tag = "runs", request_body = Execute,
    responses((status = CREATED, body = Run)))]
async fn execute_workflow(
    Admin(user): Admin,
    credential: Credential,
    State(app): State<App>,
    Path(name): Path<String>,
    headers: HeaderMap,
    Body(execute): Body<Execute>,
) -> Created<Run> {
    let draft = workflows::detail(&app, &name, &user).await?;
    let inputs = StartRun { params: execute.params, ..StartRun::default() };
    // A refused start must not have published anything.
    let inputs = inputs::check(&draft.definition, inputs).map_err(Failure::invalid)?;
    let version = workflows::publish(&app, &draft, execute.revision, &user).await?;
    start(&app, NewRun::new(draft.id, version, inputs, method(&credential, &headers), &user.name), &user).await
}

/// Run the same version again, with the same parameters (admins)
#[utoipa::path(post, path = "/api/runs/{id}/re-execute", tag = "runs", responses((status = CREATED, body = Run)))]
async fn re_execute_run(Admin(user): Admin, State(app): State<App>, Path(id): Path<RunId>) -> Created<Run> {
    let (_, record) = earlier(&app, id, &user).await?;
    start(&app, NewRun::repeating(&record, Method::ReExecute, &user.name), &user).await
}

/// Restart a failed run on the published version, once (admins, and authors who are its experts)
#[utoipa::path(post, path = "/api/runs/{id}/restart", tag = "runs", responses((status = CREATED, body = Run)))]
async fn restart_run(Author(user): Author, State(app): State<App>, Path(id): Path<RunId>) -> Created<Run> {
    let (run, record) = earlier(&app, id, &user).await?;
    let workflow = workflows::find(&app, &run.workflow, &user).await?;
    if !workflow.may_restart {
        return Err(Failure::forbidden("only its experts may restart a workflow, and only if it has Run on Error"));
    }
    if run.status != Status::Error {
        return Err(Failure::conflict(format!("only a failed run can be restarted, and this one is {}", run.status)));
    }
    let version = published(workflow.published, &run.workflow)?;
    start(&app, NewRun { version, ..NewRun::repeating(&record, Method::Restart, &user.name) }, &user).await
}

async fn start(app: &App, run: NewRun, user: &User) -> Created<Run> {
    let id = app.engine.start_run(run).await?;
    runs::find(app, id, user, Detail::Outputs).await.map(created)
}

async fn earlier(app: &App, id: RunId, user: &User) -> Answer<(Run, RunRecord)> {
    let run = runs::find(app, id, user, Detail::Summary).await?;
    if run.workflow_deleted {
        return Err(Failure::conflict(format!("workflow `{}` has been deleted, so it can't run again", run.workflow)));
    }
    Ok((run, app.store.run_record(id).await?))
}

fn published(version: Option<VersionId>, name: &str) -> Answer<VersionId> {
    version
        .ok_or_else(|| Failure::conflict(format!("workflow `{name}` is not published; an admin must publish it first")))
}

fn method(credential: &Credential, headers: &HeaderMap) -> Method {
    let is_command_line = |agent: &http::HeaderValue| agent.as_bytes().starts_with(USER_AGENT_PREFIX.as_bytes());
    match credential {
        Credential::Session(_) => Method::Manual,
        Credential::Token { .. } if headers.get(header::USER_AGENT).is_some_and(is_command_line) => Method::CommandLine,
        Credential::Token { .. } => Method::Api,
    }
}
