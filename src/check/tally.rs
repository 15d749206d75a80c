//! What a check keeps of each episode.

use serde::{Deserialize, Serialize};

use crate::Episode;
use crate::rollout::share_equal;

/// How an episode went for its driver.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub seed: u64,
    pub start: u64,
    pub steps: usize,
    #[serde(with = "bits")]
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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tally {
    pub outcome: Outcome,
    #[serde(with = "bits")]
    pub agreement: f64,
    /// How often the driver took its own most likely action.
    #[serde(with = "bits")]
    pub self_agreement: f64,
    /// The mean score that the oracle gave the program's action.
    #[serde(with = "bits")]
    pub chance_of_program: f64,
    pub disagreements: Vec<Swap>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Swap {
    /// The oracle's action and the program's.
    pub pair: (usize, usize),
    #[serde(with = "bits")]
    pub share: f64,
}

/// A number as its bits, because JSON readers may round its digits.
mod bits {
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(number.to_bits())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
        u64::deserialize(deserializer).map(f64::from_bits)
    }
}

impl Tally {
    pub fn new(episode: &Episode, driver: Side) -> Self {
        let (oracle, program) = match driver {
            Side::Oracle => (&episode.driver, &episode.shadows[0]),
            Side::Program => (&episode.shadows[0], &episode.driver),
        };
        let steps = episode.steps() as f64;
        let mut disagreements: Vec<Swap> = Vec::new();
        for pair in oracle
            .best
            .iter()
            .copied()
            .zip(program.best.iter().copied())
            .filter(|(oracle, program)| oracle != program)
        {
            match disagreements.iter_mut().find(|known| known.pair == pair) {
                Some(known) => known.share += 1.0 / steps,
                None => disagreements.push(Swap { pair, share: 1.0 / steps }),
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
