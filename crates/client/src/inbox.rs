use http::Method;
use jobgrid_model::api::*;

use crate::{Client, Result, query};

impl Client {
    pub async fn inbox(&self, filter: &InboxFilter, paging: &Paging) -> Result<List<Notice>> {
        self.get(&format!("/api/inbox?{}&{}", query(filter), query(paging))).await
    }

    pub async fn mark_read(&self, which: &MarkRead) -> Result<()> {
        self.submit(Method::POST, "/api/inbox/read", which).await
    }
}
