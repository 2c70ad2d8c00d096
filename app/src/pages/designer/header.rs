//! The workflow's name and state, and what can be done with it as a whole.

use icondata_lu::*;
use jobgrid_model::{Role, api::HistoryFilter};
use leptos::prelude::*;

use super::{
    draft::Draft,
    editor::{Editor, setting},
    execute::ExecuteButton,
    notifications::NotificationsDialog,
};
use crate::{
    Route,
    components::{Icon, Menu, MenuItem, MenuLink, Show, TextInput},
    format,
    pages::workflows::PublishState,
    routing::address,
    shell::Session,
};

const NAME_PLACEHOLDER: &str = "Name this workflow";

#[component]
pub fn DesignerHeader(editor: Editor, draft: Draft) -> impl IntoView {
    let is_admin = expect_context::<Session>().is(Role::Admin);
    let name = setting!(editor.name);
    let shown_name = move || Some(name.get()).filter(|name| !name.is_empty()).unwrap_or(NAME_PLACEHOLDER.into());
    let title = match editor.may_edit {
        // The hidden copy of the name gives the input its width.
        true => view! {
            <span class="workflow-name" data-text=shown_name>
                <TextInput value=name label="Workflow name" placeholder=NAME_PLACEHOLDER />
            </span>
        }
        .into_any(),
        false => view! { <h1 class="truncate">{name.peek()}</h1> }.into_any(),
    };
    let shape = move || editor.layout.with(|layout| (layout.extent.columns > 0).then(|| layout.shape.to_string()));
    let published = Memo::new(move |_| draft.saved.read().as_ref().map(|it| (it.version, it.unpublished_changes)));
    let state = move || match draft.has_changes.get() {
        true => view! { <span class="badge warning">"Unsaved changes"</span> }.into_any(),
        false => published.get().map(|(version, changed)| view! { <PublishState version changed /> }).into_any(),
    };
    let is_published = move || !draft.has_changes.get() && matches!(published.get(), Some((Some(_), false)));
    let experts = Memo::new(move |_| match editor.workflow.read().experts.len() {
        0 => "Experts".to_owned(),
        experts => format::counted(experts as u64, "expert"),
    });
    let saved_name = Memo::new(move |_| {
        draft.saved.read().as_ref().filter(|saved| saved.may.edit).map(|saved| saved.definition.name.clone())
    });
    let notifications = address::switch("experts");
    let link = |(icon, label, to)| view! { <MenuLink icon label to /> };

    view! {
        <div class="workspace-header">
            <a class="crumb" href=Route::workflows().to_string()>"Workflows"</a>
            {title}
            {move || shape().map(|shape| view! { <span class="badge shape" title="Shape">{shape}</span> })}
            {state}
            <crate::pages::versions::StageSwitch name=saved_name is_production=false />
            <div class="actions">
                <super::staging::TestButton editor draft />
                <super::foresight::ReviewButton editor draft />
                <button class="button experts" title="Experts and notifications" on:click=move |_| notifications.set(true)>
                    <Icon icon=LuUsers />
                    <span>{experts}</span>
                </button>
                {editor.may_edit.then(|| view! {
                    <button class="button save" class:primary=!is_admin title="Save (Ctrl+S)" on:click=move |_| draft.save()>
                        "Save"
                    </button>
                })}
                {is_admin.then(|| view! {
                    <button class="button" disabled=is_published on:click=move |_| draft.publish()>"Publish"</button>
                    <ExecuteButton editor draft />
                })}
                <Menu icon=LuGrip label="Workflow menu" class="button square">
                    <MenuLink icon=LuFilePlus label="New Job Workflow" to=Route::NewWorkflow />
                    {draft.name_with_runs().map(pages).into_iter().flatten().map(link).collect_view()}
                    <MenuItem icon=LuBell label="Notifications" on_click=move || notifications.set(true) />
                    <super::code::FileMenuItems editor draft />
                </Menu>
            </div>
        </div>
        <Show when=move || notifications.get()>
            <NotificationsDialog editor draft on_close=move || notifications.set(false) />
        </Show>
    }
}

/// The other pages of the workflow with this name.
pub fn pages(name: String) -> [(icondata_core::Icon, &'static str, Route); 5] {
    [
        (LuTable, "Executions", Route::executions(Some(name.clone()))),
        (LuHistory, "History", Route::History(name.clone(), HistoryFilter::default())),
        (LuChartLine, "Trends", Route::Trends(name.clone())),
        (LuCalendarClock, "Ticks", Route::Ticks(name.clone(), Default::default())),
        (LuLayers, "Versions", Route::Versions(name)),
    ]
}
