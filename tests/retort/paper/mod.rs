//! The LibT5 paper's method.

mod curriculum;
mod exact;
mod grammar;
mod guided;
mod library;
mod search;

use retort_rl::policies::{Expr, Interpreter, Program};
use retort_rl::{Cut, Dreams, Dsl, Episode, Grammar, Imitation, Method, Player, Runner, Solution, Task};

use crate::support::*;

fn plain() -> Grammar {
    Grammar::new(Dsl::new(env(SMALL_MAZE).spaces(), []).unwrap())
}

fn body(lisp: &str) -> Expr {
    Expr::read(&format!("(lambda (lambda {lisp}))"), plain().dsl().vocabulary()).unwrap()
}

/// Episodes of an agent with memory, so some of their pieces have no program without it.
fn walks(count: usize) -> Vec<Episode> {
    let maze = env(SMALL_MAZE);
    record(&maze, Player::greedy(&program(&maze, FOLLOWER)), count, 1)
}

fn cut(episodes: &[Episode], length: usize) -> Vec<Task> {
    Cut { min_return: None, ..Cut::paper(length) }.tasks(episodes)
}

fn solve(method: &dyn Method, tasks: &[Task], grammar: &Grammar, threads: usize) -> Vec<Solution> {
    Imitation::run(method, tasks, grammar, &Runner::new().threads(threads)).unwrap().solutions
}

fn tests_of(solution: &Solution) -> Option<usize> {
    solution.programs.first().map(|(_, program)| program.size())
}

/// An episode of made-up steps: the kind in each cell in the paper's order, the direction and the action.
fn episode_of(steps: impl IntoIterator<Item = ([u8; 25], u8, u8)>) -> Episode {
    let mut episode = Episode::new(&env(SMALL_MAZE).spaces().observation, 0);
    for (cells, direction, action) in steps {
        let mut out = episode.observations.push_blank();
        (0..25).for_each(|cell| {
            out.values::<u8>("image").unwrap()[3 * (cell / 5 * 5 + 4 - cell % 5)] = cells[cell]
        });
        out.set("direction", direction).unwrap();
        episode.actions.push(action.into());
    }
    episode.observations.push_blank();
    episode.driver.best = episode.actions.clone();
    episode
}

/// What a program would do at each step of an episode, by the interpreter that defines the language.
fn shadow(program: &Program, episode: &Episode) -> Vec<usize> {
    let interpreter = Interpreter::new(program, env(SMALL_MAZE).spaces()).unwrap();
    let mut memory = interpreter.memory();
    let choose = |(observation, &taken)| {
        let chosen = interpreter.decide(observation, &mut memory);
        interpreter.record(taken, &mut memory);
        chosen
    };
    episode.observations.iter().zip(&episode.actions).map(choose).collect()
}

fn random_programs(grammar: &Grammar, count: usize, distinct: bool) -> Vec<Expr> {
    let drawn = Dreams { count, distinct, ..Dreams::default() }.programs(grammar, &Runner::new()).unwrap();
    drawn.iter().map(|sequence| grammar.program(sequence).unwrap()).collect()
}
