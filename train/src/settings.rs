use retort_envs::EnvSpec;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{Architecture, TrainError};

/// The lanes in a team: the fewest that keep a matrix product near its full speed.
pub(crate) const TEAM: usize = 8;

/// What an agent is trained on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Task {
    /// Mazes that the ACCEL curriculum makes and edits.
    Accel(Accel),
    /// Fresh episodes of one environment.
    Env(EnvSpec),
}

/// The network and PPO's settings. With the [`Task`], they decide the result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The network.
    pub architecture: Architecture,
    /// The source of every random choice.
    pub seed: u64,
    /// The steps to learn from, rounded up to whole updates. ACCEL plays more, to score levels.
    pub steps: u64,
    /// The episodes played side by side: a multiple of 8 for each minibatch.
    pub lanes: usize,
    /// The steps that each lane plays for an update, and through which gradients flow.
    pub horizon: usize,
    /// The passes over each rollout.
    pub epochs: usize,
    /// The gradient steps in each pass.
    pub minibatches: usize,
    /// Adam's first rate. It falls linearly to a twentieth of this.
    pub learning_rate: f32,
    /// The discount of later rewards.
    pub discount: f32,
    /// The lambda of generalised advantage estimation.
    pub lambda: f32,
    /// How far an action's chance may move, as a ratio, before the gradient stops pushing it.
    pub clip: f32,
    /// The weight of the critic's loss.
    pub value_weight: f32,
    /// The weight of the bonus for entropy.
    pub entropy_weight: f32,
    /// Longer gradients are shortened to this length.
    pub max_gradient_norm: f32,
    /// The number of [`Report`](crate::Report)s, evenly spaced, of which the last comes at the end.
    pub reports: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            architecture: Architecture::Small,
            seed: 0,
            steps: 200_000_000,
            lanes: 64,
            horizon: 256,
            epochs: 2,
            minibatches: 4,
            learning_rate: 2e-3,
            discount: 0.995,
            lambda: 0.95,
            clip: 0.2,
            value_weight: 0.5,
            entropy_weight: 0.003,
            max_gradient_norm: 0.5,
            reports: 50,
        }
    }
}

impl Settings {
    const MAX_ROLLOUT: usize = 1 << 20;
    const MAX_STEPS: u64 = 1 << 50;

    /// The steps in one update.
    pub(crate) fn rollout(&self) -> u64 {
        (self.lanes * self.horizon) as u64
    }

    pub(crate) fn updates(&self) -> u64 {
        self.steps.div_ceil(self.rollout())
    }

    /// Whether a report follows this many updates.
    pub(crate) fn is_report_due(&self, updates: u64) -> bool {
        let due = |updates: u64| u128::from(updates) * u128::from(self.reports) / u128::from(self.updates());
        due(updates) > due(updates - 1)
    }

    pub(crate) fn learning_rate_at(&self, update: u64) -> f32 {
        self.learning_rate * (1.0 - 0.95 * update as f32 / self.updates() as f32)
    }

    pub(crate) fn check(&self) -> Result<(), TrainError> {
        let Self { steps, lanes, horizon, epochs, minibatches, .. } = *self;
        require(
            (1..=Self::MAX_STEPS).contains(&steps),
            format_args!("steps must be 1 to 2^50, not {steps}"),
        )?;
        require(epochs > 0 && self.reports > 0, "epochs and reports must be at least 1")?;
        require(
            (1..=Self::MAX_ROLLOUT).contains(&lanes.saturating_mul(horizon)),
            format_args!("lanes times horizon must be 1 to 2^20, not {lanes} x {horizon}"),
        )?;
        require(
            lanes.is_multiple_of(minibatches.saturating_mul(TEAM)),
            format_args!("{lanes} lanes do not make {minibatches} minibatches of a multiple of {TEAM}"),
        )?;
        let shares = [
            ("the learning rate", self.learning_rate),
            ("the discount", self.discount),
            ("lambda", self.lambda),
            ("the clip", self.clip),
            ("the entropy weight", self.entropy_weight),
        ];
        for (name, value) in shares {
            require((0.0..=1.0).contains(&value), format_args!("{name} must be 0 to 1, not {value}"))?;
        }
        [("the value weight", self.value_weight), ("the gradient norm", self.max_gradient_norm)]
            .into_iter()
            .try_for_each(|(name, value)| {
                require(
                    value > 0.0 && value.is_finite(),
                    format_args!("{name} must be positive, not {value}"),
                )
            })
    }
}

/// The settings of the ACCEL curriculum.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accel {
    /// The levels that the buffer holds. Replay starts once it is half full.
    pub capacity: usize,
    /// The chance that a rollout replays levels, and does not try new ones.
    pub replay_chance: f64,
    /// The share of replays chosen by staleness, and not by rank of regret.
    pub staleness: f64,
    /// The random edits that make a child of a replayed level.
    pub edits: usize,
    /// Children are made after one replay in this many.
    pub edit_every: u64,
}

impl Default for Accel {
    fn default() -> Self {
        Self { capacity: 4000, replay_chance: 0.8, staleness: 0.3, edits: 10, edit_every: 2 }
    }
}

impl Accel {
    pub(crate) fn check(&self) -> Result<(), TrainError> {
        require((1..=1_000_000).contains(&self.capacity), "the buffer must hold 1 to 1,000,000 levels")?;
        require((0.01..=1.0).contains(&self.replay_chance), "the replay chance must be 0.01 to 1")?;
        require((0.0..=1.0).contains(&self.staleness), "the staleness must be 0 to 1")?;
        require(
            self.edits <= 1000 && self.edit_every > 0,
            "edits must be 0 to 1,000, and their interval positive",
        )
    }
}
