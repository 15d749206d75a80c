//! Where episodes come from.

use retort_envs::EnvSpec;
use retort_oracles::ScoreKind;

use super::Explain;
use super::run::Run;
use super::tracer::Tracer;
use crate::{ActionMode, Check, Dataset, Error, Player, Rollout, Runner, Seeds, Side};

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

impl<'a> Explain<'a> {
    /// One for each of the source's environments, or one for its dataset.
    pub(super) fn tracers(&self) -> Result<Vec<Tracer<'a>>, Error> {
        match self.source {
            Source::Data(data, Some(env)) if *env.spaces() != data.header().spaces => {
                Err(Error::Setting(format!("{env} has other spaces than the dataset")))
            }
            Source::Data(data, _) => Ok(vec![Tracer::new(self.policy, &data.header().spaces)?]),
            source => source.envs().iter().map(|env| Tracer::new(self.policy, env.spaces())).collect(),
        }
    }

    pub(super) fn first_start(&self) -> Result<Start, Error> {
        let Source::Data(data, _) = self.source else {
            return Ok(Start { part: 0, seed: Seeds::new(self.seed, 1)?.get(0), recorded: None });
        };
        data.episode(self.first_recorded)?;
        Ok(Start {
            part: 0,
            seed: data.seeds().nth(self.first_recorded).flatten(),
            recorded: Some(self.first_recorded),
        })
    }

    pub(super) fn driver(&self) -> Result<Side, Error> {
        match (self.driver, self.source) {
            (Some(Side::Oracle), Source::Alone(_)) => {
                Err(Error::Setting("there is no oracle to follow".into()))
            }
            (Some(side), _) => Ok(side),
            (None, Source::Data(..)) => Ok(Side::Oracle),
            (None, _) => Ok(Side::Program),
        }
    }

    /// Plays or reads one episode, and traces at most `most` steps of it. `mode` is how a live oracle drives.
    pub(super) fn run(
        &self,
        tracer: &Tracer<'_>,
        (start, driver, mode): (Start, Side, ActionMode),
        most: usize,
        runner: &Runner,
    ) -> Result<Run, Error> {
        let (program, origin) = (self.policy.program(), self.source.envs().get(start.part).zip(start.seed));
        if let (Source::Data(data, _), Side::Oracle, Some(index)) = (self.source, driver, start.recorded) {
            return tracer.run(&data.episode(index)?, driver, origin, most, runner);
        }
        let unplayable = "the program can drive only if the episode's environment and seed are known";
        let (env, seed) = origin.ok_or_else(|| Error::Setting(unplayable.into()))?;
        let rollout = match (self.source, driver) {
            (Source::Oracle(Check { oracle, .. }), Side::Oracle) => {
                Rollout::new(env, Player { oracle, mode })
            }
            (Source::Oracle(check), _) => Rollout::new(env, Player::greedy(program)).shadow(check.oracle),
            _ => Rollout::new(env, Player::greedy(program)),
        };
        let trace = |episode: &_| tracer.run(episode, driver, origin, most, runner);
        Ok(rollout.keep_observations().try_play(Seeds::listed(&[seed]), runner, trace)?.remove(0))
    }
}
