//! Moves between pages without reloading the document.

use leptos::{ev, prelude::*};
use wasm_bindgen::JsValue;

use super::{Arrival, Route, Visit, arrive};
use crate::{
    browser::{Debounce, closest, find, focus, on_window},
    components::remount,
    format,
    pages::Page,
    shell::{Session, Toasts},
};

/// Browsers refuse to change the address more than 100 times in 10 seconds, which a held arrow key would ask for. So each
/// change uses up some milliseconds, of which only so many can be saved up.
const MS_PER_CHANGE: f64 = 160.0;
const MOST_SAVED_MS: f64 = 5000.0;

#[derive(Clone)]
struct Departure {
    address: String,
    /// Back and Forward have changed the address bar by the time we hear of them.
    through_history: bool,
}

#[derive(Clone, Copy)]
pub struct Navigator {
    pub loading: RwSignal<bool>,
    address: RwSignal<String>,
    /// The time up to which changes of the address have used their allowance.
    used_until: StoredValue<f64>,
    pause: Debounce,
    page: StoredValue<Page>,
    /// Counts departures. Only the latest may arrive.
    departures: StoredValue<u64>,
    shown: RwSignal<u64>,
    unsaved: StoredValue<Option<Signal<bool>>>,
    held: RwSignal<Option<Departure>>,
    session: Session,
    toasts: Toasts,
}

impl Navigator {
    pub fn provide(first: Visit) -> Self {
        let navigator = Self {
            loading: RwSignal::new(false),
            address: RwSignal::new(first.address),
            used_until: StoredValue::new(0.0),
            pause: Debounce::new(),
            page: StoredValue::new(first.page),
            departures: StoredValue::new(0),
            shown: RwSignal::new(0),
            unsaved: StoredValue::new(None),
            held: RwSignal::new(None),
            session: expect_context(),
            toasts: expect_context(),
        };
        provide_context(navigator);
        on_window(ev::click, move |click| {
            let is_plain = !(click.ctrl_key() || click.meta_key() || click.shift_key() || click.alt_key());
            let link = closest(&click, "a[href^='/']:not([download], [target])").filter(|_| is_plain);
            if let Some(address) = link.and_then(|link| link.get_attribute("href")) {
                click.prevent_default();
                navigator.ask_to_leave(Departure { address, through_history: false });
            }
        });
        on_window(ev::popstate, move |_| {
            let address = location().pathname().unwrap_or_default() + &location().search().unwrap_or_default();
            navigator.ask_to_leave(Departure { address, through_history: true });
        });
        on_window(ev::beforeunload, move |unload| {
            if navigator.has_unsaved() {
                unload.prevent_default();
            }
        });
        navigator
    }

    /// The current page. Each visit gets a new one, so no state leaks from one workflow or run into the next.
    pub fn outlet(self) -> impl IntoView {
        remount(move || Some(self.shown.get()), move |_| self.page.get_value().view())
    }

    /// Runs `close` whenever a page takes this one's place. It is for what covers a page without being part of it.
    pub fn on_next_page(self, close: Callback<()>) {
        Effect::new(move |before: Option<()>| {
            self.shown.track();
            if before.is_some() {
                untrack(|| close.try_run(()));
            }
        });
    }

    pub fn route(self) -> Option<Route> {
        self.address.with(|address| Route::parse(address))
    }

    pub fn go(self, route: &Route) {
        self.ask_to_leave(Departure { address: route.to_string(), through_history: false });
    }

    /// Loads the current page anew, and drops its unsaved edits.
    pub fn reload(self) {
        self.leave(Departure { address: self.address(), through_history: true });
    }

    /// Gives the current page another address, such as after a filter has changed.
    pub fn readdress(self, route: &Route) {
        self.show_address(route.to_string());
    }

    /// Gives it another path and keeps its query, such as after a workflow's name has changed.
    pub fn rename(self, route: &Route) {
        let address = self.address();
        self.show_address(route.to_string() + address.find('?').map_or("", |start| &address[start..]));
    }

    pub(super) fn address(self) -> String {
        self.address.get_untracked()
    }

    pub(super) fn show_address(self, address: String) {
        self.address.set(address);
        let write = move || {
            // While the next page loads, the address bar may already be that page's.
            if !self.loading.get_untracked() {
                write_history(&self.address(), true);
            }
        };
        let now = js_sys::Date::now();
        let used_until = self.used_until.get_value().clamp(now - MOST_SAVED_MS, now) + MS_PER_CHANGE;
        if used_until > now {
            return self.pause.then(write);
        }
        self.used_until.set_value(used_until);
        write();
    }

    /// Holds departures back while `unsaved` is true. The page then calls `stay` or `proceed`.
    pub fn guard(self, unsaved: Signal<bool>) {
        self.unsaved.set_value(Some(unsaved));
    }

    pub fn is_held(self) -> bool {
        self.held.with(Option::is_some)
    }

    pub fn stay(self) {
        if let Some(departure) = self.held.try_update(Option::take).flatten() {
            self.turn_back(&departure);
        }
    }

    pub fn proceed(self) {
        if let Some(departure) = self.held.try_update(Option::take).flatten() {
            self.leave(departure);
        }
    }

    pub fn has_unsaved(self) -> bool {
        self.unsaved.get_value().and_then(|unsaved| unsaved.try_get_untracked()) == Some(true)
    }

    fn ask_to_leave(self, departure: Departure) {
        if self.has_unsaved() { self.held.set(Some(departure)) } else { self.leave(departure) }
    }

    fn turn_back(self, departure: &Departure) {
        if departure.through_history {
            write_history(&self.address(), false);
        }
    }

    fn leave(self, departure: Departure) {
        let turn = self.departures.get_value() + 1;
        self.departures.set_value(turn);
        self.loading.set(true);
        let discards_edits = self.has_unsaved();
        wasm_bindgen_futures::spawn_local(async move {
            let visit = self.fetch(departure.address.clone()).await;
            if self.departures.get_value() != turn {
                return;
            }
            self.loading.set(false);
            let Some(visit) = visit else { return self.turn_back(&departure) };
            // The page could still be edited while the next one loaded.
            if self.has_unsaved() && !discards_edits {
                let is_asking = self.held.read_untracked().is_some();
                return if is_asking { self.turn_back(&departure) } else { self.held.set(Some(departure)) };
            }
            write_history(&visit.address, departure.through_history || visit.address == self.address());
            document().set_title(&visit.title());
            self.session.update(visit.me);
            self.address.set(visit.address);
            self.page.set_value(visit.page);
            self.held.set(None);
            self.shown.set(turn);
            request_animation_frame(enter_page);
        });
    }

    /// Gives nothing when the open page had better stay: the sign-in has ended, or the server is away.
    async fn fetch(self, mut address: String) -> Option<Visit> {
        loop {
            match arrive(&self.session.client(), &address).await {
                Arrival::Redirect(Route::SignIn { .. }) => return None,
                Arrival::Redirect(route) => address = route.to_string(),
                Arrival::Show(visit) => match visit.page {
                    Page::Problem(error) if matches!(error.status, 0 | 401) => {
                        self.toasts.error(format::sentence(&error.detail));
                        return None;
                    }
                    _ => return Some(*visit),
                },
            }
        }
    }
}

/// Takes the keyboard and a screen reader to the new page, unless that has put the focus somewhere itself.
fn enter_page() {
    if let Some(main) = find("main:not(:focus-within)") {
        let _ = main.set_attribute("tabindex", "-1");
        focus(Some(main));
    }
}

fn write_history(address: &str, replace: bool) {
    let _ = window().history().and_then(|history| match replace {
        true => history.replace_state_with_url(&JsValue::NULL, "", Some(address)),
        false => history.push_state_with_url(&JsValue::NULL, "", Some(address)),
    });
}
