//! One room with a goal in it.

use crate::geometry::{MAX_SIDE, Point, Rect};
use crate::keywords::Keywords;
use crate::level::Cell;
use crate::minigrid::Blueprint;
use crate::minigrid::builder::{Builder, NoRoom, PATIENCE};

/// Farama's `agent_start_pos` and `agent_start_dir`. With no position, both are random.
#[derive(Clone, Copy)]
struct Start(Option<Point>, u8);

impl Start {
    fn read(keywords: &mut Keywords, width: i32, height: i32) -> Self {
        let point = keywords.point("agent_start_pos", Some((1, 1)), Rect::new(0, 0, width, height).inside());
        Self(point, keywords.integer("agent_start_dir", 0, 0..=3) as u8)
    }

    fn place(self, level: &mut Builder) -> Result<(), NoRoom> {
        match self.0 {
            Some(point) => level.start_at(point, self.1),
            None => _ = level.start_in(level.bounds())?,
        }
        Ok(())
    }
}

pub(crate) fn empty(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.integer("size", 8, 4..=MAX_SIDE);
    let start = Start::read(keywords, size, size);
    Blueprint::new((size, size), 4 * size * size, move |level| start.place(level)).corner_goal().see_through()
}

pub(crate) fn dist_shift(keywords: &mut Keywords) -> Blueprint {
    let width = keywords.integer("width", 9, 6..=MAX_SIDE);
    let height = keywords.integer("height", 7, 4..=MAX_SIDE);
    let second_row = keywords.integer("strip2_row", 2, 1..=height - 2);
    let start = Start::read(keywords, width, height);
    let blueprint = Blueprint::new((width, height), 4 * width * height, move |level| start.place(level));
    blueprint.see_through().backdrop(move |grid| {
        grid.set((width - 2, 1), Cell::GOAL);
        grid.row((3, 1), width - 6, Cell::LAVA);
        grid.row((3, second_row), width - 6, Cell::LAVA);
    })
}

pub(crate) fn dynamic_obstacles(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.integer("size", 8, 5..=MAX_SIDE);
    let wanted = keywords.integer("n_obstacles", 4, 0..=MAX_SIDE);
    let count = if wanted <= size / 2 + 1 { wanted } else { size / 2 };
    let start = Start::read(keywords, size, size);
    let generate = move |level: &mut Builder| {
        start.place(level)?;
        for _ in 0..count {
            let ball = level.scatter(Builder::OBSTACLE, level.bounds())?;
            level.obstacles.push(level.world.grid.place(ball));
        }
        Ok(())
    };
    Blueprint::new((size, size), 4 * size * size, generate).corner_goal().see_through().moving_obstacles()
}

/// Blocks on distinct cells, then a start, then a goal drawn from the other cells that it can reach.
pub(crate) fn cluttered(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.integer("size", 15, 5..=MAX_SIDE);
    // While over half of the cells are free, rounding up, two of them are neighbours.
    let most = (size - 2) * (size - 2) / 2 - 1;
    let max_blocks = keywords.integer("max_blocks", most.min(60), 0..=most);
    let generate = move |level: &mut Builder| {
        let floor = level.bounds().inside();
        for _ in 0..level.random.between(0, max_blocks + 1) {
            level.scatter(Cell::WALL, floor)?;
        }
        loop {
            level.start_in(floor)?;
            let guess = level.vacancy(floor, PATIENCE, |_| true)?;
            if let Some(goal) = reachable_place(level, level.world.grid.place(guess)) {
                level.world.grid.put(goal, Cell::GOAL);
                return Ok(());
            }
        }
    };
    Blueprint::new((size, size), 250, generate).maze_view()
}

/// One of the empty places that the agent can walk to, other than its own: `guess` if that is one, which
/// ends the search early.
fn reachable_place(level: &mut Builder, guess: usize) -> Option<usize> {
    let Builder { world, random, scratch: [queue, is_new], .. } = level;
    is_new.clear();
    is_new.extend(world.grid.bytes().iter().map(|&bits| u32::from(bits == Cell::EMPTY.bits())));
    queue.resize(is_new.len(), 0);
    (queue[0], is_new[world.agent]) = (world.agent as u32, 0);
    let (mut visited, mut found) = (0, 1);
    while visited < found {
        for direction in 0..4 {
            // Every neighbour is written and only new ones are kept, which spares a branch on the layout.
            let place = world.grid.neighbour(queue[visited] as usize, direction);
            queue[found] = place as u32;
            found += std::mem::take(&mut is_new[place]) as usize;
        }
        if is_new[guess] == 0 {
            return Some(guess);
        }
        visited += 1;
    }
    (found > 1).then(|| random.pick(&queue[1..found]) as usize)
}
