//! Light or dark: the system's choice, until the reader makes one.

use icondata_lu::{LuMoon, LuSun};
use leptos::prelude::*;

use crate::components::Icon;

/// Runs before the first paint, so the other theme never flashes.
pub const RESTORE_THEME: &str = "try { document.documentElement.dataset.theme = localStorage.theme ?? '' } catch {}";

#[component]
pub fn ThemeSwitch() -> impl IntoView {
    view! {
        <button class="icon-button" aria-label="Switch theme" title="Switch theme" on:click=|_| switch().unwrap_or(())>
            <span class="when-light"><Icon icon=LuMoon /></span>
            <span class="when-dark"><Icon icon=LuSun /></span>
        </button>
    }
}

fn switch() -> Option<()> {
    let root = document().document_element()?;
    let system = if window().match_media("(prefers-color-scheme: dark)").ok()??.matches() { "dark" } else { "light" };
    let chosen = root.get_attribute("data-theme").filter(|theme| !theme.is_empty());
    let other = if chosen.as_deref().unwrap_or(system) == "dark" { "light" } else { "dark" };
    // Switching back to the system's theme follows the system again.
    let choice = if other == system { "" } else { other };
    root.set_attribute("data-theme", choice).ok()?;
    window().local_storage().ok()??.set_item("theme", choice).ok()
}
