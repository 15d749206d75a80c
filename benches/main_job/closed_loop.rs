//! Executed steps a second of processor time, on one core, on levels made beforehand.

use std::ops::ControlFlow;

use cpu_time::ProcessTime;
use retort_rl::envs;
use retort_rl::policies::{Levels, Notation, Program, RuleTable, Sensor, Vocabulary};
use retort_rl::{Performance, Player, Runner, Seeds};

use crate::{Outcome, first_seed, maze};

const PROGRAM: &str = "
    if goal 1-4 ahead and not wall ahead                               -> forward
    if goal left and not last action right                             -> left
    if not wall right and last action forward                          -> right
    if wall 2 ahead and wall ahead left and wall ahead right and not goal in view and last action forward and wall 3 ahead and direction is north and wall 4 ahead 2 left -> left
    if not wall ahead                                                  -> forward
    if previously goal 2 right                                         -> right
    otherwise                                                          -> left";

pub fn run() -> Outcome {
    println!(
        "| Levels | Tests | Solved | Compiled, M steps/s | Interpreted in the environment, M steps/s |\n|---|---|---|---|---|"
    );
    // It reads visited cells, and its episodes are short.
    let cluttered = include_str!("../../policies/programs/cluttered.policy");
    for (env, count, text) in [
        (maze("Small")?, 1000, PROGRAM),
        (maze("Medium")?, 1000, PROGRAM),
        (maze("Medium")?, 10_000, PROGRAM),
        (maze("XL")?, 200, PROGRAM),
        (envs::make("Retort-Cluttered-v0", &[])?, 10_000, cluttered),
    ] {
        let program = Program::parse(text, Notation::Rules, &Vocabulary::of(env.spaces())?)?;
        let (sensor, rules) = Sensor::for_program(&program, env.spaces())?;
        let table = RuleTable::new(&rules, &sensor).ok_or("the program compiles")?;
        let (mut instance, first) = (env.make()?, first_seed()?);
        let mut levels = Levels::new(&sensor, env.spaces().action.basic());
        for seed in (first..).take(count) {
            instance.reset(seed)?;
            instance
                .level_graph(usize::MAX)
                .and_then(|graph| levels.push(&sensor, &graph))
                .ok_or("mazes compile")?;
        }

        let (started, mut steps) = (ProcessTime::now(), 0);
        while started.elapsed().as_secs_f64() < 0.5 {
            levels.play(&table, 0..count, |played| {
                steps += u64::from(played.steps);
                ControlFlow::Continue(())
            });
        }
        let compiled = steps as f64 / started.elapsed().as_secs_f64() / 1e6;

        let started = ProcessTime::now();
        let plain = Performance::measure(
            &env,
            Player::greedy(&program),
            Seeds::new(first, count)?,
            &Runner::new().threads(1),
        )?;
        let interpreted = plain.steps as f64 / started.elapsed().as_secs_f64() / 1e6;
        println!(
            "| {count} of {env} | {} | {:.0}% | {compiled:.0} | {interpreted:.1} |",
            program.size(),
            100.0 * plain.solved.unwrap_or_default()
        );
    }
    Ok(())
}
