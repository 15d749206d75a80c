use std::fmt;

use retort_oracles::Oracle;
use serde::{Deserialize, Serialize};

/// How an oracle's scores become actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ActionMode {
    /// Its most likely action.
    Greedy,
    /// An action drawn from its probabilities, seeded by the episode.
    Sampled,
}

impl fmt::Display for ActionMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Greedy => "greedy",
            Self::Sampled => "sampled",
        })
    }
}

/// An oracle, and how it acts.
#[derive(Clone, Copy)]
pub struct Player<'a> {
    /// Who acts.
    pub oracle: &'a dyn Oracle,
    /// How.
    pub mode: ActionMode,
}

impl<'a> Player<'a> {
    /// The oracle taking its most likely action.
    pub fn greedy(oracle: &'a dyn Oracle) -> Self {
        Self { oracle, mode: ActionMode::Greedy }
    }
}
