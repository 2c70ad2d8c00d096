use icondata_lu::LuBraces;
use jobgrid_model::jobs::ANY_OUTPUT;
use leptos::{html, prelude::*};

use super::{Bound, Choice, Language, Menu, picker::ChoiceList};

/// Longer code stays plain, so that typing in it stays quick.
const MOST_COLOURED_BYTES: usize = 20_000;

/// Gives the values that can be put into code of a language.
pub type Insertions = Callback<Language, Vec<Choice>>;

fn coloured(language: Language, code: String) -> impl IntoView {
    let pieces = if code.len() > MOST_COLOURED_BYTES { vec![("", code)] } else { language.pieces(&code) };
    pieces.into_iter().map(|(class, text)| view! { <span class=class>{text}</span> }).collect_view()
}

#[component]
pub fn Code(language: Language, code: String) -> impl IntoView {
    view! { <pre class="code">{coloured(language, code)}</pre> }
}

/// A text area that grows with its text. The text itself is transparent, over a coloured copy.
#[component]
pub fn CodeEditor(
    value: Bound<String>,
    language: Language,
    #[prop(into)] label: String,
    #[prop(optional_no_strip)] insertions: Option<Insertions>,
    #[prop(optional)] placeholder: &'static str,
    #[prop(default = 1)] lines: u8,
) -> impl IntoView {
    let area = NodeRef::<html::Textarea>::new();
    let insert = Callback::new(move |name: String| {
        let Some(area) = area.get_untracked() else { return };
        let text = language.reference(&name);
        let start = area.selection_start().ok().flatten().unwrap_or(0);
        let offset = |bytes: usize| start + text[..bytes].encode_utf16().count() as u32;
        // An output whose name only the author knows is left selected, to be typed over.
        let blank = text.rfind(ANY_OUTPUT).filter(|_| name.starts_with("steps.") && name.ends_with(ANY_OUTPUT));
        let (from, to) = blank.map_or((text.len(), text.len()), |at| (at, at + ANY_OUTPUT.len()));
        let _ = area.set_range_text(&text);
        value.set(area.value());
        let _ = area.focus();
        let _ = area.set_selection_range(offset(from), offset(to));
    });
    let menu = insertions.map(|insertions| {
        view! {
            <Menu icon=LuBraces label="Insert a value">
                <ChoiceList choices=untrack(|| insertions.run(language)) on_pick=insert />
            </Menu>
        }
    });
    view! {
        <div class="code-editor" class:plain=language == Language::Text style=format!("--lines:{lines}")>
            <pre aria-hidden="true">{move || coloured(language, value.get() + "\n")}</pre>
            <textarea
                node_ref=area
                rows="1"
                aria-label=label
                placeholder=placeholder
                spellcheck="false"
                autocapitalize="off"
                prop:value=move || value.get()
                on:input=move |event| value.set(event_target_value(&event))
            ></textarea>
            {menu}
        </div>
    }
}
