//! Gymnasium's classic control tasks with discrete actions.
//!
//! Sums and products keep the order of the published equations: another order rounds differently, and these
//! systems amplify the difference.

mod acrobot;
mod cart_pole;
mod mountain_car;
mod system;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use bytemuck::cast_slice_mut;

use crate::keywords::Keywords;
use crate::random::Random;
use crate::{ActionSpace, BoxSpace, Env, EnvError, EnvSpec, ObservationMut, ObservationSpace, Spaces, Step};
use system::System;

/// A built-in id.
pub(crate) struct Task {
    pub id: &'static str,
    pub summary: &'static str,
    pub make: Make,
}

type Make = fn(&str, &[(String, String)]) -> Result<EnvSpec, EnvError>;

pub(crate) const TASKS: [Task; 3] =
    [task::<cart_pole::CartPole>(), task::<mountain_car::MountainCar>(), task::<acrobot::Acrobot>()];

const fn task<S: System>() -> Task {
    Task { id: S::ID, summary: S::SUMMARY, make: make::<S> }
}

/// A system under a step limit.
#[derive(Clone)]
struct Control<S> {
    system: S,
    spaces: Arc<Spaces>,
    steps: u32,
    step_limit: u32,
}

fn make<S: System>(id: &str, args: &[(String, String)]) -> Result<EnvSpec, EnvError> {
    let mut keywords = Keywords::new(id, "", args);
    let system = S::new(&mut keywords);
    let step_limit = keywords.integer("max_episode_steps", S::STEP_LIMIT, 1..=i32::MAX) as u32;
    keywords.finish()?;

    let rounded = |bound: f64| f64::from(bound as f32);
    let bounds = S::COMPONENTS.iter().map(|&(_, low, high)| (rounded(low), rounded(high))).collect();
    let components = BoxSpace { bounds, ..BoxSpace::named(S::COMPONENTS.iter().map(|&(name, ..)| name)) };
    let (observation, action) =
        (ObservationSpace::single(components)?, ActionSpace::named(S::ACTIONS.iter().copied()));
    let env = Control { system, spaces: Arc::new(Spaces { observation, action }), steps: 0, step_limit };
    Ok(EnvSpec::new(id, move || Ok(env.clone()))?.with_args(args))
}

impl<S: System> Env for Control<S> {
    fn observation_space(&self) -> &ObservationSpace {
        &self.spaces.observation
    }

    fn action_space(&self) -> &ActionSpace {
        &self.spaces.action
    }

    fn reset(&mut self, seed: u64) -> Result<(), EnvError> {
        self.steps = 0;
        self.system.reset(&mut Random::new(seed));
        Ok(())
    }

    #[inline]
    fn step(&mut self, action: usize) -> Result<Step, EnvError> {
        if action >= S::ACTIONS.len() {
            return Err(EnvError::InvalidAction { action, count: S::ACTIONS.len() });
        }
        let (reward, terminated) = self.system.step(action);
        self.steps = self.steps.saturating_add(1);
        Ok(Step { reward, terminated, truncated: self.steps >= self.step_limit })
    }

    #[inline]
    fn observe(&self, out: &mut ObservationMut<'_>) -> Result<(), EnvError> {
        let (row, expected) = (out.words(), self.spaces.observation.words());
        if row.len() != expected {
            return Err(EnvError::WrongLength { what: "the observation buffer", given: row.len(), expected });
        }
        for (slot, value) in cast_slice_mut::<u64, f32>(row).iter_mut().zip(self.system.observe()) {
            *slot = value as f32;
        }
        Ok(())
    }

    fn is_success(&self, last: &Step) -> Option<bool> {
        Some(last.terminated == S::AIMS_TO_END)
    }

    fn state_key(&self) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        self.system.state().iter().for_each(|value| value.to_bits().hash(&mut hasher));
        Some(hasher.finish())
    }
}
