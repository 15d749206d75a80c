use rand::RngExt;
use retort_envs::{Cell, EnvError, Level};

use crate::seeds::Generator;

/// The share of edits that move the goal. The others add or remove a wall.
const GOAL_MOVES: f64 = 0.1;

/// A copy of a maze with random edits inside its border. It may have no solution, and then has no regret.
pub(super) fn edited(parent: &Level, edits: usize, rng: &mut Generator) -> Result<Level, EnvError> {
    let (mut level, width) = (parent.clone(), parent.width());
    for _ in 0..edits {
        let point = (rng.random_range(1..width - 1), rng.random_range(1..parent.height() - 1));
        let cell = level.get(point);
        if point == level.start() || cell == Some(Cell::GOAL) {
            continue;
        }
        if rng.random_bool(GOAL_MOVES) {
            if let Some(goal) = level.cells().iter().position(|&cell| cell == Cell::GOAL) {
                level.set((goal % width, goal / width), Cell::EMPTY)?;
            }
            level.set(point, Cell::GOAL)?;
        } else {
            level.set(point, if cell == Some(Cell::WALL) { Cell::EMPTY } else { Cell::WALL })?;
        }
    }
    Ok(level)
}
