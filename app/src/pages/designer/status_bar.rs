//! Says whether the workflow can run, and leads to what keeps it from that.

use icondata_lu::{LuCircleAlert, LuCircleCheck, LuEye};
use leptos::prelude::*;

use super::controls::{Controls, ZoomControls};
use crate::{
    components::{Icon, Prose},
    format,
};

#[component]
pub fn StatusBar(controls: Controls) -> impl IntoView {
    let Controls { editor, draft, .. } = controls;
    let steps = Memo::new(move |_| editor.workflow.read().steps.len());
    // The problem that the bar shows: the selected step's, else the first.
    let shown = Memo::new(move |_| {
        let problems = editor.problems.read();
        let problems = problems.as_ref()?;
        let problem =
            problems.iter().find(|it| it.step.is_some() && it.step == editor.selected.get()).or(problems.first());
        Some((problems.len(), problem.cloned()))
    });
    let go_to_next = move |_| {
        let places: Vec<_> = editor.problems.read().iter().flatten().map(|problem| problem.step).collect();
        let next = places.iter().find(|&&place| place > editor.selected.get()).or(places.first());
        editor.selected.set(next.copied().flatten());
    };
    let state = move || match shown.get() {
        _ if !editor.may_edit => view! { <span class="status quiet"><Icon icon=LuEye />"View only"</span> }.into_any(),
        _ if steps.get() == 0 => {
            view! { <span class="quiet truncate">"Columns run left to right. Steps in one column run together."</span> }
                .into_any()
        }
        None => view! { <span class="quiet">"Checking…"</span> }.into_any(),
        Some((_, None)) => {
            view! { <span class="status" data-status="success"><Icon icon=LuCircleCheck />"No problems"</span> }
                .into_any()
        }
        Some((count, Some(problem))) => {
            let step = problem.step.map(|position| format!("`{}` ", editor.layout.read().id_of(position)));
            let text = step.unwrap_or_default() + &format::sentence(&problem.message);
            view! {
                <button class="problems" title="Go to the next problem" on:click=go_to_next>
                    <span class="status" data-status="error">
                        <Icon icon=LuCircleAlert />
                        {format::counted(count as u64, "problem")}
                    </span>
                    <span class="quiet truncate"><Prose text /></span>
                </button>
            }
            .into_any()
        }
    };
    let count = move || match editor.selection.count() {
        0 | 1 => format::counted(steps.get() as u64, "step"),
        selected => format!("{} of {} selected", format::grouped(selected as u64), format::grouped(steps.get() as u64)),
    };
    view! {
        <footer class="status-bar">
            <div class="readiness" aria-live="polite">{state}</div>
            <super::foresight::ForesightBar editor draft />
            <span class="quiet apart-left">{count}</span>
            <ZoomControls controls />
        </footer>
    }
}
