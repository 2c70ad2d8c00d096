//! What happens only in the browser: requests, timers and the stream of updates. The server never reaches this code,
//! since it runs no effects and no event handlers.

mod clock;
mod fetch;
mod live;
mod tasks;

pub use clock::{Clock, local_offset};
pub use fetch::Fetch;
use leptos::{ev::EventDescriptor, prelude::*};
pub use live::Live;
pub use tasks::{Debounce, Reload, Task, sleep};
use wasm_bindgen::JsCast;

/// Listens on the window for as long as the calling component lives.
pub fn on_window<E>(event: E, handler: impl Fn(E::EventType) + 'static)
where
    E: EventDescriptor + 'static,
    E::EventType: JsCast,
{
    if cfg!(target_family = "wasm") {
        let listener = window_event_listener(event, handler);
        on_cleanup(move || listener.remove());
    }
}

/// The event's target, or its nearest ancestor, that matches `selector`.
pub fn closest(event: &web_sys::Event, selector: &str) -> Option<web_sys::Element> {
    event.target()?.dyn_into::<web_sys::Element>().ok()?.closest(selector).ok()?
}

pub fn focus(element: Option<web_sys::Element>) {
    if let Some(element) = element.and_then(|element| element.dyn_into::<web_sys::HtmlElement>().ok()) {
        let _ = element.focus();
    }
}
