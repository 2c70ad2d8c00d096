use icondata_lu::{LuPlus, LuX};
use leptos::prelude::*;

use super::{Bound, IconButton, Menu, MenuItem, TextInput};
use crate::format;

/// A longer list of choices gets a search box.
const SHORT_LIST: usize = 8;
const MOST_LISTED: usize = 50;
const MOST_CHIPS: usize = 100;

#[derive(Clone, PartialEq)]
pub struct Choice {
    pub name: String,
    /// Shown quietly after the name.
    pub note: String,
}

impl Choice {
    pub fn new(name: impl Into<String>, note: impl Into<String>) -> Self {
        Self { name: name.into(), note: note.into() }
    }
}

/// Several names out of a list, as chips.
#[component]
pub fn Picker(
    chosen: Bound<Vec<String>>,
    /// Asked only when the list opens.
    choices: Callback<(), Vec<Choice>>,
    add_label: &'static str,
) -> impl IntoView {
    let chip = move |name: String| {
        let (label, text) = (format!("Remove {name}"), name.clone());
        let remove = move || chosen.update(|names| names.retain(|other| *other != name));
        view! {
            <li class="chip"><span class="truncate">{text}</span><IconButton icon=LuX label on_click=remove /></li>
        }
    };
    let more = move || {
        let more = format::left_out(chosen.value.read().len(), MOST_CHIPS);
        more.map(|more| view! { <li class="quiet">{more}</li> })
    };
    let left = move || {
        let taken = chosen.peek();
        untrack(|| choices.run(())).into_iter().filter(|choice| !taken.contains(&choice.name)).collect()
    };
    let add = Callback::new(move |name| chosen.update(|names| names.push(name)));
    view! {
        <ul class="chips">
            {move || chosen.get().into_iter().take(MOST_CHIPS).map(chip).collect_view()}
            {more}
            <li>
                <Menu icon=LuPlus label=add_label text=add_label class="button small">
                    <ChoiceList choices=left() on_pick=add />
                </Menu>
            </li>
        </ul>
    }
}

/// The inside of a `Menu` that offers choices.
#[component]
pub fn ChoiceList(choices: Vec<Choice>, on_pick: Callback<String>) -> impl IntoView {
    let search = RwSignal::new(String::new());
    let is_long = choices.len() > SHORT_LIST;
    let item = move |Choice { name, note }| {
        view! { <MenuItem label=name.clone() note on_click=move || on_pick.run(name.clone()) /> }
    };
    let items = move || {
        let wanted = search.get().to_lowercase();
        let found: Vec<_> = choices.iter().filter(|choice| choice.name.to_lowercase().contains(&wanted)).collect();
        let note = match found.len() {
            0 => Some("Nothing to add".to_owned()),
            total => format::left_out(total, MOST_LISTED).map(|more| more + "; search for one"),
        };
        let note = note.map(|note| view! { <p role="menuitem" aria-disabled="true" tabindex="-1">{note}</p> });
        (found.into_iter().take(MOST_LISTED).cloned().map(item).collect::<Vec<_>>(), note)
    };
    view! {
        {is_long.then(|| view! { <TextInput value=search label="Search" placeholder="Search" /> })}
        <div role="menu">{items}</div>
    }
}
