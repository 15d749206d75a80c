//! The paper's perfect mazes, by Kruskal's algorithm.

use crate::geometry::MAX_SIDE;
use crate::keywords::Keywords;
use crate::level::Cell;
use crate::minigrid::Blueprint;
use crate::minigrid::builder::Builder;

/// A spanning tree of the cells at odd coordinates, crossed from corner to corner.
pub(crate) fn perfect_maze(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.odd("size", 21, 5..=MAX_SIDE);
    let generate = move |level: &mut Builder| {
        carve_kruskal(level, size / 2);
        let far = size - 2;
        let [start, goal, ..] = level.random.deal([(1, 1), (far, 1), (1, far), (far, far)]);
        level.start_at(start, 0);
        level.set(goal, Cell::GOAL);
        Ok(())
    };
    Blueprint::new((size, size), 2 * size * size, generate)
        .perfect_mazes()
        .maze_view()
        .backdrop(|grid| grid.lattice(2))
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
