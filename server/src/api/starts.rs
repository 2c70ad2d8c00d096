//! The ways to start a run.

use axum::extract::{Path, State};
use http::{HeaderMap, header};
use jobgrid_engine::NewRun;
use jobgrid_model::{
    RunId, Status, VersionId,
    api::{Execute, Method, Rerun, Run, StartRun, User},
    chain::{CHAIN_HEADER, Chain},
    record::RunRecord,
};
use jobgrid_store::Detail;
use utoipa_axum::routes;

use super::{App, Body, Created, Routes, created, publications, runs, workflows};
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
        .routes(routes!(rerun))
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
    start_published(&app, &name, inputs, &user, (&credential, &headers)).await
}

pub(super) async fn start_published(
    app: &App,
    name: &str,
    inputs: StartRun,
    admin: &User,
    (credential, headers): (&Credential, &HeaderMap),
) -> Created<Run> {
    let workflow = workflows::find(app, name, admin).await?;
    let version = published(workflow.published, name)?;
    let idempotency_key = idempotency_key(headers)?;
    let run = NewRun::new(workflow.id, version, inputs, method(credential, headers), &admin.name);
    start(app, NewRun { idempotency_key, chain: chain(app, headers), ..run }, admin).await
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
    // A refused start must not have published anything.
    let inputs = app.engine.check_inputs(&draft.definition, execute.inputs).await?;
    let version = publications::publish(&app, &draft, execute.revision, &user).await?;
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
    let restart = NewRun { version, ..NewRun::repeating(&record, Method::Restart, &user.name) };
    let key = restart.idempotency_key.as_deref().unwrap_or_default();
    if !run.may_restart && app.store.run_with_key(run.job_id, key).await?.is_none() {
        return Err(Failure::conflict("this run has been rerun since; restart that one, if it failed too"));
    }
    start(&app, restart, &user).await
}

/// Repeat a step of a failed or killed run and what follows it, and keep the rest (admins)
#[utoipa::path(post, path = "/api/runs/{id}/rerun", tag = "runs", request_body = Option<Rerun>,
    responses((status = CREATED, body = Run)))]
async fn rerun(
    Admin(user): Admin,
    State(app): State<App>,
    Path(id): Path<RunId>,
    Body(rerun): Body<Rerun>,
) -> Created<Run> {
    let (run, record) = earlier(&app, id, &user).await?;
    if !matches!(run.status, Status::Error | Status::Killed | Status::PartialSuccess) {
        return Err(Failure::conflict(format!(
            "only a run that fell short can be rerun, and this one is {}",
            run.status
        )));
    }
    if rerun.step.is_none() && run.counts.error + run.counts.killed == 0 && run.status == Status::PartialSuccess {
        return Err(Failure::invalid("no step of this run failed; name the `step` to repeat"));
    }
    let again = app.engine.rerun(&record, rerun.step.as_deref(), &user.name).await?;
    runs::find(&app, again, &user, Detail::Outputs).await.map(created)
}

pub(super) async fn start(app: &App, run: NewRun, user: &User) -> Created<Run> {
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

pub(super) fn published(version: Option<VersionId>, name: &str) -> Answer<VersionId> {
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

pub(super) fn idempotency_key(headers: &HeaderMap) -> Answer<Option<String>> {
    match headers.get("idempotency-key").map(|key| key.to_str()) {
        None => Ok(None),
        Some(Ok(key)) if (1..=LONGEST_KEY).contains(&key.len()) => Ok(Some(format!("request {key}"))),
        Some(_) => Err(Failure::invalid(format!("an Idempotency-Key has 1 to {LONGEST_KEY} ASCII characters"))),
    }
}

/// What led to the request.
pub(super) fn chain(app: &App, headers: &HeaderMap) -> Chain {
    app.engine.chain_in(headers.get(CHAIN_HEADER).and_then(|chain| chain.to_str().ok()))
}
