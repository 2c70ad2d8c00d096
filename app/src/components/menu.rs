use leptos::{ev, html, prelude::*};

use super::Icon;
use crate::{
    Route,
    browser::{closest, find_all, focus, on_window},
    routing::Navigator,
};

/// The height that a menu wants below its button before it opens upwards instead.
const ROOM: f64 = 300.0;
const TALLEST: f64 = 480.0;

/// A button that opens a list of `MenuItem`s and `MenuLink`s.
#[component]
pub fn Menu(
    icon: icondata_core::Icon,
    #[prop(into)] label: String,
    /// Words on the button, beside its icon.
    #[prop(optional)]
    text: Option<&'static str>,
    #[prop(default = "icon-button")] class: &'static str,
    children: ChildrenFn,
) -> impl IntoView {
    let button = NodeRef::<html::Button>::new();
    // The open list's place in the window. It is fixed there, so that no scrolling panel cuts it off.
    let place = RwSignal::new(None::<String>);
    let open = move |_| place.set(button.get_untracked().map(|button| place_by(&button)));
    let close = Callback::new(move |()| {
        place.set(None);
        focus(button.get_untracked().map(Into::into));
    });
    let list = move |place: String| {
        let children = children.clone();
        view! { <MenuList place close>{children()}</MenuList> }
    };
    view! {
        <button
            node_ref=button
            type="button"
            class=class
            aria-label=label.clone()
            title=label
            aria-haspopup="menu"
            aria-expanded=move || place.read().is_some().to_string()
            on:click=open
        >
            <Icon icon />
            {text}
        </button>
        {move || place.get().map(&list)}
    }
}

fn place_by(button: &web_sys::Element) -> String {
    let edges = button.get_bounding_client_rect();
    let (width, height) =
        document().document_element().map_or((0, 0), |root| (root.client_width(), root.client_height()));
    let (right, below) = (f64::from(width) - edges.right(), f64::from(height) - edges.bottom());
    let opens_rightwards = edges.right() < ROOM.max(f64::from(width) / 3.0);
    let across = if opens_rightwards { format!("left:{}px", edges.left()) } else { format!("right:{right}px") };
    let (place, room) = match below < ROOM && edges.top() > below {
        true => (format!("bottom:{}px", below + edges.height() + 4.0), edges.top()),
        false => (format!("top:{}px", edges.bottom() + 4.0), below),
    };
    format!("{across};{place};max-height:{}px", TALLEST.min(room - 12.0))
}

#[component]
fn MenuList(place: String, close: Callback<()>, children: Children) -> impl IntoView {
    let list = NodeRef::<html::Div>::new();
    Effect::new(move || {
        let Some(list) = list.get() else { return };
        // A menu may hold nothing but items, so one with a search box has its own inside.
        if list.query_selector("[role=menu]").is_ok_and(|inner| inner.is_some()) {
            let _ = list.remove_attribute("role");
        }
        focus(stops().into_iter().next());
    });
    on_window(ev::resize, move |_| close.run(()));
    expect_context::<Navigator>().on_next_page(close);

    let on_key = move |event: ev::KeyboardEvent| {
        match event.key().as_str() {
            "Escape" | "Tab" => close.run(()),
            "ArrowDown" => focus(after_focused(stops())),
            "ArrowUp" => focus(after_focused(stops().into_iter().rev().collect())),
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    };
    let on_click = move |event: ev::MouseEvent| {
        if closest(&event, "[role=menuitem]").is_some() {
            close_after_click(close);
        }
    };
    view! {
        <div class="menu-backdrop" on:click=move |_| close.run(())></div>
        <div node_ref=list class="menu" role="menu" style=place on:keydown=on_key on:click:capture=on_click>
            {children()}
        </div>
    }
}

/// Closes after the click has reached its item, which may have put the focus somewhere better.
fn close_after_click(close: Callback<()>) {
    request_animation_frame(move || {
        let elsewhere = document().active_element().filter(|focused| !focused.matches("body, .menu *").unwrap_or(true));
        close.try_run(());
        focus(elsewhere);
    });
}

fn stops() -> Vec<web_sys::Element> {
    find_all(".menu :is(input:not([type=file]), [role=menuitem]:not(:disabled), [tabindex])")
}

fn after_focused(stops: Vec<web_sys::Element>) -> Option<web_sys::Element> {
    let focused = document().active_element();
    let next = stops.iter().position(|stop| Some(stop) == focused.as_ref()).map_or(0, |place| place + 1);
    stops.get(next).or(stops.first()).cloned()
}

#[component]
pub fn MenuItem(
    #[prop(optional)] icon: Option<icondata_core::Icon>,
    #[prop(into)] label: String,
    #[prop(optional, into)] note: String,
    #[prop(into)] on_click: Callback<()>,
    #[prop(optional)] danger: bool,
) -> impl IntoView {
    view! {
        <button type="button" role="menuitem" class:danger=danger on:click=move |_| on_click.run(())>
            {icon.map(|icon| view! { <Icon icon /> })}
            <span class="truncate">{label}</span>
            <span class="menu-note">{note}</span>
        </button>
    }
}

#[component]
pub fn MenuLink(icon: icondata_core::Icon, label: &'static str, to: Route) -> impl IntoView {
    view! { <a role="menuitem" href=to.to_string()><Icon icon />{label}</a> }
}
