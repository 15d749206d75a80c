//! What a check keeps of each episode.

use serde::Serialize;

use crate::Episode;
use crate::rollout::share_equal;

/// How an episode went for its driver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Outcome {
    pub seed: u64,
    pub start: u64,
    pub steps: usize,
    pub reward: f64,
    pub solved: Option<bool>,
}

impl Outcome {
    pub fn of(episode: &Episode) -> Self {
        let Episode { seed, start, solved, .. } = *episode;
        Self { seed, start, steps: episode.steps(), reward: episode.total_reward(), solved }
    }
}

/// Who drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The agent, live or recorded.
    Oracle,
    /// The program.
    Program,
}

/// One episode with the other side shadowing it. Each figure is a share of its steps.
pub(super) struct Tally {
    pub outcome: Outcome,
    pub agreement: f64,
    /// How often the driver took its own most likely action.
    pub self_agreement: f64,
    /// The mean score that the oracle gave the program's action.
    pub chance_of_program: f64,
    /// The oracle's action and the program's, where they differ.
    pub disagreements: Vec<((usize, usize), f64)>,
}

impl Tally {
    pub fn new(episode: &Episode, driver: Side) -> Self {
        let (oracle, program) = match driver {
            Side::Oracle => (&episode.driver, &episode.shadows[0]),
            Side::Program => (&episode.shadows[0], &episode.driver),
        };
        let steps = episode.steps() as f64;
        let mut disagreements: Vec<((usize, usize), f64)> = Vec::new();
        for pair in oracle
            .best
            .iter()
            .copied()
            .zip(program.best.iter().copied())
            .filter(|(oracle, program)| oracle != program)
        {
            match disagreements.iter_mut().find(|(known, _)| *known == pair) {
                Some((_, share)) => *share += 1.0 / steps,
                None => disagreements.push((pair, 1.0 / steps)),
            }
        }
        Self {
            outcome: Outcome::of(episode),
            agreement: episode.agreement(0),
            self_agreement: share_equal(&episode.actions, &episode.driver.best),
            chance_of_program: oracle.mean_score(&program.best),
            disagreements,
        }
    }
}
