//! What the server has of the workflow on screen: saving, publishing, and what stands in their way.

use jobgrid_client::{Client, Result};
use jobgrid_model::{
    Workflow,
    api::{ApiError, Execute, Publish, SaveDraft, StartRun, WorkflowDetail},
};
use leptos::prelude::*;

use super::{editor::Editor, sameness::is_same};
use crate::{
    Route,
    browser::{Task, find, focus},
    components::{Dialog, Show},
    format,
    routing::Navigator,
    shell::Toasts,
};

#[derive(Clone, Copy)]
pub struct Draft {
    /// The last state that the server confirmed; `None` before the first save.
    pub saved: RwSignal<Option<WorkflowDetail>>,
    pub has_changes: Memo<bool>,
    pub task: Task,
    /// What someone else has saved meanwhile.
    pub theirs: RwSignal<Option<WorkflowDetail>>,
    /// Whether the choice between that and what is on screen is open.
    pub is_choosing: RwSignal<bool>,
    editor: Editor,
    navigator: Navigator,
    toasts: Toasts,
}

impl Draft {
    pub fn new(editor: Editor, saved: Option<WorkflowDetail>) -> Self {
        let saved = RwSignal::new(saved);
        let has_changes = Memo::new(move |_| match saved.read().as_ref() {
            Some(saved) => !is_same(&saved.definition, &editor.workflow.read()),
            None => Workflow::new("") != *editor.workflow.read(),
        });
        let (navigator, toasts) = (expect_context::<Navigator>(), expect_context());
        navigator.guard(has_changes.into());
        let (theirs, is_choosing) = (RwSignal::new(None), RwSignal::new(false));
        Self { saved, has_changes, task: Task::new(), theirs, is_choosing, editor, navigator, toasts }
    }

    /// The name that the server knows it by.
    pub fn saved_name(self) -> Option<String> {
        self.saved.with_untracked(|saved| saved.as_ref().map(|saved| saved.definition.name.clone()))
    }

    /// The same, for someone who may see its runs.
    pub fn name_with_runs(self) -> Option<String> {
        self.saved_name().filter(|_| self.saved.read_untracked().as_ref().is_some_and(|saved| saved.may.see_runs))
    }

    pub fn save(self) {
        self.task.run(async move |client| self.store(&client).await.map(|_| self.toasts.success("Saved")));
    }

    /// A step's ID takes effect when its field is left, which a shortcut doesn't do.
    pub fn save_with_focused_field(self) {
        if let Some((field, change)) =
            find(".side-panel input:not([type]):focus").zip(web_sys::Event::new("change").ok())
        {
            let _ = field.dispatch_event(&change);
        }
        self.save();
    }

    /// Makes this the draft, knowing what someone else has saved.
    pub fn settle_on(self, chosen: Workflow) {
        self.is_choosing.set(false);
        if let Some(theirs) = self.theirs.try_update(Option::take).flatten() {
            self.readdress(&theirs.definition.name);
            self.saved.set(Some(theirs));
        }
        self.editor.replace(chosen);
        if self.has_changes.get_untracked() {
            self.save();
        }
    }

    fn readdress(self, name: &str) {
        self.navigator.rename(&Route::Designer(name.to_owned()));
        document().set_title(&crate::Visit::window_title(name));
    }

    pub fn publish(self) {
        self.task.run(async move |client| {
            let (name, revision) = self.store(&client).await?;
            let published = self.explained(&client, client.publish(&name, &Publish { revision }).await).await?;
            self.toasts.success(format!("Published as version {}", published.version.unwrap_or(1)));
            if let Some(saved) = self.saved.write().as_mut() {
                *saved = WorkflowDetail { definition: saved.definition.clone(), ..published };
            }
            Ok(())
        });
    }

    /// Saves, publishes and runs it, and opens the run.
    pub async fn execute(self, client: &Client, inputs: StartRun) -> Result<()> {
        let (name, revision) = self.store(client).await?;
        let run = self.explained(client, client.execute(&name, &Execute { revision, inputs }).await).await?;
        self.navigator.go(&Route::run(run.id));
        Ok(())
    }

    /// Saves what has changed, and gives the name and the revision of what is on screen.
    pub async fn store(self, client: &Client) -> Result<(String, i64)> {
        super::code::caught_up().await?;
        let name = self.editor.workflow.read_untracked().name.trim().to_owned();
        if name.is_empty() {
            focus(find(".workflow-name input"));
            return Err(refusal("Give the workflow a name first.".into()));
        }
        if self.editor.workflow.read_untracked().name != name {
            self.editor.arrange(|workflow| workflow.name.clone_from(&name));
        }
        let definition = self.editor.workflow.get_untracked();
        let stored = match self.saved.get_untracked() {
            Some(saved) if is_same(&saved.definition, &definition) => return Ok((name, saved.revision)),
            Some(saved) => {
                let draft =
                    SaveDraft { definition: definition.clone(), revision: Some(saved.revision), id: Some(saved.id) };
                self.explained(client, client.save_draft(&saved.definition.name, &draft).await).await?
            }
            None => client.create_workflow(&definition).await?,
        };
        let revision = stored.revision;
        self.saved.set(Some(WorkflowDetail { definition, ..stored }));
        self.theirs.set(None);
        self.readdress(&name);
        Ok((name, revision))
    }

    /// Shows the cause of a refusal on the page: the workflow's problems, or the draft that someone else has saved.
    async fn explained<T>(self, client: &Client, result: Result<T>) -> Result<T> {
        let Err(error) = result else { return result };
        if let Some(first) = error.problems.first() {
            self.editor.selected.set(first.step);
            let problems = format::counted(error.problems.len() as u64, "problem");
            self.editor.problems.set(Some(error.problems));
            return Err(refusal(format!("The workflow has {problems} to fix first.")));
        }
        let Some(ours) = self.saved.get_untracked().filter(|_| matches!(error.status, 404 | 409)) else {
            return Err(error);
        };
        // By its ID, since it may have been renamed.
        let Some(listed) = client.all_workflows().await?.into_iter().find(|listed| listed.id == ours.id) else {
            self.saved.set(None);
            self.theirs.set(None);
            return Err(refusal(
                "Someone has deleted this workflow. Save again to make it anew from your copy.".into(),
            ));
        };
        let mut theirs = client.workflow(&listed.name).await?;
        if theirs.revision == ours.revision && listed.name == ours.definition.name {
            return Err(error);
        }
        let by = theirs.updated_by.clone();
        theirs.definition.place_steps();
        self.theirs.set(Some(theirs));
        self.is_choosing.set(true);
        Err(refusal(format!("Not done, since `{by}` has saved this workflow too.")))
    }
}

pub fn refusal(detail: String) -> ApiError {
    ApiError { status: 422, title: "Not done".into(), detail, problems: Vec::new() }
}

#[component]
pub fn LeaveDialog(draft: Draft) -> impl IntoView {
    let navigator = draft.navigator;
    let save_and_leave = move |_| {
        draft.task.run(async move |client| {
            draft.store(&client).await.map(|_| navigator.proceed()).inspect_err(|_| navigator.stay())
        });
    };
    view! {
        <Show when=move || navigator.is_held()>
            <Dialog title="Save your changes?" on_close=move || navigator.stay()>
                <p class="quiet">"Your edits are lost if you leave without saving them."</p>
                <div class="dialog-actions">
                    <button class="button apart" on:click=move |_| navigator.proceed()>"Discard"</button>
                    <button class="button" on:click=move |_| navigator.stay()>"Keep editing"</button>
                    <button class="button primary" class:busy=draft.task.busy autofocus on:click=save_and_leave>
                        "Save"
                    </button>
                </div>
            </Dialog>
        </Show>
    }
}
