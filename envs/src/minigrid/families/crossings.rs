//! Lines of lava or wall between two corners, with one way through.

use super::obstacle;
use crate::geometry::MAX_SIDE;
use crate::keywords::Keywords;
use crate::level::Cell;
use crate::minigrid::Blueprint;
use crate::minigrid::builder::Builder;

pub(crate) fn gap(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.integer("size", 7, 5..=MAX_SIDE);
    let (obstacle, mission) = obstacle(keywords);
    let generate = move |level: &mut Builder| {
        level.start_at((1, 1), 0);
        let gap = (level.random.between(2, size - 2), level.random.between(1, size - 1));
        level.world.grid.column((gap.0, 1), size - 2, obstacle);
        level.set(gap, Cell::EMPTY);
        Ok(())
    };
    Blueprint::new((size, size), 4 * size * size, generate).corner_goal().mission(mission)
}

pub(crate) fn crossing(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.odd("size", 9, 5..=MAX_SIDE);
    let count = keywords.integer("num_crossings", 1, 0..=size - 3) as usize;
    let (obstacle, mission) = obstacle(keywords);
    let generate = move |level: &mut Builder| {
        level.start_at((1, 1), 0);
        draw_rivers(level, count, obstacle);
        Ok(())
    };
    Blueprint::new((size, size), 4 * size * size, generate).corner_goal().mission(mission)
}

/// Draws `count` rivers on even columns and rows, and opens each where a random staircase path meets it.
fn draw_rivers(level: &mut Builder, count: usize, obstacle: Cell) {
    // A river is its column, or its row plus this.
    const ROW: u32 = 1 << 16;
    let size = level.bounds().width;
    let Builder { world, random, scratch: [rivers, path], .. } = level;
    let lines = (2..size as u32 - 2).step_by(2);
    rivers.clear();
    rivers.extend(lines.clone().chain(lines.map(|line| line + ROW)));
    random.shuffle(rivers);
    rivers.truncate(count);
    rivers.sort_unstable();
    let (columns, rows) = rivers.split_at(rivers.partition_point(|&river| river < ROW));
    columns.iter().for_each(|&x| world.grid.column((x as i32, 1), size - 2, obstacle));
    rows.iter().for_each(|&y| world.grid.row((1, (y - ROW) as i32), size - 2, obstacle));

    path.clear();
    path.extend(rivers.iter().map(|river| river / ROW));
    random.shuffle(path);
    let (mut ahead, mut behind) = ([columns, rows], [0, 0]);
    for axis in path.iter().map(|&axis| axis as usize) {
        let next = |rivers: &[u32]| rivers.first().map_or(size - 1, |river| (river % ROW) as i32);
        let mut opening = [0, 0];
        opening[axis] = next(ahead[axis]);
        opening[1 - axis] = random.between(behind[1 - axis] + 1, next(ahead[1 - axis]));
        world.grid.set(opening.into(), Cell::EMPTY);
        (behind[axis], ahead[axis]) = (opening[axis], &ahead[axis][1..]);
    }
}
