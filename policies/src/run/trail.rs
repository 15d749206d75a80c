use foldhash::HashSet;

use crate::Region;

/// The environment's actions that move the agent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moves {
    pub left: usize,
    pub right: usize,
    pub forward: usize,
}

/// Where the agent has been, reckoned from its own actions and views.
#[derive(Clone, Debug)]
pub(crate) struct Trail {
    position: (i32, i32),
    heading: (i32, i32),
    behind: HashSet<(i32, i32)>,
}

impl Default for Trail {
    fn default() -> Self {
        Self { position: (0, 0), heading: (1, 0), behind: HashSet::default() }
    }
}

impl Trail {
    /// Follows an action. `way_is_clear` says whether the cell ahead could be walked onto.
    pub fn follow(&mut self, moves: Moves, action: usize, way_is_clear: impl FnOnce() -> bool) {
        let (x, y) = self.heading;
        if action == moves.left {
            self.heading = (y, -x);
        } else if action == moves.right {
            self.heading = (-y, x);
        } else if action == moves.forward && way_is_clear() {
            self.behind.insert(self.position);
            self.position = self.cell(1, 0);
        }
    }

    pub fn visited(&self, region: Region) -> bool {
        let mut cells = region.cells().map(|(ahead, right)| self.cell(ahead.into(), right.into()));
        cells.any(|cell| cell == self.position || self.behind.contains(&cell))
    }

    fn cell(&self, ahead: i32, right: i32) -> (i32, i32) {
        let (x, y) = self.heading;
        (self.position.0 + ahead * x - right * y, self.position.1 + ahead * y + right * x)
    }
}
