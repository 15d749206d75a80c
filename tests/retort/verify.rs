//! Proofs, against brute force and against playing their counterexamples.

#[path = "../../benches/verify/brute_force.rs"]
mod brute_force;

use std::assert_matches;
use std::collections::BTreeSet;

use brute_force::{brute_force, random_program, steps_to_goal};
use retort_rl::envs::{self, Env, EnvSpec, MiniGrid};
use retort_rl::policies::{Interpreter, Notation, Program, Vocabulary};
use retort_rl::{Distill, Error, Fault, Player, Rollout, Runner, Seeds, Verdict, Verification, Verify};

use crate::support::*;

/// An environment with `NAME=VALUE` keywords, separated by spaces.
fn env_with(id: &str, keywords: &str) -> EnvSpec {
    let pairs = keywords.split(' ').filter_map(|pair| pair.split_once('='));
    envs::make(id, &Vec::from_iter(pairs.map(|(name, value)| (name.into(), value.into())))).unwrap()
}

fn maze(keywords: &str) -> EnvSpec {
    env_with(SMALL_MAZE, keywords)
}

fn verified(env: &EnvSpec, rules: &str) -> Verification {
    Verify::new(env).run(&program(env, rules), &Runner::new()).unwrap()
}

/// Holds the lazy counts to brute force's and replays the counterexample. Says whether some starts go each way.
#[track_caller]
fn assert_equals_brute_force(maze: &EnvSpec, program: &Program) -> bool {
    let found = Verify::new(maze).count_all(true).run(program, &Runner::new()).unwrap();
    assert_eq!(
        (found.solved, found.failed, found.worst_steps),
        brute_force(maze, program),
        "{maze}\n{program}"
    );
    assert_eq!(found.result, if found.failed == 0 { Verdict::Proved } else { Verdict::Refuted });
    assert_eq!(found.starts, Some(found.solved + found.failed));
    assert_eq!(found.counterexample.is_some(), found.failed > 0);
    if let Some(counterexample) = found.counterexample {
        let mut grid =
            MiniGrid::from_level(&counterexample.level.unwrap().to_string().parse().unwrap()).unwrap();
        grid.reset(0).unwrap();
        assert_eq!(steps_to_goal(&mut grid, &Interpreter::new(program, maze.spaces()).unwrap()), None);
    }
    found.solved > 0 && found.failed > 0
}

#[test]
fn lazy_counts_are_those_of_brute_force() {
    let mazes = [
        "size=7",
        "size=7 max_steps=31",
        "size=7 see_through_walls=false",
        "size=7 agent_view_size=7 see_through_walls=false",
        "size=5 agent_view_size=9",
    ]
    .map(maze);
    let is_mixed = |&seed: &u64| {
        let maze = &mazes[seed as usize % mazes.len()];
        assert_equals_brute_force(maze, &random_program(maze, seed))
    };
    assert!((0..300).filter(is_mixed).count() > 100);
}

/// These solve most mazes while their memory matters, so results are reused where that is only just right.
#[test]
fn so_are_they_for_programs_that_nearly_always_succeed() {
    for detour in [
        "step > 12 and step <= 14 and not wall ahead -> forward",
        "step > 20 and wall 3 ahead and not visited 2 ahead and wall right and not wall left -> left",
        "step mod 5 is 4 and not wall 1-3 ahead -> forward",
        "visited 2 right and not visited 2 left and not wall left and last action forward -> left",
        "previously empty 2 ahead 1 left and ever goal ahead left and not wall ahead -> forward",
        "action 6 steps ago left and same 2 left as ahead right and not wall ahead -> forward",
    ] {
        for maze in ["size=7", "size=7 max_steps=30"].map(maze) {
            assert_equals_brute_force(
                &maze,
                &program(&maze, &format!("if {detour}{}", brute_force::FOLLOWER)),
            );
        }
    }
}

#[test]
fn a_number_read_from_the_image_is_decided_like_any_wall() {
    let maze = maze("size=7");
    let ahead =
        Vocabulary::builder(maze.spaces()).field("image").number("kind", "image", 39).build().unwrap();
    let rules = brute_force::FOLLOWER.replace("not wall ahead", "(kind < 2 or kind > 2)");
    let program = Program::parse(&rules, Notation::Rules, &ahead).unwrap();
    assert!(!assert_equals_brute_force(&maze, &program));
    assert_eq!(Verify::new(&maze).run(&program, &Runner::new()).unwrap().result, Verdict::Proved);
}

#[test]
fn the_step_limit_is_met_exactly() {
    let found = verified(&maze("size=9"), brute_force::FOLLOWER);
    assert_eq!((found.result, found.layouts, found.solved), (Verdict::Proved, Some(100_352), 100_352 * 12));
    let worst = found.worst_steps.unwrap();
    for (limit, expected) in [(worst, Verdict::Proved), (worst - 1, Verdict::Refuted)] {
        assert_eq!(
            verified(&maze(&format!("size=9 max_steps={limit}")), brute_force::FOLLOWER).result,
            expected
        );
    }
}

#[test]
fn a_loop_is_found_without_waiting_for_the_limit() {
    let maze = maze("size=5 max_steps=2000000000");
    let rules = "if step mod 3 is 0 and not visited ahead -> forward \n otherwise -> left";
    let found =
        Verify::new(&maze).count_all(true).effort(1e-4).run(&program(&maze, rules), &Runner::new()).unwrap();
    assert_eq!((found.result, found.solved + found.failed), (Verdict::Refuted, 48));
}

#[test]
fn threads_change_nothing_even_when_the_effort_runs_out() {
    let late_loop = format!("if step > 75 -> left {}", brute_force::FOLLOWER);
    for (keywords, rules, effort, expected) in [
        ("size=9", brute_force::FOLLOWER, 1.0, Verdict::Proved),
        ("size=9", brute_force::FOLLOWER, 5e-5, Verdict::Undecided),
        ("size=11", brute_force::FOLLOWER, 1e-4, Verdict::Undecided),
        ("size=9", &late_loop, 1.0, Verdict::Refuted),
    ] {
        let (maze, program) = (maze(keywords), program(&maze(keywords), rules));
        let on = |threads| {
            Verify::new(&maze).effort(effort).run(&program, &Runner::new().threads(threads)).unwrap()
        };
        let found = on(1);
        assert_eq!((found.result, &found), (expected, &on(5)));
        assert!(found.effort <= effort && (keywords == "size=9" || found.layouts == Some(557_568_000)));
    }
}

#[test]
fn the_listed_starts_are_those_that_seeds_give() {
    for id in [
        "MiniGrid-DoorKey-5x5-v0",
        "MiniGrid-Empty-Random-6x6-v0",
        "MiniGrid-LavaCrossingS9N2-v0",
        "MiniGrid-LavaGapS7-v0",
        "MultiGrid-SmallCorridor-v0",
    ] {
        let mut grid = MiniGrid::new(id, &[]).unwrap();
        let drawn =
            BTreeSet::from_iter((0..20_000).map(|seed| grid.reset(seed).map(|()| grid.state_key()).unwrap()));
        let starts = grid.starts(100_000).unwrap();
        let listed =
            starts.iter().map(|start| grid.reset_to_start(start).map(|()| grid.state_key()).unwrap());
        assert_eq!(BTreeSet::from_iter(listed), drawn, "{id}");
        let found =
            Verify::new(&env(id)).count_all(true).run(&program(&env(id), SPINNER), &Runner::new()).unwrap();
        assert_eq!((found.starts, found.failed), (Some(drawn.len() as u64), drawn.len() as u64), "{id}");
    }
}

#[test]
fn a_fixed_level_is_proved_from_its_start_or_from_anywhere() {
    let (room, rules) = (env("MiniGrid-Empty-5x5-v0"), "if wall ahead -> right \n otherwise -> forward");
    let found = verified(&room, rules);
    assert_eq!((found.result, found.starts, found.worst_steps), (Verdict::Proved, Some(1), Some(5)));
    let from_anywhere =
        |rules| Verify::new(&room).anywhere(true).run(&program(&room, rules), &Runner::new()).unwrap();
    assert_eq!((from_anywhere(rules).result, from_anywhere(rules).starts), (Verdict::Proved, Some(8 * 4)));
    let one_turn = "if wall ahead and direction is east -> right \n otherwise -> forward";
    assert_eq!(
        (verified(&room, one_turn).result, from_anywhere(one_turn).result),
        (Verdict::Proved, Verdict::Refuted)
    );
}

#[test]
fn lava_is_named_and_a_task_with_no_level_file_gets_a_seed() {
    let burnt = verified(&env("MiniGrid-DistShift1-v0"), "otherwise -> forward");
    assert!(burnt.to_string().contains("lava on step 2"), "{burnt}");
    assert!(burnt.counterexample.is_some_and(|found| found.fault == Fault::Lava && found.level.is_some()));

    let unlock = env("MiniGrid-Unlock-v0");
    let found = verified(&unlock, SPINNER);
    assert!(found.starts.is_some());
    assert!(found.counterexample.is_some_and(|found| found.level.is_none() && found.seed.is_some()));
}

#[test]
fn sampling_refutes_and_never_proves() {
    let balancer = "if 0.02 * cart_position + 0.1 * cart_velocity + pole_angle + 0.3 * pole_angular_velocity > 0 -> push_right
        otherwise -> push_left";
    for (env, rules) in [(maze("size=13"), brute_force::FOLLOWER), (env("CartPole-v1"), balancer)] {
        let found = Verify::new(&env).effort(1e-4).run(&program(&env, rules), &Runner::new()).unwrap();
        assert_eq!((found.result, found.starts), (Verdict::Undecided, None));
        assert!(found.solved > 0);
    }
    for env in ["Retort-Cluttered-v0", "MiniGrid-Dynamic-Obstacles-5x5-v0"].map(env) {
        let found = verified(&env, FOLLOWER);
        let (seed, follower) = (found.counterexample.unwrap().seed.unwrap(), program(&env, FOLLOWER));
        let replay = Rollout::new(&env, Player::greedy(&follower));
        assert_eq!(
            replay.play(Seeds::listed(&[seed]), &Runner::new(), |run| run.solved).unwrap(),
            [Some(false)]
        );
    }
}

#[test]
fn a_mixture_is_as_good_as_its_worst_part() {
    let mixture = EnvSpec::mixture(vec![maze("size=5"), maze("size=7 max_steps=9")]).unwrap();
    let found = verified(&mixture, brute_force::FOLLOWER);
    assert_eq!(
        Vec::from_iter(found.envs.iter().map(|part| part.result)),
        [Verdict::Proved, Verdict::Refuted]
    );
    assert_eq!((found.result, found.starts), (Verdict::Refuted, Some(48 + 192 * 12)));
}

#[test]
fn a_stopped_proof_has_no_result() {
    let (maze, runner) = (maze("size=11"), Runner::new());
    runner.stop().request();
    assert_matches!(Verify::new(&maze).run(&program(&maze, FOLLOWER), &runner), Err(Error::Stopped));
}

#[test]
fn counterexamples_mend_a_flaw_that_distillation_would_copy() {
    let maze = maze("size=7");
    let flawed = program(&maze, &format!("if step > 30 -> left {}", brute_force::FOLLOWER));
    let distil =
        |verifies| Distill::new(&maze, &flawed).effort(0.03).verify(verifies).run(&Runner::new()).unwrap();
    let (copied, mended) = (distil(false), distil(true));
    assert_eq!(Verify::new(&maze).run(&copied.program, &Runner::new()).unwrap().result, Verdict::Refuted);
    assert_eq!(mended.verifications, [Verify::new(&maze).run(&mended.program, &Runner::new()).unwrap()]);
    assert_eq!(mended.verifications[0].result, Verdict::Proved, "{}", mended.program);

    let error =
        Distill::new(&env("Retort-Cluttered-v0"), &flawed).verify(true).run(&Runner::new()).unwrap_err();
    assert!(error.to_string().contains("no program can be proved on Retort-Cluttered-v0"));
}
