use icondata_lu::{LuCircleAlert, LuGitBranch, LuRepeat};
use jobgrid_model::{Step, When};
use leptos::{ev, prelude::*};

use super::{describe_when, drag::Drag, editor::Editor, landing::Source, subtitle::subtitle};
use crate::{
    components::{Icon, JobIcon},
    format,
};

#[component]
pub fn StepCard(editor: Editor, drag: Drag, position: usize) -> impl IntoView {
    let step = editor.step(position);
    let selection = editor.selection;
    let id = step.value.read_untracked().id.clone();
    let job_type = Memo::new(move |_| step.value.read().job_type);
    let cell = move || step.value.read().cell;
    let problems = editor.problems_where(Some(position), |_| true);
    let is_selected = move || selection.holds(position);
    let select = move |click: ev::MouseEvent| match cell().filter(|_| drag.is_click(&click)) {
        Some(cell) if click.shift_key() => selection.extend_to(cell),
        Some(_) if click.ctrl_key() || click.meta_key() => selection.toggle(position),
        Some(_) => selection.show(vec![position]),
        None => {}
    };
    // Shift keeps the anchor where it is, so this moves only the cursor; the click or key that follows does the rest.
    let take_cursor = move |_| cell().into_iter().for_each(|cell| selection.cursor.set(cell));
    let lift = move |press: ev::PointerEvent| {
        let steps = selection.steps();
        let source = match editor.block_of(&steps).zip(cell()) {
            Some((block, held)) if is_selected() && steps.len() > 1 => {
                Source::Steps { count: steps.len(), block, held }
            }
            _ => Source::Step(position),
        };
        drag.press(source, &press);
    };
    let state = move || match drag.source() {
        Some(Source::Step(lifted)) if lifted == position => Some("lifted"),
        Some(Source::Steps { .. }) if is_selected() => Some("lifted"),
        Some(Source::Link(from)) if from != position && drag.barred.read().get(position) == Some(&true) => {
            Some("barred")
        }
        Some(Source::Band { .. }) if drag.band.get()?.holds(cell()?) => Some("banded"),
        _ => None,
    };
    let line = move || match problems.read().first().map(|problem| problem.replace('`', "")) {
        Some(problem) => view! {
            <span class="card-line problem" title=problem.clone()>
                <Icon icon=LuCircleAlert />
                <span class="truncate">{problem.clone()}</span>
            </span>
        }
        .into_any(),
        None => view! { <span class="card-line"><span class="truncate">{step.value.with(subtitle)}</span></span> }
            .into_any(),
    };
    let marks = Memo::new(move |_| step.value.with(marks));
    let marks = move || {
        let mark = |(icon, title)| view! { <span class="card-mark" title=title><Icon icon /></span> };
        marks.get().into_iter().map(mark).collect_view()
    };
    view! {
        <button
            class="card"
            class:invalid=move || !problems.read().is_empty()
            tabindex="-1"
            data-drag=state
            data-step=id.clone()
            data-at=move || cell().map(|cell| cell.to_string())
            aria-pressed=move || is_selected().to_string()
            on:pointerdown=lift
            on:focus=take_cursor
            on:click=select
        >
            <span class="card-title">
                {move || view! { <JobIcon job_type=job_type.get() /> }}
                <span class="truncate">{id.clone()}</span>
                {marks}
            </span>
            {line}
        </button>
        {editor.may_edit.then(|| view! {
            <span
                class="link-handle"
                title="Drag to a step that should wait for this one"
                on:pointerdown=move |event| drag.press(Source::Link(position), &event)
            ></span>
        })}
    }
}

/// What makes the step run otherwise than once, in its turn.
fn marks(step: &Step) -> Vec<(icondata_core::Icon, String)> {
    let when = (step.when != When::Success).then(|| describe_when(step.when).to_owned());
    let condition = step.condition.as_ref().map(|condition| format!("Only if {condition}")).or(when);
    let retries =
        (step.retries > 0).then(|| format!("Up to {}", format::counted(u64::from(step.retries) + 1, "attempt")));
    condition.map(|title| (LuGitBranch, title)).into_iter().chain(retries.map(|title| (LuRepeat, title))).collect()
}
