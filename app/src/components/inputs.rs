use icondata_lu::LuSearch;
use leptos::prelude::*;

use super::{Bound, Icon};

#[component]
pub fn TextInput(
    #[prop(into)] value: Bound<String>,
    #[prop(default = "text")] kind: &'static str,
    /// For an input that has no `Field` around it.
    #[prop(optional)]
    label: Option<&'static str>,
    #[prop(optional)] placeholder: Option<&'static str>,
    #[prop(default = "off")] autocomplete: &'static str,
    #[prop(optional)] required: bool,
    #[prop(optional)] autofocus: bool,
) -> impl IntoView {
    view! {
        <input
            type=kind
            aria-label=label
            placeholder=placeholder
            autocomplete=autocomplete
            spellcheck="false"
            required=required
            autofocus=autofocus
            value=value.peek()
            prop:value=move || value.get()
            on:input=move |event| value.set(event_target_value(&event))
        />
    }
}

#[component]
pub fn SearchBox(#[prop(into)] value: Bound<String>, label: &'static str) -> impl IntoView {
    view! {
        <span class="search-box">
            <Icon icon=LuSearch />
            <TextInput value kind="search" label placeholder=label />
        </span>
    }
}

#[component]
pub fn Checkbox(
    #[prop(into)] checked: Bound<bool>,
    #[prop(into)] label: String,
    #[prop(optional)] help: Option<&'static str>,
) -> impl IntoView {
    view! {
        <label class="checkbox">
            <input
                type="checkbox"
                checked=checked.peek()
                prop:checked=move || checked.get()
                on:change=move |event| checked.set(event_target_checked(&event))
            />
            <span>{label} {help.map(|help| view! { <span class="field-help">{help}</span> })}</span>
        </label>
    }
}

/// A drop-down list of values and their labels.
pub fn select<T, L, O>(label: &str, value: Bound<T>, options: O) -> AnyView
where
    T: Clone + PartialEq + Send + Sync,
    L: Into<String>,
    O: IntoIterator<Item = (T, L)>,
{
    let (values, labels): (Vec<T>, Vec<String>) =
        options.into_iter().map(|(value, label)| (value, label.into())).unzip();
    let values = StoredValue::new(values);
    let chosen = value.map(
        move |value| values.read_value().iter().position(|option| option == value).unwrap_or(0),
        move |value, index| *value = values.read_value()[index].clone(),
    );
    select_by_index(label.to_owned(), chosen, labels)
}

fn select_by_index(label: String, chosen: Bound<usize>, labels: Vec<String>) -> AnyView {
    let option = move |(index, label): (usize, String)| {
        let selected = move || chosen.get() == index;
        view! { <option value=index selected=selected prop:selected=selected>{label}</option> }
    };
    view! {
        <select aria-label=label on:change=move |event| chosen.set(event_target_value(&event).parse().unwrap_or(0))>
            {labels.into_iter().enumerate().map(option).collect_view()}
        </select>
    }
    .into_any()
}
