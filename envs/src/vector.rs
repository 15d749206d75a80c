//! Many instances of one environment, stepped together into the caller's buffers.

use crate::instances::{Instances, Phase, Schedule};
use crate::{Autoreset, Buffers, Env, EnvError, EnvSpec, Spaces};

/// Gymnasium's `SyncVectorEnv`. Stepping allocates nothing.
///
/// After [`reset`](Self::reset) with `seed`, episode `k` of environment `i` has the seed
/// `seed + i + k * num_envs`, so any episode can be replayed alone.
///
/// ```
/// use retort_envs::{Autoreset, Buffers, Observations, VectorEnv, make};
///
/// let spec = make("MiniGrid-Empty-5x5-v0", &[])?;
/// let mut envs = VectorEnv::new(&spec, 2, Autoreset::NextStep)?;
/// let mut seen = Observations::new(&spec.spaces().observation);
/// seen.resize(2);
/// envs.reset(0, seen.as_words_mut())?;
/// let mut out = Buffers {
///     observations: seen.as_words_mut(),
///     rewards: &mut [0.0; 2],
///     terminated: &mut [false; 2],
///     truncated: &mut [false; 2],
///     final_observations: &mut [],
/// };
/// envs.step(&[0, 1], &mut out)?;
/// assert_eq!(seen.at(0).label("direction")?, "north");
/// assert_eq!(seen.at(1).label("direction")?, "south");
/// # Ok::<(), retort_envs::EnvError>(())
/// ```
pub struct VectorEnv {
    instances: Box<dyn Instances>,
    schedule: Schedule,
}

fn check_length<T>(what: &'static str, buffer: &[T], expected: usize) -> Result<(), EnvError> {
    if buffer.len() == expected {
        Ok(())
    } else {
        Err(EnvError::WrongLength { what, given: buffer.len(), expected })
    }
}

impl VectorEnv {
    /// Makes `num_envs` instances, which must be reset before use.
    pub fn new(spec: &EnvSpec, num_envs: usize, autoreset: Autoreset) -> Result<Self, EnvError> {
        let (seeds, phases) = (vec![0; num_envs], vec![Phase::Unset; num_envs]);
        let schedule = Schedule { spaces: spec.spaces().clone(), autoreset, seeds, phases };
        Ok(Self { instances: spec.make_many(num_envs)?, schedule })
    }

    /// The number of environments.
    pub fn num_envs(&self) -> usize {
        self.schedule.seeds.len()
    }

    /// The spaces of one environment.
    pub fn spaces(&self) -> &Spaces {
        &self.schedule.spaces
    }

    /// Each environment, to render it or to judge its success.
    pub fn envs(&self) -> impl ExactSizeIterator<Item = &dyn Env> {
        (0..self.num_envs()).map(|index| self.instances.at(index))
    }

    /// The seed of each environment's latest episode.
    pub fn seeds(&self) -> impl ExactSizeIterator<Item = u64> {
        self.schedule.seeds.iter().copied()
    }

    /// Starts environment `i` on `seed + i`, and writes the first observations.
    pub fn reset(&mut self, seed: u64, observations: &mut [u64]) -> Result<(), EnvError> {
        self.reset_with(observations, |index, _| Some(seed.wrapping_add(index as u64)))
    }

    /// Starts the next episode wherever `mask` is set, and writes those rows alone: Gymnasium's `reset_mask`.
    pub fn reset_where(&mut self, mask: &[bool], observations: &mut [u64]) -> Result<(), EnvError> {
        let num_envs = self.num_envs();
        check_length("the mask", mask, num_envs)?;
        self.reset_with(observations, |index, last| mask[index].then(|| last.wrapping_add(num_envs as u64)))
    }

    /// Resets each environment for which `seed`, given its index and its latest seed, has a new one.
    pub fn reset_with(
        &mut self,
        observations: &mut [u64],
        mut seed: impl FnMut(usize, u64) -> Option<u64>,
    ) -> Result<(), EnvError> {
        check_length("the observation buffer", observations, self.words())?;
        for index in 0..self.num_envs() {
            if let Some(seed) = seed(index, self.schedule.seeds[index]) {
                let env = self.instances.at_mut(index);
                self.schedule.start(env, index, seed)?;
                self.schedule.observe(env, index, observations)?;
            }
        }
        Ok(())
    }

    /// Takes one action in each environment. A bad action or buffer is refused before any of them moves.
    pub fn step(&mut self, actions: &[usize], out: &mut Buffers<'_>) -> Result<(), EnvError> {
        self.check(actions, out)?;
        self.instances.step(&mut self.schedule, actions, out)
    }

    /// The length of an observation buffer.
    fn words(&self) -> usize {
        self.num_envs() * self.spaces().observation.words()
    }

    fn check(&self, actions: &[usize], out: &Buffers<'_>) -> Result<(), EnvError> {
        let Schedule { spaces, autoreset, phases, .. } = &self.schedule;
        let (num_envs, words, count) = (self.num_envs(), self.words(), spaces.action.count());
        check_length("the list of actions", actions, num_envs)?;
        check_length("the observation buffer", out.observations, words)?;
        check_length("the reward buffer", out.rewards, num_envs)?;
        check_length("the terminated buffer", out.terminated, num_envs)?;
        check_length("the truncated buffer", out.truncated, num_envs)?;
        if *autoreset == Autoreset::SameStep {
            check_length("the final observation buffer", out.final_observations, words)?;
        }
        if let Some(&action) = actions.iter().find(|&&action| action >= count) {
            return Err(EnvError::InvalidAction { action, count });
        }
        let idle = if *autoreset == Autoreset::Disabled { Phase::Ended } else { Phase::Unset };
        let is_idle = |phase: &Phase| (*phase == Phase::Unset) | (*phase == idle);
        // Without an early exit, the usual case runs on vector instructions.
        if phases.iter().fold(false, |any, phase| any | is_idle(phase)) {
            return Err(EnvError::ResetNeeded { index: phases.iter().position(is_idle).unwrap_or_default() });
        }
        Ok(())
    }

    /// Closes every environment.
    pub fn close(&mut self) {
        (0..self.num_envs()).for_each(|index| self.instances.at_mut(index).close());
    }
}
