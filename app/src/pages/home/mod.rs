//! Is everything all right?

mod first_day;
mod lists;

use std::time::Duration;

use jobgrid_client::{Client, Result};
use jobgrid_model::{
    Status,
    api::{Glance, Overview},
};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use self::{
    first_day::first_day,
    lists::{TOPICS, Topic, list},
};
use crate::{
    browser::{Clock, Live, Reload, sleep},
    components::{Icon, remount, status_icon},
    format,
};

/// A busy server announces changes ten times a second.
const AT_MOST_EVERY: Duration = Duration::from_secs(1);
/// A tick that starts no run is not announced.
const AT_LEAST_EVERY_SECONDS: i64 = 30;

#[derive(Clone, Serialize, Deserialize)]
pub struct Data(Overview);

impl Data {
    pub fn title(&self) -> String {
        "Home".into()
    }
}

pub async fn load(client: &Client) -> Result<Data> {
    client.overview().await.map(Data)
}

pub fn page(Data(overview): Data) -> AnyView {
    let overview = RwSignal::new(overview);
    let reload = Reload::new(move |client| async move {
        overview.set(client.overview().await?);
        sleep(AT_MOST_EVERY).await;
        Ok(())
    });
    Live::reload_on(None, reload);
    let clock = expect_context::<Clock>();
    let period = Memo::new(move |_| clock.now().map(|now| now.timestamp() / AT_LEAST_EVERY_SECONDS));
    Effect::watch(move || period.get(), move |_, before, _| before.copied().flatten().map(|_| reload.request()), false);

    let is_first_day = Memo::new(move |_| overview.with(|it| it.workflows + it.latest.total + it.running.total == 0));
    let content = move |is_first_day| if is_first_day { first_day() } else { dashboard(overview) };
    view! { <main class="page home">{remount(move || Some(is_first_day.get()), content)}</main> }.into_any()
}

fn dashboard(overview: RwSignal<Overview>) -> AnyView {
    let glance = |topic: &'static Topic| (topic, Memo::new(move |_| (topic.of)(&overview.read()).clone()));
    let topics: Vec<(&Topic, Memo<Glance>)> = TOPICS.iter().map(glance).collect();
    let tile = |&(topic, glance): &(&'static Topic, Memo<Glance>)| {
        view! {
            <div data-status=move || (glance.read().total > 0).then(|| topic.tone.to_string())>
                <dt><Icon icon=topic.icon />{topic.title}</dt>
                <dd>{move || format::grouped(glance.read().total)}</dd>
            </div>
        }
    };
    let verdict = Memo::new(move |_| verdict(&overview.read()));
    let heading = move || {
        let (status, title, text) = verdict.get();
        view! {
            <span class="verdict-mark" data-status=status.to_string()><Icon icon=status_icon(status) /></span>
            <div><h1>{title}</h1><p class="quiet">{text}</p></div>
        }
    };
    let lists = |topics: &[(&'static Topic, Memo<Glance>)]| {
        view! { <div>{topics.iter().map(|&(topic, glance)| list(topic, glance)).collect::<Vec<_>>()}</div> }
    };
    let [failing, late, waiting, running, next, latest] = topics[..] else { return ().into_any() };
    view! {
        <header class="verdict" aria-live="polite">{heading}</header>
        <dl class="tiles">{[failing, late, waiting, running, next].iter().map(tile).collect_view()}</dl>
        <div class="home-lists">{lists(&[failing, late, waiting, latest])}{lists(&[running, next])}</div>
    }
    .into_any()
}

/// The worst news as a heading, and a line beneath it.
fn verdict(overview: &Overview) -> (Status, String, String) {
    let Overview { failing, late, waiting, .. } = overview;
    let subject =
        |total: u64, noun: &str| format!("{} {}", format::counted(total, noun), if total == 1 { "is" } else { "are" });
    let workflows = format::counted(overview.workflows, "workflow");
    let (status, title) = match (failing.total, late.total, waiting.total) {
        (1.., ..) => (Status::Error, format!("{} failing", subject(failing.total, "workflow"))),
        (_, 1.., _) => (Status::PartialSuccess, format!("{} late", subject(late.total, "run"))),
        (.., 1..) => (Status::Waiting, format!("{} waiting for a person", subject(waiting.total, "task"))),
        _ if overview.latest.total + overview.running.total == 0 => (Status::Queued, "Nothing has run yet".to_owned()),
        _ => (Status::Success, "Everything is all right".to_owned()),
    };
    let text = match status {
        Status::Success => format!("Nothing is failing, late or waiting, among {workflows}."),
        Status::Queued => "Open a workflow and execute it, or give it a schedule.".to_owned(),
        _ => format!("Among {workflows}. This page keeps itself up to date."),
    };
    (status, title, text)
}
