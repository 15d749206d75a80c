//! Where episodes come from.

use retort_envs::EnvSpec;
use retort_oracles::ScoreKind;

use crate::{Check, Dataset};

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Alone(&'a EnvSpec),
    Oracle(Check<'a>),
    Data(&'a Dataset, Option<&'a EnvSpec>),
}

/// Where an episode begins.
#[derive(Clone, Copy, Debug)]
pub(super) struct Start {
    /// The index of its environment among [`Source::envs`].
    pub part: usize,
    pub seed: Option<u64>,
    /// Its index in the dataset.
    pub recorded: Option<usize>,
}

impl<'a> Source<'a> {
    /// As in a check, each part of a mixture plays every seed. A dataset's seeds have chosen their parts.
    pub fn envs(self) -> &'a [EnvSpec] {
        match self {
            Self::Alone(env) | Self::Oracle(Check { env, .. }) => env.parts(),
            Self::Data(_, env) => env.map(std::slice::from_ref).unwrap_or_default(),
        }
    }

    pub fn env_name(self) -> String {
        match self {
            Self::Alone(env) | Self::Oracle(Check { env, .. }) | Self::Data(_, Some(env)) => env.to_string(),
            Self::Data(data, None) => data.header().env.clone(),
        }
    }

    pub fn oracle_name(self) -> Option<String> {
        match self {
            Self::Alone(_) => None,
            Self::Oracle(check) => Some(check.oracle.name()),
            Self::Data(data, _) => Some(data.header().oracle.clone()),
        }
    }

    pub fn scores_are_probabilities(self) -> bool {
        let kind = match self {
            Self::Alone(_) => None,
            Self::Oracle(check) => check.oracle.score_kind(),
            Self::Data(data, _) => data.header().scores,
        };
        kind == Some(ScoreKind::Probabilities)
    }

    pub fn describe(self, start: Start) -> String {
        let seed = start.seed.map(|seed| format!("seed {seed}"));
        let env = self.envs().get(start.part).filter(|_| self.envs().len() > 1).map(EnvSpec::to_string);
        let parts = [start.recorded.map(|index| format!("episode {index}")), seed, env];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
