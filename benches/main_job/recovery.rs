//! Random programs as black-box oracles: does distillation find each again, exactly and no larger?

use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus as Generator;
use rand::{RngExt, SeedableRng};
use retort_rl::envs::EnvSpec;
use retort_rl::policies::{self, Atom, Program, Region, Test, Thing, Vocabulary, random_rules};
use retort_rl::{Distill, Episode, Player, Rollout, Runner, Seeds};

use crate::{Outcome, first_seed, maze};

const ORACLES: usize = 20;
const MOVES: u8 = 3;
/// Empty, wall and goal, in Farama's numbering.
const KINDS: [u8; 3] = [1, 2, 8];

pub fn run() -> Outcome {
    let (env, runner) = (maze("Medium")?, Runner::new());
    let (mut rng, mut recovered) = (Generator::seed_from_u64(first_seed()?), 0);
    println!("| Oracle's tests | Program's tests | Least agreement | Seconds |\n|---|---|---|---|");
    for size in (4..=8).rev().cycle().take(ORACLES) {
        let oracle = draw_oracle(&env, size, &mut rng)?;
        let started = Instant::now();
        let distilled = Distill::new(&env, &oracle).run(&runner)?;
        let report = distilled.report.ok_or("no report")?;
        let (tests, agreement) = (report.tests, report.least_agreement());
        println!("| {size} | {tests} | {:.4}% | {:.1} |", 100.0 * agreement, started.elapsed().as_secs_f64());
        if tests <= size && agreement == 1.0 {
            recovered += 1;
        } else {
            println!("\nMissed:\n{oracle}\n\nFound:\n{}\n", distilled.program);
        }
    }
    println!("\nRecovered {recovered} of {ORACLES}");
    Ok(())
}

fn random_atom(rng: &mut Generator) -> Atom {
    let mut sight = |kinds: &[u8]| {
        let cell = Region::cell(rng.random_range(0..5), rng.random_range(-2..=2));
        Test::Sees(Thing::kind(kinds[rng.random_range(0..kinds.len())]), cell)
    };
    let (cell, earlier_cell) = (sight(&KINDS), sight(&KINDS[..2]));
    match rng.random_range(0..20) {
        0..2 => Atom::Now(Test::Sees(Thing::kind(KINDS[1]), Region::AHEAD)),
        2..5 => Atom::Acted { ago: rng.random_range(1..=2), action: rng.random_range(0..MOVES) },
        5..7 => Atom::Now(Test::Is { feature: 0, value: rng.random_range(0..4) }),
        7 => Atom::Previously(earlier_cell),
        _ => Atom::Now(cell),
    }
}

fn random_move(rng: &mut Generator) -> policies::Outcome {
    policies::Outcome { action: rng.random_range(0..MOVES), mode: None }
}

fn draw_oracle(env: &EnvSpec, size: usize, rng: &mut Generator) -> Outcome<Program> {
    let vocabulary = Vocabulary::of(env.spaces())?;
    loop {
        let program =
            Program::new(vocabulary.clone(), random_rules(size, rng, &random_atom, &random_move), &[])?;
        if takes_every_action(env, &program, 8)?
            && takes_every_action(env, &program, 100)?
            && every_test_matters(env, &program)?
        {
            return Ok(program);
        }
    }
}

fn takes_every_action(env: &EnvSpec, program: &Program, episodes: usize) -> Outcome<bool> {
    let runs = Rollout::new(env, Player::greedy(program)).play(
        Seeds::new(1 << 40, episodes)?,
        &Runner::new().threads(1),
        |run| run.actions.clone(),
    )?;
    let actions = runs.concat();
    Ok((0..MOVES).all(|wanted| {
        20 * actions.iter().filter(|&&action| action == usize::from(wanted)).count() >= actions.len()
    }))
}

/// Whether fixing any one atom, as true or as false, changes an action on the program's own runs.
fn every_test_matters(env: &EnvSpec, program: &Program) -> Outcome<bool> {
    let constants = [Atom::StepMod { period: 1, phase: 0 }, Atom::StepAbove(u32::MAX)];
    for (place, constant) in
        (0..program.size()).flat_map(|place| constants.iter().map(move |constant| (place, constant)))
    {
        let mut places = 0..;
        let rules = program
            .rules()
            .map(|atom| if places.next() == Some(place) { constant.clone() } else { atom.clone() });
        let variant = Program::new(program.vocabulary().clone(), rules, &[])?;
        let differs = |run: &Episode| run.actions != run.shadows[0].best;
        let rollout = Rollout::new(env, Player::greedy(program)).shadow(&variant);
        if !rollout.play(Seeds::new(1 << 40, 100)?, &Runner::new().threads(1), differs)?.contains(&true) {
            return Ok(false);
        }
    }
    Ok(true)
}
