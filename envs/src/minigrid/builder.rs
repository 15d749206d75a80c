//! The parts that generators share. Each makes the same draws as its counterpart in Farama's code.

use super::cell::{Cell, Colour};
use super::grid::{Point, Rect};
use super::random::Random;
use super::world::World;

/// Rejection sampling gave up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NoRoom;

/// Where Farama would try for ever, this many failures mean that no place exists.
pub(crate) const PATIENCE: usize = 2_000_000;

/// A world, with the source of chance that draws it.
#[derive(Clone, Debug)]
pub(crate) struct Builder {
    pub world: World,
    pub random: Random,
    /// The balls that move at every step.
    pub obstacles: Vec<Point>,
    /// Buffers that generators reuse, so that a reset allocates nothing.
    pub scratch: [Vec<u32>; 2],
}

impl Builder {
    /// The place of an agent that has not been placed. It lies in the margin.
    pub const NOWHERE: usize = 0;

    pub fn bounds(&self) -> Rect {
        self.world.grid.bounds()
    }

    #[inline]
    pub fn set(&mut self, point: Point, cell: Cell) {
        self.world.grid.set(point, cell);
    }

    #[inline]
    pub fn colour(&mut self) -> Colour {
        self.random.pick(&Colour::BY_NAME)
    }

    #[inline]
    pub fn point_in(&mut self, area: Rect) -> Point {
        (self.random.between(area.x, area.x + area.width), self.random.between(area.y, area.y + area.height))
    }

    /// An empty cell of `area`, not the agent's, that `accept` takes.
    #[inline]
    pub fn vacancy(
        &mut self,
        area: Rect,
        tries: usize,
        accept: impl Fn(Point) -> bool,
    ) -> Result<Point, NoRoom> {
        for _ in 0..tries {
            let point = self.point_in(area);
            let place = self.world.grid.place(point);
            if (self.world.grid.at(place) == Cell::EMPTY) & (place != self.world.agent) & accept(point) {
                return Ok(point);
            }
        }
        Err(NoRoom)
    }

    /// Puts `cell` on a vacant cell of `area`.
    pub fn scatter(&mut self, cell: Cell, area: Rect) -> Result<Point, NoRoom> {
        let point = self.vacancy(area, PATIENCE, |_| true)?;
        self.set(point, cell);
        Ok(point)
    }

    /// Moves each obstacle to a vacant cell around it, if it finds one.
    pub fn move_obstacles(&mut self) {
        for index in 0..self.obstacles.len() {
            let (x, y) = self.obstacles[index];
            if let Ok(point) = self.vacancy(Rect::new(x - 1, y - 1, 3, 3), 101, |_| true) {
                self.set(point, self.world.grid.get((x, y)));
                self.set((x, y), Cell::EMPTY);
                self.obstacles[index] = point;
            }
        }
    }

    pub fn start_at(&mut self, point: Point, direction: u8) {
        (self.world.agent, self.world.direction) = (self.world.grid.place(point), direction);
    }

    /// Starts the agent on a vacant cell of `area`, facing any way.
    pub fn start_in(&mut self, area: Rect) -> Result<Point, NoRoom> {
        self.world.agent = Self::NOWHERE;
        let point = self.scatter(Cell::EMPTY, area)?;
        let direction = self.random.below(4) as u8;
        self.start_at(point, direction);
        Ok(point)
    }
}
