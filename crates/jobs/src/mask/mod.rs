//! Hides secrets in text, whether it comes whole or in pieces.

mod afterwards;
mod blotting;
mod forms;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use serde_json::Value;

/// Anything shorter turns up in ordinary text, where hiding it would give it away.
pub const SHORTEST_MASKED: usize = 4;

const HIDDEN: &str = jobgrid_model::template::HIDDEN_SECRET;

/// The secrets to hide, each in every form that it is commonly printed in.
#[derive(Default)]
pub struct Mask {
    /// Sorted.
    forms: Vec<String>,
    finder: Option<AhoCorasick>,
}

impl Mask {
    pub fn new(values: impl IntoIterator<Item = String>) -> Self {
        let values = values.into_iter().filter(|value| value.len() >= SHORTEST_MASKED);
        Self::of_forms(values.flat_map(|value| forms::of(&value)).collect())
    }

    fn of_forms(mut forms: Vec<String>) -> Self {
        forms.retain(|form| form.len() >= SHORTEST_MASKED);
        forms.sort_unstable();
        forms.dedup();
        // The default kind would take megabytes for one long token.
        let build = || AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(&forms);
        let finder = (!forms.is_empty()).then(|| build().expect("secrets are far smaller than 2 GB"));
        Self { forms, finder }
    }

    pub fn text(&self, text: &str) -> String {
        self.hide(text, 0, text.len()).0
    }

    pub fn stream(&self) -> MaskStream<'_> {
        MaskStream { mask: self, held: String::new(), hidden: 0 }
    }

    fn secrets_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = std::ops::Range<usize>> + 'a {
        self.finder.iter().flat_map(move |finder| finder.find_overlapping_iter(text)).map(|found| found.range())
    }

    pub(crate) fn json(&self, value: Value) -> Value {
        let Some(finder) = &self.finder else { return value };
        match value {
            Value::String(text) => self.text(&text).into(),
            Value::Number(number) if finder.is_match(number.as_str()) => self.text(number.as_str()).into(),
            Value::Array(items) => items.into_iter().map(|item| self.json(item)).collect(),
            Value::Object(entries) => {
                entries.into_iter().map(|(key, item)| (self.text(&key), self.json(item))).collect()
            }
            other => other,
        }
    }

    /// Masks `text[..end]`, whose first `hidden` bytes are dealt with already. Also gives how far past `end` the last
    /// secret reaches. Secrets that overlap are hidden as one.
    fn hide(&self, text: &str, hidden: usize, end: usize) -> (String, usize) {
        let mut secrets: Vec<_> = self.secrets_in(text).filter(|secret| secret.start < end).collect();
        secrets.sort_unstable_by_key(|secret| secret.start);
        let mut masked = String::with_capacity(end);
        let mut done = hidden;
        for secret in secrets {
            if secret.start >= done {
                masked.extend([&text[done..secret.start], HIDDEN]);
            }
            done = done.max(secret.end);
        }
        masked.push_str(&text[done.min(end)..end]);
        (masked, done.saturating_sub(end))
    }

    /// Where the longest ending of `text` starts that more text could turn into a secret.
    fn undecided_from(&self, text: &str) -> usize {
        let begins_a_form = |ending: &str| {
            let next = self.forms.partition_point(|form| form.as_str() <= ending);
            self.forms.get(next).is_some_and(|form| form.starts_with(ending))
        };
        let longest = self.finder.as_ref().map_or(0, AhoCorasick::max_pattern_len);
        let mut starts = text.len().saturating_sub(longest)..text.len();
        starts.find(|&start| text.get(start..).is_some_and(begins_a_form)).unwrap_or(text.len())
    }
}

/// Masks text that arrives in pieces. What it gives adds up to what [`Mask::text`] gives for the whole.
pub struct MaskStream<'a> {
    mask: &'a Mask,
    /// What could be the beginning of a secret.
    held: String,
    /// How much of `held` belongs to a secret that was hidden already.
    hidden: usize,
}

impl MaskStream<'_> {
    pub fn push(&mut self, piece: &str) -> String {
        self.held.push_str(piece);
        self.release(self.mask.undecided_from(&self.held))
    }

    pub fn finish(&mut self) -> String {
        self.release(self.held.len())
    }

    fn release(&mut self, end: usize) -> String {
        let (masked, hidden) = self.mask.hide(&self.held, self.hidden, end);
        self.hidden = hidden;
        self.held.drain(..end);
        masked
    }
}
