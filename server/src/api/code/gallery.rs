//! From a template to a draft on the user's own connection.

use axum::{
    Json,
    extract::{Path, State},
};
use jobgrid_model::{
    JobType, Role, Values,
    api::{ConnectionKind, List, TableNames, Template, UseTemplate, User, WorkflowDetail},
    catalog::{ColumnProfile, TableProfile, TableShape},
    limits, validate,
};
use utoipa_axum::routes;

use super::templates;
use crate::{
    api::{App, Body, Created, Routes, created, workflows::detail_of},
    auth::{Author, SignedIn},
    failure::{Answer, Failure},
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_templates)).routes(routes!(use_template)).routes(routes!(list_table_names))
}

/// List the templates that a workflow can start from
#[utoipa::path(get, path = "/api/templates", tag = "files", responses((status = OK, body = List<Template>)))]
async fn list_templates(_: SignedIn) -> Json<List<Template>> {
    Json(List { items: templates::ALL.iter().map(|(template, _)| template.clone()).collect(), next: None })
}

/// Save a new draft from a template
#[utoipa::path(post, path = "/api/templates/{template}/drafts", tag = "files", request_body = UseTemplate,
    responses((status = CREATED, body = WorkflowDetail)))]
async fn use_template(
    SignedIn(user): SignedIn,
    State(app): State<App>,
    Path(id): Path<String>,
    Body(on): Body<UseTemplate>,
) -> Created<WorkflowDetail> {
    let found = templates::ALL.iter().find(|(template, _)| template.id == id);
    let (template, workflow) = found.ok_or_else(|| Failure::not_found("template named", &id))?;
    let mut draft = templates::fill_in(workflow, &on, check(&app, template, &on)?);
    let checks_table = |step: &&mut jobgrid_model::Step| step.job_type == JobType::DataQuality;
    if let Some(step) = draft.steps.iter_mut().find(checks_table).filter(|_| !template.needs_target) {
        let rules = suggested_rules(&app, &on, &user).await?;
        if !rules.is_empty() {
            step.with.insert("rules".into(), rules.into());
        }
    }
    let subject = if template.needs_table { &on.table } else { &on.connection };
    let name = limits::shorten(&format!("{}: {}", template.title, subject.trim()), limits::NAME_CHARS - 10);
    draft.name = free_name(&app, &name).await?;
    validate::storable(&draft).map_err(Failure::invalid)?;
    let id = app.store.create_workflow(&draft, (&user).into()).await?;
    detail_of(&app, id, &user).await.map(created)
}

/// List a connection's tables: as they are now for admins, and as the catalog has them for authors
#[utoipa::path(get, path = "/api/connections/{name}/tables", tag = "connections",
    responses((status = OK, body = TableNames)))]
async fn list_table_names(
    Author(user): Author,
    State(app): State<App>,
    Path(name): Path<String>,
) -> Answer<Json<TableNames>> {
    kind_of(&app, &name)?;
    let mut tables = if user.role == Role::Admin {
        app.engine.vault().table_names(&name).await?
    } else {
        app.store.table_names(&name).await?
    };
    tables.sort_by_cached_key(|name| name.to_lowercase());
    Ok(Json(TableNames { tables }))
}

fn kind_of(app: &App, connection: &str) -> Answer<ConnectionKind> {
    app.engine.vault().kind_of(connection).ok_or_else(|| Failure::not_found("connection named", connection))
}

fn check(app: &App, template: &Template, on: &UseTemplate) -> Answer<ConnectionKind> {
    let kind = kind_of(app, &on.connection)?;
    let fault = if !template.kinds.contains(&kind) {
        let kinds: Vec<&str> = template.kinds.iter().map(|kind| kind.label()).collect();
        format!("this template needs a connection to {}; choose another", kinds.join(" or "))
    } else if template.needs_table && on.table.trim().is_empty() {
        "choose the table to work on".to_owned()
    } else if on.table.contains("{{") {
        "a table's name can't hold `{{` here, since steps would read it as a value; choose another".to_owned()
    } else if template.needs_target && app.engine.vault().kind_of(&on.target).is_none() {
        "choose the connection to write to".to_owned()
    } else {
        return Ok(kind);
    };
    Err(Failure::invalid(fault))
}

/// From the table's profile, or without one from what it declares, as far as the user may see either.
async fn suggested_rules(app: &App, on: &UseTemplate, user: &User) -> Answer<Vec<Values>> {
    if user.role < Role::Author {
        return Ok(Vec::new());
    }
    let known = app.store.catalog_table(&on.connection, &on.table).await?;
    let (profile, mut shape) = known.map(|table| (table.profile, table.shape)).unwrap_or_default();
    if shape.is_none() && user.role == Role::Admin {
        // A database that is away is no reason to refuse a draft.
        shape = app.engine.vault().table(&on.connection, &on.table).await.unwrap_or_default();
    }
    let profile = profile.or_else(|| shape.as_ref().map(unmeasured));
    Ok(profile.map(|profile| jobgrid_jobs::suggest_rules(&profile, shape.as_ref())).unwrap_or_default())
}

/// One row is too few for any habit, so only declared keys and constraints become rules.
fn unmeasured(shape: &TableShape) -> TableProfile {
    let columns = shape.columns.iter().map(|column| (column.name.clone(), ColumnProfile::default()));
    TableProfile { rows: 1, columns: columns.collect() }
}

async fn free_name(app: &App, wanted: &str) -> Answer<String> {
    let (mut name, mut number) = (wanted.to_owned(), 1);
    while app.store.find_workflow(&name).await?.is_some() {
        number += 1;
        name = format!("{wanted} {number}");
    }
    Ok(name)
}
