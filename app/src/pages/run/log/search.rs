//! Searches the whole log on the server, and steps through its matches.

use icondata_lu::{LuChevronDown, LuChevronUp};
use jobgrid_model::{
    RunId,
    api::{LogSearch, StepRun},
};
use leptos::{ev, prelude::*};

use crate::{
    browser::{Debounce, Reload},
    components::{IconButton, SearchBox},
    format,
    pages::run::Place,
};

#[component]
pub fn LogSearchBox(
    run: RunId,
    step: Memo<StepRun>,
    attempt: u32,
    /// Gets the text while it has matches.
    marked: RwSignal<Option<String>>,
    /// Gets the offset of the match to show.
    on_found: Callback<u64>,
) -> impl IntoView {
    let text = expect_context::<Place>().search;
    let (index, total) = (RwSignal::new(0_u64), RwSignal::new(None::<u64>));
    let find = Reload::new(move |client| async move {
        let asked =
            LogSearch { attempt: Some(attempt), search: text.get_untracked(), index: Some(index.get_untracked()) };
        marked.update(|marked| *marked = marked.take().filter(|marked| *marked == asked.search));
        if asked.search.is_empty() {
            total.set(None);
            return Ok(());
        }
        let id = step.get_untracked().id;
        let matches = client.search_log(run, &id, &asked).await.inspect_err(|_| total.set(None))?;
        total.set(Some(matches.total));
        if let Some(offset) = matches.offset {
            marked.set(Some(asked.search));
            on_found.run(offset);
        }
        Ok(())
    });
    let typing = Debounce::new();
    Effect::new(move || {
        text.track();
        index.set(0);
        typing.then(move || find.request());
    });
    let turn = move |forward: bool| {
        let total = total.get().unwrap_or(0).max(1);
        index.set((index.get() + if forward { 1 } else { total - 1 }) % total);
        find.request();
    };
    let on_key = move |event: ev::KeyboardEvent| {
        if event.key() == "Enter" {
            turn(!event.shift_key());
        }
    };
    let count = move || match total.get()? {
        0 => Some("No match".to_owned()),
        total => Some(format!("{} of {}", format::grouped(index.get() + 1), format::grouped(total))),
    };
    let disabled = Signal::derive(move || marked.read().is_none());
    view! {
        <span class="log-search" on:keydown=on_key><SearchBox value=text label="Search the log" /></span>
        <output class="quiet small">{count}</output>
        <IconButton icon=LuChevronUp label="Previous match" disabled on_click=move |()| turn(false) />
        <IconButton icon=LuChevronDown label="Next match" disabled on_click=move |()| turn(true) />
    }
}
