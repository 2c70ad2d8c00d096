//! What steps use by name: saved queries and code bundles.

mod bundles;
mod queries;

use jobgrid_client::{Client, Result};
use jobgrid_model::api::{Bundle, SavedQuery};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Route, components::SubNav};

#[derive(Clone, Serialize, Deserialize)]
pub enum Data {
    Queries(Vec<SavedQuery>),
    Bundles(Vec<Bundle>),
}

impl Data {
    pub async fn queries(client: &Client) -> Result<Self> {
        client.saved_queries().await.map(Self::Queries)
    }

    pub async fn bundles(client: &Client) -> Result<Self> {
        client.bundles().await.map(Self::Bundles)
    }

    pub fn title(&self) -> &'static str {
        match self {
            Self::Queries(_) => queries::TITLE,
            Self::Bundles(_) => bundles::TITLE,
        }
    }
}

pub fn page(data: Data) -> AnyView {
    let pages = vec![(queries::TITLE, Route::Library), (bundles::TITLE, Route::Bundles)];
    let current = data.title();
    let content = match data {
        Data::Queries(first) => queries::view(first),
        Data::Bundles(first) => bundles::view(first),
    };
    view! { <SubNav title="Library" pages current /><main class="page">{content}</main> }.into_any()
}
