//! PostgreSQL's types that hold values of other types. Such a value goes as one text, whose parts the server would round
//! and cut as it does any others.

use std::collections::HashMap;

use serde_json::Value;

use super::{
    DatabaseTables,
    catalog::fields,
    fit::{Fit, Misfit},
    statements::Destination,
};
use crate::database::postgres;

/// By a type's name: its `typtype`, and the types of its parts. Arrays are known by their names.
pub(super) type Compounds = HashMap<String, (String, Vec<String>)>;

/// What the parts of a value must fit.
pub(super) enum Parts {
    /// An array's.
    Items(Fit),
    /// A range's or a multirange's.
    Bounds(Fit),
    /// A composite type's.
    Fields(Vec<Fit>),
}

impl DatabaseTables {
    /// Those in a table's columns, at any depth.
    pub(super) async fn compounds(&mut self, destination: &Destination) -> Result<Compounds, String> {
        let query = postgres::compound_types(&destination.dialect.quote_text(&destination.table())?);
        let mut compounds = Compounds::new();
        for [name, form, part] in fields(self.backend.records(query).await?) {
            compounds.entry(name).or_insert((form, Vec::new())).1.push(part);
        }
        Ok(compounds)
    }
}

/// The type beneath a domain.
pub(super) fn base_type<'a>(type_name: &str, compounds: &'a Compounds) -> Option<&'a String> {
    compounds.get(type_name).filter(|(form, _)| form == "d")?.1.first()
}

impl Parts {
    pub fn of(type_name: &str, compounds: &Compounds, fit: impl Fn(&str) -> Fit) -> Option<Self> {
        if let Some(item) = type_name.strip_suffix("[]") {
            return Some(Self::Items(fit(item)));
        }
        let (form, parts) = compounds.get(type_name)?;
        let mut parts = parts.iter().map(|part| fit(part));
        Some(match form.as_str() {
            "c" => Self::Fields(parts.collect()),
            _ => Self::Bounds(parts.next()?),
        })
    }

    /// Text that can't be taken apart is left for the server to refuse.
    pub fn check(&self, text: &str) -> Result<(), Misfit> {
        match self {
            Self::Items(fit) => postgres::array_items(text).map_or(Ok(()), |items| check_items(fit, &items)),
            Self::Bounds(fit) => check_each(std::iter::repeat(fit), &postgres::bracketed_parts(text, ")]")),
            Self::Fields(fits) => check_each(fits.iter(), &postgres::bracketed_parts(text, ")")),
        }
    }
}

fn check_items(fit: &Fit, items: &Value) -> Result<(), Misfit> {
    match items {
        Value::Array(items) => items.iter().try_for_each(|item| check_items(fit, item)),
        Value::String(item) => fit.check_part(item),
        _ => Ok(()),
    }
}

/// An empty part is a null, or no bound.
fn check_each<'a>(fits: impl Iterator<Item = &'a Fit>, parts: &[String]) -> Result<(), Misfit> {
    fits.zip(parts).filter(|(_, part)| !part.is_empty()).try_for_each(|(fit, part)| fit.check_part(part))
}
