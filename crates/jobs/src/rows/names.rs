//! The names of tables and columns: finding them as people type them, and telling them apart.

use std::collections::{HashMap, HashSet};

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

/// Turns `id, id` into `id, id_2`, and an empty third name into `column_3`, without taking another column's name. Two
/// names are the same if `fold` makes them so.
pub(crate) fn distinct_names(names: &[impl AsRef<str>], fold: fn(&str) -> String) -> Vec<String> {
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    let given: HashSet<_> = names.iter().map(|name| fold(name)).collect();
    let (mut taken, mut numbers) = (HashSet::new(), HashMap::new());
    let name = |(position, name): (usize, &str)| {
        let base = if name.is_empty() { format!("column_{position}") } else { name.to_owned() };
        let unused = numbers.entry(fold(&base)).or_insert(2_usize..);
        let mut choices = std::iter::once(base.clone()).chain(unused.map(|number| format!("{base}_{number}")));
        let is_free = |choice: &str| choice == name || !given.contains(&fold(choice));
        choices.find(|choice| is_free(choice) && taken.insert(fold(choice))).unwrap_or_default()
    };
    (1..).zip(names).map(name).collect()
}
