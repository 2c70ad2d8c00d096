//! Counts as people read them, on pages and in logs alike.

/// `1 step`, `1,204 steps`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn grouped(number: u64) -> String {
    with_commas(&number.to_string())
}

/// Groups the thousands of a number that may have a sign, a fraction and any number of digits.
pub fn with_commas(number: &str) -> String {
    let start = usize::from(number.starts_with('-'));
    let end = number[start..].find(|c: char| !c.is_ascii_digit()).map_or(number.len(), |digits| start + digits);
    let mut grouped = number.to_owned();
    (start + 1..end).rev().filter(|at| (end - at) % 3 == 0).for_each(|at| grouped.insert(at, ','));
    grouped
}
