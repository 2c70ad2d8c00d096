//! Finds tables by name, and puts their shapes together from the catalog's records.

use std::collections::{BTreeSet, HashMap};

use jobgrid_model::{
    api::ConnectionKind,
    catalog::{ColumnShape, ForeignKey, TableKind, TableShape, fits},
    sql::Dialect,
};

use super::{DatabaseTables, Record, kind_of};
use crate::{
    database::QueryError,
    rows::{Column, find_name},
};

#[derive(Default)]
pub(in crate::database) struct Listing {
    pub default_schema: String,
    /// In the order of their names.
    relations: Vec<Relation>,
}

/// A table or a view.
#[derive(Clone, Default)]
pub(in crate::database) struct Relation {
    /// What the catalog's other records know it by.
    pub id: String,
    pub schema: String,
    pub table: String,
    /// As in [`TableShape::name`].
    pub name: String,
    pub kind: TableKind,
    /// The ID of the table that it is a partition of.
    root: Option<String>,
}

pub(super) struct TableColumn {
    pub column: Column,
    /// Its type, or the one beneath its domain.
    pub base_type: String,
    pub is_generated: bool,
}

impl Relation {
    pub fn quoted(&self, dialect: Dialect) -> String {
        format!("{}.{}", dialect.quote_name(&self.schema), dialect.quote_name(&self.table))
    }
}

impl Listing {
    /// Each record holds a relation's ID, schema, name and kind, and the ID of the table that it is a partition of.
    pub fn new(default_schema: String, records: Vec<Record>) -> Self {
        let mut listing = Self { default_schema, relations: Vec::new() };
        for [id, schema, table, kind, root] in fields(records) {
            let (name, kind) = (listing.name_of(&schema, &table), kind.parse().unwrap_or_default());
            listing.relations.push(Relation { id, schema, table, name, kind, root: given(root) });
        }
        listing.relations.sort_by(|a, b| a.name.cmp(&b.name));
        listing
    }

    fn name_of(&self, schema: &str, table: &str) -> String {
        if schema == self.default_schema { table.to_owned() } else { format!("{schema}.{table}") }
    }

    /// What follows the default schema's name in `public.film`.
    fn bare<'a>(&self, name: &'a str) -> Option<&'a str> {
        name.split_once('.').filter(|(schema, _)| fits(schema, &self.default_schema)).map(|(_, table)| table)
    }

    /// A job may ask this for each of many thousand tables.
    fn exactly(&self, name: &str) -> Option<&Relation> {
        let first = self.relations.partition_point(|relation| relation.name.as_str() < name);
        self.relations.get(first).filter(|relation| relation.name == name)
    }

    pub(super) fn find(&self, name: &str) -> Result<&Relation, String> {
        if let Some(relation) = self.exactly(name) {
            return Ok(relation);
        }
        let find = |name| find_name("table", name, self.relations.iter().map(|relation| relation.name.as_str()));
        let at = find(name).or_else(|error| self.bare(name).and_then(|bare| find(bare).ok()).ok_or(error))?;
        Ok(&self.relations[at])
    }

    pub(super) fn new_relation(&self, name: &str, database: ConnectionKind) -> Result<Relation, String> {
        let (schema, table) = match (self.bare(name), name.split_once('.')) {
            (Some(table), _) => (self.default_schema.as_str(), table),
            (None, Some(parts)) if database != ConnectionKind::Sqlite => parts,
            _ => (self.default_schema.as_str(), name),
        };
        if schema.is_empty() || table.is_empty() || name.contains(['*', '\0']) {
            return Err(
                "that is no table's name; write `name`, or `schema.name` where there is no default schema".into()
            );
        }
        let known = self.relations.iter().map(|relation| relation.schema.as_str()).collect::<BTreeSet<_>>();
        let known = find_name("schema", schema, known.iter().copied()).ok().and_then(|at| known.into_iter().nth(at));
        Ok(Relation { schema: known.unwrap_or(schema).to_owned(), table: table.to_owned(), ..Relation::default() })
    }

    fn fits(&self, pattern: &str, name: &str, is_in_default_schema: bool) -> bool {
        fits(pattern, name) || (is_in_default_schema && self.bare(pattern).is_some_and(|bare| fits(bare, name)))
    }

    /// A partition is picked only by its own name.
    fn pick(&self, patterns: &[String]) -> Result<Vec<Relation>, String> {
        let (wild, exact): (Vec<_>, Vec<_>) = patterns.iter().partition(|pattern| pattern.contains('*'));
        let named = exact.iter().map(|name| Ok(&self.find(name)?.id)).collect::<Result<BTreeSet<_>, String>>()?;
        let is_picked = |relation: &&Relation| {
            let fits = |pattern: &&String| self.fits(pattern, &relation.name, relation.schema == self.default_schema);
            named.contains(&relation.id) || (relation.root.is_none() && (patterns.is_empty() || wild.iter().any(fits)))
        };
        Ok(self.relations.iter().filter(is_picked).cloned().collect())
    }
}

impl DatabaseTables {
    pub(super) async fn refresh(&mut self, patterns: &[String]) -> Result<(), String> {
        let listing = self.backend.listing(patterns).await;
        self.listing = listing.map_err(|error| format!("the schemas can't be listed: {error}"))?;
        Ok(())
    }

    pub(super) async fn find(&mut self, name: &str) -> Result<Relation, String> {
        if self.listing.exactly(name).is_none() {
            self.refresh(&[name.to_owned()]).await?;
        }
        self.listing.find(name).cloned()
    }

    /// As `find`, where a table need not exist.
    pub(super) async fn look_up(&mut self, name: &str) -> Result<Option<Relation>, String> {
        self.refresh(&[name.to_owned()]).await?;
        let names = [Some(name), self.listing.bare(name)].map(|name| name.map(str::to_lowercase));
        let exists = self.listing.relations.iter().any(|relation| names.contains(&Some(relation.name.to_lowercase())));
        exists.then(|| self.listing.find(name).cloned()).transpose()
    }

    pub(super) async fn primary_key(&mut self, relation: &Relation) -> Result<Vec<String>, String> {
        let shapes = self.describe_all(std::slice::from_ref(relation)).await?;
        Ok(shapes.into_iter().flat_map(|shape| shape.primary_key).collect())
    }

    pub(super) async fn columns_of(&mut self, relation: &Relation) -> Result<Vec<TableColumn>, String> {
        let database = self.backend.dialect().kind;
        let records = self.backend.columns(std::slice::from_ref(relation)).await?;
        let own = fields(records).filter(|[id, ..]: &[String; 7]| *id == relation.id);
        let columns = own.map(|[_, name, type_name, _, base_type, nullable, generated]| {
            let base_type = given(base_type).unwrap_or_else(|| type_name.clone());
            let column = Column { name, kind: kind_of(database, &base_type), type_name, nullable: nullable == "1" };
            TableColumn { column, base_type, is_generated: generated == "1" }
        });
        Ok(columns.collect())
    }

    pub(super) async fn is_missing(&mut self, patterns: &[String], name: &str) -> Result<bool, String> {
        let schema = name.split_once('.').map(|(schema, _)| schema);
        let is_wanted =
            patterns.is_empty() || patterns.iter().any(|one| self.listing.fits(one, name, schema.is_none()));
        if !is_wanted || self.listing.exactly(name).is_some() {
            return Ok(false);
        }
        Ok(self.backend.looks_in(patterns, schema.unwrap_or(&self.listing.default_schema)).await?)
    }

    pub(super) async fn wanted(&mut self, patterns: &[String]) -> Result<Vec<Relation>, String> {
        self.refresh(patterns).await?;
        let wanted = self.listing.pick(patterns)?;
        self.backend.check_rights(patterns, &wanted).await?;
        Ok(wanted)
    }

    pub(super) async fn shapes(&mut self, patterns: &[String]) -> Result<Vec<TableShape>, String> {
        let wanted = self.wanted(patterns).await?;
        if wanted.is_empty() {
            return Ok(Vec::new());
        }
        self.describe_all(&wanted).await.map_err(|error| {
            let schemas: BTreeSet<_> = wanted.iter().map(|relation| format!("`{}`", relation.schema)).collect();
            format!("the tables of schema {} can't be listed: {error}", Vec::from_iter(schemas).join(", "))
        })
    }

    async fn describe_all(&mut self, wanted: &[Relation]) -> Result<Vec<TableShape>, QueryError> {
        let empty = |one: &Relation| TableShape { name: one.name.clone(), kind: one.kind, ..TableShape::default() };
        let mut shapes: HashMap<&str, TableShape> = wanted.iter().map(|one| (one.id.as_str(), empty(one))).collect();
        let at_once = self.backend.relations_at_once();
        for some in wanted.chunks(at_once) {
            for [id, name, type_name, comment, _, nullable, _] in fields(self.backend.columns(some).await?) {
                let Some(shape) = shapes.get_mut(id.as_str()) else { continue };
                shape.columns.push(ColumnShape { name, type_name, nullable: nullable == "1", comment: given(comment) });
            }
            for one in some {
                shapes.entry(one.id.as_str()).and_modify(|shape| shape.columns.shrink_to_fit());
            }
        }
        let keys: Vec<[String; 6]> = fields(self.backend.keys(wanted).await?).collect();
        for key in keys.chunk_by(|a, b| a[..2] == b[..2]) {
            let [id, _, _, schema, table, _] = &key[0];
            let Some(shape) = shapes.get_mut(id.as_str()) else { continue };
            let [columns, references] = [2, 5].map(|at| key.iter().map(|record| record[at].clone()).collect());
            if table.is_empty() {
                shape.primary_key = columns;
            } else {
                shape.foreign_keys.push(ForeignKey { columns, table: self.listing.name_of(schema, table), references });
            }
        }
        for [id, comment, definition] in fields(self.backend.notes(wanted).await?) {
            let Some(shape) = shapes.get_mut(id.as_str()) else { continue };
            (shape.comment, shape.definition) = (given(comment), given(definition.trim().to_owned()));
        }
        for partition in &self.listing.relations {
            let Some(shape) = partition.root.as_deref().and_then(|root| shapes.get_mut(root)) else { continue };
            shape.partitions.push(partition.name.clone());
        }
        Ok(wanted.iter().filter_map(|one| shapes.remove(one.id.as_str())).collect())
    }
}

pub(super) fn fields<const N: usize>(records: Vec<Record>) -> impl Iterator<Item = [String; N]> {
    records.into_iter().map(|record| {
        let mut values = record.into_iter();
        std::array::from_fn(|_| values.next().unwrap_or_default())
    })
}

fn given(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}
