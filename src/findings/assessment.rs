use crate::{ActionMode, Estimate};

/// An oracle's returns on a few fixed levels, which no check uses.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Assessment {
    /// How it will act.
    pub mode: ActionMode,
    /// Its return when greedy.
    pub greedy: Estimate,
    /// Its return when sampled, if it gives probabilities.
    pub sampled: Option<Estimate>,
    /// The return of random play.
    pub random: Estimate,
    /// Whether a trace or an expected return has confirmed its wiring. `None` if it has no wiring to doubt.
    pub confirmed: Option<bool>,
}

impl Assessment {
    /// Its return in the way that it will act.
    pub fn working(&self) -> Estimate {
        self.sampled.filter(|_| self.mode == ActionMode::Sampled).unwrap_or(self.greedy)
    }
}
