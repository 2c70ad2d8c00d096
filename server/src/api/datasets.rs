//! Datasets, and what is delivered of them each day.

use axum::{
    Json,
    extract::{Path, Query, State},
};
use chrono::{Datelike, Days, NaiveDate};
use http::HeaderMap;
use jobgrid_model::{
    api::{BusinessCalendar, Dataset, DatasetDay, Ledger, LedgerQuery, List, NewDatasetDelivery, Paging, User},
    catalog::Delivered,
    inputs,
    schedule::{Cron, Deadlines},
};
use utoipa_axum::routes;

use super::{
    App, Body, Routes,
    items::{Kept, item_routes},
    starts::{chain, idempotency_key},
};
use crate::{
    auth::Author,
    failure::{Answer, Failure},
};

const RECENT_DAYS: u64 = 14;

item_routes!(definitions: Dataset, "/api/datasets", "/api/datasets/{name}", "datasets");
item_routes!(business_calendars: BusinessCalendar, "/api/business-calendars", "/api/business-calendars/{name}", "business calendars");

pub(super) fn routes() -> Routes {
    (definitions::routes().merge(business_calendars::routes()))
        .routes(routes!(list_ledgers))
        .routes(routes!(get_ledger))
        .routes(routes!(report_delivery))
}

/// List the datasets, each with its last two weeks (authors and admins)
#[utoipa::path(get, path = "/api/ledgers", tag = "datasets", params(Paging), responses((status = OK, body = List<Ledger>)))]
async fn list_ledgers(_: Author, State(app): State<App>, Query(paging): Query<Paging>) -> Answer<Json<List<Ledger>>> {
    let (datasets, calendars) = (app.store.items::<Dataset>(&paging).await?, app.store.all_items().await?);
    let mut items = Vec::new();
    for dataset in datasets.items {
        let (today, days) =
            app.engine.ledger(&dataset, &calendars, |today| (today - Days::new(RECENT_DAYS - 1), today)).await?;
        items.push(Ledger { dataset, today, days });
    }
    Ok(Json(List { items, next: datasets.next }))
}

/// Get a dataset with each day of one month (authors and admins)
#[utoipa::path(get, path = "/api/datasets/{name}/ledger", tag = "datasets", params(("name" = String, Path), LedgerQuery),
    responses((status = OK, body = Ledger)))]
async fn get_ledger(
    _: Author,
    State(app): State<App>,
    Path(name): Path<String>,
    Query(query): Query<LedgerQuery>,
) -> Answer<Json<Ledger>> {
    let wanted = known_day(query.month)?;
    let month = |today| {
        let day: NaiveDate = wanted.unwrap_or(today);
        let first = day - Days::new(day.day0().into());
        (first, first + Days::new(u64::from(day.num_days_in_month()) - 1))
    };
    ledger(&app, &name, month).await.map(Json)
}

/// Report a delivery (authors and admins)
#[utoipa::path(post, path = "/api/datasets/{name}/deliveries", tag = "datasets", request_body = NewDatasetDelivery,
    params(
        ("name" = String, Path),
        ("Idempotency-Key" = Option<String>, Header, description = "A report that repeats this key is not counted again"),
    ),
    responses((status = OK, body = DatasetDay)))]
async fn report_delivery(
    Author(user): Author,
    State(app): State<App>,
    Path(name): Path<String>,
    headers: HeaderMap,
    Body(new): Body<NewDatasetDelivery>,
) -> Answer<Json<DatasetDay>> {
    let date = known_day(new.date)?.unwrap_or(ledger(&app, &name, |today| (today, today)).await?.today);
    let delivered = Delivered {
        dataset: name.clone(),
        date,
        count: new.count,
        is_correction: new.correction,
        by: user.name,
        chain: chain(&app, &headers),
    };
    app.store.report_delivery(&delivered, idempotency_key(&headers)?.as_deref(), app.engine.now()).await?;
    Ok(Json(ledger(&app, &name, |_| (date, date)).await?.days.pop().unwrap_or_default()))
}

async fn ledger(app: &App, name: &str, span: impl FnOnce(NaiveDate) -> (NaiveDate, NaiveDate)) -> Answer<Ledger> {
    let dataset = app.store.item(name).await?.ok_or_else(|| Failure::not_found("dataset named", name))?;
    let (today, days) = app.engine.ledger(&dataset, &app.store.all_items().await?, span).await?;
    Ok(Ledger { dataset, today, days })
}

fn known_day(day: Option<NaiveDate>) -> Answer<Option<NaiveDate>> {
    match day {
        Some(day) if !Cron::DAYS.contains(&day) => Err(Failure::invalid(format!("{day} is not between 1970 and 2100"))),
        day => Ok(day),
    }
}

impl Kept for Dataset {
    async fn check_in(&self, app: &App) -> Answer<()> {
        let is_part =
            |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'));
        if self.name.split('.').count() != 3 || !self.name.split('.').all(is_part) {
            return Err(Failure::invalid("a dataset is named provider.feed.product, such as `bank.rates.eur`"));
        }
        if self.expected_count == Some(0) {
            return Err(Failure::invalid("`expected_count` must be at least 1"));
        }
        Deadlines::new(self, &app.store.all_items().await?).map(drop).map_err(Failure::invalid)
    }

    async fn check_unused(app: &App, name: &str, _: &User) -> Answer<()> {
        match app.store.published_with("delivers", name).await?.first() {
            Some((workflow, _)) => Err(Failure::conflict(format!("workflow `{}` delivers it", workflow.name))),
            None => Ok(()),
        }
    }

    async fn take_up(app: &App) -> Answer<()> {
        Ok(app.engine.take_up_datasets().await?)
    }
}

impl Kept for BusinessCalendar {
    fn check(&self) -> Result<(), String> {
        if self.weekdays.is_empty() {
            return Err("choose at least one day of the week".to_owned());
        }
        self.holidays.iter().copied().try_for_each(inputs::check_year)
    }

    async fn check_unused(app: &App, name: &str, _: &User) -> Answer<()> {
        match app.store.all_items::<Dataset>().await?.iter().find(|dataset| dataset.calendar.as_deref() == Some(name)) {
            Some(dataset) => Err(Failure::conflict(format!("dataset `{}` follows this calendar", dataset.name))),
            None => Ok(()),
        }
    }

    async fn take_up(app: &App) -> Answer<()> {
        Dataset::take_up(app).await
    }
}
