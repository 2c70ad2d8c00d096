//! Designing workflows: drafts and their problems.

use axum::{
    Json,
    extract::{Path, Query, State},
    response::IntoResponse,
};
use http::{StatusCode, header};
use jobgrid_model::{
    JobType, Role, Workflow, WorkflowId,
    api::{
        BackfillFilter, JobTypeForm, List, NewName, Paging, SaveDraft, User, Validation, WorkflowDetail,
        WorkflowFilter, WorkflowSummary,
    },
    file, validate,
};
use jobgrid_store::WorkflowHead;
use utoipa_axum::routes;

use super::{App, Body, Created, Routes, created, schedules::add_next_tick};
use crate::{
    auth::{Admin, SignedIn},
    failure::{Answer, Failure},
    publishing::{self, Checks},
    sample,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_workflows, create_workflow))
        .routes(routes!(get_workflow, save_draft, delete_workflow))
        .routes(routes!(rename_workflow))
        .routes(routes!(duplicate_workflow))
        .routes(routes!(export_workflow))
        .routes(routes!(validate_workflow))
        .routes(routes!(list_job_types))
        .routes(routes!(add_sample))
}

/// A workflow that the user may see.
pub(super) async fn find(app: &App, name: &str, user: &User) -> Answer<WorkflowHead> {
    app.store.workflow_head(name, user).await?.ok_or_else(|| Failure::not_found("workflow named", name))
}

pub(super) async fn detail(app: &App, name: &str, user: &User) -> Answer<WorkflowDetail> {
    detail_of(app, find(app, name, user).await?.id, user).await
}

pub(super) async fn detail_of(app: &App, id: WorkflowId, user: &User) -> Answer<WorkflowDetail> {
    let mut detail = app.store.workflow_detail(id, user).await?;
    add_next_tick(app, &mut detail.schedule);
    Ok(detail)
}

/// A workflow whose runs the user may see.
pub(super) async fn find_with_runs(app: &App, name: &str, user: &User) -> Answer<WorkflowHead> {
    let refusal = || Failure::forbidden("viewers see a workflow's runs only as its experts");
    Some(find(app, name, user).await?).filter(|workflow| workflow.may.see_runs).ok_or_else(refusal)
}

/// List the workflows that you may see
#[utoipa::path(get, path = "/api/workflows", tag = "workflows", params(WorkflowFilter, Paging),
    responses((status = OK, body = List<WorkflowSummary>)))]
async fn list_workflows(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Query(filter): Query<WorkflowFilter>,
    Query(paging): Query<Paging>,
) -> Answer<Json<List<WorkflowSummary>>> {
    let mut list = app.store.workflows(&user, &filter, &paging).await?;
    list.items.iter_mut().for_each(|workflow| add_next_tick(&app, &mut workflow.schedule));
    Ok(Json(list))
}

/// Save a new draft
#[utoipa::path(post, path = "/api/workflows", tag = "workflows", request_body = Workflow,
    responses((status = CREATED, body = WorkflowDetail)))]
async fn create_workflow(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Body(draft): Body<Workflow>,
) -> Created<WorkflowDetail> {
    create(&app, &draft, &user).await
}

async fn create(app: &App, draft: &Workflow, user: &User) -> Created<WorkflowDetail> {
    require_storable(draft)?;
    let id = app.store.create_workflow(draft, user.into()).await?;
    detail_of(app, id, user).await.map(created)
}

/// Get a workflow
#[utoipa::path(get, path = "/api/workflows/{name}", tag = "workflows", responses((status = OK, body = WorkflowDetail)))]
async fn get_workflow(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Path(name): Path<String>,
) -> Answer<Json<WorkflowDetail>> {
    detail(&app, &name, &user).await.map(Json)
}

/// Replace the draft
#[utoipa::path(put, path = "/api/workflows/{name}", tag = "workflows", request_body = SaveDraft,
    responses((status = OK, body = WorkflowDetail)))]
async fn save_draft(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Path(name): Path<String>,
    Body(save): Body<SaveDraft>,
) -> Answer<Json<WorkflowDetail>> {
    let workflow = find(&app, &name, &user).await?;
    if save.id.is_some_and(|id| id != workflow.id) {
        return Err(Failure::conflict(format!("`{name}` is now the name of another workflow")));
    }
    replace(&app, &workflow, save.revision, &save.definition, &user).await
}

async fn replace(
    app: &App,
    workflow: &WorkflowHead,
    revision: Option<i64>,
    draft: &Workflow,
    user: &User,
) -> Answer<Json<WorkflowDetail>> {
    if !workflow.may.edit {
        return Err(Failure::forbidden("viewers may change only their own unpublished drafts"));
    }
    if draft.name != workflow.name {
        require_manager(workflow)?;
    }
    require_storable(draft)?;
    app.store.save_draft(workflow.id, revision, draft, user.into()).await?;
    detail_of(app, workflow.id, user).await.map(Json)
}

/// Rename a workflow; its Job ID and its executions stay
#[utoipa::path(post, path = "/api/workflows/{name}/rename", tag = "workflows", request_body = NewName,
    responses((status = OK, body = WorkflowDetail)))]
async fn rename_workflow(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Path(name): Path<String>,
    Body(to): Body<NewName>,
) -> Answer<Json<WorkflowDetail>> {
    let workflow = find(&app, &name, &user).await?;
    let current = app.store.workflow_detail(workflow.id, &user).await?;
    replace(&app, &workflow, Some(current.revision), &Workflow { name: to.name, ..current.definition }, &user).await
}

/// Copy a workflow as a new draft
#[utoipa::path(post, path = "/api/workflows/{name}/duplicate", tag = "workflows", request_body = NewName,
    responses((status = CREATED, body = WorkflowDetail)))]
async fn duplicate_workflow(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Path(name): Path<String>,
    Body(to): Body<NewName>,
) -> Created<WorkflowDetail> {
    let original = detail(&app, &name, &user).await?.definition;
    create(&app, &Workflow { name: to.name, ..original }, &user).await
}

/// Delete a workflow; its executions are kept
#[utoipa::path(delete, path = "/api/workflows/{name}", tag = "workflows", responses((status = NO_CONTENT)))]
async fn delete_workflow(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Path(name): Path<String>,
) -> Answer<StatusCode> {
    let workflow = find(&app, &name, &user).await?;
    require_manager(&workflow)?;
    let live = BackfillFilter { workflow: Some(name), live: Some(true) };
    let all = Paging { limit: Some(jobgrid_model::limits::PAGE_ITEMS), after: None };
    for backfill in app.store.backfills(&user, &live, &all).await?.items {
        app.engine.cancel_backfill(backfill.id, &user.name).await?;
    }
    app.store.delete_workflow(workflow.id, &user.name).await?;
    app.engine.reschedule(Some(workflow.id)).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Get a workflow as a YAML file
#[utoipa::path(get, path = "/api/workflows/{name}/export", tag = "workflows",
    responses((status = OK, body = Workflow, content_type = "application/yaml")))]
async fn export_workflow(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Path(name): Path<String>,
) -> Answer<impl IntoResponse> {
    Ok(([(header::CONTENT_TYPE, "application/yaml")], file::write(&detail(&app, &name, &user).await?.definition)))
}

/// Check a workflow without saving it
#[utoipa::path(post, path = "/api/validations", tag = "workflows", request_body = Workflow,
    responses((status = OK, body = Validation)))]
async fn validate_workflow(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Body(draft): Body<Workflow>,
) -> Answer<Json<Validation>> {
    // The suggestions would tell a viewer the secrets' names.
    let checks = Checks { secrets: user.role >= Role::Author, ..Checks::ALL };
    Ok(Json(Validation { problems: publishing::problems(&app.store, &app.engine, &draft, checks).await? }))
}

/// List the job types, with their forms
#[utoipa::path(get, path = "/api/job-types", tag = "workflows", responses((status = OK, body = List<JobTypeForm>)))]
async fn list_job_types(_: SignedIn) -> Json<List<JobTypeForm>> {
    let form = |&job_type: &JobType| JobTypeForm {
        job_type,
        label: job_type.about().label.into(),
        fields: job_type.fields().into(),
    };
    Json(List { items: JobType::ALL.iter().map(form).collect(), next: None })
}

/// Add the sample project (admins)
#[utoipa::path(post, path = "/api/sample", tag = "workflows", responses((status = NO_CONTENT)))]
async fn add_sample(Admin(user): Admin, State(app): State<App>) -> Answer<StatusCode> {
    sample::add(&app, &user).await.map(|()| StatusCode::NO_CONTENT)
}

fn require_storable(draft: &Workflow) -> Answer<()> {
    validate::storable(draft).map_err(|problem| Failure::problems(draft, vec![problem]))
}

fn require_manager(workflow: &WorkflowHead) -> Answer<()> {
    let refusal = || Failure::forbidden("only admins may rename or delete a published workflow");
    workflow.may.manage.then_some(()).ok_or_else(refusal)
}
