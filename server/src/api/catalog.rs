use axum::{
    Json,
    extract::{Path, Query, State},
};
use jobgrid_model::api::{CatalogEntry, CatalogFilter, CatalogTable, List, Paging, SuggestedRules};
use utoipa_axum::routes;

use super::{App, Routes};
use crate::{
    auth::Author,
    failure::{Answer, Failure},
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_tables)).routes(routes!(get_table)).routes(routes!(suggest_rules))
}

/// Search the tables of all connections (authors and admins)
#[utoipa::path(get, path = "/api/catalog", tag = "catalog", params(CatalogFilter, Paging),
    responses((status = OK, body = List<CatalogEntry>)))]
async fn list_tables(
    _: Author,
    State(app): State<App>,
    Query(filter): Query<CatalogFilter>,
    Query(paging): Query<Paging>,
) -> Answer<Json<List<CatalogEntry>>> {
    Ok(Json(app.store.catalog(&filter, &paging).await?))
}

/// Get all that is known of a table (authors and admins)
#[utoipa::path(get, path = "/api/catalog/{connection}/{table}", tag = "catalog",
    responses((status = OK, body = CatalogTable)))]
async fn get_table(
    _: Author,
    State(app): State<App>,
    Path((connection, table)): Path<(String, String)>,
) -> Answer<Json<CatalogTable>> {
    find(&app, &connection, &table).await.map(Json)
}

/// Suggest quality rules from a table's latest profile (authors and admins)
#[utoipa::path(get, path = "/api/catalog/{connection}/{table}/suggested-rules", tag = "catalog",
    responses((status = OK, body = SuggestedRules)))]
async fn suggest_rules(
    _: Author,
    State(app): State<App>,
    Path((connection, table)): Path<(String, String)>,
) -> Answer<Json<SuggestedRules>> {
    let CatalogTable { profile, shape, .. } = find(&app, &connection, &table).await?;
    let profile = profile
        .ok_or_else(|| Failure::conflict(format!("`{table}` has no profile yet; run a Profile step on it first")))?;
    Ok(Json(SuggestedRules { rules: jobgrid_jobs::suggest_rules(&profile, shape.as_ref()) }))
}

async fn find(app: &App, connection: &str, table: &str) -> Answer<CatalogTable> {
    app.store
        .catalog_table(connection, table)
        .await?
        .ok_or_else(|| Failure::not_found("crawled or profiled table named", table))
}
