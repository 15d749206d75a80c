use crate::ViewSpace;
use crate::keywords::Keywords;

/// The keywords that every grid world takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Settings {
    /// The side of the view: an odd number from 3 to [`ViewSpace::MAX_SIZE`].
    pub agent_view_size: usize,
    /// An episode is truncated after this many steps.
    pub max_steps: u32,
    /// Whether the agent sees past walls and shut doors.
    pub see_through_walls: bool,
}

impl Settings {
    /// Those of the paper's mazes: a 5x5 view through walls, and two steps for each cell.
    pub(crate) fn maze(width: i32, height: i32) -> Self {
        Self { agent_view_size: 5, max_steps: (2 * width * height) as u32, see_through_walls: true }
    }

    pub(crate) fn with_keywords(self, keywords: &mut Keywords) -> Self {
        let view_sizes = 3..=ViewSpace::MAX_SIZE as i32;
        Self {
            agent_view_size: keywords.odd("agent_view_size", self.agent_view_size as i32, view_sizes)
                as usize,
            max_steps: keywords.integer("max_steps", self.max_steps as i32, 1..=i32::MAX) as u32,
            see_through_walls: keywords.flag("see_through_walls", self.see_through_walls),
        }
    }
}
