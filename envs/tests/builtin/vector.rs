//! The vector environment, against single environments.

use std::collections::BTreeMap;

use retort_envs::{Autoreset, Buffers, EnvError, Observations, Step, VectorEnv};

use crate::{assert_fails, observe, started, try_spec};

/// Its episodes end within a few steps, in either way or in both.
const ENV: &str = "MiniGrid-GoToDoor-6x6-v0 max_steps=4";
const COUNT: usize = 3;

struct Batch {
    envs: VectorEnv,
    seen: Observations,
    last_seen: Observations,
}

impl Batch {
    fn new(mode: Autoreset) -> Self {
        let envs = VectorEnv::new(&try_spec(ENV).unwrap(), COUNT, mode).unwrap();
        let mut seen = Observations::new(&envs.spaces().observation);
        seen.resize(COUNT);
        Self { envs, last_seen: seen.clone(), seen }
    }

    fn step(&mut self, actions: &[usize]) -> Result<[Step; COUNT], EnvError> {
        let mut out = Buffers {
            observations: self.seen.as_words_mut(),
            rewards: &mut [f64::NAN; COUNT],
            terminated: &mut [true; COUNT],
            truncated: &mut [true; COUNT],
            final_observations: self.last_seen.as_words_mut(),
        };
        self.envs.step(actions, &mut out)?;
        Ok(std::array::from_fn(|at| Step {
            reward: out.rewards[at],
            terminated: out.terminated[at],
            truncated: out.truncated[at],
        }))
    }
}

#[derive(Default)]
struct Episode {
    observations: Vec<Vec<u64>>,
    steps: Vec<(usize, Step)>,
}

/// Collects episodes by seed, in the way that a user of this mode would.
fn collect(mode: Autoreset) -> BTreeMap<u64, Episode> {
    let mut batch = Batch::new(mode);
    let mut episodes = BTreeMap::<u64, Episode>::new();
    let mut has_ended = [false; COUNT];
    batch.envs.reset(10, batch.seen.as_words_mut()).unwrap();
    for round in 0..100 {
        if mode == Autoreset::Disabled {
            batch.envs.reset_where(&has_ended, batch.seen.as_words_mut()).unwrap();
        }
        let (seeds, before) = (Vec::from_iter(batch.envs.seeds()), batch.seen.clone());
        let actions: [usize; COUNT] = std::array::from_fn(|at| (round * round + 3 * at) % 13 % 7);
        for (at, step) in batch.step(&actions).unwrap().into_iter().enumerate() {
            if std::mem::replace(&mut has_ended[at], step.is_last()) && mode == Autoreset::NextStep {
                assert_eq!(step, Step::default());
                continue;
            }
            let episode = episodes.entry(seeds[at]).or_default();
            episode.observations.push(before.at(at).words().to_vec());
            episode.steps.push((actions[at], step));
            if step.is_last() {
                let holder = if mode == Autoreset::SameStep { &batch.last_seen } else { &batch.seen };
                episode.observations.push(holder.at(at).words().to_vec());
            }
        }
    }
    episodes.retain(|_, episode| episode.steps.last().is_some_and(|(_, step)| step.is_last()));
    episodes
}

#[test]
fn every_mode_gives_whole_episodes_that_replay_from_their_seeds() {
    for mode in [Autoreset::NextStep, Autoreset::SameStep, Autoreset::Disabled] {
        let episodes = collect(mode);
        assert!(episodes.keys().copied().take(50).eq(10..60), "{mode:?}");
        assert!(
            episodes.values().flat_map(|one| &one.steps).any(|(_, step)| step.terminated && step.truncated)
        );
        for (seed, episode) in episodes {
            let mut env = started(ENV, seed);
            let mut expected = vec![observe(env.as_ref()).at(0).words().to_vec()];
            for (action, step) in episode.steps {
                assert_eq!(env.step(action).unwrap(), step);
                expected.push(observe(env.as_ref()).at(0).words().to_vec());
            }
            assert_eq!(episode.observations, expected, "{mode:?}, seed {seed}");
        }
    }
}

#[test]
fn misuse_is_refused_before_anything_moves() {
    let mut batch = Batch::new(Autoreset::Disabled);
    assert_fails(batch.step(&[0, 0, 0]), "environment 0 must be reset");
    assert_fails(batch.envs.reset(0, &mut [0; 5]), "the observation buffer has length 5, not 63");
    batch.envs.reset(u64::MAX, batch.seen.as_words_mut()).unwrap();
    let keys = |batch: &Batch| Vec::from_iter(batch.envs.envs().map(|env| env.state_key()));
    let before = keys(&batch);
    assert_fails(batch.step(&[0, 0]), "the list of actions has length 2, not 3");
    assert_fails(batch.step(&[0, 0, 7]), "action 7 is outside");
    assert_eq!(keys(&batch), before);
    batch.step(&[0, 6, 0]).unwrap();
    assert_fails(batch.step(&[0, 0, 0]), "environment 1 must be reset");
}
