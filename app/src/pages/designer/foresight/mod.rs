//! What the draft will do.

mod marks;

use icondata_lu::{LuGitCompare, LuTriangleAlert};
use jobgrid_model::{
    Role, Status,
    api::{AskForReview, Foresight, ForesightQuery},
};
use leptos::prelude::*;
pub use marks::ForesightMarks;

use super::{draft::Draft, editor::Editor};
use crate::{
    Route,
    browser::{Debounce, Reload},
    components::{Dialog, Icon, remount},
    format,
    pages::versions::{forecast_details, forecast_line, warning_list},
    routing::Navigator,
    shell::{Session, Toasts},
};

/// What the server last said of the workflow on screen. It names steps by ID, so it may lag behind an edit.
#[derive(Clone, Copy)]
struct Foreseen(Memo<Option<Foresight>>);

/// Called once, before the page is drawn: provides what the components here read.
pub fn provide(editor: Editor, draft: Draft) {
    let answer = RwSignal::new(None);
    provide_context(Foreseen(Memo::new(move |_| answer.get())));
    let session = expect_context::<Session>();
    if !session.is(Role::Author) {
        return;
    }
    let id = Memo::new(move |_| draft.saved.read().as_ref().map(|saved| saved.id));
    let ask = Reload::new(move |client| async move {
        let query = ForesightQuery { definition: editor.workflow.get_untracked(), id: id.get_untracked() };
        // The check for problems is sent alongside, and says what keeps both from being answered.
        answer.set(if query.definition.steps.is_empty() { None } else { client.foresight(&query).await.ok() });
        Ok(())
    });
    let (typing, is_signed_in) = (Debounce::new(), Memo::new(move |_| session.is_signed_in()));
    Effect::new(move || {
        editor.workflow.track();
        if is_signed_in.get() {
            typing.then(move || ask.request());
        }
    });
}

/// An admin reviews the draft; others ask for that.
#[component]
pub fn ReviewButton(editor: Editor, draft: Draft) -> impl IntoView {
    let (navigator, toasts) = (expect_context::<Navigator>(), expect_context::<Toasts>());
    let is_admin = expect_context::<Session>().is(Role::Admin);
    let review = move |_| {
        draft.task.run(async move |client| {
            let (name, revision) = draft.store(&client).await?;
            if is_admin {
                navigator.go(&Route::Review(name));
            } else {
                client.ask_for_review(&name, &AskForReview { revision }).await?;
                toasts.success("The admins have been asked to review this draft");
            }
            Ok(())
        });
    };
    let (label, title) = match is_admin {
        true => ("Review", "Save, and see what publishing would change"),
        false => ("Ask for review", "Save, and ask the admins to publish it"),
    };
    editor.may_edit.then(
        || view! { <button class="button" title=title on:click=review><Icon icon=LuGitCompare />{label}</button> },
    )
}

/// In the status bar: warnings, and the forecast. Each opens its details.
#[component]
pub fn ForesightBar(editor: Editor, draft: Draft) -> impl IntoView {
    const WARNINGS: &str = "Warnings";
    const FORECAST: &str = "Forecast";
    let Foreseen(foresight) = expect_context();
    let open = RwSignal::new(None);
    let on_pick = Callback::new(move |id: String| {
        open.set(None);
        editor.selected.set(editor.workflow.read_untracked().position_of(&id));
    });
    let dialog = move |title: &'static str| {
        let details = foresight.get_untracked().map(|foresight| match title {
            FORECAST => forecast_details(foresight),
            _ => {
                let warnings = foresight.warnings.into_iter().map(|warning| (Some(warning.step), warning.message));
                let about =
                    "They come from the steps' tables and the last crawl, and don't keep the workflow from running.";
                let list = warning_list(Status::PartialSuccess, warnings.collect(), on_pick);
                view! { <p class="quiet">{about}</p>{list} }.into_any()
            }
        });
        view! { <Dialog title on_close=move || open.set(None)>{details}</Dialog> }
    };
    let warnings = Memo::new(move |_| foresight.read().as_ref().map_or(0, |it| it.warnings.len() as u64));
    let is_published = move || draft.saved.read().as_ref().is_some_and(|saved| saved.version.is_some());
    view! {
        <button class="warnings status" data-status="partial_success" hidden=move || warnings.get() == 0 on:click=move |_| open.set(Some(WARNINGS))>
            <Icon icon=LuTriangleAlert />
            {move || format::counted(warnings.get(), "warning")}
        </button>
        <button class="forecast" title="Show the forecast" hidden=move || !is_published() || foresight.read().is_none() on:click=move |_| open.set(Some(FORECAST))>
            {move || foresight.read().as_ref().map(forecast_line)}
        </button>
        {remount(move || open.get(), dialog)}
    }
}
