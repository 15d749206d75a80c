//! Visited cells, as a list of distances from the agent that shifts and turns as it moves.

use super::wires::{Wire, Wires};
use crate::Region;

/// The most cells that the list holds.
pub(super) const CELLS: u16 = 1024;

pub(super) struct Trail {
    ahead: Wire,
    right: Wire,
    /// Whether the agent has stood on more cells than the list holds.
    pub has_overflowed: Wire,
}

impl Trail {
    /// The flags say whether the last step turned left, turned right, or moved ahead.
    ///
    /// Every entry starts as the first cell, so those not yet used need no mark.
    pub fn new(wires: &mut Wires, [turned_left, turned_right, moved]: [Wire; 3]) -> Self {
        let [(ahead, ahead_slot), (right, right_slot), (last, last_slot)] =
            [CELLS, CELLS, 1].map(|width| wires.recall(width.into()));
        let (behind, left) = (wires.apply("Neg", &[&ahead]), wires.apply("Neg", &[&right]));
        let step = wires.as_number(&moved);
        let nearer = wires.apply("Sub", &[&ahead, &step]);
        let [ahead, right] =
            [[&left, &right, &nearer], [&ahead, &behind, &right]].map(|[if_left, if_right, neither]| {
                let otherwise = wires.choose(&turned_right, if_right, neither);
                wires.choose(&turned_left, if_left, &otherwise)
            });

        let is_known = lists(wires, [&ahead, &right], Region::HERE);
        let one_more = wires.with("Add", &last, 1);
        let next = wires.choose(&is_known, &last, &one_more);
        let places = wires.places(CELLS.into());
        let is_written = [wires.apply("Equal", &[&places, &next]), wires.apply("Not", &[&is_known])];
        let (is_written, here) = (wires.fold("And", is_written), wires.constant(0));
        let [ahead, right] = [ahead, right].map(|distances| wires.choose(&is_written, &here, &distances));
        let has_overflowed = wires.with("GreaterOrEqual", &next, CELLS);
        for (slot, numbers) in [(ahead_slot, &ahead), (right_slot, &right), (last_slot, &next)] {
            wires.keep(slot, numbers.clone());
        }
        Self { ahead, right, has_overflowed }
    }

    pub fn visited(&self, wires: &mut Wires, region: Region) -> Wire {
        lists(wires, [&self.ahead, &self.right], region)
    }
}

fn lists(wires: &mut Wires, [ahead, right]: [&str; 2], region: Region) -> Wire {
    let is_inside =
        [wires.is_within(ahead, region.near, region.far), wires.is_within(right, region.left, region.right)];
    let is_inside = wires.fold("And", is_inside);
    wires.any(&is_inside)
}
