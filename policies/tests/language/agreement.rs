//! Properties: every form of a program means the same.

use std::ops::ControlFlow;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use retort_envs::EnvSpec;
use retort_policies::{Atom, Condition, Decision, Levels, Notation, Program, RuleTable, Sensor, Vocabulary};

use crate::support::*;

/// Mostly follows a wall, so that episodes reach the goal at times that depend on every decision.
fn wandering(random: &Program, env: &EnvSpec, every: u32) -> Program {
    let follower = "if not wall right and last action forward -> right \n if not wall ahead -> forward \n otherwise -> left";
    let follower = parse_in(env.spaces(), follower, Notation::Rules).unwrap();
    let is_due = match every {
        0 => Atom::Acted { ago: 3, action: 0 },
        period => Atom::StepMod { period, phase: 0 },
    };
    let rules = Decision::branch(Condition::Atom(is_due), random.rules().clone(), follower.rules().clone());
    Program::new(random.vocabulary().clone(), rules, &random.modes()[1..]).unwrap()
}

/// Whether the compiled form could be made. It must end each level as the interpreter does.
fn compiled_matches_interpreter(program: &Program, env: &EnvSpec, first_seed: u64) -> bool {
    let (sensor, rules) = Sensor::for_program(program, env.spaces()).unwrap();
    let Some(table) = RuleTable::new(&rules, &sensor) else { return false };
    let (mut instance, mut levels, mut ended) = (env.make().unwrap(), Levels::new(&sensor, 4), 0);
    for seed in first_seed..first_seed + 20 {
        instance.reset(seed).unwrap();
        let mut one = Levels::new(&sensor, 4);
        one.push(&sensor, &instance.level_graph(60_000).unwrap()).unwrap();
        levels = Levels::joined(vec![levels, one]).unwrap();
    }
    let (run, mut rows, mut actions) = (play(program, env, first_seed), Vec::new(), Vec::new());
    let decide = |row: &[u64]| {
        let outcome = rules.decide(|&atom| sensor.holds(atom.into(), row));
        actions.push(usize::from(outcome.action));
        outcome.mode
    };
    sensor.trace(run.observations.iter().zip(run.actions.iter().copied()), decide, &mut rows);
    assert_eq!(actions, run.actions, "{program}");
    let flow = levels.play(&table, 0..20, |played| {
        let run = play(program, env, first_seed + played.level as u64);
        assert_eq!((played.reward, played.solved), (run.reward, run.reward > 0.0), "{program}");
        assert!(played.steps as usize <= run.actions.len());
        ended += 1;
        ControlFlow::Continue(())
    });
    assert_eq!((flow, ended), (Some(ControlFlow::Continue(())), 20));
    true
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn both_notations_read_back_what_they_print(seed: u32, on_grid: bool) {
        let spaces = if on_grid { env("MiniGrid-DoorKey-5x5-v0").spaces().clone() } else { awkward_spaces() };
        let program = random_program(&spaces, seed.into()).with_source(Some("two\n---\nlines; \"quoted\"".into()));
        let other = Vocabulary::of(maze().spaces()).unwrap();
        for notation in [Notation::Rules, Notation::Lisp] {
            let text = program.to_file_text(notation).unwrap();
            prop_assert_eq!(&Program::parse(&text, notation, &other).unwrap(), &program, "{}", text);
        }
    }

    #[test]
    fn the_compiled_form_plays_as_the_interpreter_does(seed: u32, every in 0..6_u32, which in 0..3_usize) {
        let env = env(["MultiGrid-PerfectMazeSmall-v0", "MiniGrid-LavaGapS5-v0", "MiniGrid-Fetch-5x5-N2-v0"][which]);
        let program = wandering(&random_program(env.spaces(), seed.into()), &env, every);
        prop_assume!(compiled_matches_interpreter(&program, &env, seed.into()));
    }

    #[test]
    fn damaged_text_is_an_error_or_a_program_but_never_a_panic(seed: u32, place: prop::sample::Index, junk in "[ -~é\n]{0,3}", lisp: bool) {
        let notation = if lisp { Notation::Lisp } else { Notation::Rules };
        let mut letters: Vec<char> = random_program(maze().spaces(), seed.into()).to_file_text(notation).unwrap().chars().collect();
        let at = place.index(letters.len() / 2);
        letters.splice(at..=at, junk.chars());
        if let Ok(program) = parse_in(maze().spaces(), &String::from_iter(letters), notation) {
            prop_assert!(program.to_python().contains("class Policy"));
            prop_assert!(program.to_rust().contains("struct Policy") && !program.to_onnx().is_empty());
        }
    }
}

#[test]
fn a_wide_view_is_sensed_as_the_interpreter_sees_it() {
    let env = retort_envs::make("MultiGrid-PerfectMazeSmall-v0", &[("agent_view_size".into(), "11".into())])
        .unwrap();
    let text = "if goal in view and not wall ahead -> forward \n if not wall right and last action forward -> right \n if wall ahead -> left \n otherwise -> forward";
    assert!(compiled_matches_interpreter(&parse_in(env.spaces(), text, Notation::Rules).unwrap(), &env, 0));
}
