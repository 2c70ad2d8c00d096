use leptos::prelude::*;

/// A message or a help text from the API, with what it puts in backticks set as code.
#[component]
pub fn Prose(#[prop(into)] text: String) -> impl IntoView {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    let pieces = text.split(|c| c == '`' && is_paired).enumerate().filter(|(_, piece)| !piece.is_empty());
    let pieces = pieces.map(|(index, piece)| match index % 2 {
        0 => piece.to_owned().into_any(),
        _ => view! { <code>{piece.to_owned()}</code> }.into_any(),
    });
    view! { <span class="prose">{pieces.collect::<Vec<_>>()}</span> }
}
