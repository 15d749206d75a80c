use std::any::Any;

use image::RgbImage;

use crate::{ActionSpace, EnvError, Level, LevelGraph, ObservationMut, ObservationSpace};

/// What one action led to. The observation is fetched separately, with [`Env::observe`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Step {
    /// The reward for this action.
    pub reward: f64,
    /// The task ended, in success or failure.
    pub terminated: bool,
    /// Time ran out. This can be set together with `terminated`.
    pub truncated: bool,
}

impl Step {
    /// Whether the episode is over, for either reason.
    pub fn is_last(&self) -> bool {
        self.terminated || self.truncated
    }
}

/// An environment with discrete actions, under Gymnasium's contract.
///
/// The seed and the actions decide everything in an episode, and every episode ends.
///
/// ```
/// use retort_envs::{ActionSpace, BoxSpace, Env, EnvError, EnvSpec, ObservationMut, ObservationSpace, Step, check_env};
///
/// /// A corridor that ends three cells away, to be walked in ten steps.
/// struct Corridor { sees: ObservationSpace, actions: ActionSpace, place: u8, steps: u8 }
///
/// impl Env for Corridor {
///     fn observation_space(&self) -> &ObservationSpace { &self.sees }
///     fn action_space(&self) -> &ActionSpace { &self.actions }
///     fn observe(&self, out: &mut ObservationMut<'_>) -> Result<(), EnvError> { out.set("place", self.place) }
///
///     fn reset(&mut self, _seed: u64) -> Result<(), EnvError> {
///         (self.place, self.steps) = (0, 0);
///         Ok(())
///     }
///
///     fn step(&mut self, action: usize) -> Result<Step, EnvError> {
///         (self.place, self.steps) = (self.place + u8::from(action == 1), self.steps + 1);
///         let terminated = self.place == 3;
///         Ok(Step { reward: f64::from(terminated), terminated, truncated: self.steps == 10 })
///     }
/// }
///
/// let corridor = EnvSpec::new("Corridor-v0", || {
///     let sees = ObservationSpace::single(BoxSpace::named(["place"]))?;
///     Ok(Corridor { sees, actions: ActionSpace::named(["wait", "go"]), place: 0, steps: 0 })
/// })?;
/// check_env(&corridor, 5)?;
///
/// let mut env = corridor.make()?;
/// env.reset(0)?;
/// assert_eq!([env.step(1)?, env.step(1)?, env.step(1)?].map(|step| step.reward), [0.0, 0.0, 1.0]);
/// # Ok::<(), EnvError>(())
/// ```
pub trait Env: Send {
    /// What [`observe`](Env::observe) writes. It never changes.
    fn observation_space(&self) -> &ObservationSpace;

    /// What [`step`](Env::step) accepts. It never changes.
    fn action_space(&self) -> &ActionSpace;

    /// Starts the episode of this seed.
    fn reset(&mut self, seed: u64) -> Result<(), EnvError>;

    /// Takes the action with this index.
    fn step(&mut self, action: usize) -> Result<Step, EnvError>;

    /// Writes every field of the current observation.
    fn observe(&self, out: &mut ObservationMut<'_>) -> Result<(), EnvError>;

    /// Whether the episode that ended with `last` was a success. `None` if the task has no such notion.
    fn is_success(&self, _last: &Step) -> Option<bool> {
        None
    }

    /// A picture of the current state, if the environment can draw one.
    fn render(&self) -> Option<RgbImage> {
        None
    }

    /// For a grid world, its cells as they are now, with the agent's pose as the start.
    fn level(&self) -> Option<Level> {
        None
    }

    /// Itself, for code that knows its type, as proofs know [`MiniGrid`](crate::MiniGrid). A wrapper that changes
    /// anything gives `None`.
    fn as_any(&self) -> Option<&dyn Any> {
        None
    }

    /// Releases what the environment holds outside the process.
    fn close(&mut self) {}

    /// A hash of the whole state but the step count, hidden parts included. It tells distinct starts apart.
    fn state_key(&self) -> Option<u64> {
        None
    }

    /// Every state that the episode just reset can reach, which lets search run without the environment.
    ///
    /// `None` if steps are random, if rewards come before the end, or past `max_states` states.
    fn level_graph(&self, _max_states: usize) -> Option<LevelGraph> {
        None
    }
}
