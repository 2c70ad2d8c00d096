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
    let Step { id, job_type, .. } = step.peek();
    let problems = editor.problems_where(Some(position), |_| true);
    let select = move |click| {
        if drag.is_click(&click) {
            editor.selected.set(Some(position));
        }
    };
    let on_key = move |key: ev::KeyboardEvent| {
        if editor.may_edit && matches!(key.key().as_str(), "Delete" | "Backspace") {
            editor.ask_to_delete(position);
        }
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
            class:lifted=move || drag.source() == Some(Source::Step(position))
            data-step=id.clone()
            data-at=move || step.value.read().cell.map(|cell| cell.to_string())
            aria-pressed=move || (editor.selected.get() == Some(position)).to_string()
            on:pointerdown=move |event| drag.press(Source::Step(position), &event)
            on:click=select
            on:keydown=on_key
        >
            <span class="card-title"><JobIcon job_type /><span class="truncate">{id.clone()}</span>{marks}</span>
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
        (step.retries > 0).then(|| format!("Up to {}", format::count(u64::from(step.retries) + 1, "attempt")));
    condition.map(|title| (LuGitBranch, title)).into_iter().chain(retries.map(|title| (LuRepeat, title))).collect()
}
