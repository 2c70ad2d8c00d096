use jobgrid_model::api::*;

use crate::{Client, Result, query};

impl Client {
    pub async fn catalog(&self, filter: &CatalogFilter, paging: &Paging) -> Result<List<CatalogEntry>> {
        self.get(&format!("/api/catalog?{}&{}", query(filter), query(paging))).await
    }

    pub async fn catalog_table(&self, connection: &str, table: &str) -> Result<CatalogTable> {
        self.get(&format!("/api/catalog/{}/{}", encoded(connection), encoded(table))).await
    }

    /// Refused if the table has not been profiled.
    pub async fn suggested_rules(&self, connection: &str, table: &str) -> Result<SuggestedRules> {
        self.get(&format!("/api/catalog/{}/{}/suggested-rules", encoded(connection), encoded(table))).await
    }
}
