//! What all perfect mazes of a size have in common.

use retort_envs::{Cell, EnvError, Level, Settings};

/// A set of gaps, a bit each.
pub(super) type Gaps = u64;
pub(super) type Point = (i8, i8);

/// A set of squares: the gaps, and after them the rooms but the start, on which the agent has always stood.
pub(super) type Squares = u64;

/// Rooms are at odd coordinates and pillars at even ones. The squares between them are gaps.
pub(super) struct Lattice {
    pub size: usize,
    pub gaps: Vec<Gap>,
    /// The gap on each square, as a set of one or none.
    squares: Vec<Gaps>,
}

#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub point: (usize, usize),
    /// The rooms that it joins when open.
    pub rooms: [u8; 2],
    /// The pillars that it joins as a wall. The whole border is pillar 0.
    pub pillars: [u8; 2],
}

/// A place, and a direction from 0 (east) to 3 (north).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pose {
    pub point: Point,
    pub direction: u8,
}

impl Pose {
    /// The square so far ahead and to the right.
    pub fn offset(self, (ahead, right): (i8, i8)) -> Point {
        let (x, y) = [(1, 0), (0, 1), (-1, 0), (0, -1)][usize::from(self.direction)];
        (self.point.0 + ahead * x - right * y, self.point.1 + ahead * y + right * x)
    }
}

impl Lattice {
    pub fn new(size: usize) -> Self {
        let side = size / 2;
        let room = |(x, y): (usize, usize)| (y / 2 * side + x / 2) as u8;
        let pillar = |(x, y): (usize, usize)| match [x, y].iter().any(|&at| at == 0 || at == size - 1) {
            true => 0,
            false => ((y / 2 - 1) * (side - 1) + x / 2) as u8,
        };
        let (mut gaps, mut squares) = (Vec::new(), vec![0; size * size]);
        for (x, y) in (1..size - 1).flat_map(|y| (1 + y % 2..size - 1).step_by(2).map(move |x| (x, y))) {
            let (across, along) = ([(x - 1, y), (x + 1, y)], [(x, y - 1), (x, y + 1)]);
            let (rooms, pillars) = if y % 2 == 1 { (across, along) } else { (along, across) };
            squares[y * size + x] = 1 << gaps.len();
            gaps.push(Gap { point: (x, y), rooms: rooms.map(room), pillars: pillars.map(pillar) });
        }
        Self { size, gaps, squares }
    }

    fn index(&self, (x, y): Point) -> Option<usize> {
        let inside = |at: i8| usize::try_from(at).ok().filter(|&at| at < self.size);
        Some(inside(y)? * self.size + inside(x)?)
    }

    /// The gap at a point, as a set of one or none.
    pub fn gap_at(&self, point: Point) -> Gaps {
        self.index(point).map_or(0, |index| self.squares[index])
    }

    /// The number of the room at a point.
    pub fn room_at(&self, point @ (x, y): Point) -> Option<usize> {
        self.index(point).filter(|_| x % 2 == 1 && y % 2 == 1)?;
        Some(y as usize / 2 * (self.size / 2) + x as usize / 2)
    }

    /// The square at a point, as a set of one or none, for episodes from this start.
    pub fn square(&self, point: Point, start: Point) -> Squares {
        match (self.room_at(point), self.room_at(start)) {
            (Some(room), Some(start)) if room != start => {
                1 << (self.gaps.len() + room - usize::from(room > start))
            }
            _ => self.gap_at(point),
        }
    }

    /// The level with every gap open, for one of the 12 pairs of corners.
    pub fn open_level(&self, pair: usize, settings: Option<Settings>) -> Result<Level, EnvError> {
        let (mut level, far) = (Level::room(self.size, self.size)?, self.size - 2);
        for (x, y) in (2..far).step_by(2).flat_map(|y| (2..far).step_by(2).map(move |x| (x, y))) {
            level.set((x, y), Cell::WALL)?;
        }
        let (corners, start) = ([(1, 1), (far, 1), (far, far), (1, far)], pair % 4);
        level.set_start(corners[start], 0)?;
        level.set(corners[(start + 1 + pair / 4) % 4], Cell::GOAL)?;
        level.settings = settings.unwrap_or(level.settings);
        Ok(level)
    }

    /// Puts walls in these gaps.
    pub fn build(&self, walls: Gaps, level: &mut Level) -> Result<(), EnvError> {
        each(walls).try_for_each(|gap| level.set(self.gaps[gap].point, Cell::WALL))
    }

    pub fn all(&self) -> Gaps {
        (1 << self.gaps.len()) - 1
    }
}

/// The index of each gap in a set.
#[inline]
pub(super) fn each(mut gaps: Gaps) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (gaps != 0).then(|| gaps.trailing_zeros() as usize);
        gaps &= gaps.wrapping_sub(1);
        first
    })
}
