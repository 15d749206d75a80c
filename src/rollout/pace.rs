//! Keeping a batch small in memory when its episodes go on and on.

use std::cmp::Reverse;

use retort_oracles::Turn;

/// What the episodes that go on together may hold.
const MOST_BYTES: usize = 64 << 20;
/// They are weighed again each time that they have grown by this part of it.
const LOOKS: usize = 8;

/// Lets the longest episodes go on, and has the others wait until there is room.
pub(super) struct Pace {
    most_steps: usize,
    steps_since_look: usize,
    waiting: Vec<Turn>,
}

impl Pace {
    pub fn new(step_bytes: usize) -> Self {
        Self { most_steps: MOST_BYTES / step_bytes, steps_since_look: 0, waiting: Vec::new() }
    }

    /// Whether an episode of this length took more than its share, so that its slot should give the memory back.
    pub fn is_long(&self, steps: usize, slots: usize) -> bool {
        steps > self.most_steps / slots
    }

    /// Leaves in `turns` those that go next, given the length of each slot's episode. It is empty only if none waits.
    #[inline]
    pub fn admit(&mut self, turns: &mut Vec<Turn>, steps: impl Fn(usize) -> usize) {
        self.steps_since_look += turns.len();
        if self.steps_since_look < self.most_steps / LOOKS && !turns.is_empty() {
            return;
        }
        self.steps_since_look = 0;
        turns.append(&mut self.waiting);
        turns.sort_by_key(|turn| Reverse(steps(turn.slot)));
        let mut held = 0;
        let first_past = turns.iter().position(|turn| {
            held += steps(turn.slot);
            held > self.most_steps
        });
        self.waiting = turns.split_off(first_past.map_or(turns.len(), |first| first.max(1)));
    }
}
