//! Hides secrets in a worker's log, which arrives in pieces and may have been cut in the middle of one.

use std::ops::Range;

use super::{Mask, SHORTEST_MASKED};
use crate::log::{AFTER_CUT, BEFORE_CUT};

/// A secret, or what a cut has left of one.
struct Blot {
    hidden: Range<usize>,
    /// The text that it takes to recognise it.
    context: Range<usize>,
}

impl Mask {
    /// Hides each byte of a secret with a `*`, so that offsets into the text stay true. Unless the text `is_whole`, it
    /// leaves out the end that more text could turn into a secret.
    pub fn blot(&self, text: &str, is_whole: bool) -> Vec<u8> {
        let mut blotted = text.as_bytes().to_vec();
        let Some(finder) = &self.finder else { return blotted };
        let mut end = if is_whole { text.len() } else { self.undecided_in_log(text, finder.max_pattern_len()) };
        let secrets = self.secrets_in(text).map(|secret| Blot { context: secret.clone(), hidden: secret });
        let before = text.match_indices(BEFORE_CUT).filter_map(|(mark, _)| self.before_cut(text, mark));
        let after = text.match_indices(AFTER_CUT).filter_map(|(mark, _)| self.after_cut(text, mark));
        let mut blots: Vec<_> = secrets.chain(before).chain(after).collect();
        blots.sort_unstable_by_key(|blot| blot.context.start);
        for Blot { hidden, context } in blots.into_iter().rev() {
            // The rest of a secret that was cut in two would not be recognised.
            if context.contains(&end) {
                end = context.start;
            }
            blotted[hidden].fill(b'*');
        }
        blotted.truncate(end);
        blotted
    }

    /// Also waits for the rest of a cut's mark, and for as much after it as the `longest` secret has.
    fn undecided_in_log(&self, text: &str, longest: usize) -> usize {
        let begun = |mark: &str| {
            (1..mark.len()).rfind(|&length| text.ends_with(&mark[..length])).map(|length| text.len() - length)
        };
        let before = begun(BEFORE_CUT).and_then(|mark| self.before_cut(text, mark)).map(|blot| blot.hidden.start);
        let after = text.rfind(AFTER_CUT).filter(|mark| text.len() < mark + AFTER_CUT.len() + longest);
        [before, begun(AFTER_CUT), after].into_iter().flatten().fold(self.undecided_from(text), usize::min)
    }

    fn before_cut(&self, text: &str, mark: usize) -> Option<Blot> {
        let start = self.undecided_from(&text[..mark]);
        (mark - start >= SHORTEST_MASKED).then_some(Blot { hidden: start..mark, context: start..mark })
    }

    fn after_cut(&self, text: &str, mark: usize) -> Option<Blot> {
        let start = mark + AFTER_CUT.len();
        let after = &text.as_bytes()[start..];
        let left_of = |form: &String| {
            (SHORTEST_MASKED..form.len()).rfind(|&length| after.starts_with(&form.as_bytes()[form.len() - length..]))
        };
        let end = start + self.forms.iter().filter_map(left_of).max()?;
        Some(Blot { hidden: start..end, context: mark..end })
    }
}
