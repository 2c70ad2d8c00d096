use icondata_lu::{LuBell, LuDatabase, LuTerminal, LuWorkflow};
use jobgrid_model::JobType;
use leptos::prelude::*;

/// A Lucide icon. It is decoration: words beside it, or a label on its button, carry the meaning.
#[component]
pub fn Icon(icon: icondata_core::Icon) -> impl IntoView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true" inner_html=icon.data></svg> }
}

#[component]
pub fn IconButton(
    icon: icondata_core::Icon,
    #[prop(into)] label: String,
    #[prop(into)] on_click: Callback<()>,
    #[prop(optional, into)] disabled: Signal<bool>,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class="icon-button"
            aria-label=label.clone()
            title=label
            disabled=disabled
            on:click=move |_| on_click.run(())
        >
            <Icon icon />
        </button>
    }
}

#[component]
pub fn JobIcon(job_type: JobType) -> impl IntoView {
    let (icon, class) = match job_type {
        JobType::Sql => (LuDatabase, "job-icon blue"),
        JobType::Workflow => (LuWorkflow, "job-icon violet"),
        JobType::Script => (LuTerminal, "job-icon teal"),
        JobType::Alert => (LuBell, "job-icon orange"),
    };
    view! { <span class=class><Icon icon /></span> }
}
