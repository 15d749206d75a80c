//! Mazes that are drawn afresh for each seed.

use super::obstacle;
use crate::minigrid::Blueprint;
use crate::minigrid::builder::{Builder, NoRoom};
use crate::minigrid::cell::Cell;
use crate::minigrid::grid::MAX_SIDE;
use crate::registry::Keywords;

/// The paper's perfect maze: a spanning tree of the cells at odd coordinates, crossed from corner to corner.
pub(crate) fn perfect(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.odd("size", 21, 5..=MAX_SIDE);
    let generate = move |level: &mut Builder| {
        carve_kruskal(level, size / 2);
        let far = size - 2;
        let [start, goal, ..] = level.random.deal([(1, 1), (far, 1), (1, far), (far, far)]);
        level.start_at(start, 0);
        level.set(goal, Cell::GOAL);
        Ok(())
    };
    Blueprint::new((size, size), 2 * size * size, generate).maze_view().backdrop(|grid| grid.lattice(2))
}

/// Opens the walls between `side` x `side` cells in random order, unless the two are joined already.
fn carve_kruskal(level: &mut Builder, side: i32) {
    let Builder { world, random, scratch: [walls, parents], .. } = level;
    let side = side as u32;
    walls.clear();
    for y in 0..side {
        walls.extend((0..side - 1).map(|x| u32::from_le_bytes([x as u8, y as u8, 1, 0])));
        walls.extend((0..side - 1).map(|x| u32::from_le_bytes([y as u8, x as u8, 0, 1])));
    }
    parents.clear();
    parents.extend(0..side * side);
    for remaining in (1..=walls.len()).rev() {
        let chosen = random.below(remaining);
        let [x, y, east, south] = walls[chosen].to_le_bytes().map(u32::from);
        walls[chosen] = walls[remaining - 1];
        let (first, second) = (root(parents, y * side + x), root(parents, (y + south) * side + x + east));
        parents[first.max(second) as usize] = first.min(second);
        let wall = ((2 * x + 1 + east) as i32, (2 * y + 1 + south) as i32);
        world.grid.set(wall, if first == second { Cell::WALL } else { Cell::EMPTY });
    }
}

/// The representative of a cell's set, halving the path on the way.
#[inline]
fn root(parents: &mut [u32], mut cell: u32) -> u32 {
    loop {
        let above = parents[parents[cell as usize] as usize];
        parents[cell as usize] = above;
        if parents[above as usize] == above {
            return above;
        }
        cell = above;
    }
}

/// Farama's maze, crossed from its first column to its last.
pub(crate) fn grown(keywords: &mut Keywords) -> Blueprint {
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

/// Grows a passage from one cell: a random cell of its frontier opens if it touches the passage only once.
fn carve_prim(level: &mut Builder) {
    const EAST: u8 = 0;
    const SOUTH: u8 = 1;
    const WEST: u8 = 2;
    const NORTH: u8 = 3;
    // The order in which neighbours join the frontier, by the side that the passage comes from.
    const ONWARD: [[u8; 3]; 4] =
        [[NORTH, SOUTH, WEST], [NORTH, WEST, EAST], [EAST, SOUTH, NORTH], [SOUTH, WEST, EAST]];

    let floor = level.bounds().inside();
    let first = level.point_in(floor);
    let Builder { world, random, scratch: [frontier, can_join], .. } = level;
    let grid = &mut world.grid;
    can_join.clear();
    can_join.resize(grid.bytes().len(), 0);
    (1..=floor.height).for_each(|y| can_join[grid.place((1, y))..][..floor.width as usize].fill(1));
    frontier.clear();

    let first = grid.place(first);
    grid.put(first, Cell::EMPTY);
    can_join[first] = 0;
    for side in [WEST, NORTH, SOUTH, EAST] {
        let place = grid.neighbour(first, side);
        if std::mem::take(&mut can_join[place]) == 1 {
            frontier.push(place as u32);
        }
    }
    while !frontier.is_empty() {
        let place = frontier.remove(random.below(frontier.len())) as usize;
        let is_open = |side| grid.at(grid.neighbour(place, side)) == Cell::EMPTY;
        let open_sides = (0..4).fold(0u32, |sides, side| sides | u32::from(is_open(side)) << side);
        if open_sides.is_power_of_two() {
            grid.put(place, Cell::EMPTY);
            for side in ONWARD[open_sides.trailing_zeros() as usize] {
                let place = grid.neighbour(place, side);
                if std::mem::take(&mut can_join[place]) == 1 {
                    frontier.push(place as u32);
                }
            }
        } else {
            can_join[place] = 1;
        }
    }
}
