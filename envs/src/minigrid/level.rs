use super::Blueprint;
use super::builder::Builder;
use super::cell::Cell;
use super::grid::{Grid, MAX_SIDE, Rect};
use super::settings::Settings;
use super::world::World;
use crate::EnvError;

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
    pub(super) goal_sites: Vec<(usize, usize)>,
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
        let settings = Settings::maze(width as i32, height as i32);
        Ok(Self { settings, width, cells, start: (1, 1), direction: 0, goal_sites: Vec::new() })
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

    pub(super) fn snapshot(world: &World, settings: Settings) -> Self {
        let (bounds, (x, y)) = (world.grid.bounds(), world.grid.point(world.agent));
        Self {
            settings,
            width: bounds.width as usize,
            cells: bounds.points().map(|point| world.grid.get(point)).collect(),
            start: (x as usize, y as usize),
            direction: usize::from(world.direction),
            goal_sites: Vec::new(),
        }
    }

    pub(super) fn bounds(&self) -> Rect {
        Rect::new(0, 0, self.width as i32, self.height() as i32)
    }

    /// Writes the cells into a grid of the same size.
    pub(super) fn paint(&self, grid: &mut Grid) {
        (0..).zip(self.cells.chunks(self.width)).for_each(|(y, row)| grid.set_row(y, row));
    }

    /// Places the agent, and the goal if it has a choice of sites.
    pub(super) fn populate(&self, level: &mut Builder) {
        level.start_at((self.start.0 as i32, self.start.1 as i32), self.direction as u8);
        if !self.goal_sites.is_empty() {
            let (x, y) = level.random.pick(&self.goal_sites);
            level.set((x as i32, y as i32), Cell::GOAL);
        }
    }

    pub(crate) fn blueprint(&self) -> Blueprint {
        let (bounds, layout, starts) = (self.bounds(), self.clone(), self.clone());
        let generate = move |level: &mut Builder| {
            starts.populate(level);
            Ok(())
        };
        let mut blueprint = Blueprint::new((bounds.width, bounds.height), 1, generate);
        blueprint.settings = self.settings;
        blueprint.backdrop(move |grid| layout.paint(grid))
    }
}

fn blocked(point: (usize, usize), cell: Cell) -> EnvError {
    EnvError::InvalidLevel(format!("the agent cannot start on the {cell} at {point:?}"))
}
