//! Lists that go on after the last row seen, so that new rows don't shift the pages.

use jobgrid_model::{
    api::{List, Paging},
    limits,
};

use crate::{
    Result, Store, StoreError,
    column::Row,
    sql::{Sql, sql},
};

pub(crate) fn limit(paging: &Paging) -> Result<usize> {
    match paging.limit.unwrap_or(50) {
        limit @ 1..=limits::PAGE_ITEMS => Ok(limit as usize),
        _ => Err(StoreError::BadPaging(format!("`limit` must be from 1 to {}", limits::PAGE_ITEMS))),
    }
}

pub(crate) fn after(paging: &Paging) -> Result<Option<i64>> {
    let invalid = |_| StoreError::BadPaging("`after` must be the `next` of an earlier page".to_owned());
    paging.after.as_deref().filter(|after| !after.is_empty()).map(|after| after.parse().map_err(invalid)).transpose()
}

impl Store {
    /// A page of `select`, which ends in a `WHERE` clause and selects the unique `key` as `id`; greatest first.
    pub(crate) async fn page<T>(
        &self,
        select: Sql,
        key: &'static str,
        paging: &Paging,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<List<T>> {
        let rest = after(paging)?.map(|after| sql!("AND ? < ?", sql!(key), after)).unwrap_or_default();
        self.ordered_page(sql!("? ? ORDER BY ? DESC", select, rest, sql!(key)), paging, read).await
    }

    /// Like `page`, for a `select` that has its own order and has applied `after`.
    pub(crate) async fn ordered_page<T>(
        &self,
        select: Sql,
        paging: &Paging,
        read: impl Fn(&Row) -> Result<T>,
    ) -> Result<List<T>> {
        let limit = limit(paging)?;
        let rows = sql!("? LIMIT ?", select, limit + 1).rows(&self.reader).await?;
        let next = if rows.len() > limit { Some(rows[limit - 1].get::<i64>("id")?.to_string()) } else { None };
        Ok(List { items: rows.iter().take(limit).map(read).collect::<Result<_>>()?, next })
    }
}
