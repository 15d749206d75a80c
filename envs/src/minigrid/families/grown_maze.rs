//! Farama's mazes of wall or lava, by a form of Prim's algorithm.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use super::obstacle;
use crate::geometry::MAX_SIDE;
use crate::keywords::Keywords;
use crate::level::Cell;
use crate::minigrid::Blueprint;
use crate::minigrid::builder::{Builder, NoRoom};

const EAST: u8 = 0;
const SOUTH: u8 = 1;
const WEST: u8 = 2;
const NORTH: u8 = 3;

// The marks of cells. Those of the border and of the frontier are 0.
const CAN_JOIN: u32 = 1;
const OPEN: u32 = 2;

/// The frontier closes up in blocks of this many, which copy without a call.
const BLOCK: usize = 32;

/// A maze that is crossed from its first column to its last.
pub(crate) fn grown_maze(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.odd("size", 9, 5..=MAX_SIDE);
    let (obstacle, mission) = obstacle(keywords);
    let generate = move |level: &mut Builder| {
        carve_prim(level);
        let start = open_row(level, 1, 1..size - 1)?;
        level.start_at((1, start), 0);
        let goal = open_row(level, size - 2, (1..size - 1).rev())?;
        level.set((size - 2, goal), Cell::GOAL);
        Ok(())
    };
    let blueprint = Blueprint::new((size, size), 4 * size * size, generate).mission(mission);
    blueprint.backdrop(move |grid| grid.fill(grid.bounds().inside(), obstacle))
}

/// One of the `rows` in which column `x` is empty.
fn open_row(level: &mut Builder, x: i32, rows: impl Iterator<Item = i32> + Clone) -> Result<i32, NoRoom> {
    let mut open = rows.filter(|&y| level.world.grid.get((x, y)) == Cell::EMPTY);
    open.nth(level.random.below(open.clone().count())).ok_or(NoRoom)
}

/// What becomes of a cell that is taken from the frontier.
#[derive(Clone, Copy, Default)]
struct Growth {
    opens: bool,
    /// The first `count` are the sides whose cells join the frontier, in order.
    sides: [u8; 4],
    count: u8,
}

impl Growth {
    /// `marks` has two bits for the cell on each side.
    fn among(marks: u32) -> Self {
        let has = |side: u8, mark: u32| marks >> (2 * side) & 3 == mark;
        let order: &[u8] = match [EAST, SOUTH, WEST, NORTH].map(|side| has(side, OPEN)) {
            [false, false, false, false] => &[WEST, NORTH, SOUTH, EAST],
            [true, false, false, false] => &[NORTH, SOUTH, WEST],
            [false, true, false, false] => &[NORTH, WEST, EAST],
            [false, false, true, false] => &[EAST, SOUTH, NORTH],
            [false, false, false, true] => &[SOUTH, WEST, EAST],
            _ => &[],
        };
        let mut growth = Self { opens: !order.is_empty(), ..Self::default() };
        for &side in order.iter().filter(|&&side| has(side, CAN_JOIN)) {
            growth.sides[usize::from(growth.count)] = side;
            growth.count += 1;
        }
        growth
    }
}

/// Grows a passage from one cell: a random cell of its frontier opens unless it touches the passage twice.
///
/// Episodes among lava are so short that this is most of their cost, so no branch depends on the layout.
fn carve_prim(level: &mut Builder) {
    static GROWTHS: LazyLock<[Growth; 256]> =
        LazyLock::new(|| std::array::from_fn(|at| Growth::among(at as u32)));
    let floor = level.bounds().inside();
    let first = level.point_in(floor);
    let Builder { world, random, scratch: [frontier, marks], .. } = level;
    let grid = &mut world.grid;
    marks.clear();
    marks.resize(grid.bytes().len(), 0);
    (1..=floor.height).for_each(|y| marks[grid.place((1, y))..][..floor.width as usize].fill(CAN_JOIN));
    frontier.resize(2 * marks.len() + BLOCK, 0);

    let (frontier, marks, growths) = (frontier.as_mut_slice(), marks.as_mut_slice(), &*GROWTHS);
    let (offsets, obstacle) = ([0, 1, 2, 3].map(|side| grid.offset(side)), grid.get(first));
    let (mut place, mut length) = (grid.place(first), 0);
    loop {
        let neighbours = offsets.map(|offset| place.wrapping_add_signed(offset));
        let [east, south, west, north] = neighbours.map(|neighbour| marks[neighbour]);
        let growth = &growths[(east | south << 2 | west << 4 | north << 6) as usize & 255];
        for (neighbour, mark) in neighbours.into_iter().zip([east, south, west, north]) {
            marks[neighbour] = mark & !(u32::from(growth.opens) * CAN_JOIN);
        }
        marks[place] = select_unpredictable(growth.opens, OPEN, CAN_JOIN);
        grid.put(place, select_unpredictable(growth.opens, Cell::EMPTY, obstacle));
        frontier[length..][..4]
            .copy_from_slice(&growth.sides.map(|side| neighbours[usize::from(side & 3)] as u32));
        length += usize::from(growth.count);
        if length == 0 {
            return;
        }
        let mut gap = random.below(length);
        place = frontier[gap] as usize;
        length -= 1;
        for _ in 0..length.div_ceil(BLOCK) {
            frontier.copy_within(gap + 1..gap + 1 + BLOCK, gap);
            gap += BLOCK;
        }
    }
}
