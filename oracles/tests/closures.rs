//! Oracles made from closures, and the random one.

use std::assert_matches;

use retort_envs::{ActionSpace, BoxSpace, ObservationSpace, Observations, Spaces};
use retort_oracles::{
    Actor, Choices, Cue, Oracle, OracleError, Random, ScoreKind, Turn, from_factory, from_fn, from_scores,
};

const START: Cue = Cue::Start { seed: 0 };

fn spaces() -> Spaces {
    Spaces {
        observation: ObservationSpace::single(BoxSpace::named(["x"])).unwrap(),
        action: ActionSpace::new(4),
    }
}

fn act(actor: &mut dyn Actor, turns: &[(usize, Cue)], x: f64) -> Result<Choices, OracleError> {
    let (mut observations, mut choices) = (Observations::new(&spaces().observation), Choices::default());
    turns.iter().for_each(|_| observations.push_blank().set("x", x).unwrap());
    let turns: Vec<Turn> = turns.iter().map(|&(slot, cue)| Turn { slot, cue }).collect();
    actor.act(&turns, &observations, &mut choices).map(|()| choices)
}

fn first_step(oracle: &dyn Oracle, x: f64) -> Result<Choices, OracleError> {
    act(&mut *oracle.actor(&spaces(), 1)?, &[(0, START)], x)
}

#[test]
fn a_closure_reads_the_observation() {
    let oracle = from_fn("floor", |seen| seen.number("x").map(|x| x as usize));
    assert_eq!(first_step(&oracle, 2.5).unwrap(), Choices { actions: vec![2], scores: Vec::new() });
    assert_matches!(first_step(&oracle, 4.0), Err(OracleError::InvalidAction { action: 4, count: 4, .. }));
}

#[test]
fn a_closures_error_is_passed_on() {
    let oracle = from_fn("lost", |seen| seen.number("y").map(|_| 0));
    assert!(first_step(&oracle, 0.0).unwrap_err().to_string().contains("no value named `y`"));
}

#[test]
fn scores_are_checked_and_ties_go_to_the_lowest_action() {
    let given = |kind, scores: &[f32]| first_step(&from_scores("fixed", kind, |_| scores.to_vec()), 0.0);
    let chances = [0.0, 0.4, 0.4, 0.2];
    assert_eq!(
        given(ScoreKind::Probabilities, &chances).unwrap(),
        Choices { actions: vec![1], scores: chances.into() }
    );
    assert_eq!(given(ScoreKind::Values, &[-3.0, -2.0, -1.0, -1.0]).unwrap().actions, [2]);
    for (kind, scores, part) in [
        (ScoreKind::Values, &[1.0, f32::NAN, 0.0, 0.0][..], "NaN"),
        (ScoreKind::Values, &[1.0], "1 scores for 4 actions"),
        (ScoreKind::Probabilities, &[1.0; 4], "add up to 1"),
    ] {
        assert!(given(kind, scores).unwrap_err().to_string().contains(part));
    }
}

#[test]
fn a_factory_gives_each_episode_its_own_memory_of_the_actions_really_taken() {
    let oracle = from_factory("sum", || {
        let mut sum = 0;
        move |seen, last| {
            sum += last.unwrap_or(0);
            seen.number("x").map(|_| sum)
        }
    });
    let mut actor = oracle.actor(&spaces(), 2).unwrap();
    let mut actions = |turns: &[(usize, Cue)]| act(&mut *actor, turns, 0.0).unwrap().actions;
    let after = |action| Cue::After { action };
    assert_eq!(actions(&[(0, START), (1, START)]), [0, 0]);
    assert_eq!(actions(&[(1, after(2)), (0, after(1))]), [2, 1]);
    assert_eq!(actions(&[(1, START), (0, after(2))]), [0, 3]);
}

#[test]
fn turns_that_break_the_contract_are_an_error() {
    let mut actor = Random.actor(&spaces(), 1).unwrap();
    assert_matches!(act(&mut *actor, &[(1, START)], 0.0), Err(OracleError::InvalidTurns(_)));
    let unobserved = actor.act(
        &[Turn { slot: 0, cue: START }],
        &Observations::new(&spaces().observation),
        &mut Choices::default(),
    );
    assert_matches!(unobserved, Err(OracleError::InvalidTurns(_)));
}

#[test]
fn random_play_is_uniform_and_follows_the_seed_alone() {
    let mut actor = Random.actor(&spaces(), 2).unwrap();
    let mut episode = |slot, seed| -> Vec<usize> {
        let cues = std::iter::once(Cue::Start { seed }).chain([Cue::After { action: 0 }; 3999]);
        cues.map(|cue| act(&mut *actor, &[(slot, cue)], 0.0).unwrap().actions[0]).collect()
    };
    let actions = episode(0, 7);
    assert_eq!(actions, episode(1, 7));
    assert_eq!(actions, episode(0, 7));
    assert_ne!(actions, episode(0, 8));
    for action in 0..4 {
        assert!((900..1100).contains(&actions.iter().filter(|&&own| own == action).count()));
    }
}
