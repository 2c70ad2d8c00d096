//! Lists that come from the API and can be fetched again.

use icondata_lu::{LuChevronLeft, LuChevronRight, LuSearchX};
use jobgrid_client::{Client, Result};
use jobgrid_model::api::{List, Paging};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Bound, EmptyState, Icon};
use crate::{
    Route,
    browser::{Debounce, Live, Reload},
    routing::Navigator,
};

/// A short list, shown whole.
pub struct Collection<T: Send + Sync + 'static> {
    pub items: Signal<Vec<T>>,
    pub reload: Reload,
}

impl<T: Send + Sync> Collection<T> {
    pub fn new(first: Vec<T>, fetch: impl AsyncFn(&Client) -> Result<Vec<T>> + Copy + Send + Sync + 'static) -> Self {
        let items = RwSignal::new(first);
        let reload = Reload::new(move |client| async move { fetch(&client).await.map(|fetched| items.set(fetched)) });
        Self { items: items.into(), reload }
    }
}

/// The first page of a long list, and the filter that it was fetched with.
#[derive(Clone, Serialize, Deserialize)]
pub struct Listed<F, T> {
    pub filter: F,
    pub list: List<T>,
}

/// A long list: filtered, paged and live. The filter is kept in the page's address.
pub struct Listing<F: Send + Sync + 'static, T: Send + Sync + 'static> {
    pub filter: Bound<F>,
    pub items: Signal<Vec<T>>,
    pub reload: Reload,
    /// The filter that `items` answer.
    applied: RwSignal<F>,
    next: Signal<Option<String>>,
    /// The `after` of each page up to this one, so that Previous can go back.
    cursors: RwSignal<Vec<String>>,
}

impl<F: Send + Sync, T: Send + Sync> Clone for Listing<F, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F: Send + Sync, T: Send + Sync> Copy for Listing<F, T> {}

impl<F: Clone + PartialEq + Send + Sync, T: Clone + Send + Sync> Listing<F, T> {
    pub fn new(
        first: Listed<F, T>,
        route: impl Fn(F) -> Route + Copy + Send + Sync + 'static,
        fetch: impl AsyncFn(&Client, &F, &Paging) -> Result<List<T>> + Copy + Send + Sync + 'static,
    ) -> Self {
        let navigator = expect_context::<Navigator>();
        let (filter, applied) = (RwSignal::new(first.filter.clone()), RwSignal::new(first.filter));
        let list = RwSignal::new(first.list);
        let cursors = RwSignal::new(Vec::new());
        let reload = Reload::new(move |client| async move {
            let paging = Paging { limit: None, after: cursors.get_untracked().pop() };
            let asked = filter.get_untracked();
            list.set(fetch(&client, &asked, &paging).await?);
            applied.set(asked);
            Ok(())
        });
        Live::reload_on(None, reload);

        let typing = Debounce::new();
        let change = move |changed| {
            filter.set(changed);
            cursors.set(Vec::new());
            reload.request();
            // Browsers limit how often the address may change.
            typing.then(move || navigator.readdress(&route(filter.get_untracked())));
        };
        Self {
            filter: Bound::new(move || filter.get(), change),
            items: Signal::derive(move || list.read().items.clone()),
            reload,
            applied,
            next: Signal::derive(move || list.read().next.clone()),
            cursors,
        }
    }

    /// Shows `table` and the paging buttons; or `empty`, if there is nothing even with the filter `unfiltered`.
    pub fn view(
        self,
        unfiltered: F,
        table: impl Fn() -> AnyView + Send + Sync + 'static,
        empty: impl Fn() -> AnyView + Send + Sync + 'static,
    ) -> impl IntoView {
        let unfiltered = StoredValue::new(unfiltered);
        let has_items = Memo::new(move |_| !self.items.read().is_empty());
        let is_filtered = Memo::new(move |_| *self.applied.read() != *unfiltered.read_value());
        let no_match = move || {
            view! {
                <EmptyState icon=LuSearchX title="Nothing matches" text="Try other words, or fewer filters.">
                    <button class="button" on:click=move |_| self.filter.set(unfiltered.get_value())>"Show all"</button>
                </EmptyState>
            }
        };
        let content = move |shown: (bool, bool)| match shown {
            (true, _) => table(),
            (false, true) => no_match().into_any(),
            (false, false) => empty(),
        };
        let content = StoredValue::new(content);
        let shown = move || Some((has_items.get(), !has_items.get() && is_filtered.get()));
        view! {
            {super::remount(shown, move |shown| untrack(|| content.with_value(|content| content(shown))))}
            <Pager next=self.next cursors=self.cursors reload=self.reload />
        }
    }
}

#[component]
fn Pager(next: Signal<Option<String>>, cursors: RwSignal<Vec<String>>, reload: Reload) -> impl IntoView {
    let is_first = move || cursors.read().is_empty();
    // Until the next page has come, `next` is still the cursor that asked for it.
    let is_last = move || next.read().as_ref().is_none_or(|next| cursors.read().contains(next));
    let turn = move |forward: bool| {
        cursors.update(|cursors| if forward { cursors.extend(next.get_untracked()) } else { drop(cursors.pop()) });
        reload.request();
    };
    view! {
        <Show when=move || !(is_first() && is_last())>
            <nav class="pager" aria-label="Pages">
                <span class="quiet">{move || format!("Page {}", cursors.read().len() + 1)}</span>
                <button class="button" disabled=is_first on:click=move |_| turn(false)>
                    <Icon icon=LuChevronLeft />
                    "Previous"
                </button>
                <button class="button" disabled=is_last on:click=move |_| turn(true)>
                    "Next"
                    <Icon icon=LuChevronRight />
                </button>
            </nav>
        </Show>
    }
}
