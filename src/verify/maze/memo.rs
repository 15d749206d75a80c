//! Forks that have been walked to success, so that an equal one need not be.
//!
//! Mazes that differ only inside a dead end that the agent has left go on alike. An entry says exactly what its
//! walks read, and is used only where all of that is the same. The hash is a guess at where that will be so.

use super::lattice::{Gaps, Squares};
use super::layout::{Labels, Layout};

/// How far an episode has got.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub node: u32,
    pub steps: u32,
    pub visited: Squares,
    /// The gaps entered an odd number of times, which are the way back to the start.
    pub route: Gaps,
}

/// What the walks from some place depended on, and how long they took.
#[derive(Clone, Copy, Default)]
pub(super) struct Footprint {
    pub gaps: Gaps,
    pub squares: Squares,
    /// By how many steps they could all be earlier, and later, with the same answers and within the limit.
    pub earlier: u32,
    pub later: u32,
    /// The step on which the slowest one arrives.
    pub last_step: u32,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    joined_rooms: Labels,
    /// None in an unused entry.
    undecided: Gaps,
    open: Gaps,
    visited: Squares,
    footprint: Footprint,
    node: u32,
    steps: u32,
    phase: u32,
    layouts: u32,
}

pub(super) struct Memo(Vec<Entry>);

/// A fork to be looked up or stored.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    pub layout: &'a Layout,
    pub place: Place,
    pub phase: u32,
}

impl Footprint {
    pub const NONE: Self = Self { gaps: 0, squares: 0, earlier: u32::MAX, later: u32::MAX, last_step: 0 };

    #[inline(always)]
    pub fn add(&mut self, other: Self) {
        self.gaps |= other.gaps;
        self.squares |= other.squares;
        self.earlier = self.earlier.min(other.earlier);
        self.later = self.later.min(other.later);
        self.last_step = self.last_step.max(other.last_step);
    }
}

impl Memo {
    pub fn new(entries: usize) -> Self {
        Self(vec![Entry::default(); entries.next_power_of_two()])
    }

    #[inline(always)]
    pub fn slot(&self, Key { layout, place, phase }: Key<'_>) -> usize {
        let words = [layout.undecided, place.route, u64::from(place.node) << 32 | u64::from(phase)];
        let hash = words
            .iter()
            .fold(0_u64, |hash, word| (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        (hash >> 40) as usize & (self.0.len() - 1)
    }

    /// The number of layouts, all of them solved, and the footprint of their walks from here.
    #[inline(always)]
    pub fn get(&self, slot: usize, Key { layout, place, phase }: Key<'_>) -> Option<(u64, Footprint)> {
        let entry = &self.0[slot];
        let Footprint { gaps, squares, earlier, later, last_step } = entry.footprint;
        let is_alike = (entry.undecided, entry.node, entry.phase) == (layout.undecided, place.node, phase)
            && (entry.open ^ layout.open) & gaps == 0
            && (entry.visited ^ place.visited) & squares == 0
            && entry.joined_rooms == *layout.joined_rooms();
        is_alike.then_some(())?;
        let (advance, delay) =
            (entry.steps.saturating_sub(place.steps), place.steps.saturating_sub(entry.steps));
        let earlier = earlier.checked_sub(advance)?.saturating_add(delay);
        let later = later.checked_sub(delay)?.saturating_add(advance);
        let last_step = last_step - advance + delay;
        Some((entry.layouts.into(), Footprint { gaps, squares, earlier, later, last_step }))
    }

    #[inline(always)]
    pub fn put(
        &mut self,
        slot: usize,
        Key { layout, place, phase }: Key<'_>,
        layouts: u64,
        footprint: Footprint,
    ) {
        self.0[slot] = Entry {
            joined_rooms: *layout.joined_rooms(),
            undecided: layout.undecided,
            open: layout.open,
            visited: place.visited,
            footprint,
            node: place.node,
            steps: place.steps,
            phase,
            layouts: layouts as u32,
        };
    }
}
