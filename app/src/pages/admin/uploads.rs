//! The data files that a connection of uploads holds.

use icondata_lu::{LuFileSpreadsheet, LuTrash2};
use jobgrid_model::{Status, api::UploadedFile, limits};
use leptos::prelude::*;

use crate::{
    browser::{Reload, Task},
    components::{Callout, ChosenFile, Dialog, Field, FileDrop, Icon, IconButton, Prose, TextInput, Time, rows},
    format,
    shell::Questions,
};

const EXTENSIONS: &str = ".csv,.tsv,.txt,.json,.jsonl,.ndjson,.xlsx,.xlsm,.xls,.ods";

/// With no `connection`, the first upload makes one.
#[component]
pub fn UploadsDialog(connection: Option<String>, connections: Reload, on_close: Callback<()>) -> impl IntoView {
    let (questions, task) = (expect_context::<Questions>(), Task::silent());
    let title = connection.as_ref().map_or("Upload data files".to_owned(), |name| format!("Files of {name}"));
    let is_new = connection.is_none();
    let exists = RwSignal::new(!is_new);
    let typed = RwSignal::new(connection.unwrap_or_else(|| "uploads".to_owned()));
    let name = move || typed.get_untracked().trim().to_owned();
    let files = RwSignal::new(Vec::new());
    let reload = Reload::new(move |client| async move { client.uploaded_files(&name()).await.map(|it| files.set(it)) });
    Effect::new(move || {
        if exists.get() {
            reload.request();
        }
    });

    let sending = RwSignal::new(String::new());
    let on_files = Callback::new(move |chosen: Vec<ChosenFile>| {
        let connection = name();
        if connection.is_empty() {
            return task.error.set(Some("Name the connection first.".into()));
        }
        task.run(async move |client| {
            // The name that was typed may be that of a connection with files already.
            let is_there = client.connections().await?.iter().any(|it| it.name == connection);
            let present = if is_there { client.uploaded_files(&connection).await? } else { Vec::new() };
            for file in chosen {
                let (question, loss) = (format!("Replace {}?", file.name), "The file that is there now is lost.");
                if present.iter().any(|it| it.name == file.name) && !questions.confirm(question, loss, "Replace").await
                {
                    continue;
                }
                sending.set(file.name.clone());
                client.upload_file(&connection, &file.name, file.read(limits::UPLOAD_BYTES).await?).await?;
                exists.set(true);
                reload.request();
                connections.request();
            }
            Ok(())
        });
    });
    let hint = Signal::derive(move || match task.busy.get() {
        true => format!("Uploading {}…", sending.get()),
        false => "CSV, TSV, JSON, JSON Lines or Excel. Each becomes a table.".to_owned(),
    });
    let row = move |UploadedFile { name: file, bytes, updated_at }| {
        let (label, text) = (format!("Delete {file}"), file.clone());
        let delete = move || {
            let consequence = "The file is gone for good, and steps that read its table will fail.";
            questions.delete(task, file.clone(), consequence, reload, async move |client, file| {
                client.delete_file(&name(), file).await
            });
        };
        view! {
            <li class="finding-row">
                <span class="job-icon teal"><Icon icon=LuFileSpreadsheet /></span>
                <div class="finding-text">
                    <span class="lead truncate">{text}</span>
                    <p class="facts"><span>{format::bytes(bytes)}</span><span><Time at=updated_at /></span></p>
                </div>
                <IconButton icon=LuTrash2 label on_click=delete />
            </li>
        }
    };
    let failure = |text: String| view! { <Callout status=Status::Error><Prose text /></Callout> };
    view! {
        <Dialog title on_close>
            <fieldset class="fields" hidden=!is_new disabled=move || exists.get()>
                <Field label="Connection" help="Steps find the files under this name.">
                    <TextInput value=typed required=true />
                </Field>
            </fieldset>
            <FileDrop
                label="Choose files, or drop them here"
                hint
                accept=EXTENSIONS
                multiple=true
                disabled=task.busy
                on_files
            />
            {move || task.error.get().map(failure)}
            <ul class="finding-list" aria-label="Files">{rows(files.into(), row)}</ul>
            <div class="dialog-actions"><button class="button" on:click=move |_| on_close.run(())>"Done"</button></div>
        </Dialog>
    }
}
