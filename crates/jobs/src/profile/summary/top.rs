//! The commonest values. Of those that are equally common, the least come first.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::family::Kept;

#[derive(Default)]
pub(super) struct Top(Vec<(Kept, u64)>);

pub(super) fn commonest<K: Ord>(counts: impl Iterator<Item = (K, u64)>, keep: usize) -> impl Iterator<Item = (K, u64)> {
    let mut best = BinaryHeap::new();
    for candidate in counts.map(|(key, count)| (Reverse(count), key)) {
        if best.len() < keep {
            best.push(candidate);
        } else if let Some(mut worst) = best.peek_mut().filter(|worst| candidate < **worst) {
            *worst = candidate;
        }
    }
    best.into_iter().map(|(Reverse(count), key)| (key, count))
}

impl Top {
    pub fn merge(&mut self, more: Vec<(Kept, u64)>, keep: usize) {
        let all = &mut self.0;
        all.extend(more);
        all.sort_by(|left, right| left.0.order(&right.0));
        all.dedup_by(|next, same| (next.0 == same.0).then(|| same.1 += next.1).is_some());
        all.sort_by_key(|(_, count)| Reverse(*count));
        all.truncate(keep);
        all.shrink_to_fit();
    }

    pub fn first(&self, count: usize) -> impl Iterator<Item = (&Kept, u64)> {
        self.0.iter().take(count).map(|(kept, count)| (kept, *count))
    }
}
