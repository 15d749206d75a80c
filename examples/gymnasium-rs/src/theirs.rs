//! A gymnasium-rs environment behind Retort's trait.

use gymnasium_rs::core::{Env as TheirEnv, Options};
use ndarray::Array1;
use retort_rl::envs::{ActionSpace, Env, EnvError, ObservationMut, ObservationSpace, Spaces, Step};

pub struct Theirs<E> {
    env: E,
    /// Their spaces have no names, and programs read better with them.
    spaces: Spaces,
    seen: Array1<f32>,
    steps: u32,
    /// Their own time limit only borrows an environment, so it cannot be kept in here.
    step_limit: u32,
}

impl<E> Theirs<E> {
    pub fn new(env: E, spaces: Spaces, step_limit: u32) -> Self {
        Self { env, spaces, seen: Array1::zeros(0), steps: 0, step_limit }
    }
}

impl<E: TheirEnv<Array1<f32>, i32> + Send> Env for Theirs<E> {
    fn observation_space(&self) -> &ObservationSpace {
        &self.spaces.observation
    }

    fn action_space(&self) -> &ActionSpace {
        &self.spaces.action
    }

    /// Their seeds have 32 bits. The highest is kept, as it sets Retort's fitting seeds apart from a check's.
    fn reset(&mut self, seed: u64) -> Result<(), EnvError> {
        let seed = (seed >> 32) as i32 & i32::MIN | seed as i32 & i32::MAX;
        (self.seen, self.steps) = (self.env.reset(Some(seed), Options::new()).0, 0);
        Ok(())
    }

    fn step(&mut self, action: usize) -> Result<Step, EnvError> {
        let (seen, reward, terminated, truncated, _) = self.env.step(action as i32);
        (self.seen, self.steps) = (seen, self.steps + 1);
        Ok(Step { reward: reward.into(), terminated, truncated: truncated || self.steps >= self.step_limit })
    }

    fn observe(&self, out: &mut ObservationMut<'_>) -> Result<(), EnvError> {
        out.values(ObservationSpace::SINGLE)?.iter_mut().zip(&self.seen).for_each(|(out, seen)| *out = *seen);
        Ok(())
    }

    fn close(&mut self) {
        self.env.close();
    }
}
