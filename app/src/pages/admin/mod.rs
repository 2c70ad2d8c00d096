//! What admins manage: connections, secrets and users.

mod address;
mod connection_dialog;
mod connections;
mod secrets;
mod users;

pub use connections::connections_page;
use icondata_lu::LuPlus;
use leptos::prelude::*;
pub use secrets::secrets_page;
pub use users::users_page;

use crate::{
    Route,
    components::{Icon, PageHeader},
};

#[component]
fn AdminPage(
    current: Route,
    about: &'static str,
    add_label: &'static str,
    #[prop(into)] on_add: Callback<()>,
    children: Children,
) -> impl IntoView {
    let sections = [(Route::Connections, "Connections"), (Route::Secrets, "Secrets"), (Route::Users, "Users")];
    let title = sections.iter().find(|(route, _)| *route == current).map_or("", |(_, title)| *title);
    let links = sections.map(|(route, label)| {
        view! { <a href=route.to_string() aria-current=(route == current).then_some("page")>{label}</a> }
    });
    view! {
        <nav class="tabs sub-nav" aria-label="Admin">{links}</nav>
        <main class="page">
            <PageHeader title about>
                <button class="button primary" on:click=move |_| on_add.run(())><Icon icon=LuPlus />{add_label}</button>
            </PageHeader>
            {children()}
        </main>
    }
}
