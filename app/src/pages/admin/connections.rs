use icondata_lu::{LuDatabase, LuPencil, LuTrash2, LuUpload};
use jobgrid_client::Client;
use jobgrid_model::api::{Connection, ConnectionTest, Service};
use leptos::prelude::*;

use super::{AdminPage, connection_dialog::ConnectionDialog, uploads::UploadsDialog};
use crate::{
    browser::{Reload, Task},
    components::{Collection, EmptyState, Icon, IconButton, Show, Table, Time, rows},
    pages::automations::AutomationsButton,
    shell::{Questions, Toasts},
};

pub fn connections_page(connections: Vec<Connection>) -> AnyView {
    let Collection { items, reload } = Collection::new(connections, Client::connections);
    // The connection in the open dialog; an inner `None` is a new one.
    let editing = RwSignal::new(None::<Option<Connection>>);
    let on_edit = Callback::new(move |connection| editing.set(Some(Some(connection))));
    let dialog = move |saved| {
        let on_saved = move || {
            editing.set(None);
            reload.request();
        };
        view! { <ConnectionDialog saved on_saved on_close=move || editing.set(None) /> }
    };
    // Likewise the connection whose files are shown.
    let uploading = RwSignal::new(None::<Option<String>>);
    let on_files = Callback::new(move |name| uploading.set(Some(name)));
    let on_close = Callback::new(move |()| uploading.set(None));
    let upload = view! {
        <button class="button" on:click=move |_| on_files.run(None)><Icon icon=LuUpload />"Upload files"</button>
    };
    let empty = || {
        let text = "Add a SQLite, PostgreSQL or MySQL database, or upload data files, and steps can work on them.";
        view! { <EmptyState icon=LuDatabase title="No connections yet" text /> }
    };
    view! {
        <AdminPage
            title="Connections"
            about="The data that steps work on. Addresses and passwords are encrypted, and never shown again."
            add_label="Add connection"
            on_add=move || editing.set(Some(None))
            others=upload.into_any()
        >
            <Show when=move || !items.read().is_empty() fallback=empty>
                <Table headings=&["Name", "Kind", "Description", "Usable by", "#Steps at once", "Updated", ""]>
                    {rows(items, move |connection| view! { <ConnectionRow connection reload on_edit on_files /> })}
                </Table>
            </Show>
            {move || editing.get().map(dialog)}
            {move || uploading.get().map(|connection| view! {
                <UploadsDialog connection connections=reload on_close />
            })}
        </AdminPage>
    }
    .into_any()
}

#[component]
fn ConnectionRow(
    connection: Connection,
    reload: Reload,
    on_edit: Callback<Connection>,
    on_files: Callback<Option<String>>,
) -> impl IntoView {
    let (questions, toasts) = (expect_context::<Questions>(), expect_context::<Toasts>());
    let name = StoredValue::new(connection.name.clone());
    let details = connection.details.clone()?;
    let (testing, deleting) = (Task::new(), Task::of_page());
    let test = move |_| {
        testing.run(async move |client| {
            let tested = client.test_connection(&ConnectionTest::Name(name.get_value())).await?;
            toasts.success(format!("Connected to {}.", tested.server));
            Ok(())
        });
    };
    let delete = move || {
        let consequence = match details.holds_uploads {
            true => "Steps that use it will fail. Its uploaded files and its catalog entries are deleted too.",
            false => {
                "Steps that use it will fail, and its catalog entries are deleted. The data itself is not touched."
            }
        };
        questions.delete(deleting, name.get_value(), consequence, reload, Client::delete_connection);
    };
    let users = if details.users.is_empty() { "Everyone".to_owned() } else { details.users.join(", ") };
    Some(view! {
        <tr>
            <th scope="row">{name.get_value()}</th>
            <td>
                {if details.holds_uploads { "Uploaded files" } else { details.kind.label() }}
                {details.has_test_url.then(|| view! { " "<span class="badge">"Test address"</span> })}
            </td>
            <td class="quiet wraps">{details.description}</td>
            <td class="wraps">{users}</td>
            <td class="number">{details.max_steps}</td>
            <td class="quiet"><Time at=details.updated_at /></td>
            <td class="row-actions">
                {details.holds_uploads.then(|| view! {
                    <button class="button small" on:click=move |_| on_files.run(Some(name.get_value()))>"Files"</button>
                })}
                <button class="button small" class:busy=testing.busy on:click=test>"Test"</button>
                <AutomationsButton service=Service::Connection item=name.get_value() />
                <IconButton icon=LuPencil label="Edit" on_click=move || on_edit.run(connection.clone()) />
                <IconButton icon=LuTrash2 label="Delete" on_click=delete />
            </td>
        </tr>
    })
}
