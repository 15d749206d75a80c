use foldhash::HashMap;

use crate::Region;

/// The environment's actions that move the agent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moves {
    pub left: usize,
    pub right: usize,
    pub forward: usize,
}

/// A place and a heading, reckoned from the start of the episode.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    pub position: (i32, i32),
    /// Quarter turns to the right, from 0 to 3.
    pub heading: u8,
}

impl Pose {
    /// The pose after an action. `way_is_clear` says whether the cell ahead could be walked onto.
    pub fn after(self, moves: Moves, action: usize, way_is_clear: bool) -> Self {
        match action {
            _ if action == moves.left => Self { heading: (self.heading + 3) % 4, ..self },
            _ if action == moves.right => Self { heading: (self.heading + 1) % 4, ..self },
            _ if action == moves.forward && way_is_clear => Self { position: self.cell((1, 0)), ..self },
            _ => self,
        }
    }

    /// The cell so far ahead and to the right.
    pub fn cell(self, (ahead, right): (i8, i8)) -> (i32, i32) {
        let (x, y) = [(1, 0), (0, 1), (-1, 0), (0, -1)][usize::from(self.heading)];
        let (ahead, right) = (i32::from(ahead), i32::from(right));
        (self.position.0 + ahead * x - right * y, self.position.1 + ahead * y + right * x)
    }
}

/// Where the agent has been, reckoned from its own actions and views.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trail {
    pose: Pose,
    /// A bit for each cell, in tiles of 8 by 8, so that a memory is cheap to copy.
    behind: HashMap<(i32, i32), u64>,
}

/// A cell's tile, and its bit in that.
fn locate((x, y): (i32, i32)) -> ((i32, i32), u64) {
    ((x >> 3, y >> 3), 1 << (8 * (y & 7) + (x & 7)))
}

impl Trail {
    pub fn follow(&mut self, moves: Moves, action: usize, way_is_clear: bool) {
        let before = self.pose.position;
        self.pose = self.pose.after(moves, action, way_is_clear);
        if self.pose.position != before {
            let (tile, bit) = locate(before);
            *self.behind.entry(tile).or_default() |= bit;
        }
    }

    pub fn visited(&self, region: Region) -> bool {
        region.cells().any(|cell| {
            let (tile, bit) = locate(self.pose.cell(cell));
            cell == (0, 0) || self.behind.get(&tile).is_some_and(|bits| bits & bit != 0)
        })
    }
}
