//! An exported program loads back as an oracle and takes the interpreter's actions, on either runtime.

// These come from the language's tests, whose crate has no ONNX runtime.
#[path = "../policies/tests/language/export_cases.rs"]
mod export_cases;
#[allow(dead_code)]
#[path = "../policies/tests/language/support.rs"]
mod support;

use rand::rngs::Xoshiro256PlusPlus as Generator;
use rand::{RngExt, SeedableRng};
use retort_envs::{Observations, Spaces};
use retort_oracles::{Choices, Cue, OnnxOracle, Oracle, OracleError, Runtime, Turn};
use retort_policies::Program;

fn load_back(program: &Program, spaces: &Spaces) -> OnnxOracle {
    let file = tempfile::NamedTempFile::with_suffix(".onnx").unwrap();
    std::fs::write(&file, program.to_onnx()).unwrap();
    OnnxOracle::load(file.path(), spaces).unwrap_or_else(|error| panic!("{error}\n{program}"))
}

/// Each step's choices, for episodes of one length played together. `taken` has an episode and the last choice.
fn choices(
    oracle: &dyn Oracle,
    spaces: &Spaces,
    episodes: &[Observations],
    mut taken: impl FnMut(usize, usize) -> usize,
) -> Result<Vec<Vec<usize>>, OracleError> {
    let (mut actor, mut all) = (oracle.actor(spaces, episodes.len())?, Vec::<Vec<usize>>::new());
    for step in 0..episodes[0].len() {
        let (mut batch, mut turns, mut choices) =
            (Observations::new(&spaces.observation), Vec::new(), Choices::default());
        for (slot, episode) in episodes.iter().enumerate() {
            batch.push(episode.at(step));
            let cue = all
                .last()
                .map_or(Cue::Start { seed: 0 }, |last| Cue::After { action: taken(slot, last[slot]) });
            turns.push(Turn { slot, cue });
        }
        actor.act(&turns, &batch, &mut choices)?;
        all.push(choices.actions);
    }
    Ok(all)
}

#[test]
fn it_acts_as_the_interpreter_does_on_its_own_runs_and_on_those_of_others() {
    // The embedded backend is not optimised in tests, so it gets fewer programs.
    let programs = if Runtime::get().unwrap().library().is_some() { 40 } else { 2 };
    for suite in export_cases::suites(programs, 48, 28) {
        for program in &suite.programs {
            let play = |oracle: &dyn Oracle| {
                let mut rng = Generator::seed_from_u64(0);
                let taken = |episode, own| if episode % 2 == 0 { own } else { rng.random_range(0..4) };
                choices(oracle, &suite.spaces, &suite.episodes, taken).unwrap()
            };
            assert!(play(&load_back(program, &suite.spaces)) == play(program), "{program}");
        }
    }
}

#[test]
#[ignore = "needs a thousand steps of the embedded backend, which are slow in tests"]
fn visiting_more_cells_than_it_can_remember_is_an_error() {
    let (maze, program) =
        (support::maze(), support::rules("if visited ahead -> left \n otherwise -> forward"));
    let oracle = load_back(&program, maze.spaces());
    let mut corridor = Observations::new(&maze.spaces().observation);
    for _ in 0..=Program::ONNX_VISITED_CELLS {
        const EMPTY: u8 = 1;
        corridor.push_blank().values::<u8>("image").unwrap().fill(EMPTY);
    }
    let mut steps_taken = 0;
    let walk = |_, own| {
        steps_taken += 1;
        own
    };
    let error = choices(&oracle, maze.spaces(), &[corridor], walk).unwrap_err();
    assert!(error.to_string().contains("-1, which is not an action"), "{error}");
    assert_eq!(steps_taken, Program::ONNX_VISITED_CELLS);
}
