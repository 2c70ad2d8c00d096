use leptos::{ev, prelude::*};

use super::Icon;
use crate::{
    Route,
    browser::{closest, focus},
};

/// A page's heading. The children are its actions.
#[component]
pub fn PageHeader(
    #[prop(into)] title: String,
    #[prop(optional)] about: Option<&'static str>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="page-header">
            <div>
                <h1>{title}</h1>
                {about.map(|about| view! { <p class="quiet">{about}</p> })}
            </div>
            <div class="actions">{children.map(|children| children())}</div>
        </div>
    }
}

/// Says what belongs here. The children offer the first step.
#[component]
pub fn EmptyState(
    icon: icondata_core::Icon,
    #[prop(into)] title: String,
    #[prop(into)] text: String,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="empty-state">
            <span class="empty-icon"><Icon icon /></span>
            <h2>{title}</h2>
            <p class="quiet"><super::Prose text /></p>
            <div class="actions">{children.map(|children| children())}</div>
        </div>
    }
}

/// `current` holds the chosen tab's label.
#[component]
pub fn Tabs(
    labels: Vec<&'static str>,
    current: RwSignal<&'static str>,
    /// Says which tabs hide a problem.
    #[prop(optional)]
    flagged: Option<Callback<&'static str, bool>>,
) -> impl IntoView {
    let tab = move |label: &'static str| {
        view! {
            <button
                type="button"
                role="tab"
                class:flagged=move || flagged.is_some_and(|flagged| flagged.run(label))
                aria-selected=move || (current.get() == label).to_string()
                on:click=move |_| current.set(label)
            >
                {label}
            </button>
        }
    };
    let on_key = |event: ev::KeyboardEvent| {
        let tab = closest(&event, "[role=tab]");
        match event.key().as_str() {
            "ArrowLeft" => focus(tab.and_then(|tab| tab.previous_element_sibling())),
            "ArrowRight" => focus(tab.and_then(|tab| tab.next_element_sibling())),
            _ => {}
        }
    };
    view! { <div class="tabs" role="tablist" on:keydown=on_key>{labels.into_iter().map(tab).collect_view()}</div> }
}

/// Links to the sibling pages, under the top bar. `current` is this page's label.
#[component]
pub fn SubNav(#[prop(into)] title: String, pages: Vec<(&'static str, Route)>, current: &'static str) -> impl IntoView {
    let links = pages.into_iter().map(|(label, route)| {
        view! { <a href=route.to_string() aria-current=(label == current).then_some("page")>{label}</a> }
    });
    view! {
        <nav class="tabs sub-nav" aria-label="Section">
            <strong class="truncate">{title}</strong>
            {links.collect_view()}
        </nav>
    }
}
