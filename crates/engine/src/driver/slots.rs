//! Which offered step runs next, within the server's slots and each connection's limit.

use std::collections::{BTreeSet, HashMap};

use jobgrid_model::RunId;

/// A connection's name, or none for steps that use no connection.
pub(super) type Lane = Option<String>;

/// Runs take turns, so that one with thousands of steps doesn't keep a small one waiting.
pub(super) struct Slots {
    free: usize,
    lanes: HashMap<Lane, Queue>,
    /// The turn of the step that started last, and the latest turn that each run has been given.
    turn: u64,
    last_turns: HashMap<RunId, u64>,
}

#[derive(Default)]
struct Queue {
    waiting: BTreeSet<(u64, RunId, usize)>,
    running: usize,
}

impl Slots {
    pub fn new(slots: usize) -> Self {
        Self { free: slots, lanes: HashMap::new(), turn: 0, last_turns: HashMap::new() }
    }

    pub fn offer(&mut self, lane: Lane, run: RunId, step: usize) {
        let turn = self.last_turns.entry(run).or_default();
        *turn = self.turn.max(*turn) + 1;
        self.lanes.entry(lane).or_default().waiting.insert((*turn, run, step));
    }

    /// Takes a slot for the next step, which must `release` it.
    pub fn take(&mut self, limit_of: impl Fn(&str) -> usize) -> Option<(Lane, RunId, usize)> {
        self.free.checked_sub(1)?;
        let (lane, queue) = (self.lanes.iter_mut())
            .filter(|(lane, queue)| {
                !queue.waiting.is_empty() && lane.as_deref().is_none_or(|name| queue.running < limit_of(name))
            })
            .min_by_key(|(_, queue)| queue.waiting.first().copied())?;
        let (turn, run, step) = queue.waiting.pop_first()?;
        queue.running += 1;
        self.free -= 1;
        self.turn = self.turn.max(turn);
        Some((lane.clone(), run, step))
    }

    pub fn release(&mut self, lane: &Lane) {
        self.free += 1;
        if let Some(queue) = self.lanes.get_mut(lane) {
            queue.running -= 1;
        }
    }

    pub fn forget(&mut self, run: RunId) {
        self.last_turns.remove(&run);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take_all(slots: &mut Slots) -> Vec<(i64, usize)> {
        std::iter::from_fn(|| slots.take(|_| 2)).map(|(_, run, step)| (run.0, step)).collect()
    }

    #[test]
    fn a_small_run_does_not_wait_behind_a_large_one() {
        let mut slots = Slots::new(2);
        (0..100).for_each(|step| slots.offer(None, RunId(1), step));
        assert_eq!(take_all(&mut slots), [(1, 0), (1, 1)]);
        slots.offer(None, RunId(2), 0);
        slots.release(&None);
        slots.release(&None);
        assert_eq!(take_all(&mut slots), [(1, 2), (2, 0)]);
    }

    #[test]
    fn a_full_connection_holds_up_only_its_own_steps() {
        let shop = Some("shop".to_owned());
        let mut slots = Slots::new(16);
        (0..4).for_each(|step| slots.offer(shop.clone(), RunId(1), step));
        slots.offer(None, RunId(1), 4);
        assert_eq!(take_all(&mut slots), [(1, 0), (1, 1), (1, 4)]);
        slots.release(&shop);
        assert_eq!(take_all(&mut slots), [(1, 2)]);
    }
}
