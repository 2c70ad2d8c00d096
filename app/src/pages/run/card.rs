use jobgrid_model::api::StepRun;
use leptos::prelude::*;

use super::Watched;
use crate::components::{Elapsed, Icon, JobIcon, StatusLabel, status_icon};

#[component]
pub(super) fn RunCard(watched: Watched, position: usize) -> impl IntoView {
    let step = watched.step(position);
    let StepRun { id, job_type, .. } = step.get_untracked()?;
    let state = move |step: StepRun| {
        view! {
            {match step.progress {
                Some(progress) => view! {
                    <span class="status progress" data-status=step.status.to_string() title=progress.clone()>
                        <Icon icon=status_icon(step.status) /><span class="truncate">{progress.clone()}</span>
                    </span>
                }
                .into_any(),
                None => view! { <StatusLabel status=step.status /> }.into_any(),
            }}
            {step.started_at.map(|from| view! { <Elapsed from to=step.ended_at /> })}
        }
    };
    Some(view! {
        <button
            class="card"
            data-step=id.clone()
            data-state=move || step.get().map(|step| step.status.to_string())
            aria-pressed=move || (watched.selected.get() == Some(position)).to_string()
            on:click=move |_| watched.picked.set(Some(position))
        >
            <span class="card-title"><JobIcon job_type /><span class="truncate">{id.clone()}</span></span>
            <span class="card-line spread">{move || step.get().map(state)}</span>
        </button>
    })
}
