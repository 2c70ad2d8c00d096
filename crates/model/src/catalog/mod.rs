//! What the data jobs find out about users' data. The same types are a step's outputs, the catalog's records and the
//! API's answers.

mod access;
mod checks;
#[cfg(feature = "server")]
mod exchange;
mod lineage;
mod profile;
mod series;
mod shape;

pub use access::*;
pub use checks::*;
#[cfg(feature = "server")]
pub use exchange::*;
pub use lineage::*;
pub use profile::*;
pub use series::*;
pub use shape::*;

/// Whether a table's name fits a name or a `*` pattern, in any letter case.
pub fn fits(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    let mut parts = pattern.split('*');
    let Some(mut rest) = name.strip_prefix(parts.next().unwrap_or_default()) else { return false };
    let Some(last) = parts.next_back() else { return rest.is_empty() };
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else { return false };
        rest = after;
    }
    rest.ends_with(last)
}
