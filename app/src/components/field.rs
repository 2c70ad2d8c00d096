use icondata_lu::LuCircleAlert;
use leptos::{html, prelude::*};

use super::{Icon, Prose};

/// An input with its label, its help and what is wrong with it.
#[component]
pub fn Field(
    #[prop(into)] label: String,
    #[prop(optional, into)] help: String,
    #[prop(optional, into)] problems: Signal<Vec<String>>,
    /// For several controls, or one that labels itself.
    #[prop(optional)]
    group: bool,
    children: Children,
) -> impl IntoView {
    let caption = view! { <span class="field-label">{label.clone()}</span> };
    let control = match group {
        true => {
            view! { <div class="field-control" role="group" aria-label=label>{caption} {children()}</div> }.into_any()
        }
        false => view! { <label class="field-control">{caption} {children()}</label> }.into_any(),
    };
    let problem = |text: String| view! { <p class="field-problem"><Icon icon=LuCircleAlert /><Prose text /></p> };
    view! {
        <div class="field" class:invalid=move || !problems.read().is_empty()>
            {control}
            {move || problems.get().into_iter().map(problem).collect_view()}
            {(!help.is_empty()).then(|| view! { <p class="field-help"><Prose text=help /></p> })}
        </div>
    }
}

/// A field for text that must be read as something else. Text that `apply` refuses stays on screen with the reason.
#[component]
pub fn ParsedField(
    label: &'static str,
    /// The value as text. It replaces what the field shows, except while someone types there.
    #[prop(into)]
    text: Signal<String>,
    apply: Callback<String, Result<(), String>>,
    #[prop(optional)] help: &'static str,
    #[prop(optional)] placeholder: &'static str,
    #[prop(optional, into)] problems: Signal<Vec<String>>,
    /// Applies the text when the field is left, and not on every key.
    #[prop(optional)]
    when_done: bool,
) -> impl IntoView {
    let refusal = RwSignal::new(None);
    let input = NodeRef::<html::Input>::new();
    Effect::new(move || {
        let text = text.get();
        if let Some(input) = input.get().filter(|input| !input.matches(":focus").unwrap_or(false)) {
            input.set_value(&text);
        }
    });
    let read = move |event: web_sys::Event, is_done: bool| {
        if is_done == when_done {
            refusal.try_set(apply.try_run(event_target_value(&event).trim().to_owned()).and_then(Result::err));
        }
    };
    let problems = Signal::derive(move || refusal.get().map_or_else(|| problems.get(), |reason| vec![reason]));
    view! {
        <Field label help problems>
            <input
                node_ref=input
                value=text.get_untracked()
                placeholder=placeholder
                spellcheck="false"
                autocomplete="off"
                on:input=move |event| read(event, false)
                on:change=move |event| read(event, true)
            />
        </Field>
    }
}
