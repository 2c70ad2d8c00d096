//! Finds tables and columns by the names that people type.

use jobgrid_model::{catalog::fits, validate::names::suggestion};

use super::Column;

/// The position of the `what`, such as "table", that has exactly this name, or else of the only one that has it in
/// another letter case.
pub(crate) fn find_name<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Result<usize, String> {
    let known: Vec<_> = known.into_iter().collect();
    if let Some(at) = known.iter().position(|known| *known == name) {
        return Ok(at);
    }
    let lower = name.to_lowercase();
    let mut alike = (0..known.len()).filter(|&at| known[at].to_lowercase() == lower);
    match (alike.next(), alike.next()) {
        (Some(only), None) => Ok(only),
        (Some(one), Some(other)) => {
            Err(format!("the {what} `{name}` may be `{}` or `{}`; write it exactly", known[one], known[other]))
        }
        (None, _) => Err(format!("there is no {what} named `{name}`{}", suggestion(name, known))),
    }
}

pub(crate) fn find_column(columns: &[Column], name: &str) -> Result<usize, String> {
    find_name("column", name, columns.iter().map(|column| column.name.as_str()))
}

/// Whether a table fits a step's `tables`.
pub(crate) fn is_wanted(patterns: &[String], name: &str) -> bool {
    patterns.is_empty() || patterns.iter().any(|pattern| fits(pattern, name))
}
