//! The parts that generators share. Each makes the same draws as its counterpart in Farama's code.

use std::hint::select_unpredictable;

use super::world::World;
use crate::geometry::{Point, Rect};
use crate::level::{Cell, Colour, Kind};
use crate::random::Random;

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
    /// The places of the balls that move at every step.
    pub obstacles: Vec<usize>,
    /// Buffers that generators reuse, so that a reset allocates nothing.
    pub scratch: [Vec<u32>; 2],
}

impl Builder {
    /// The place of an agent that has not been placed. It lies in the margin.
    pub const NOWHERE: usize = 0;

    pub const OBSTACLE: Cell = Cell::new(Kind::Ball, Colour::Blue);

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
            self.random.reject();
        }
        Err(NoRoom)
    }

    /// Puts `cell` on a vacant cell of `area`.
    pub fn scatter(&mut self, cell: Cell, area: Rect) -> Result<Point, NoRoom> {
        let point = self.vacancy(area, PATIENCE, |_| true)?;
        self.set(point, cell);
        Ok(point)
    }

    /// Moves each obstacle to a vacant cell around it, if it finds one in 101 tries.
    pub fn move_obstacles(&mut self) {
        let Self { world: World { grid, agent, .. }, obstacles, .. } = self;
        let (mut random, mut index, mut failures) = (self.random.clone(), 0, 0);
        // About half of the tries fail, so there is one loop over all of them, with no branch inside.
        while let Some(from) = obstacles.get_mut(index) {
            let (x, y) = (random.between(-1, 2) as isize, random.between(-1, 2) as isize);
            let to = from.wrapping_add_signed(x + y * grid.offset(1));
            let moves = (grid.at(to) == Cell::EMPTY) & (to != *agent);
            grid.put(*from, Cell::EMPTY);
            *from = select_unpredictable(moves, to, *from);
            grid.put(*from, Self::OBSTACLE);
            let is_done = moves | (failures == 100);
            (index, failures) =
                (index + usize::from(is_done), select_unpredictable(is_done, 0, failures + 1));
        }
        self.random = random;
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
