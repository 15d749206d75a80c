//! The loop that steps many environments of one type, and starts their next episodes.

use crate::{Env, EnvError, ObservationMut, Spaces, Step};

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
    /// Only in [`VectorEnv::reset_where`](crate::VectorEnv::reset_where).
    Disabled,
}

/// Where a step writes, with one entry for each environment.
///
/// An observation is a row of [`words`](crate::ObservationSpace::words) words, as in
/// [`Observations`](crate::Observations).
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

/// Which episode each environment is in.
pub(crate) struct Schedule {
    pub spaces: Spaces,
    pub autoreset: Autoreset,
    pub seeds: Vec<u64>,
    pub phases: Vec<Phase>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Phase {
    /// It was never reset, or its last reset failed.
    Unset,
    Running,
    Ended,
}

impl Schedule {
    pub fn start(&mut self, env: &mut dyn Env, index: usize, seed: u64) -> Result<(), EnvError> {
        (self.seeds[index], self.phases[index]) = (seed, Phase::Unset);
        env.reset(seed)?;
        self.phases[index] = Phase::Running;
        Ok(())
    }

    fn start_next(&mut self, env: &mut dyn Env, index: usize) -> Result<(), EnvError> {
        self.start(env, index, self.seeds[index].wrapping_add(self.seeds.len() as u64))
    }

    /// Writes row `index` of `rows`.
    #[inline(always)]
    pub fn observe(&self, env: &(impl Env + ?Sized), index: usize, rows: &mut [u64]) -> Result<(), EnvError> {
        let space = &self.spaces.observation;
        let row = &mut rows[index * space.words()..][..space.words()];
        env.observe(&mut ObservationMut::from_row(space, row))
    }
}

/// Environments of one type, side by side in memory. The loop over them is compiled for that type, so a
/// whole batch costs one virtual call.
pub(crate) trait Instances: Send {
    fn at(&self, index: usize) -> &dyn Env;
    fn at_mut(&mut self, index: usize) -> &mut dyn Env;
    fn step(
        &mut self,
        schedule: &mut Schedule,
        actions: &[usize],
        out: &mut Buffers<'_>,
    ) -> Result<(), EnvError>;
}

impl<E: Env> Instances for Vec<E> {
    fn at(&self, index: usize) -> &dyn Env {
        &self[index]
    }

    fn at_mut(&mut self, index: usize) -> &mut dyn Env {
        &mut self[index]
    }

    fn step(
        &mut self,
        schedule: &mut Schedule,
        actions: &[usize],
        out: &mut Buffers<'_>,
    ) -> Result<(), EnvError> {
        let flags = out.terminated.iter_mut().zip(out.truncated.iter_mut());
        let slots = self.iter_mut().zip(actions).zip(out.rewards.iter_mut().zip(flags));
        for (index, ((env, &action), (reward, (terminated, truncated)))) in slots.enumerate() {
            let step = if schedule.phases[index] == Phase::Ended {
                schedule.start_next(env, index)?;
                Step::default()
            } else {
                env.step(action)?
            };
            (*reward, *terminated, *truncated) = (step.reward, step.terminated, step.truncated);
            if step.is_last() {
                schedule.phases[index] = Phase::Ended;
                if schedule.autoreset == Autoreset::SameStep {
                    schedule.observe(env, index, out.final_observations)?;
                    schedule.start_next(env, index)?;
                }
            }
            schedule.observe(env, index, out.observations)?;
        }
        Ok(())
    }
}
