use std::assert_matches;

use retort_rl::oracles::{ScoreKind, from_scores};
use retort_rl::{ActionMode, Actions, Check, Error, Report, Runner};

use crate::support::*;

fn check(id: &str, rules: &str, oracle: &str) -> Report {
    let env = env(id);
    Check::new(&env, &program(&env, oracle)).episodes(20).run(&program(&env, rules), &Runner::new()).unwrap()
}

#[test]
fn a_program_agrees_with_itself() {
    let report = check(SMALL_MAZE, FOLLOWER, FOLLOWER);
    assert_eq!(
        (report.least_agreement(), report.return_difference, report.program.solved),
        (1.0, 0.0, Some(1.0))
    );
    assert_eq!((report.episodes, report.distinct_starts, report.tests), (20, 20, 3));
    assert!(
        report.disagreements.is_empty() && report.meets_return_ratio(1.0) && !report.meets_return_ratio(1.01)
    );
}

#[test]
fn the_figures_of_a_case_worked_by_hand() {
    // The oracle goes forward twice, turns right, and goes forward twice. The program never leaves the first wall.
    let report = check(
        "MiniGrid-Empty-5x5-v0",
        "otherwise -> forward",
        "if wall ahead -> right \n otherwise -> forward",
    );
    assert!((report.agreement.on_oracle_runs - 4.0 / 5.0).abs() < 1e-12);
    assert!((report.agreement.on_program_runs - 2.0 / 100.0).abs() < 1e-12);
    assert!((report.return_difference + (1.0 - 0.9 * 5.0 / 100.0)).abs() < 1e-12);
    assert_eq!(
        (report.distinct_starts, report.only_oracle_solves.len(), report.only_program_solves.len()),
        (1, 20, 0)
    );
    let [swap] = &report.disagreements[..] else { panic!("{report}") };
    assert_eq!((swap.oracle.as_str(), swap.program.as_str()), ("right", "forward"));
    assert!((swap.share - (0.2 + 0.98) / 2.0).abs() < 1e-9);
}

#[test]
fn a_program_that_outscores_its_oracle_is_shown_as_such() {
    let report = check(SMALL_MAZE, FOLLOWER, SPINNER);
    assert_eq!(report.only_program_solves, Vec::from_iter(0..20));
    assert!(report.to_string().contains("outscores the oracle"));
}

#[test]
fn an_oracle_that_works_only_when_sampled_is_sampled() {
    let env = env("MiniGrid-Empty-5x5-v0");
    let drunk = from_scores("drunk", ScoreKind::Probabilities, |_| vec![0.2, 0.2, 0.6, 0.0, 0.0, 0.0, 0.0]);
    let check = Check::new(&env, &drunk).episodes(200);
    let report = check.run(&program(&env, SPINNER), &Runner::new()).unwrap();
    let sampling = report.sampling.as_ref().unwrap();
    assert_eq!(report.oracle.actions, ActionMode::Sampled);
    assert!(report.to_string().contains("drunk (sampled)"), "{report}");
    assert!(
        (sampling.self_agreement - 0.6).abs() < 0.05
            && (sampling.probability_of_program_action - 0.2).abs() < 1e-6
    );

    let greedy = check
        .actions(Actions::Fixed(ActionMode::Greedy))
        .run(&program(&env, SPINNER), &Runner::new())
        .unwrap();
    assert_eq!((greedy.oracle.solved, greedy.sampling), (Some(0.0), None));
}

#[test]
fn an_expected_return_confirms_a_binding_or_refutes_it() {
    let env = env(SMALL_MAZE);
    let agent = retort_rl::oracles::OnnxOracle::load(AGENT.as_ref(), env.spaces()).unwrap();
    let run = |expected| {
        Check::new(&env, &agent)
            .episodes(100)
            .expect_return(expected)
            .run(&program(&env, FOLLOWER), &Runner::new())
    };
    let unconfirmed = run(None).unwrap();
    assert!(unconfirmed.to_string().contains("binding is unconfirmed"));
    assert_eq!(run(Some(unconfirmed.oracle.mean_return)).unwrap().binding_confirmed, Some(true));
    assert_matches!(run(Some(0.5)), Err(Error::UnexpectedReturn { .. }));
}
