//! Templates in SQL.

/// Gives the expressions in a query whose database is not known yet, or says what is wrong with its templates.
pub fn check(query: &str) -> Result<Vec<&str>, String> {
    crate::template::expressions(query).map_err(|error| error.to_string())
}
