//! One backfill: how far it has come, and its runs.

use icondata_lu::LuSquare;
use jobgrid_client::Client;
use jobgrid_model::{
    Role,
    api::{Backfill, Run, RunFilter},
};
use leptos::prelude::*;

use super::run_list::{progress, run_list};
use crate::{
    Route,
    browser::{Live, Reload, Task},
    components::{Elapsed, Icon, Listed, Listing, PageHeader, StatusLabel, Time},
    pages::sections::RunsNav,
    shell::{Questions, Session},
};

pub fn title(backfill: &Backfill) -> String {
    format!("{} of {}", if backfill.is_catch_up { "Catch-up" } else { "Backfill" }, backfill.workflow)
}

pub fn page(first: Backfill, runs: Listed<RunFilter, Run>) -> AnyView {
    let (id, title, unfiltered) = (first.id, title(&first), runs.filter.clone());
    let backfill = RwSignal::new(first);
    let reload = Reload::new(move |client| async move { client.backfill(id).await.map(|now| backfill.set(now)) });
    Live::reload_on(None, reload);
    let listing = Listing::new(runs, move |_| Route::Backfill(id), Client::runs);
    let none = || view! { <p class="quiet">"It has no runs to show."</p> }.into_any();
    view! {
        <RunsNav current="" />
        <main class="page">
            <PageHeader title />
            {move || card(backfill.get(), reload, false)}
            {listing.view(unfiltered, move || run_list(listing.items, listing.reload), none)}
        </main>
    }
    .into_any()
}

pub fn card(backfill: Backfill, reload: Reload, is_linked: bool) -> AnyView {
    let (questions, task) = (expect_context::<Questions>(), Task::of_page());
    let Backfill { id, start_date, end_date, created_at, ended_at, status, counts, .. } = backfill;
    let cancel = move |_| {
        task.run(async move |client| {
            let consequence = "Its live run is killed, and no more start. Runs that have ended stay as they are.";
            if questions.confirm("Cancel the rest of these runs?".to_owned(), consequence, "Cancel them").await {
                client.cancel_backfill(id).await?;
                reload.request();
            }
            Ok(())
        });
    };
    let may_cancel = ended_at.is_none() && expect_context::<Session>().is(Role::Admin);
    let link = is_linked.then(|| view! { <a href=Route::Backfill(id).to_string()>{title(&backfill)}</a> });
    view! {
        <section class="panel-box backfill">
            <div class="actions">
                {link}
                <strong>{format!("{start_date} to {end_date}")}</strong>
                <StatusLabel status badge=true />
                {may_cancel.then(|| view! {
                    <button class="button small apart-left" on:click=cancel><Icon icon=LuSquare />"Cancel all"</button>
                })}
            </div>
            {progress(counts, "run")}
            <p class="facts">
                <span>{format!("Started by {}", backfill.started_by)}</span>
                <span><Time at=created_at /></span>
                <span><Elapsed from=created_at to=ended_at /></span>
                {(counts.error > 0).then(|| view! { <span>{format!("{} failed", counts.error)}</span> })}
                {backfill.cancelled_by.map(|user| view! { <span>{format!("Cancelled by {user}")}</span> })}
            </p>
        </section>
    }
    .into_any()
}
