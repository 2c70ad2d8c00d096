//! The workflow as a file.

mod files;
mod mirror;
mod sheet;

pub use files::{FileMenuItems, export};
use icondata_lu::{LuCircleAlert, LuX};
use jobgrid_client::Result;
use jobgrid_model::{Problem, Status, api::ApiError};
use leptos::prelude::*;

use self::{
    mirror::{Held, Mirror},
    sheet::Sheet,
};
use super::{draft::Draft, editor::Editor};
use crate::{
    browser::{find, sleep},
    components::{Callout, Icon, IconButton, Prose, Show},
    format,
};

const MOST_LISTED: usize = 50;

/// Beside the grid, while it is open. It keeps its text while it is closed.
#[component]
pub fn YamlPane(editor: Editor, open: RwSignal<bool>) -> impl IntoView {
    let mirror = Mirror::new(editor, expect_context::<Draft>(), open);
    // Text that the grid doesn't have stays in sight.
    let is_shown = Memo::new(move |_| open.get() || mirror.held.read().is_some());
    view! {
        {editor.may_edit.then(|| files::importer(mirror))}
        <Show when=move || is_shown.get()>{untrack(|| pane(mirror))}</Show>
    }
}

/// Waits until the grid has what was typed, so that a save right after the last key takes that in.
pub async fn caught_up() -> Result<()> {
    while find(".yaml-pane.behind").is_some() {
        sleep(std::time::Duration::from_millis(20)).await;
    }
    let detail = "The YAML is not on the grid yet. Mend it or discard it first.".to_owned();
    let refusal = ApiError { status: 422, title: "Not saved".into(), detail, problems: Vec::new() };
    find(".yaml-pane.stuck").map_or(Ok(()), |_| Err(refusal))
}

fn pane(mirror: Mirror) -> AnyView {
    let sheet = Sheet::new(mirror);
    let state = move || match mirror.held.get() {
        _ if !mirror.editor.may_edit => "View only",
        Some(_) => "Not on the grid yet",
        None if mirror.is_behind.get() => "Updating…",
        None => "In step with the grid",
    };
    let banner = move |held: Held| {
        let text = match held {
            Held::Unreadable => "The grid stays as it was until this text can be read.",
            Held::Overtaken => "The grid may have changed since this text was typed. Which one stays?",
            Held::Unanswered => "The text couldn't be checked, so it may differ from the grid.",
        };
        let action = match held {
            Held::Unreadable => None,
            Held::Overtaken => Some("Use this text"),
            Held::Unanswered => Some("Try again"),
        };
        let go_on = if held == Held::Overtaken { Mirror::insist } else { Mirror::catch_up };
        let button = move |label: &'static str, act: fn(Mirror)| {
            let press = move |_| {
                act(mirror);
                sheet.focus();
            };
            view! { <button class="button small" on:click=press>{label}</button> }
        };
        view! {
            <Callout status=Status::PartialSuccess>
                <p role="status">{text}</p>
                <div class="actions">
                    {action.map(|action| button(action, go_on))}
                    {button("Discard this text", Mirror::discard)}
                </div>
            </Callout>
        }
    };
    let problem = move |problem: &Problem| {
        let (line, text) = (problem.line, format::sentence(&problem.message));
        view! {
            <li>
                <button on:click=move |_| sheet.go_to(line.unwrap_or(1))>
                    <Icon icon=LuCircleAlert />
                    <strong>{line.map(|line| format!("Line {line} "))}</strong>
                    <Prose text />
                </button>
            </li>
        }
    };
    let more = move || {
        let more = format::left_out(mirror.problems.read().len(), MOST_LISTED);
        more.map(|more| view! { <li class="quiet">{more}</li> })
    };
    let is_stuck = Signal::derive(move || mirror.is_stuck());
    view! {
        <aside class="yaml-pane" class:behind=mirror.is_behind class:stuck=is_stuck aria-label="YAML">
            <div class="panel-header">
                <h2>"YAML"</h2>
                <p class="quiet small truncate">{state}</p>
                <span class="apart-left">
                    <IconButton icon=LuX label="Close YAML" disabled=is_stuck on_click=move || mirror.close() />
                </span>
            </div>
            {sheet.view()}
            {move || mirror.held.get().map(banner)}
            <ul class="yaml-problems" id="yaml-problems" aria-label="Problems in the text" aria-live="polite">
                {move || mirror.problems.read().iter().take(MOST_LISTED).map(problem).collect_view()}
                {more}
            </ul>
        </aside>
    }
    .into_any()
}
