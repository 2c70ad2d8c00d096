//! When a live run is expected to end, and what has changed since the last good one.

use std::time::Duration;

use chrono::TimeDelta;
use icondata_lu::{LuGitCompare, LuTimer, LuTriangleAlert};
use jobgrid_model::{Status, api::*};
use leptos::prelude::*;

use super::Watched;
use crate::{
    Route,
    browser::{Clock, Reload, sleep},
    components::{Dialog, Icon, Prose, Time},
    findings::{Change, change_list, few, section, table_link},
    format,
    pages::versions::{changes, settings},
};

const BETWEEN_REQUESTS: Duration = Duration::from_secs(1);
/// A step that overruns sends no update, so an expected end is asked for again after this many seconds.
const KEPT_SECONDS: i64 = 10;

/// Above the grid.
#[component]
pub fn Outlook(watched: Watched) -> impl IntoView {
    let (clock, answer) = (expect_context::<Clock>(), RwSignal::new(RunOutlook::default()));
    let ask = Reload::new(move |client| async move {
        // The run's own request says what keeps both from being answered.
        answer.set(client.run_outlook(watched.id).await.unwrap_or_default());
        sleep(BETWEEN_REQUESTS).await;
        Ok(())
    });
    let progress = Memo::new(move |_| watched.run.with(|run| (run.status, run.counts)));
    let expected = Memo::new(move |_| answer.read().expected_end.filter(|_| !progress.get().0.has_ended()));
    let has_expectation = Memo::new(move |_| expected.get().is_some());
    let period = Memo::new(move |_| {
        has_expectation.get().then(|| clock.now()).flatten().map(|now| now.timestamp() / KEPT_SECONDS)
    });
    Effect::new(move || {
        period.track();
        let (status, _) = progress.get();
        if status == Status::Error || !status.has_ended() {
            ask.request();
        }
    });
    let since = Memo::new(move |_| answer.read().since_good_run.clone());
    (move || expected.get().map(expected_end), move || since.get().map(|since| since_good_run(watched, since)))
}

fn expected_end(ExpectedEnd { at, is_earliest, due }: ExpectedEnd) -> AnyView {
    let clock = expect_context::<Clock>();
    let left = move || match clock.now().map(|now| (at - now).num_seconds()) {
        Some(seconds @ 1..) => {
            let left = format::duration(TimeDelta::seconds(seconds)).replace(".0", "");
            format!("{} {left} left", if is_earliest { "At least" } else { "About" })
        }
        _ if is_earliest => "Its history can't say how much is left".to_owned(),
        _ => "About to end".to_owned(),
    };
    let is_late = due.is_some_and(|due| at > due);
    let sla = due.filter(|_| is_late || !is_earliest).map(|due| match is_late {
        true => format!("{} past its SLA", format::duration(at - due)),
        false => "Within its SLA".to_owned(),
    });
    view! {
        <div class="outlook" data-status=is_late.then_some("partial_success")>
            <Icon icon=if is_late { LuTriangleAlert } else { LuTimer } />
            <p class="facts">
                <strong>{if is_earliest { "Earliest end: " } else { "Expected end: " }}<Time at /></strong>
                <span>{left}</span>
                {sla.map(|sla| view! { <span>{sla}</span> })}
            </p>
        </div>
    }
    .into_any()
}

fn since_good_run(watched: Watched, since: SinceGoodRun) -> AnyView {
    let (name, number, is_deleted) =
        watched.run.with_untracked(|run| (run.workflow.clone(), run.version, run.workflow_deleted));
    let line = |label: &'static str, content: AnyView| view! { <dt>{label}</dt><dd>{content}</dd> };
    let version = match &since.differences {
        None => "The same".into_any(),
        Some(differences) => view! {
            {format!("v{} → ", since.version)}
            <a href=(!is_deleted).then(|| Route::Version(name, number).to_string())>{format!("v{number}")}</a>
            ". "
            <Prose text=differences.summary.clone() />
        }
        .into_any(),
    };
    let params =
        since.params.as_ref().map(|params| listed(params.iter().map(|it| format!("`{}`", it.label)), "The same"));
    let tables = since.tables.as_ref().map(|tables| {
        let facts = |table: &ChangedTable| {
            let schema =
                (!table.schema.is_empty()).then(|| format::counted(table.schema.len() as u64, "schema change"));
            format!(
                "`{}` ({})",
                table.table,
                schema.into_iter().chain(row_counts(table)).collect::<Vec<_>>().join(", ")
            )
        };
        listed(tables.iter().map(facts), "No crawl or profile has found a change")
    });
    let has_details = since.differences.is_some()
        || since.params.as_ref().is_some_and(|it| !it.is_empty())
        || since.tables.as_ref().is_some_and(|it| !it.is_empty());
    let (good, at) = (since.run, since.ended_at);
    let is_open = RwSignal::new(false);
    let dialog = move || {
        let details = is_open.get().then(|| details(since.clone()))?;
        Some(
            view! { <Dialog title=format!("Changes since execution {good}") on_close=move || is_open.set(false)>{details}</Dialog> },
        )
    };
    view! {
        <section class="outlook since" aria-label="Since the last good run">
            <Icon icon=LuGitCompare />
            <div>
                <p class="facts">
                    <strong>"Since the last good run"</strong>
                    <a href=Route::run(good).to_string()>{format!("Execution {good}")}</a>
                    <span><Time at /></span>
                </p>
                <dl class="named-values">
                    {line("Version", version)}
                    {params.map(|params| line("Parameters", params))}
                    {tables.map(|tables| line("Tables", tables))}
                </dl>
            </div>
            {has_details.then(|| view! { <button class="button small" on:click=move |_| is_open.set(true)>"Show changes"</button> })}
            {dialog}
        </section>
    }
    .into_any()
}

/// The first few.
fn listed(items: impl ExactSizeIterator<Item = String>, otherwise: &str) -> AnyView {
    const MOST: usize = 3;
    let text = match (items.len(), items.take(MOST).collect::<Vec<_>>().join(", ")) {
        (0, _) => otherwise.to_owned(),
        (..=MOST, all) => all,
        (count, first) => format!("{first} and {} more", count - MOST),
    };
    view! { <Prose text /> }.into_any()
}

fn row_counts(table: &ChangedTable) -> Option<String> {
    Some(format!("{} → {}", format::grouped(table.rows_before?), format::counted(table.rows_after?, "row")))
}

fn details(SinceGoodRun { differences, params, tables, .. }: SinceGoodRun) -> AnyView {
    let table = |table: ChangedTable| {
        let found = table.schema.iter().map(|it| Change::from(it.change.clone()).on_its_table(it.at, it.run));
        view! {
            <p class="spread"><strong>{table_link(&table.connection, &table.table)}</strong><span class="quiet">{row_counts(&table)}</span></p>
            {change_list(&table.connection, found.collect(), 10)}
        }
        .into_any()
    };
    let tables = tables.filter(|tables| !tables.is_empty()).map(|tables| {
        let tables = few(tables, 10, table);
        let source = view! { <p class="quiet small">"As crawls and profiles found them, up to the next good run."</p> };
        section("Tables", (tables.items, tables.more, source))
    });
    let params = params.filter(|params| !params.is_empty()).map(|params| section("Parameters", settings(params)));
    (differences.map(|differences| section("Version", changes(differences))), params, tables).into_any()
}
