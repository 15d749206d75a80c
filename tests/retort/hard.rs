//! Distilling what perfect mazes do not show: memory, mixtures, sampled oracles, edited programs, datasets.

use retort_rl::envs::{EnvError, EnvSpec, check_env};
use retort_rl::oracles::{ScoreKind, from_fn, from_scores};
use retort_rl::policies::Atom;
use retort_rl::{ActionMode, Distill, Runner};

use crate::memory_agent;
use crate::support::*;

#[test]
fn an_oracle_with_long_memory_gets_a_program_with_it() {
    let env = env("MiniGrid-MemoryS11-v0");
    let distilled = Distill::new(&env, &memory_agent::oracle()).effort(0.1).run(&Runner::new()).unwrap();
    let program = distilled.program;
    assert!(program.rules().atoms().iter().any(|atom| matches!(atom, Atom::Ever(_))), "{program}");
    let report = distilled.report.unwrap();
    assert!(report.least_agreement() > 0.95 && report.program.solved > Some(0.95), "{program}\n{report}");
}

#[test]
fn one_program_serves_a_mixture_and_is_checked_in_each_part() {
    let view = [("agent_view_size".to_owned(), "5".to_owned())];
    let room = retort_rl::envs::make("MiniGrid-LavaGapS5-v0", &view).unwrap();
    let both = EnvSpec::mixture(vec![env(SMALL_MAZE), room]).unwrap();
    check_env(&both, 6).unwrap();
    let oracle = program(&both, &format!("if lava ahead -> left \n {FOLLOWER}"));
    let report = Distill::new(&both, &oracle).effort(0.03).run(&Runner::new()).unwrap().report.unwrap();
    assert_eq!((report.envs.len(), report.episodes, report.least_agreement()), (2, 2000, 1.0), "{report}");
    assert!(report.envs[1].env.starts_with("MiniGrid-LavaGapS5-v0") && report.envs[1].episodes == 1000);

    let unlike = EnvSpec::mixture(vec![env(SMALL_MAZE), env("MiniGrid-LavaGapS5-v0")]).unwrap_err();
    assert!(unlike.to_string().contains("must look alike"));
}

#[test]
fn a_sampled_oracle_does_not_teach_its_broken_greedy_policy() {
    let env = env("MiniGrid-Empty-5x5-v0");
    let drunk = from_scores("drunk", ScoreKind::Probabilities, |_| vec![0.2, 0.2, 0.6, 0.0, 0.0, 0.0, 0.0]);
    let report = Distill::new(&env, &drunk).effort(0.02).run(&Runner::new()).unwrap().report.unwrap();
    assert_eq!((report.oracle.actions, report.program.solved), (ActionMode::Sampled, Some(1.0)), "{report}");
    assert!(report.tests <= 3 && report.meets_return_ratio(1.0), "{report}");
}

const LAST_CUE: &str = include_str!("../../benches/main_job/last_cue.policy");

#[test]
fn a_mode_is_invented_where_nothing_else_remembers_enough() {
    let env = env("Retort-Cluttered-v0");
    let oracle = program(&env, LAST_CUE);
    let distilled = Distill::new(&env, &oracle).effort(0.2).run(&Runner::new()).unwrap();
    let found = distilled.program;
    assert!(found.size() <= oracle.size() && found.modes().len() == 2, "{found}");
    assert_eq!(distilled.report.unwrap().least_agreement(), 1.0);
}

#[test]
fn an_edited_program_is_refined_and_keeps_its_modes() {
    let env = env("Retort-Cluttered-v0");
    let oracle = program(&env, LAST_CUE);
    let start = program(&env, &LAST_CUE.replace("wall 2 right", "wall 2 right and not goal 2 left"));
    let distilled =
        Distill::new(&env, &oracle).start_from(Some(&start)).effort(0.03).run(&Runner::new()).unwrap();
    let found = distilled.program;
    assert!(found.size() <= oracle.size() && found.modes() == ["start", "hugging"], "{found}");
    assert_eq!(distilled.report.unwrap().least_agreement(), 1.0);
}

#[test]
fn a_weighted_sum_is_recovered_with_round_figures() {
    let env = env("MountainCar-v0");
    let oracle =
        program(&env, "if velocity + 0.02 * position > -0.01 -> push_right \n otherwise -> push_left");
    let distilled = Distill::new(&env, &oracle).effort(0.05).run(&Runner::new()).unwrap();
    let (found, report) = (distilled.program, distilled.report.unwrap());
    assert!(found.size() == 2 && report.least_agreement() == 1.0, "{found}\n{report}");
}

#[test]
fn a_smooth_oracle_gets_the_shortest_rules_that_play_as_well() {
    let env = env("CartPole-v1");
    let curved = from_fn("curved", |seen| {
        let [place, speed, angle, spin] =
            ["cart_position", "cart_velocity", "pole_angle", "pole_angular_velocity"]
                .map(|name| seen.number(name));
        Ok::<_, EnvError>(usize::from(
            (9.0 * angle?).tanh() + spin?.powi(3) + 0.3 * speed?.sin() + 0.1 * place? > 0.0,
        ))
    });
    let report = Distill::new(&env, &curved).effort(0.05).run(&Runner::new()).unwrap().report.unwrap();
    assert!(report.tests <= 3 && report.meets_return_ratio(0.99), "{report}");
}
