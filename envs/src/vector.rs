//! Many instances of one environment, stepped together into the caller's buffers.

use crate::{Env, EnvError, EnvSpec, ObservationMut, ObservationSpace, Spaces};

/// When an environment whose episode has ended starts the next: Gymnasium's `AutoresetMode`.
///
/// Under each mode the caller gets all T + 1 observations of an episode of T steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Autoreset {
    /// On the next step, which ignores its action and gives the first observation with no reward.
    #[default]
    NextStep,
    /// At once. The step gives the new first observation, and the last one in
    /// [`Buffers::final_observations`].
    SameStep,
    /// Only in [`VectorEnv::reset_where`].
    Disabled,
}

/// Where a step writes, with one entry for each environment.
///
/// An observation is a row of [`ObservationSpace::words`] words, as in [`Observations`](crate::Observations).
#[derive(Debug)]
pub struct Buffers<'a> {
    /// The observations to act on next.
    pub observations: &'a mut [u64],
    /// The reward for each action.
    pub rewards: &'a mut [f64],
    /// Whether the task ended.
    pub terminated: &'a mut [bool],
    /// Whether time ran out.
    pub truncated: &'a mut [bool],
    /// Under [`Autoreset::SameStep`], the last observation of each episode that ended; the other rows are
    /// left alone. The other modes do not use it, and it may be empty.
    pub final_observations: &'a mut [u64],
}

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
    slots: Vec<Slot>,
    spaces: Spaces,
    autoreset: Autoreset,
}

struct Slot {
    env: Box<dyn Env>,
    seed: u64,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// It was never reset, or its last reset failed.
    Unset,
    Running,
    Ended,
}

impl Slot {
    fn reset(&mut self, seed: u64) -> Result<(), EnvError> {
        (self.seed, self.phase) = (seed, Phase::Unset);
        self.env.reset(seed)?;
        self.phase = Phase::Running;
        Ok(())
    }

    fn start_next(&mut self, num_envs: usize) -> Result<(), EnvError> {
        self.reset(self.seed.wrapping_add(num_envs as u64))
    }

    #[inline]
    fn observe(&self, space: &ObservationSpace, row: &mut [u64]) -> Result<(), EnvError> {
        ObservationMut::new(space, row).map_or(Ok(()), |mut out| self.env.observe(&mut out))
    }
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
        let slots = (0..num_envs).map(|_| Ok(Slot { env: spec.make()?, seed: 0, phase: Phase::Unset }));
        Ok(Self { slots: slots.collect::<Result<_, EnvError>>()?, spaces: spec.spaces().clone(), autoreset })
    }

    /// The number of environments.
    pub fn num_envs(&self) -> usize {
        self.slots.len()
    }

    /// The spaces of one environment.
    pub fn spaces(&self) -> &Spaces {
        &self.spaces
    }

    /// Each environment, to render it or to judge its success.
    pub fn envs(&self) -> impl ExactSizeIterator<Item = &dyn Env> {
        self.slots.iter().map(|slot| slot.env.as_ref())
    }

    /// The seed of each environment's latest episode.
    pub fn seeds(&self) -> impl ExactSizeIterator<Item = u64> {
        self.slots.iter().map(|slot| slot.seed)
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
        let space = &self.spaces.observation;
        check_length("the observation buffer", observations, self.slots.len() * space.words())?;
        for (index, (slot, row)) in
            self.slots.iter_mut().zip(observations.chunks_mut(space.words())).enumerate()
        {
            if let Some(seed) = seed(index, slot.seed) {
                slot.reset(seed)?;
                slot.observe(space, row)?;
            }
        }
        Ok(())
    }

    /// Takes one action in each environment. A bad action or buffer is refused before any of them moves.
    pub fn step(&mut self, actions: &[usize], out: &mut Buffers<'_>) -> Result<(), EnvError> {
        self.check(actions, out)?;
        let (space, num_envs) = (&self.spaces.observation, self.slots.len());
        let rows = out.observations.chunks_exact_mut(space.words());
        for (index, (slot, row)) in self.slots.iter_mut().zip(rows).enumerate() {
            let step = if slot.phase == Phase::Ended {
                slot.start_next(num_envs)?;
                Default::default()
            } else {
                slot.env.step(actions[index])?
            };
            (out.rewards[index], out.terminated[index], out.truncated[index]) =
                (step.reward, step.terminated, step.truncated);
            if step.is_last() {
                slot.phase = Phase::Ended;
                if self.autoreset == Autoreset::SameStep {
                    slot.observe(space, &mut out.final_observations[index * row.len()..][..row.len()])?;
                    slot.start_next(num_envs)?;
                }
            }
            slot.observe(space, row)?;
        }
        Ok(())
    }

    fn check(&self, actions: &[usize], out: &Buffers<'_>) -> Result<(), EnvError> {
        let (num_envs, count) = (self.num_envs(), self.spaces.action.count());
        let words = num_envs * self.spaces.observation.words();
        check_length("the list of actions", actions, num_envs)?;
        check_length("the observation buffer", out.observations, words)?;
        check_length("the reward buffer", out.rewards, num_envs)?;
        check_length("the terminated buffer", out.terminated, num_envs)?;
        check_length("the truncated buffer", out.truncated, num_envs)?;
        if self.autoreset == Autoreset::SameStep {
            check_length("the final observation buffer", out.final_observations, words)?;
        }
        if let Some(&action) = actions.iter().find(|&&action| action >= count) {
            return Err(EnvError::InvalidAction { action, count });
        }
        let idle = if self.autoreset == Autoreset::Disabled { Phase::Ended } else { Phase::Unset };
        let index = self.slots.iter().position(|slot| slot.phase == Phase::Unset || slot.phase == idle);
        index.map_or(Ok(()), |index| Err(EnvError::ResetNeeded { index }))
    }

    /// Closes every environment.
    pub fn close(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.env.close());
    }
}
