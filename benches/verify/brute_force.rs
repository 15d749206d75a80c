//! What the lazy proof is held to: every maze built whole, and played by the interpreter. The tests use it too.

#[allow(dead_code)]
#[path = "../../policies/tests/language/support.rs"]
mod language;

use retort_rl::envs::{Cell, Env, EnvSpec, Level, MiniGrid, Observations};
use retort_rl::policies::{Condition, Decision, Interpreter, Program};

pub const FOLLOWER: &str = "
    if not wall right and (last action forward or step <= 0) -> right
    if not wall ahead                                        -> forward
    otherwise                                                -> left";

/// The starts solved, those failed, and the most steps to a goal.
pub type Counts = (u64, u64, Option<u32>);

/// A random program with any kind of memory. Most fall back on following a wall, or they would solve nothing.
pub fn random_program(maze: &EnvSpec, seed: u64) -> Program {
    let random = language::random_program_of(3..=8, maze.spaces(), seed);
    let atoms = random.rules().atoms().into_iter().rev().take(seed as usize % 4);
    let Some(gate) = atoms.map(|atom| Condition::Atom(atom.clone())).reduce(Condition::and) else {
        return random;
    };
    let rules = Decision::branch(gate, random.rules().clone(), language::rules(FOLLOWER).rules().clone());
    Program::new(random.vocabulary().clone(), rules, &random.modes()[1..]).unwrap()
}

/// Plays every spanning tree of the rooms, from each corner to each other.
pub fn brute_force(maze: &EnvSpec, program: &Program) -> Counts {
    let mut grid = MiniGrid::new(maze.id(), maze.args()).unwrap();
    let (size, interpreter) =
        (grid.level().unwrap().width(), Interpreter::new(program, maze.spaces()).unwrap());
    let inside = || (1..size - 1).flat_map(|y| (1..size - 1).map(move |x| (x, y)));
    let gaps = Vec::from_iter(inside().filter(|(x, y)| (x + y) % 2 == 1));
    let corners = [(1, 1), (1, size - 2), (size - 2, 1), (size - 2, size - 2)];
    let (mut solved, mut failed, mut worst) = (0, 0, None);
    for open in (0_u32..1 << gaps.len()).filter(|open| open.count_ones() as usize == (size / 2).pow(2) - 1) {
        let opened = Vec::from_iter((0..gaps.len()).filter(|gap| open >> gap & 1 == 1).map(|gap| gaps[gap]));
        if has_ring(&opened, size) {
            continue;
        }
        let mut layout = Level::room(size, size).unwrap();
        let walls = inside().filter(|&(x, y)| (x % 2 == 0 || y % 2 == 0) && !opened.contains(&(x, y)));
        walls.for_each(|point| layout.set(point, Cell::WALL).unwrap());
        for (start, goal) in
            corners.iter().flat_map(|&start| corners.map(|goal| (start, goal))).filter(|(a, b)| a != b)
        {
            let mut level = layout.clone();
            level.set_start(start, 0).and_then(|()| level.set(goal, Cell::GOAL)).unwrap();
            grid.reset_to(&level, 0).unwrap();
            let steps = steps_to_goal(&mut grid, &interpreter);
            (solved, failed, worst) =
                (solved + u64::from(steps.is_some()), failed + u64::from(steps.is_none()), worst.max(steps));
        }
    }
    (solved, failed, worst)
}

fn has_ring(opened: &[(usize, usize)], size: usize) -> bool {
    let mut groups = Vec::from_iter(0..size * size);
    opened.iter().any(|&(x, y)| {
        let stride = if x % 2 == 0 { 1 } else { size };
        let (first, second) = (groups[y * size + x - stride], groups[y * size + x + stride]);
        groups.iter_mut().filter(|group| **group == first).for_each(|group| *group = second);
        first == second
    })
}

pub fn steps_to_goal(grid: &mut MiniGrid, interpreter: &Interpreter) -> Option<u32> {
    let (mut memory, mut seen) = (interpreter.memory(), Observations::new(grid.observation_space()));
    seen.resize(1);
    let play = |steps| {
        grid.observe(&mut seen.at_mut(0)).unwrap();
        let action = interpreter.decide(seen.at(0), &mut memory);
        interpreter.record(action, &mut memory);
        let step = grid.step(action).unwrap();
        step.is_last().then_some((step.reward > 0.0).then_some(steps))
    };
    (1..).find_map(play).flatten()
}
