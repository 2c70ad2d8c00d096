//! Code bundles.

/// Checks an uploaded zip without unpacking it to disk, and gives its number of files.
pub fn check_bundle(_zip: &std::path::Path) -> Result<u64, String> {
    Err("not built".to_owned())
}
