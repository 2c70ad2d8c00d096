//! When each step ran, with a bar for every attempt.

use jobgrid_model::{Timestamp, api::Attempt};
use leptos::prelude::*;

use super::Watched;
use crate::{
    browser::Clock,
    components::{Elapsed, Icon, status_icon},
    format,
};

const ROWS_AT_FIRST: usize = 50;

#[component]
pub(super) fn Timeline(watched: Watched) -> impl IntoView {
    let clock = expect_context::<Clock>();
    let steps = watched.definition.with_value(|definition| {
        let mut steps: Vec<usize> = (0..definition.steps.len()).collect();
        steps.sort_by_key(|&position| definition.steps[position].cell);
        steps
    });
    let total = steps.len();
    let shown = RwSignal::new(ROWS_AT_FIRST);
    let span = Memo::new(move |_| {
        let run = watched.run.read();
        (run.started_at, run.ended_at.or_else(|| clock.now()).unwrap_or(run.started_at))
    });
    view! {
        <section class="timeline" aria-label="Timeline">
            <h2 class="overline">"Timeline"</h2>
            <For
                each=move || steps[..shown.get().min(total)].to_vec()
                key=|position| *position
                children=move |position| view! { <TimelineRow watched position span /> }
            />
            <Show when=move || { shown.get() < total }>
                <button class="button small" on:click=move |_| shown.set(total)>
                    {format!("Show all {}", format::count(total as u64, "step"))}
                </button>
            </Show>
        </section>
    }
}

#[component]
fn TimelineRow(watched: Watched, position: usize, span: Memo<(Timestamp, Timestamp)>) -> impl IntoView {
    let step = watched.step(position);
    let bar = move |attempt: Attempt| {
        let place = move || {
            let (start, end) = span.get();
            let whole = (end - start).as_seconds_f64().max(0.001);
            let share = |time: Timestamp| ((time - start).as_seconds_f64() / whole * 100.0).clamp(0.0, 100.0);
            let left = share(attempt.started_at);
            format!("left:{left:.2}%;width:{:.2}%", attempt.ended_at.map_or(100.0, share) - left)
        };
        view! { <span class="bar" data-status=attempt.status.to_string() style=place></span> }
    };
    let cells = move || {
        let step = step.get()?;
        let length = match step.started_at {
            Some(from) => view! { <Elapsed from to=step.ended_at /> }.into_any(),
            None => view! { <span>{step.status.label()}</span> }.into_any(),
        };
        Some(view! {
            <span class="status" data-status=step.status.to_string() title=step.status.label()>
                <Icon icon=status_icon(step.status) />
            </span>
            <span class="truncate">{step.id}</span>
            <span class="track">{step.history.into_iter().map(bar).collect_view()}</span>
            <span class="quiet number">{length}</span>
        })
    };
    view! {
        <button
            class="timeline-row"
            aria-pressed=move || (watched.selected.get() == Some(position)).to_string()
            on:click=move |_| watched.picked.set(Some(position))
        >
            {cells}
        </button>
    }
}
