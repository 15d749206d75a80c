use crate::Observations;

/// One level as a deterministic state machine. The episode starts in state 0.
#[derive(Clone, Debug)]
pub struct LevelGraph {
    /// The observation in each state.
    pub observations: Observations,
    /// Where each action leads, at `state * actions + action`.
    ///
    /// With `n` states, a value `n + i` terminates the episode with `endings[i]`.
    pub next: Vec<u32>,
    /// The ways in which an episode terminates.
    pub endings: Vec<Ending>,
    /// An episode is truncated, with no reward, after this many steps.
    pub step_limit: u32,
}

/// A way to terminate, which gives the episode's only reward.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending {
    /// The reward if no time had passed.
    pub reward: f64,
    /// How much of the reward is lost, linearly, by the step limit.
    pub decay: f64,
    /// What [`Env::is_success`](crate::Env::is_success) says of this ending.
    pub success: bool,
}

impl Ending {
    /// The reward for ending on step number `steps`, counted from 1.
    pub fn reward_after(&self, steps: u32, step_limit: u32) -> f64 {
        self.reward - self.decay * (f64::from(steps) / f64::from(step_limit))
    }
}
