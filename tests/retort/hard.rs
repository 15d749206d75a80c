//! Distilling what perfect mazes do not show: memory, mixtures, sampled oracles, edited programs, datasets.

use retort_rl::envs::{EnvSpec, check_env};
use retort_rl::oracles::{ScoreKind, from_scores};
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

#[test]
fn an_edited_program_is_refined_and_keeps_its_modes() {
    let env = env(SMALL_MAZE);
    // No atom of the search can tell whether an odd number of dead ends has been met.
    let text = |last_rule: &str| {
        let dead_end = "wall ahead and wall left and wall right";
        format!(
            "if {dead_end}: \n if mode is odd -> left, set mode start \n otherwise -> right, set mode odd \n
             if not wall right and last action forward -> right \n {last_rule} -> forward \n otherwise -> left"
        )
    };
    let (oracle, start) = (
        program(&env, &text("if not wall ahead")),
        program(&env, &text("if not wall ahead and not goal 2 left")),
    );
    let distilled =
        Distill::new(&env, &oracle).start_from(Some(&start)).effort(0.03).run(&Runner::new()).unwrap();
    assert!(
        distilled.program.size() <= oracle.size() && distilled.program.modes().len() == 2,
        "{}",
        distilled.program
    );
    assert_eq!(distilled.report.unwrap().least_agreement(), 1.0);
}
