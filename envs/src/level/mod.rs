//! Grid levels as data: their cells, their files and their pictures.

mod cell;
mod file;
mod render;
mod settings;

pub use cell::{Cell, Colour, Kind};
pub use settings::Settings;

use crate::EnvError;
use crate::geometry::{MAX_SIDE, Rect};

/// A fixed layout with a start, in which the task is to reach a goal. Points are `(x, y)` from the top left.
///
/// It parses from the text of a level file, and displays as one.
///
/// ```
/// use retort_envs::{Cell, Env, Level, MiniGrid};
///
/// let mut level: Level = ">.#G".parse()?;
/// level.set((3, 1), Cell::EMPTY)?;
/// assert!(level.to_string().ends_with("######\n#>..G#\n######\n"));
///
/// let mut env = MiniGrid::from_level(&level)?;
/// env.reset(0)?;
/// let steps = [env.step(2)?, env.step(2)?, env.step(2)?];
/// assert_eq!(env.is_success(&steps[2]), Some(true));
/// # Ok::<(), retort_envs::EnvError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Level {
    /// The view and the step limit.
    pub settings: Settings,
    width: usize,
    cells: Vec<Cell>,
    start: (usize, usize),
    direction: usize,
    goal_sites: Vec<(usize, usize)>,
}

impl Level {
    /// The longest side that a level may have, border included.
    pub const MAX_SIDE: usize = MAX_SIDE as usize;

    /// An empty walled room with the mazes' settings. The agent starts at `(1, 1)`, facing east.
    pub fn room(width: usize, height: usize) -> Result<Self, EnvError> {
        if [width, height].iter().any(|side| !(3..=Self::MAX_SIDE).contains(side)) {
            let fault = format!("{width}x{height} is not between 3x3 and {MAX_SIDE}x{MAX_SIDE}");
            return Err(EnvError::InvalidLevel(fault));
        }
        let mut cells = vec![Cell::WALL; width * height];
        (1..height - 1).for_each(|y| cells[y * width + 1..][..width - 2].fill(Cell::EMPTY));
        Ok(Self::from_cells(Settings::maze(width as i32, height as i32), width, cells, (1, 1), 0))
    }

    pub(crate) fn from_cells(
        settings: Settings,
        width: usize,
        cells: Vec<Cell>,
        start: (usize, usize),
        direction: usize,
    ) -> Self {
        Self { settings, width, cells, start, direction, goal_sites: Vec::new() }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.cells.len() / self.width
    }

    /// The cells, row by row.
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// Where the agent starts.
    pub fn start(&self) -> (usize, usize) {
        self.start
    }

    /// The way that it faces: 0 is east, then south, west and north.
    pub fn direction(&self) -> usize {
        self.direction
    }

    /// The cells of which each seed makes one a goal: the `?` of a level file.
    pub fn goal_sites(&self) -> &[(usize, usize)] {
        &self.goal_sites
    }

    /// The cell at this point, or `None` outside the level.
    pub fn get(&self, (x, y): (usize, usize)) -> Option<Cell> {
        (x < self.width && y < self.height()).then(|| self.cells[y * self.width + x])
    }

    /// Replaces a cell. It refuses a point outside the level, and to block the start.
    pub fn set(&mut self, point: (usize, usize), cell: Cell) -> Result<(), EnvError> {
        self.get(point).ok_or_else(|| self.outside(point))?;
        if point == self.start && !cell.is_passable() {
            return Err(blocked(point, cell));
        }
        self.cells[point.1 * self.width + point.0] = cell;
        self.goal_sites.retain(|&site| site != point);
        Ok(())
    }

    /// Moves the start to a cell that the agent can walk on. The direction is taken modulo 4.
    pub fn set_start(&mut self, point: (usize, usize), direction: usize) -> Result<(), EnvError> {
        let cell = self.get(point).ok_or_else(|| self.outside(point))?;
        if !cell.is_passable() {
            return Err(blocked(point, cell));
        }
        (self.start, self.direction) = (point, direction % 4);
        self.goal_sites.retain(|&site| site != point);
        Ok(())
    }

    fn outside(&self, point: (usize, usize)) -> EnvError {
        EnvError::InvalidLevel(format!("{point:?} is outside its {}x{} cells", self.width, self.height()))
    }

    pub(crate) fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.width as i32, self.height() as i32)
    }
}

fn blocked(point: (usize, usize), cell: Cell) -> EnvError {
    EnvError::InvalidLevel(format!("the agent cannot start on the {cell} at {point:?}"))
}
