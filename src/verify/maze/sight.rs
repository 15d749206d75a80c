//! Tests of a view in which some gaps are unknown.
//!
//! The environment draws the view twice, with the unknown gaps all walls and all open. Opening a gap hides
//! nothing, so a cell that is the same in both is the same in every maze between them.

use retort_envs::{Cell, Env, Level, MiniGrid, Observations, Spaces};
use retort_policies::{Atom, Region, Sensor, Test, Vocabulary};

use super::lattice::{Gaps, Lattice, Pose};
use crate::Error;

const IMAGE: &str = "image";
/// What a maze's view can show. The first is an unseen cell.
const CONTENTS: [[u8; 3]; 4] = [[0; 3], Cell::EMPTY.encode(), Cell::WALL.encode(), Cell::GOAL.encode()];
const WALL: u8 = Cell::WALL.encode()[0];

/// A program's tests, tied to a maze's observations.
pub(super) struct Tests {
    pub sensor: Sensor,
    /// The cells that each test reads, nearest first.
    cells: Vec<Vec<(i8, i8)>>,
    /// For a test that looks for a thing, a bit for each kind of cell that is that thing.
    sought: Vec<Option<u16>>,
    view_size: usize,
}

/// The view from one pose, with the unknown gaps as walls and then open.
pub(super) struct Sight {
    pose: Pose,
    unknown: Gaps,
    sees_through_walls: bool,
    extremes: Observations,
}

impl Tests {
    pub fn new(tests: &[&Test], vocabulary: &Vocabulary, spaces: &Spaces) -> Result<Self, Error> {
        let sensor =
            Sensor::new(vocabulary, spaces, tests.iter().map(|&test| Atom::Now(test.clone())).collect())?;
        let view_size = spaces.observation.field(IMAGE).map_or(0, |field| field.space().shape()[0]);
        let cell_of = |feature: usize| {
            let feature = Some(&vocabulary.features()[feature]).filter(|feature| feature.field == IMAGE)?;
            Region::view(view_size).cells().find(|&cell| offset(cell, view_size) == feature.index / 3 * 3)
        };
        let cells_of = |test: &&Test| {
            let mut cells: Vec<(i8, i8)> = match test {
                Test::Sees(_, region) => region.cells().collect(),
                Test::SameKind(first, second) => first.cells().chain(second.cells()).collect(),
                Test::Is { feature, .. } => cell_of(*feature).into_iter().collect(),
                Test::Above { terms, .. } => terms.iter().filter_map(|term| cell_of(term.feature)).collect(),
            };
            cells.sort_by_key(|&(ahead, right)| ahead + right.abs());
            cells
        };
        let mut sought = Vec::from_iter(tests.iter().map(|test| matches!(test, Test::Sees(..)).then_some(0)));
        for content in CONTENTS {
            let mut uniform = Observations::new(&spaces.observation);
            uniform
                .push_blank()
                .values::<u8>(IMAGE)?
                .chunks_mut(3)
                .for_each(|cell| cell.copy_from_slice(&content));
            let row = read(&sensor, &uniform);
            for (test, kinds) in sought.iter_mut().enumerate() {
                kinds
                    .iter_mut()
                    .for_each(|kinds| *kinds |= u16::from(sensor.holds(test, &row)) << content[0]);
            }
        }
        Ok(Self { cells: tests.iter().map(cells_of).collect(), sought, sensor, view_size })
    }

    /// The value of a test, or else a gap that must be known first.
    pub fn holds(&self, test: usize, sight: &Sight, lattice: &Lattice) -> Result<bool, Gaps> {
        let mut needed = None;
        for &cell in &self.cells[test] {
            let kind = |row| {
                bytemuck::cast_slice::<u64, u8>(sight.extremes.at(row).words())[offset(cell, self.view_size)]
            };
            let (shut, open, gap) =
                (kind(0), kind(1), lattice.gap_at(sight.pose.offset(cell)) & sight.unknown);
            let kinds = 1 << shut | 1 << open | u16::from(gap != 0 && shut != open) << WALL;
            match self.sought[test] {
                Some(sought) if kinds & !sought == 0 => return Ok(true),
                Some(sought) if kinds & sought == 0 => {}
                _ if shut == open || needed.is_some() => {}
                _ if gap != 0 && (sight.sees_through_walls || shut == WALL) => needed = Some(gap),
                _ => needed = self.nearest_unknown(sight, lattice),
            }
        }
        match needed {
            Some(gap) => Err(gap),
            None if self.sought[test].is_some() => Ok(false),
            None => Ok(self.sensor.holds(test, &read(&self.sensor, &sight.extremes))),
        }
    }

    fn nearest_unknown(&self, sight: &Sight, lattice: &Lattice) -> Option<Gaps> {
        let gap = |cell| lattice.gap_at(sight.pose.offset(cell)) & sight.unknown;
        let unknown = Region::view(self.view_size).cells().filter(|&cell| gap(cell) != 0);
        unknown.min_by_key(|&(ahead, right)| ahead + right.abs()).map(gap)
    }
}

impl Sight {
    /// `level` has every gap open.
    pub fn new(
        (grid, level, lattice): (&mut MiniGrid, &Level, &Lattice),
        pose: Pose,
        walls: Gaps,
        unknown: Gaps,
    ) -> Result<Self, Error> {
        let mut extremes = Observations::new(grid.observation_space());
        for walls in [walls | unknown, walls] {
            let mut level = level.clone();
            level.set_start((pose.point.0 as usize, pose.point.1 as usize), pose.direction.into())?;
            lattice.build(walls, &mut level)?;
            grid.reset_to(&level, 0)?;
            grid.observe(&mut extremes.push_blank())?;
        }
        Ok(Self { pose, unknown, sees_through_walls: level.settings.see_through_walls, extremes })
    }
}

/// Where a cell starts in an observation, whose first field is the image.
fn offset((ahead, right): (i8, i8), size: usize) -> usize {
    3 * ((size / 2).wrapping_add_signed(right.into()) * size + size - 1 - ahead as usize)
}

/// The sensor's row for the first of the observations.
fn read(sensor: &Sensor, observations: &Observations) -> Vec<u64> {
    let mut row = Vec::new();
    sensor.trace([(observations.at(0), 0)], |_| None, &mut row);
    row
}
