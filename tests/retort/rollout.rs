use std::assert_matches;
use std::sync::atomic::{AtomicUsize, Ordering};

use retort_rl::envs::{Observation, Observations, Spaces};
use retort_rl::oracles::{Actor, Choices, Cue, OracleError, Turn};
use retort_rl::oracles::{OnnxOracle, Oracle, Random, ScoreKind, from_factory, from_fn, from_scores};
use retort_rl::{ActionMode, Episode, Error, Player, Rollout, Runner, Seeds};

use crate::support::*;

#[test]
fn episodes_are_the_same_at_any_thread_count() {
    let env = env(SMALL_MAZE);
    let agent = OnnxOracle::load(AGENT.as_ref(), env.spaces()).unwrap();
    for player in [
        Player::greedy(&agent),
        Player { oracle: &agent, mode: ActionMode::Sampled },
        Player::greedy(&Random),
    ] {
        let alone = record(&env, player, 230, 1);
        assert!(alone == record(&env, player, 230, 5));
        assert!(alone.iter().map(|episode| episode.seed).eq(0..230));
    }
}

#[test]
fn state_is_reset_after_either_ending_and_long_episodes_are_not_left_out() {
    let env = retort_rl::envs::make(SMALL_MAZE, &[("max_steps".into(), "20".into())]).unwrap();
    let agent = OnnxOracle::load(AGENT.as_ref(), env.spaces()).unwrap();
    let count = 2 * agent.batch_size();
    let together = record(&env, Player::greedy(&agent), count, 1);
    assert!(together.iter().map(|episode| episode.seed).eq(0..count as u64));
    assert!(together.iter().any(|episode| episode.terminated && episode.steps() < 20));
    assert!(together.iter().any(|episode| !episode.terminated && episode.steps() == 20));
    // The later ones took over the slots of the earlier. Here each has a fresh one.
    let (rollout, later) = (Rollout::new(&env, Player::greedy(&agent)).keep_observations(), count / 2);
    let fresh =
        rollout.play(Seeds::new(later as u64, later).unwrap(), &Runner::new().threads(1), Episode::clone);
    assert!(fresh.unwrap() == together[later..]);
}

#[test]
fn every_episode_runs_to_its_end_and_keeps_its_last_observation() {
    let env = env(SMALL_MAZE);
    for episode in record(&env, Player::greedy(&program(&env, SPINNER)), 3, 2) {
        assert_eq!((episode.steps(), episode.observations.len()), (242, 243));
        assert_eq!((episode.terminated, episode.truncated, episode.solved), (false, true, Some(false)));
    }
}

/// Spins, likes wide batches, and notes the most steps that the episodes of one call had taken together.
#[derive(Default)]
struct Crowd(AtomicUsize);

struct CrowdActor<'a>(&'a AtomicUsize, Vec<usize>);

impl Oracle for Crowd {
    fn name(&self) -> String {
        "crowd".into()
    }

    fn batch_size(&self) -> usize {
        32
    }

    fn actor(&self, _: &Spaces, slots: usize) -> Result<Box<dyn Actor + '_>, OracleError> {
        Ok(Box::new(CrowdActor(&self.0, vec![0; slots])))
    }
}

impl Actor for CrowdActor<'_> {
    fn act(&mut self, turns: &[Turn], _: &Observations, choices: &mut Choices) -> Result<(), OracleError> {
        for turn in turns {
            self.1[turn.slot] = if matches!(turn.cue, Cue::Start { .. }) { 0 } else { self.1[turn.slot] + 1 };
            choices.actions.push(self.1[turn.slot] / 3 % 2);
        }
        self.0.fetch_max(turns.iter().map(|turn| self.1[turn.slot]).sum(), Ordering::Relaxed);
        Ok(())
    }
}

#[test]
fn long_episodes_wait_for_each_other_and_lose_nothing() {
    let keywords =
        [("max_steps", "2000"), ("agent_view_size", "31")].map(|(name, value)| (name.into(), value.into()));
    let (env, crowd) = (retort_rl::envs::make(SMALL_MAZE, &keywords).unwrap(), Crowd::default());
    let summary = |run: &Episode| (run.seed, run.actions.clone(), run.observations.len());
    let rollout = Rollout::new(&env, Player::greedy(&crowd)).keep_observations();
    let runs = rollout.play(Seeds::new(0, 40).unwrap(), &Runner::new().threads(1), summary).unwrap();
    let actions = Vec::from_iter((0..2000).map(|step| step / 3 % 2));
    assert!(runs.into_iter().eq((0..40).map(|seed| (seed, actions.clone(), 2001))));
    // A whole batch would come to 64,000 steps, or 185 MB.
    assert!((20_000..30_000).contains(&crowd.0.into_inner()));
}

#[test]
fn an_episode_can_be_both_terminated_and_truncated() {
    let follower = program(&env(SMALL_MAZE), FOLLOWER);
    let steps = record(&env(SMALL_MAZE), Player::greedy(&follower), 1, 1)[0].steps();
    let tight = retort_rl::envs::make(SMALL_MAZE, &[("max_steps".into(), steps.to_string())]).unwrap();
    let episode = &record(&tight, Player::greedy(&follower), 1, 1)[0];
    assert_eq!((episode.terminated, episode.truncated, episode.solved), (true, true, Some(true)));
}

#[test]
fn a_shadow_remembers_the_actions_really_taken() {
    let env = env(SMALL_MAZE);
    let echo = from_factory("echo", || |_: Observation<'_>, taken: Option<usize>| taken.unwrap_or(6));
    let rollout = Rollout::new(&env, Player::greedy(&Random)).shadow(&echo);
    for episode in rollout.play(Seeds::new(0, 5).unwrap(), &Runner::new(), Episode::clone).unwrap() {
        assert_eq!(episode.shadows[0].best, [&[6], &episode.actions[..episode.steps() - 1]].concat());
    }
}

#[test]
fn sampling_follows_the_probabilities() {
    let env = env(SMALL_MAZE);
    let coin = from_scores("coin", ScoreKind::Probabilities, |_| vec![0.2, 0.8, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let actions: Vec<usize> = record(&env, Player { oracle: &coin, mode: ActionMode::Sampled }, 40, 2)
        .into_iter()
        .flat_map(|run| run.actions)
        .collect();
    let share = actions.iter().sum::<usize>() as f64 / actions.len() as f64;
    assert!((share - 0.8).abs() < 0.02 && actions.iter().all(|&action| action < 2), "{share}");
}

#[test]
fn faults_are_errors_and_end_the_rollout() {
    let env = env(SMALL_MAZE);
    let play = |player, runner: &Runner| {
        Rollout::new(&env, player).play(Seeds::new(0, 1_000_000).unwrap(), runner, |_| ()).unwrap_err()
    };
    let nosy = from_fn("nosy", |seen| seen.number("altitude").map(|_| 0_usize));
    assert!(play(Player::greedy(&nosy), &Runner::new()).to_string().contains("no value named `altitude`"));
    assert!(
        play(Player { oracle: &Random, mode: ActionMode::Sampled }, &Runner::new())
            .to_string()
            .contains("cannot be sampled")
    );
    let stopped = Runner::new();
    stopped.stop().request();
    assert_matches!(play(Player::greedy(&Random), &stopped), Error::Stopped);
}

#[test]
fn users_seeds_never_meet_fitting_seeds() {
    use rand::SeedableRng;
    let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(0);
    assert!((0..100).all(|_| Seeds::new(Seeds::for_fitting(&mut rng, 1).get(0).unwrap(), 1).is_err()));
    assert!(
        Seeds::new((1 << 63) - 1, 1).is_ok()
            && Seeds::new((1 << 63) - 1, 2).is_err()
            && Seeds::new(0, 0).is_err()
    );
}
