use rand::RngExt;
use retort_envs::{ObservationSpace, Observations};

use crate::seeds::Generator;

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

impl Opinions {
    /// The mean score that it gave these actions, or 0 if it has no scores.
    pub(crate) fn mean_score(&self, actions: &[usize]) -> f64 {
        let steps = self.scores.chunks((self.scores.len() / self.best.len()).max(1)).zip(actions);
        steps.map(|(scores, &action)| f64::from(scores[action])).sum::<f64>() / actions.len() as f64
    }

    /// An action drawn from its probabilities for each step.
    pub(crate) fn draws(&self, rng: &mut Generator) -> Vec<usize> {
        let steps = self.scores.chunks(self.scores.len() / self.best.len()).zip(&self.best);
        steps.map(|(chances, &best)| draw(chances, best, rng)).collect()
    }
}

/// An action drawn from these chances. Rounding can leave them a little short of one, which goes to `best`.
pub(super) fn draw(chances: &[f32], best: usize, rng: &mut Generator) -> usize {
    let mut remaining: f32 = rng.random();
    let drawn = chances.iter().position(|chance| {
        remaining -= chance;
        remaining < 0.0
    });
    drawn.unwrap_or(best)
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
