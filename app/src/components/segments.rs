use leptos::prelude::*;

use super::Bound;

/// A few choices side by side. `chosen` is a position in `labels`.
pub fn segments(chosen: Bound<usize>, labels: Vec<String>) -> AnyView {
    let name = labels.join(" or ");
    let segment = |(index, label): (usize, String)| {
        let is_pressed = move || (chosen.get() == index).to_string();
        view! { <button type="button" aria-pressed=is_pressed on:click=move |_| chosen.set(index)>{label}</button> }
    };
    let segments = labels.into_iter().enumerate().map(segment).collect_view();
    view! { <div class="segments" role="group" aria-label=name>{segments}</div> }.into_any()
}
