//! Asks before something is destroyed.

use futures::channel::oneshot;
use jobgrid_client::{Client, Result};
use leptos::prelude::*;

use crate::{
    browser::{Reload, Task},
    components::Dialog,
    routing::Navigator,
};

#[derive(Clone)]
struct Question {
    title: String,
    consequence: String,
    action: &'static str,
}

#[derive(Clone, Copy)]
pub struct Questions {
    open: RwSignal<Option<Question>>,
    reply: StoredValue<Option<oneshot::Sender<bool>>>,
}

impl Questions {
    pub fn provide() -> Self {
        let questions = Self { open: RwSignal::new(None), reply: StoredValue::new(None) };
        provide_context(questions);
        questions
    }

    /// Whether the person chose `action`.
    pub async fn confirm(self, title: String, consequence: impl Into<String>, action: &'static str) -> bool {
        let (reply, replied) = oneshot::channel();
        self.reply.set_value(Some(reply));
        self.open.set(Some(Question { title, consequence: consequence.into(), action }));
        replied.await.unwrap_or(false)
    }

    /// Asks, deletes the thing of that name, and reloads the list that held it.
    pub fn delete(
        self,
        task: Task,
        name: String,
        consequence: &'static str,
        list: Reload,
        delete: impl AsyncFnOnce(&Client, &str) -> Result<()> + 'static,
    ) {
        task.run(async move |client| {
            if self.confirm(format!("Delete {name}?"), consequence, "Delete").await {
                delete(&client, &name).await?;
                list.request();
            }
            Ok(())
        });
    }

    fn answer(self, yes: bool) {
        self.open.set(None);
        if let Some(reply) = self.reply.try_update_value(Option::take).flatten() {
            let _ = reply.send(yes);
        }
    }

    pub fn view(self) -> impl IntoView {
        expect_context::<Navigator>().on_next_page(Callback::new(move |()| self.answer(false)));
        let dialog = move |question: Question| {
            view! {
                <Dialog title=question.title on_close=move || self.answer(false)>
                    <p class="quiet">{question.consequence}</p>
                    <div class="dialog-actions">
                        <button class="button" autofocus on:click=move |_| self.answer(false)>"Go back"</button>
                        <button class="button danger" on:click=move |_| self.answer(true)>{question.action}</button>
                    </div>
                </Dialog>
            }
        };
        move || self.open.get().map(dialog)
    }
}
