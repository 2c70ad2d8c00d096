//! One item's automations, on that item's own page.

use icondata_lu::{LuPlus, LuZap};
use jobgrid_model::{
    Role,
    api::{ANY_ITEM, Automation, AutomationFilter, List, Paging, Service},
};
use leptos::prelude::*;

use super::{dialog::AutomationDialog, parts};
use crate::{
    Route,
    browser::Reload,
    components::{Dialog, Icon, IconButton, rows, select},
    shell::Session,
};

const SHOWN: u32 = 10;

/// One item's automations, and ready sentences for more.
#[component]
pub fn AutomationsPanel(service: Service, item: String) -> impl IntoView {
    let content = move || view! { <section class="finding" aria-label="Automations"><h3>"Automations"</h3>{panel(service, item)}</section> };
    expect_context::<Session>().is(Role::Admin).then(|| content().into_any())
}

/// Opens that panel in a dialog, for an item that is a row of a list.
#[component]
pub fn AutomationsButton(service: Service, item: String) -> impl IntoView {
    let is_open = RwSignal::new(false);
    let dialog = move || {
        let item = item.clone();
        view! { <Dialog title="Automations" class="automations" on_close=move || is_open.set(false)>{panel(service, item)}</Dialog> }
    };
    expect_context::<Session>().is(Role::Admin).then(|| {
        view! {
            <IconButton icon=LuZap label="Automations" on_click=move || is_open.set(true) />
            {move || is_open.get().then(&dialog)}
        }
        .into_any()
    })
}

fn panel(service: Service, item: String) -> AnyView {
    let subject = match service {
        _ if item == ANY_ITEM => format!("When any {service}"),
        // These go by numbers, which say nothing.
        Service::Alert | Service::Automation => format!("When this {service}"),
        _ => format!("When '{item}'"),
    };
    let filter = AutomationFilter {
        search: None,
        service: Some(service),
        item: Some(item.clone()).filter(|item| item != ANY_ITEM),
    };
    let (all, filter) = (Route::Automations(filter.clone()).to_string(), StoredValue::new(filter));
    let existing = RwSignal::new(List { items: Vec::new(), next: None });
    let reload = Reload::new(move |client| async move {
        client
            .automations(&filter.get_value(), &Paging { limit: Some(SHOWN), after: None })
            .await
            .map(|list| existing.set(list))
    });
    Effect::new(move || reload.request());
    let line = |automation: Automation| {
        view! {
            <li class="automation-line">
                {parts::icon(&automation)}
                <a href=Route::Automation(automation.id.unwrap_or_default()).to_string()>{parts::sentence(&automation, true)}</a>
                {parts::badges(&automation)}
            </li>
        }
    };

    let actions = service.actions();
    let (action, draft) = (RwSignal::new(actions[0].0.to_owned()), RwSignal::new(None));
    let offer = move |offer: Automation| {
        // The start of the sentence stands above the list.
        let ending =
            Automation { template: offer.template.rsplit(", ").next().unwrap_or_default().to_owned(), ..offer.clone() };
        view! {
            <button type="button" class="automation-line" on:click=move |_| draft.set(Some(offer.clone()))>
                {parts::icon(&ending)} {parts::sentence(&ending, false)} <Icon icon=LuPlus />
            </button>
        }
        .into_any()
    };
    let offers = move || {
        let action = action.get();
        Automation::offers(service, &item)
            .into_iter()
            .filter(|it| it.conditions[0].action == action)
            .map(offer)
            .collect_view()
    };
    view! {
        <ul class="finding-list">{rows(Signal::derive(move || existing.get().items), line)}</ul>
        <a class="link" href=all hidden=move || existing.read().next.is_none()>"Show all"</a>
        <div class="offers">
            <div class="actions">
                <span class="truncate">{subject}</span>
                {select("Event", action.into(), actions.into_iter().map(|(action, phrase)| (action.to_owned(), phrase)))}
            </div>
            <div class="offer-list">{offers}</div>
        </div>
        <AutomationDialog draft on_saved=Callback::new(move |_| reload.request()) />
    }
    .into_any()
}
