use chrono::Datelike;
use jobgrid_model::Timestamp;
use leptos::prelude::*;

use crate::{browser::Clock, format};

/// A moment, in the reader's zone. The year shows unless it is this one.
#[component]
pub fn Time(at: Timestamp) -> impl IntoView {
    let clock = expect_context::<Clock>();
    let short = move || {
        let local = clock.local(at);
        let is_this_year = clock.today().is_none_or(|today| today.year() == local.year());
        local.format(if is_this_year { "%b %-d, %H:%M:%S" } else { "%b %-d, %Y, %H:%M" }).to_string()
    };
    let exact = move || clock.local(at).format("%A, %B %-d, %Y, %H:%M:%S%.3f UTC%:z").to_string();
    view! { <time datetime=at.to_rfc3339() title=exact>{short}</time> }
}

/// How long something took, or has taken so far.
#[component]
pub fn Elapsed(from: Timestamp, to: Option<Timestamp>) -> impl IntoView {
    let clock = expect_context::<Clock>();
    let text = move || to.or_else(|| clock.now()).map_or("…".to_owned(), |to| format::duration(to - from));
    view! { <span class="elapsed">{text}</span> }
}
