//! The mazes, against the paper's description.

use std::collections::{BTreeMap, BTreeSet};

use retort_envs::{Cell, Env, Level, registered};

use crate::{observe, started};

fn count(level: &Level, wanted: Cell) -> usize {
    level.cells().iter().filter(|&&cell| cell == wanted).count()
}

fn goal(level: &Level) -> (usize, usize) {
    let index = level.cells().iter().position(|&cell| cell == Cell::GOAL).unwrap();
    (index % level.width(), index / level.width())
}

/// The cells that the start connects to.
fn connected(level: &Level) -> BTreeSet<(usize, usize)> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![level.start()]);
    while let Some((x, y)) = pending.pop() {
        if level.get((x, y)).is_some_and(Cell::is_passable) && found.insert((x, y)) {
            pending.extend([(x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1)]);
        }
    }
    found
}

/// Keeps a hand on the right wall, from the view alone. Gives the steps and the last reward.
fn follow_wall(env: &mut dyn Env) -> (u32, f64) {
    let (mut steps, mut action) = (0, 2);
    loop {
        let seen = observe(env);
        let image = seen.at(0).array::<u8>("image").unwrap();
        action = match [[3, 4, 0], [2, 3, 0]].map(|cell| image[cell] == 2) {
            [false, _] if action == 2 => 1,
            [_, false] => 2,
            _ => 0,
        };
        let step = env.step(action).unwrap();
        steps += 1;
        if step.is_last() {
            return (steps, step.reward);
        }
    }
}

#[test]
fn perfect_mazes_are_trees_that_a_wall_follower_solves() {
    for (name, size) in [("Small", 11), ("Medium", 21), ("Large", 51), ("XL", 101)] {
        for seed in 0..5 {
            let mut env = started(&format!("MultiGrid-PerfectMaze{name}-v0"), seed);
            let level = env.level().unwrap();
            assert_eq!((level.width(), level.height(), level.direction()), (size, size, 0));
            let tree = 2 * (size / 2) * (size / 2) - 1;
            assert_eq!((connected(&level).len(), count(&level, Cell::WALL)), (tree, size * size - tree));
            let (steps, reward) = follow_wall(env.as_mut());
            assert_eq!(reward, 1.0 - 0.9 * (f64::from(steps) / (2 * size * size) as f64));
        }
    }
}

#[test]
fn the_smallest_maze_takes_its_four_trees_and_twelve_corner_pairs_evenly() {
    let mut env = started("MultiGrid-PerfectMazeMedium-v0 size=5", 0);
    let mut starts = BTreeMap::<_, u32>::new();
    for seed in 0..48 * 200 {
        env.reset(seed).unwrap();
        let level = env.level().unwrap();
        assert!([level.start(), goal(&level)].iter().all(|&(x, y)| x % 2 == 1 && y % 2 == 1));
        *starts.entry(env.state_key().unwrap()).or_default() += 1;
    }
    assert_eq!(starts.len(), 48);
    assert!(starts.values().all(|times| (140..260).contains(times)), "{starts:?}");
}

#[test]
fn the_last_four_actions_do_nothing_in_a_maze() {
    let mut env = started("MultiGrid-PerfectMazeSmall-v0 max_steps=4", 1);
    let key = env.state_key();
    let steps = [3, 4, 5, 6].map(|action| env.step(action).unwrap());
    assert_eq!(env.state_key(), key);
    assert_eq!(steps.map(|step| step.truncated), [false, false, false, true]);
    assert_eq!(env.is_success(&steps[3]), Some(false));
    assert!(env.step(7).is_err());
}

#[test]
fn every_maze_has_one_goal_within_reach() {
    for entry in
        registered().filter(|entry| entry.id.starts_with("MultiGrid-") || entry.id.starts_with("Retort-"))
    {
        let level = started(entry.id, 3).level().unwrap();
        assert_eq!(count(&level, Cell::GOAL), 1, "{}", entry.id);
        assert!(connected(&level).contains(&goal(&level)), "{}", entry.id);
        assert_eq!((level.settings.agent_view_size, level.settings.see_through_walls), (5, true));
    }
}

#[test]
fn the_seed_chooses_among_the_corridors() {
    for (id, corridors) in [("MultiGrid-SmallCorridor-v0", 10), ("MultiGrid-LargeCorridor-v0", 16)] {
        let goals = BTreeSet::from_iter((0..150).map(|seed| goal(&started(id, seed).level().unwrap())));
        assert_eq!(goals.len(), corridors);
    }
}

#[test]
fn cluttered_levels_have_0_to_60_blocks_and_a_reachable_goal() {
    let mut env = started("Retort-Cluttered-v0", 0);
    let (mut blocks, mut directions) = (BTreeSet::new(), BTreeSet::new());
    for seed in 0..1000 {
        env.reset(seed).unwrap();
        let level = env.level().unwrap();
        assert_eq!((level.width(), level.height(), level.settings.max_steps), (15, 15, 250));
        assert!(goal(&level) != level.start() && connected(&level).contains(&goal(&level)));
        blocks.insert(count(&level, Cell::WALL) - 4 * 14);
        directions.insert(level.direction());
    }
    assert_eq!((blocks, directions), ((0..=60).collect(), (0..4).collect()));
}
