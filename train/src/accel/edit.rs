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

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn edits_change_walls_and_the_goal_but_leave_a_maze() {
        let first: Level = ">....\n.....\n..#..\n....G".parse().unwrap();
        let places = |level: &Level, wanted: Cell| {
            Vec::from_iter((0..level.cells().len()).filter(|&at| level.cells()[at] == wanted))
        };
        let (mut level, rng) = (first.clone(), &mut Generator::seed_from_u64(0));
        let (mut goal_moves, mut gains, mut losses) = (0, 0, 0);
        for _ in 0..500 {
            let child = edited(&level, 1, rng).unwrap();
            assert_eq!((places(&child, Cell::GOAL).len(), child.get(first.start())), (1, Some(Cell::EMPTY)));
            let (walls, border) =
                (places(&child, Cell::WALL), places(&Level::room(7, 6).unwrap(), Cell::WALL));
            assert!(border.iter().all(|place| walls.contains(place)));
            goal_moves += usize::from(places(&child, Cell::GOAL) != places(&level, Cell::GOAL));
            gains += usize::from(walls.len() > places(&level, Cell::WALL).len());
            losses += usize::from(walls.len() < places(&level, Cell::WALL).len());
            level = child;
        }
        assert!(
            (25..75).contains(&goal_moves) && gains > 150 && losses > 150,
            "{goal_moves} {gains} {losses}"
        );
    }
}
