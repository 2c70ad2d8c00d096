//! One automation, with its deliveries.

use icondata_lu::{LuFlaskConical, LuPause, LuPencil, LuPlay, LuTrash2};
use jobgrid_model::api::{
    Automation, AutomationDelivery, AutomationOutcome, AutomationTest, HeardSubject, Hearing, List,
};
use leptos::prelude::*;

use super::{deliveries, dialog::AutomationDialog, parts};
use crate::{
    Route,
    browser::Task,
    components::{Icon, IconButton, Time},
    format,
    routing::Navigator,
    shell::{Questions, Toasts},
};

pub fn page(automation: Automation, first: List<AutomationDelivery>) -> AnyView {
    let (navigator, questions, toasts) =
        (expect_context::<Navigator>(), expect_context::<Questions>(), expect_context::<Toasts>());
    let (id, is_managed, task) = (automation.id.unwrap_or_default(), automation.managed, Task::new());
    let (automation, draft) = (RwSignal::new(automation), RwSignal::new(None));
    let (history, reload) = deliveries::history(id, first);

    let test = move |_| {
        task.run(async move |client| {
            let consequence = "It acts for real, on a made-up event with the data of the last real one.";
            if questions.confirm("Test this automation?".into(), consequence, "Test").await {
                let delivery = client.test_automation(id, &AutomationTest::default()).await?;
                let result = delivery
                    .attempts
                    .last()
                    .map_or("The test is queued.".into(), |attempt| format::sentence(&attempt.result));
                if delivery.outcome == AutomationOutcome::Failed {
                    toasts.error(result)
                } else {
                    toasts.success(result)
                }
                reload.request();
            }
            Ok(())
        })
    };
    let toggle = move |_| {
        let enabled = !automation.read().enabled;
        task.run(async move |client| client.enable_automation(id, enabled).await.map(|saved| automation.set(saved)))
    };
    let delete = move || {
        task.run(async move |client| {
            if questions.confirm("Delete this automation?".into(), "Its deliveries go with it.", "Delete").await {
                client.delete_automation(id).await?;
                navigator.go(&Route::Automations(Default::default()));
            }
            Ok(())
        })
    };
    let heading = move || {
        let automation = automation.get();
        let origin = automation
            .starts()
            .map(|name| view! { <a href=Route::Designer(name.into()).to_string()>{format!("Open {name}")}</a> });
        view! {
            {parts::icon(&automation)}
            <div>
                <h1>{parts::sentence(&automation, true)}</h1>
                <div class="actions">
                    {parts::badges(&automation)}
                    <p class="facts">
                        <span>{format!("Acts as {}", automation.owner)}</span>
                        <span>"Saved "<Time at=automation.updated_at.unwrap_or_default() /></span>
                        {origin}
                    </p>
                </div>
                {automation.subjects.iter().map(hearing).collect::<Vec<_>>()}
            </div>
        }
        .into_any()
    };
    let toggle_label = move || {
        let (icon, label) = if automation.read().enabled { (LuPause, "Pause") } else { (LuPlay, "Resume") };
        (view! { <Icon icon /> }, label).into_any()
    };
    view! {
        <main class="page">
            <div class="automation-header">
                {heading}
                <div class="actions apart-left">
                    <button class="button" class:busy=task.busy on:click=test><Icon icon=LuFlaskConical />"Test"</button>
                    <button class="button" on:click=toggle>{toggle_label}</button>
                    {(!is_managed).then(|| view! {
                        <button class="button primary" on:click=move |_| draft.set(Some(automation.get()))><Icon icon=LuPencil />"Edit"</button>
                        <IconButton icon=LuTrash2 label="Delete" on_click=delete />
                    })}
                </div>
            </div>
            <h2>"Deliveries"</h2>
            {history}
            <AutomationDialog draft on_saved=Callback::new(move |saved| automation.set(saved)) />
        </main>
    }
    .into_any()
}

fn hearing(heard: &HeardSubject) -> AnyView {
    let how = match heard.hearing {
        Hearing::NotYet => "is not heard yet. Check the NATS server under Admin, Channels.",
        Hearing::Live => "is heard without a JetStream stream, so messages that come while Jobgrid is down are missed.",
        Hearing::Stream => "is read from a JetStream stream, which keeps the messages that come while Jobgrid is down.",
        Hearing::Waiting => "has its messages waiting in a stream, since JetStream doesn't answer.",
    };
    view! { <p class="quiet">{format!("'{}' {how}", heard.subject)}</p> }.into_any()
}
