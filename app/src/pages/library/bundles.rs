use icondata_lu::{LuPackage, LuTrash2, LuUpload};
use jobgrid_client::Client;
use jobgrid_model::{
    Role,
    api::{Bundle, Service},
    limits,
};
use leptos::prelude::*;

use crate::{
    browser::{Reload, Task},
    components::{
        ChosenFile, Collection, EmptyState, Field, FileDrop, FormDialog, Icon, IconButton, PageHeader, Show, Table,
        TextInput, Time, rows,
    },
    format,
    pages::automations::AutomationsButton,
    shell::{Questions, Session, Toasts},
};

pub(super) const TITLE: &str = "Code bundles";

pub(super) fn view(first: Vec<Bundle>) -> AnyView {
    let (questions, deleting) = (expect_context::<Questions>(), Task::new());
    let is_admin = expect_context::<Session>().is(Role::Admin);
    let Collection { items, reload } = Collection::new(first, Client::bundles);
    // The name in the open dialog, which is empty for a new bundle.
    let uploading = RwSignal::new(None::<String>);
    let row = move |bundle: Bundle| {
        let name = StoredValue::new(bundle.name.clone());
        let delete = move || {
            let consequence = "Published workflows keep its contents. Drafts that use it can't be published.";
            questions.delete(deleting, name.get_value(), consequence, reload, Client::delete_bundle);
        };
        view! {
            <tr>
                <th scope="row" class="fills"><span class="truncate">{bundle.name}</span></th>
                <td class="number">{format::grouped(bundle.files)}</td>
                <td class="number">{format::bytes(bundle.bytes)}</td>
                <td class="quiet">{bundle.updated_by}</td>
                <td class="quiet"><Time at=bundle.updated_at /></td>
                <td class="row-actions">
                    {is_admin.then(|| view! {
                        <button class="button small" on:click=move |_| uploading.set(Some(name.get_value()))>
                            "Replace"
                        </button>
                        <AutomationsButton service=Service::Bundle item=name.get_value() />
                        <IconButton icon=LuTrash2 label="Delete" on_click=delete />
                    })}
                </td>
            </tr>
        }
    };
    let empty = || {
        let text = "An admin uploads a zip of scripts here, and an Advanced Job can start in a fresh copy of it.";
        view! { <EmptyState icon=LuPackage title="No code bundles yet" text /> }
    };
    let on_close = Callback::new(move |()| uploading.set(None));
    view! {
        <PageHeader
            title=TITLE
            about="Zips of code for Advanced Jobs. A published workflow keeps the one that it was published with."
        >
            {is_admin.then(|| view! {
                <button class="button primary" on:click=move |_| uploading.set(Some(String::new()))>
                    <Icon icon=LuUpload />"Upload a bundle"
                </button>
            })}
        </PageHeader>
        <Show when=move || !items.read().is_empty() fallback=empty>
            <Table headings=&["Name", "#Files", "#Size", "Uploaded by", "Updated", ""]>{rows(items, row)}</Table>
        </Show>
        {move || uploading.get().map(|name| view! { <BundleDialog name bundles=items reload on_close /> })}
    }
    .into_any()
}

#[component]
fn BundleDialog(name: String, bundles: Signal<Vec<Bundle>>, reload: Reload, on_close: Callback<()>) -> impl IntoView {
    let toasts = expect_context::<Toasts>();
    let is_new = name.is_empty();
    let title = if is_new { "Upload a bundle".to_owned() } else { format!("Replace {name}") };
    let (name, zip, task) = (RwSignal::new(name), RwSignal::new(None::<ChosenFile>), Task::silent());
    let on_files = Callback::new(move |mut files: Vec<ChosenFile>| {
        let Some(file) = files.pop() else { return };
        if name.read().is_empty() {
            name.set(file.name.trim_end_matches(".zip").to_owned());
        }
        zip.set(Some(file));
    });
    let hint = Signal::derive(move || match zip.get() {
        Some(zip) => format!("{} · {}", zip.name, format::bytes(zip.bytes())),
        None => format!("Up to {}", format::bytes(limits::BUNDLE_BYTES)),
    });
    let submit = move || {
        let name = name.get().trim().to_owned();
        let Some(zip) = zip.get() else { return task.error.set(Some("Choose a zip first.".into())) };
        // The API would replace it without a word.
        if is_new && bundles.read().iter().any(|bundle| bundle.name == name) {
            return task.error.set(Some(format!("There is already a bundle named `{name}`. Use its Replace button.")));
        }
        task.run(async move |client| {
            let bundle = client.upload_bundle(&name, zip.read(limits::BUNDLE_BYTES).await?).await?;
            toasts.success(format!("Uploaded {}", format::counted(bundle.files, "file")));
            reload.request();
            on_close.run(());
            Ok(())
        });
    };
    view! {
        <FormDialog title task action="Upload" on_submit=submit on_close>
            <FileDrop label="Choose a zip, or drop one here" hint accept=".zip" on_files />
            {is_new.then(|| view! {
                <Field label="Name" help="Steps choose the bundle by this name.">
                    <TextInput value=name required=true />
                </Field>
            })}
        </FormDialog>
    }
}
