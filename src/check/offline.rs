//! What can be checked from a dataset alone.

use retort_envs::EnvSpec;
use retort_policies::Program;
use serde::Serialize;

use super::{Outcome, Performance};
use crate::replay::replay_all;
use crate::rollout::share_equal;
use crate::{ActionMode, Episode, Error, Estimate, Header, Player, Runner, Seeds};

/// How a program compares with recorded episodes that its fitting never saw. In JSON it has a
/// [`Report`](crate::Report)'s names, with `null` for what cannot be known.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OfflineReport {
    /// The episodes that the program played, on seeds outside the dataset.
    pub episodes: usize,
    /// The program's size.
    pub tests: usize,
    /// The oracle in the held-out episodes, if there were enough to hold any out.
    pub oracle: Option<Performance>,
    /// The program on its own, if there is an environment.
    pub program: Option<Performance>,
    /// How often they choose alike.
    pub agreement: OfflineAgreement,
    /// The figures that cannot be given, and why.
    pub unavailable: Vec<&'static str>,
}

/// The agreement that a dataset can show.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OfflineAgreement {
    /// On the held-out episodes.
    pub on_oracle_runs: Option<f64>,
    /// Its 95% interval.
    pub on_oracle_runs_interval: Option<[f64; 2]>,
    /// Never known, as the oracle would have to shadow the program.
    pub on_program_runs: Option<f64>,
}

impl OfflineReport {
    pub(crate) fn new(
        program: &Program,
        header: &Header,
        unseen: &[Episode],
        live: Option<(&EnvSpec, Seeds<'_>)>,
        runner: &Runner,
    ) -> Result<Self, Error> {
        let agreements = replay_all(program, &header.spaces, unseen, runner, |episode, own| {
            share_equal(&episode.driver.best, own)
        })?;
        let agreement = (!unseen.is_empty()).then(|| Estimate::from_iter(agreements));
        let (outcomes, mode): (Vec<Outcome>, _) =
            (unseen.iter().map(Outcome::of).collect(), header.actions.unwrap_or(ActionMode::Greedy));
        let played = live
            .map(|(env, seeds)| Performance::measure(env, Player::greedy(program), seeds, runner))
            .transpose()?;
        let unavailable = [
            (true, "agreement on the program's runs and the seed-by-seed comparison need the oracle"),
            (played.is_none(), "the program's return needs the environment"),
            (
                unseen.is_empty(),
                "agreement and the oracle's return need at least 8 episodes, so that some are held out",
            ),
        ];
        Ok(Self {
            episodes: played.as_ref().map_or(0, |played| played.episodes),
            tests: program.size(),
            oracle: agreement.map(|_| Performance::new(header.oracle.clone(), mode, outcomes.iter())),
            program: played,
            agreement: OfflineAgreement {
                on_oracle_runs: agreement.map(|agreement| agreement.mean()),
                on_oracle_runs_interval: agreement.map(|agreement| agreement.clamped_interval()),
                on_program_runs: None,
            },
            unavailable: unavailable
                .into_iter()
                .filter_map(|(is_missing, why)| is_missing.then_some(why))
                .collect(),
        })
    }
}
