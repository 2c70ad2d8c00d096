//! The list of completions under the caret. The focus stays in the text.

use jobgrid_model::jobs::ANY_OUTPUT;
use leptos::{ev, html, prelude::*};
use wasm_bindgen::prelude::*;

use super::{
    Insertions, KnownTables,
    completion::{MOST_OFFERS, Offer, Request},
    typing,
};
use crate::components::Language;

/// Only the field with the focus has a list.
pub(super) const LIST_ID: &str = "suggestions";
const SHOWN: usize = 7;

#[wasm_bindgen]
extern "C" {
    type Scrollable;
    #[wasm_bindgen(method, js_name = scrollIntoView)]
    fn scroll_into_view(this: &Scrollable, options: &JsValue);
}

#[derive(Clone)]
struct Open {
    /// The text up to the caret.
    before: String,
    word_bytes: usize,
    offers: Vec<Offer>,
    active: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Suggestions {
    area: NodeRef<html::Textarea>,
    language: Language,
    insertions: Option<Insertions>,
    tables: Option<(KnownTables, Signal<String>)>,
    open: RwSignal<Option<Open>>,
}

impl Suggestions {
    pub fn new(
        area: NodeRef<html::Textarea>,
        language: Language,
        insertions: Option<Insertions>,
        tables: Option<(KnownTables, Signal<String>)>,
    ) -> Self {
        Self { area, language, insertions, tables, open: RwSignal::new(None) }
    }

    pub fn has_offers(self) -> bool {
        self.active_id().is_some()
    }

    pub fn active_id(self) -> Option<String> {
        let open = self.open.read();
        open.as_ref().filter(|open| !open.offers.is_empty()).map(|open| format!("{LIST_ID}-{}", open.active))
    }

    pub fn close(self) {
        self.open.try_set(None);
    }

    /// Typing opens the list, and deleting keeps it open. Pasting and undoing close it.
    pub fn follow(self, input: &web_sys::Event) {
        let property = |name: &str| js_sys::Reflect::get(input, &name.into()).ok().and_then(|it| it.as_string());
        match property("inputType").as_deref() {
            Some("insertText") if property("data").is_some_and(|typed| typed.chars().count() == 1) => self.look(false),
            Some("deleteContentBackward") if self.open.read_untracked().is_some() => self.look(false),
            _ => self.close(),
        }
    }

    fn look(self, is_asked: bool) {
        let Some(area) = self.area.get_untracked() else { return };
        let (text, caret) = typing::text_and_caret(&area);
        let (before, after) = text.split_at(caret);
        let values = || self.insertions.map(|insertions| insertions.run(self.language)).unwrap_or_default();
        let schema = self.tables.and_then(|(tables, connection)| untrack(|| tables.schema(&connection.get())));
        let request =
            Request { language: self.language, before, after, is_asked, values: &values, schema: schema.as_deref() };
        let found = request.complete();
        let open = Open { before: before.to_owned(), word_bytes: found.word.len(), offers: found.offers, active: 0 };
        self.open.set((is_asked || !open.offers.is_empty()).then_some(open));
    }

    pub fn on_key(self, key: &ev::KeyboardEvent) {
        let state = self.open.read_untracked().as_ref().map(|open| (open.active, open.offers.len()));
        let move_to = |place| self.open.update(|open| open.iter_mut().for_each(|open| open.active = place));
        match (key.key().as_str(), state) {
            _ if key.is_composing() => return,
            (" ", _) if key.ctrl_key() => self.look(true),
            ("ArrowDown", Some((active, count @ 1..))) => move_to((active + 1) % count),
            ("ArrowUp", Some((active, count @ 1..))) => move_to((active + count - 1) % count),
            ("Enter" | "Tab", Some((active, 1..))) if !key.shift_key() => self.accept(active),
            ("Escape", Some(_)) => self.close(),
            (name, Some(_)) if name.starts_with("Arrow") || matches!(name, "Home" | "End" | "PageUp" | "PageDown") => {
                return self.close();
            }
            _ => return,
        }
        key.prevent_default();
        key.stop_propagation();
    }

    fn accept(self, place: usize) {
        let Some((area, open)) = self.area.get_untracked().zip(self.open.get_untracked()) else { return };
        typing::select(&area, open.before.len() - open.word_bytes..open.before.len());
        self.insert(&open.offers[place].text);
    }

    /// Types over the selection. A name that only the author knows is left selected, to be typed over in turn.
    pub fn insert(self, text: &str) {
        let Some(area) = self.area.get_untracked() else { return };
        let (_, start) = typing::text_and_caret(&area);
        typing::type_text(&area, text);
        let path = text.trim_end_matches([' ', '}']);
        if path.strip_suffix(ANY_OUTPUT).is_some_and(|lead| lead.contains(".outputs.") || lead.ends_with("row.")) {
            typing::select(&area, start + path.len() - ANY_OUTPUT.len()..start + path.len());
        }
        self.close();
    }

    pub fn view(self) -> AnyView {
        let list = NodeRef::<html::Div>::new();
        Effect::new(move || {
            let nearest = js_sys::JSON::parse(r#"{"block":"nearest"}"#).unwrap_or_default();
            list.get().inspect(|list| list.unchecked_ref::<Scrollable>().scroll_into_view(&nearest));
        });
        let popup = move |Open { before, offers, active, .. }| {
            let count = offers.len();
            let first = active.saturating_sub(SHOWN - 1);
            let option = |(place, Offer { choice, .. }): (usize, Offer)| {
                view! {
                    <li
                        id=format!("{LIST_ID}-{place}")
                        role="option"
                        aria-selected=(place == active).to_string()
                        aria-posinset=place + 1
                        aria-setsize=count
                        on:click=move |_| self.accept(place)
                    >
                        <span class="truncate">{choice.name}</span>
                        <span class="menu-note">{choice.note}</span>
                    </li>
                }
            };
            let options = offers.into_iter().enumerate().skip(first).take(SHOWN).map(option).collect_view();
            // A hidden copy of the text so far pushes the list down to just below the caret.
            view! {
                <div class="suggestions">
                    <pre aria-hidden="true">{before + " "}</pre>
                    <div node_ref=list on:mousedown=|press| press.prevent_default()>
                        <ul id=LIST_ID role="listbox" aria-label="Suggestions" hidden=count == 0>{options}</ul>
                        <p class="quiet" aria-hidden="true">{self.hint(count)}</p>
                    </div>
                </div>
            }
        };
        let announcement = move || {
            self.open.read().as_ref().map(|open| match open.offers.get(open.active) {
                Some(Offer { choice, .. }) => {
                    format!("{} {}, suggestion {} of {}", choice.name, choice.note, open.active + 1, open.offers.len())
                }
                None => self.hint(0),
            })
        };
        view! {
            {move || self.open.get().map(popup)}
            <span class="unseen" aria-live="polite">{announcement}</span>
        }
        .into_any()
    }

    fn hint(self, count: usize) -> String {
        match count {
            0 if self.language == Language::Sql => "Nothing to suggest. Tables come from the catalog.".to_owned(),
            0 => "Nothing to suggest.".to_owned(),
            1..=SHOWN => "Enter to insert · Esc to close".to_owned(),
            MOST_OFFERS => format!("Enter to insert · Esc to close · {}+ more", count - SHOWN),
            _ => format!("Enter to insert · Esc to close · {} more", count - SHOWN),
        }
    }
}
