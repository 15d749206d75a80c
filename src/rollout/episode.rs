use retort_envs::{ObservationSpace, Observations};

/// One episode of T steps.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Episode {
    /// The seed that it was reset with.
    pub seed: u64,
    /// A hash of where it began: of the environment's state if that has a key, else of the first observation.
    pub start: u64,
    /// T + 1 observations if the rollout kept them, otherwise none.
    pub observations: Observations,
    /// The T actions taken.
    pub actions: Vec<usize>,
    /// The T rewards.
    pub rewards: Vec<f64>,
    /// Whether the task ended.
    pub terminated: bool,
    /// Whether time ran out. Both flags can be set.
    pub truncated: bool,
    /// Whether it was a success, if the environment has such a notion.
    pub solved: Option<bool>,
    /// What the driver thought at each step.
    pub driver: Opinions,
    /// What each shadow thought at each step.
    pub shadows: Vec<Opinions>,
}

/// What one oracle thought during an episode.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Opinions {
    /// Its most likely action at each step.
    pub best: Vec<usize>,
    /// Its score for every action at each step, or nothing if it has no scores.
    pub scores: Vec<f32>,
}

impl Episode {
    /// An episode with no steps yet.
    pub fn new(space: &ObservationSpace, seed: u64) -> Self {
        Self {
            seed,
            start: 0,
            observations: Observations::new(space),
            actions: Vec::new(),
            rewards: Vec::new(),
            terminated: false,
            truncated: false,
            solved: None,
            driver: Opinions::default(),
            shadows: Vec::new(),
        }
    }

    /// T, the number of steps.
    pub fn steps(&self) -> usize {
        self.actions.len()
    }

    /// The sum of its rewards.
    pub fn total_reward(&self) -> f64 {
        self.rewards.iter().fold(0.0, |sum, reward| sum + reward)
    }

    /// The share of steps on which the driver and a shadow had the same most likely action.
    pub(crate) fn agreement(&self, shadow: usize) -> f64 {
        share_equal(&self.driver.best, &self.shadows[shadow].best)
    }

    /// Empties it for another seed, keeping its memory.
    pub(super) fn restart(&mut self, seed: u64, shadows: usize) {
        self.seed = seed;
        self.observations.resize(0);
        self.actions.clear();
        self.rewards.clear();
        self.shadows.resize_with(shadows, Opinions::default);
        for opinions in self.shadows.iter_mut().chain([&mut self.driver]) {
            opinions.best.clear();
            opinions.scores.clear();
        }
    }
}

pub(crate) fn share_equal(first: &[usize], second: &[usize]) -> f64 {
    first.iter().zip(second).filter(|(first, second)| first == second).count() as f64 / first.len() as f64
}
