//! Each page: the data that it starts with, how that is fetched, and how it is drawn.

mod account;
mod admin;
mod catalog;
mod designer;
mod executions;
mod inbox;
mod library;
mod problem;
mod run;
mod sign_in;
mod workflows;

use jobgrid_client::{Client, Result};
use jobgrid_model::{Role, api::*};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
pub use sign_in::SignInAgain;

use crate::{Route, browser::Task, components::Listed};

#[derive(Clone, Serialize, Deserialize)]
pub enum Page {
    Setup { token: String },
    SignIn { next: String },
    Workflows(Listed<WorkflowFilter, WorkflowSummary>),
    Designer(Box<designer::Data>),
    History(executions::HistoryData),
    Executions(Listed<RunFilter, Run>),
    Run(Box<run::Data>),
    Catalog(catalog::Data),
    Table(Box<CatalogTable>),
    Library(library::Data),
    Inbox(Listed<InboxFilter, Notice>),
    Account(Vec<Token>),
    Users(Vec<User>),
    Connections(Vec<Connection>),
    Secrets(Vec<Secret>),
    Problem(ApiError),
}

impl Page {
    /// The page that a signed-in user gets.
    pub async fn load(client: &Client, user: &User, route: Option<Route>) -> Result<Self> {
        let first = Paging::default();
        Ok(match route {
            Some(Route::Workflows(filter)) => {
                Self::Workflows(Listed { list: client.workflows(&filter, &first).await?, filter })
            }
            Some(Route::NewWorkflow) => Self::Designer(designer::load(client, user, None).await?.into()),
            Some(Route::Designer(name)) => Self::Designer(designer::load(client, user, Some(&name)).await?.into()),
            Some(Route::History(name, filter)) => Self::History(executions::load_history(client, name, filter).await?),
            Some(Route::Executions(filter)) => Self::Executions(executions::load(client, filter).await?),
            Some(Route::Run { id, step }) => Self::Run(run::load(client, id, step).await?.into()),
            Some(Route::Catalog(filter)) => Self::Catalog(catalog::load(client, filter).await?),
            Some(Route::Table { connection, name }) => {
                Self::Table(client.catalog_table(&connection, &name).await?.into())
            }
            Some(Route::Library) => Self::Library(library::Data::queries(client).await?),
            Some(Route::Bundles) => Self::Library(library::Data::bundles(client).await?),
            Some(Route::Inbox(filter)) => Self::Inbox(Listed { list: client.inbox(&filter, &first).await?, filter }),
            Some(Route::Account) => Self::Account(client.tokens().await?),
            Some(Route::Users | Route::Connections | Route::Secrets) if user.role < Role::Admin => {
                return Err(problem::for_admins());
            }
            Some(Route::Users) => Self::Users(client.users().await?),
            Some(Route::Connections) => Self::Connections(client.connections().await?),
            Some(Route::Secrets) => Self::Secrets(client.secrets().await?),
            Some(Route::Home | Route::Setup { .. } | Route::SignIn { .. }) | None => return Err(problem::no_page()),
        })
    }

    pub fn title(&self) -> String {
        match self {
            Self::Setup { .. } => "Welcome".into(),
            Self::SignIn { .. } => "Sign in".into(),
            Self::Workflows(_) => "Workflows".into(),
            Self::Designer(data) => data.title(),
            Self::History(_) => "History".into(),
            Self::Executions(_) => "Executions".into(),
            Self::Run(data) => data.title(),
            Self::Catalog(_) => "Catalog".into(),
            Self::Table(table) => format!("{} · {}", table.entry.name, table.entry.connection),
            Self::Library(data) => data.title().into(),
            Self::Inbox(_) => "Inbox".into(),
            Self::Account(_) => "Account".into(),
            Self::Users(_) => "Users".into(),
            Self::Connections(_) => "Connections".into(),
            Self::Secrets(_) => "Secrets".into(),
            Self::Problem(error) => error.title.clone(),
        }
    }

    pub fn view(self) -> AnyView {
        provide_context(Task::new());
        untrack(|| match self {
            Self::Setup { token } => sign_in::setup_page(token),
            Self::SignIn { next } => sign_in::page(next),
            Self::Workflows(first) => workflows::page(first),
            Self::Designer(data) => designer::page(*data),
            Self::History(data) => executions::history_page(data),
            Self::Executions(first) => executions::page(first),
            Self::Run(data) => run::page(*data),
            Self::Catalog(data) => catalog::page(data),
            Self::Table(table) => catalog::table_page(*table),
            Self::Library(data) => library::page(data),
            Self::Inbox(first) => inbox::page(first),
            Self::Account(tokens) => account::page(tokens),
            Self::Users(users) => admin::users_page(users),
            Self::Connections(connections) => admin::connections_page(connections),
            Self::Secrets(secrets) => admin::secrets_page(secrets),
            Self::Problem(error) => problem::page(error),
        })
    }
}
