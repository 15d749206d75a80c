//! Levels into the engine, and out of it.

use super::blueprint::Blueprint;
use super::builder::Builder;
use super::grid::Grid;
use super::world::World;
use crate::level::{Cell, Level, Settings};

impl Level {
    pub(super) fn snapshot(world: &World, settings: Settings) -> Self {
        let (bounds, (x, y)) = (world.grid.bounds(), world.grid.point(world.agent));
        let cells = bounds.points().map(|point| world.grid.get(point)).collect();
        Self::from_cells(
            settings,
            bounds.width as usize,
            cells,
            (x as usize, y as usize),
            world.direction.into(),
        )
    }

    /// Writes the cells into a grid of the same size.
    pub(super) fn paint(&self, grid: &mut Grid) {
        (0..).zip(self.cells().chunks(self.width())).for_each(|(y, row)| grid.set_row(y, row));
    }

    /// Places the agent, and the goal if it has a choice of sites.
    pub(super) fn populate(&self, level: &mut Builder) {
        level.start_at((self.start().0 as i32, self.start().1 as i32), self.direction() as u8);
        if !self.goal_sites().is_empty() {
            let (x, y) = level.random.pick(self.goal_sites());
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
