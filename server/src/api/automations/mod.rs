//! Automations: when something happens, act.

mod channels;
mod deliveries;
mod offers;

use axum::{
    Json,
    extract::{Path, Query, State},
};
use http::StatusCode;
use jobgrid_model::api::{Automation, AutomationFilter, List, Paging, Service, Transformer, User};
pub(super) use offers::list_offers;
use utoipa_axum::routes;

use super::{
    App, Body, Created, Routes, created, deleted,
    items::{Kept, item_routes},
};
use crate::{
    auth::Admin,
    failure::{Answer, Failure},
};

item_routes!(transformers: Transformer, "/api/transformers", "/api/transformers/{name}", "automations");

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_automations, add_automation))
        .routes(routes!(get_automation, replace_automation, delete_automation))
        .routes(routes!(pause_automation))
        .routes(routes!(resume_automation))
        .routes(routes!(list_item_names))
        .merge(deliveries::routes())
        .merge(channels::routes())
        .merge(transformers::routes())
}

/// List automations (admins)
///
/// `?_function=listAutomations` on the address of any item gives ready automations for it, with blanks to fill in.
#[utoipa::path(get, path = "/api/automations", tag = "automations", params(AutomationFilter, Paging),
    responses((status = OK, body = List<Automation>)))]
async fn list_automations(
    _: Admin,
    State(app): State<App>,
    Query(filter): Query<AutomationFilter>,
    Query(paging): Query<Paging>,
) -> Answer<Json<List<Automation>>> {
    Ok(Json(app.store.automations(&filter, &paging).await?))
}

/// Add an automation, which fires on the events from now on (admins)
#[utoipa::path(post, path = "/api/automations", tag = "automations", request_body = Automation,
    responses((status = CREATED, body = Automation)))]
async fn add_automation(
    Admin(user): Admin,
    State(app): State<App>,
    Body(new): Body<Automation>,
) -> Created<Automation> {
    let saved = app.engine.save_automation(None, new, &user.name).await?;
    let saved = saved.ok_or_else(|| Failure::unexpected("a new automation was not stored"))?;
    Ok(created(app.store.with_subjects(saved).await?))
}

/// Get an automation (admins)
#[utoipa::path(get, path = "/api/automations/{id}", tag = "automations", responses((status = OK, body = Automation)))]
async fn get_automation(_: Admin, State(app): State<App>, Path(id): Path<i64>) -> Answer<Json<Automation>> {
    shown(&app, app.store.automation(id).await?, id).await
}

/// Replace an automation, and become its owner (admins)
#[utoipa::path(put, path = "/api/automations/{id}", tag = "automations", request_body = Automation,
    responses((status = OK, body = Automation)))]
async fn replace_automation(
    Admin(user): Admin,
    State(app): State<App>,
    Path(id): Path<i64>,
    Body(new): Body<Automation>,
) -> Answer<Json<Automation>> {
    let before = find(&app, id).await?;
    shown(&app, app.engine.save_automation(Some(&before), new, &user.name).await?, id).await
}

/// Delete an automation with its deliveries (admins)
#[utoipa::path(delete, path = "/api/automations/{id}", tag = "automations", responses((status = NO_CONTENT)))]
async fn delete_automation(Admin(user): Admin, State(app): State<App>, Path(id): Path<i64>) -> Answer<StatusCode> {
    deleted(app.engine.delete_automation(&find(&app, id).await?, &user.name).await?, "automation", id)
}

/// Pause an automation; it misses the events until it is resumed (admins)
#[utoipa::path(post, path = "/api/automations/{id}/pause", tag = "automations", responses((status = OK, body = Automation)))]
async fn pause_automation(Admin(user): Admin, State(app): State<App>, Path(id): Path<i64>) -> Answer<Json<Automation>> {
    shown(&app, app.engine.enable_automation(id, false, &user.name).await?, id).await
}

/// Resume an automation (admins)
#[utoipa::path(post, path = "/api/automations/{id}/resume", tag = "automations", responses((status = OK, body = Automation)))]
async fn resume_automation(
    Admin(user): Admin,
    State(app): State<App>,
    Path(id): Path<i64>,
) -> Answer<Json<Automation>> {
    shown(&app, app.engine.enable_automation(id, true, &user.name).await?, id).await
}

/// List up to 1,000 names of one service's items, for an automation's blanks (admins)
#[utoipa::path(get, path = "/api/item-names/{service}", tag = "automations", params(("service" = Service, Path)),
    responses((status = OK, body = List<String>)))]
async fn list_item_names(_: Admin, State(app): State<App>, Path(service): Path<Service>) -> Answer<Json<List<String>>> {
    Ok(Json(List { items: app.store.names_to_pick(service).await?, next: None }))
}

async fn find(app: &App, id: i64) -> Answer<Automation> {
    found(app.store.automation(id).await?, id)
}

async fn shown(app: &App, automation: Option<Automation>, id: i64) -> Answer<Json<Automation>> {
    Ok(Json(app.store.with_subjects(found(automation, id)?).await?))
}

fn found(automation: Option<Automation>, id: i64) -> Answer<Automation> {
    automation.ok_or_else(|| Failure::not_found("automation", id))
}

impl Kept for Transformer {
    fn check(&self) -> Result<(), String> {
        self.check_template()
    }

    fn shown_to(self, user: &User) -> Self {
        if user.role == jobgrid_model::Role::Admin { self } else { Self { template: Default::default(), ..self } }
    }

    async fn check_unused(app: &App, name: &str, _: &User) -> Answer<()> {
        match app.store.transformer_user(name).await? {
            Some(automation) => Err(Failure::conflict(format!("an automation uses it: {automation}"))),
            None => Ok(()),
        }
    }
}
