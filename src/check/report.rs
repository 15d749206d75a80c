//! The figures of a check. Their names in JSON are a contract.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::subject::Subject;
use super::tally::{Outcome, Swap, Tally};
use crate::{ActionMode, Estimate};

const LISTED_DISAGREEMENTS: usize = 5;

/// How a program compares with its oracle. Every interval is a 95% one.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The environment and its keywords.
    pub env: String,
    /// The episodes that each side played.
    pub episodes: usize,
    /// How many different levels those were.
    pub distinct_starts: usize,
    /// The program's size.
    pub tests: usize,
    /// The oracle on its own.
    pub oracle: Performance,
    /// The program on its own.
    pub program: Performance,
    /// How often they choose alike.
    pub agreement: Agreement,
    /// The program's return less the oracle's, seed by seed.
    pub return_difference: f64,
    /// Its interval.
    pub return_difference_interval: [f64; 2],
    /// The seeds on which the oracle succeeds and the program does not.
    pub only_oracle_solves: Vec<u64>,
    /// The seeds on which the program succeeds and the oracle does not.
    pub only_program_solves: Vec<u64>,
    /// The commonest disagreements, over both sides' runs.
    pub disagreements: Vec<Disagreement>,
    /// More figures, if the oracle was sampled.
    pub sampling: Option<Sampling>,
    /// Whether a trace or an expected return confirms a model's wiring. `None` for other oracles.
    pub binding_confirmed: Option<bool>,
    /// For several environments, a report on each. The figures above are then those of all their episodes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub envs: Vec<Report>,
}

/// How well one oracle or program plays.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Performance {
    /// Who played.
    pub name: String,
    /// How it acted.
    pub actions: ActionMode,
    /// The episodes played.
    pub episodes: usize,
    /// The steps in all of them.
    pub steps: usize,
    /// The share of episodes solved, if the environment says what success is.
    pub solved: Option<f64>,
    /// Its interval.
    pub solved_interval: Option<[f64; 2]>,
    /// The mean return.
    #[serde(rename = "return")]
    pub mean_return: f64,
    /// Its interval.
    pub return_interval: [f64; 2],
}

/// The share of steps on which the program's action is the oracle's most likely one, averaged per episode.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// While the oracle drives.
    pub on_oracle_runs: f64,
    /// Its interval.
    pub on_oracle_runs_interval: [f64; 2],
    /// While the program drives.
    pub on_program_runs: f64,
    /// Its interval.
    pub on_program_runs_interval: [f64; 2],
}

/// One way in which the two choose differently.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Disagreement {
    /// The oracle's most likely action.
    pub oracle: String,
    /// The program's action.
    pub program: String,
    /// The share of steps, averaged per episode.
    pub share: f64,
}

/// What agreement is worth against a sampled oracle, on its own runs.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Sampling {
    /// How often the oracle takes its own most likely action.
    pub self_agreement: f64,
    /// The mean probability that it gives the program's action.
    pub probability_of_program_action: f64,
}

impl Performance {
    pub(crate) fn new<'a>(
        name: String,
        actions: ActionMode,
        outcomes: impl ExactSizeIterator<Item = &'a Outcome> + Clone,
    ) -> Self {
        let returns: Estimate = outcomes.clone().map(|outcome| outcome.reward).collect();
        let solved: Option<Estimate> =
            outcomes.clone().map(|outcome| outcome.solved.map(f64::from)).collect();
        Self {
            name,
            actions,
            episodes: outcomes.len(),
            steps: outcomes.map(|outcome| outcome.steps).sum(),
            solved: solved.map(|solved| solved.mean()),
            solved_interval: solved.map(|solved| solved.share_interval()),
            mean_return: returns.mean(),
            return_interval: returns.interval(),
        }
    }
}

impl Report {
    pub(super) fn new(env: &str, subject: &Subject, oracle_runs: &[Tally], program_runs: &[Tally]) -> Self {
        let mean = |runs: &[Tally], figure: fn(&Tally) -> f64| runs.iter().map(figure).collect::<Estimate>();
        let [on_oracle, on_program] = [oracle_runs, program_runs].map(|runs| mean(runs, |run| run.agreement));

        let pairs = || {
            oracle_runs.iter().zip(program_runs).map(|(oracle, program)| (oracle.outcome, program.outcome))
        };
        let difference: Estimate = pairs().map(|(oracle, program)| program.reward - oracle.reward).collect();
        let only = |by_oracle: bool| {
            let alone = pairs().filter(|(oracle, program)| {
                (oracle.solved, program.solved) == (Some(by_oracle), Some(!by_oracle))
            });
            alone.map(|(oracle, _)| oracle.seed).collect()
        };
        Self {
            env: env.to_string(),
            episodes: oracle_runs.len(),
            distinct_starts: oracle_runs.iter().map(|run| run.outcome.start).collect::<HashSet<_>>().len(),
            tests: subject.tests,
            oracle: Performance::new(
                subject.oracle.clone(),
                subject.mode,
                oracle_runs.iter().map(|run| &run.outcome),
            ),
            program: Performance::new(
                subject.program.clone(),
                ActionMode::Greedy,
                program_runs.iter().map(|run| &run.outcome),
            ),
            agreement: Agreement {
                on_oracle_runs: on_oracle.mean(),
                on_oracle_runs_interval: on_oracle.clamped_interval(),
                on_program_runs: on_program.mean(),
                on_program_runs_interval: on_program.clamped_interval(),
            },
            return_difference: difference.mean(),
            return_difference_interval: difference.interval(),
            only_oracle_solves: only(true),
            only_program_solves: only(false),
            disagreements: commonest(&subject.actions, [oracle_runs, program_runs]),
            sampling: (subject.mode == ActionMode::Sampled).then(|| Sampling {
                self_agreement: mean(oracle_runs, |run| run.self_agreement).mean(),
                probability_of_program_action: mean(oracle_runs, |run| run.chance_of_program).mean(),
            }),
            binding_confirmed: subject.confirmed,
            envs: Vec::new(),
        }
    }

    /// The lower of the two agreements, in the environment where it is lowest.
    pub fn least_agreement(&self) -> f64 {
        self.envs
            .iter()
            .map(Self::least_agreement)
            .fold(self.agreement.on_oracle_runs.min(self.agreement.on_program_runs), f64::min)
    }

    /// Whether the program falls short of the oracle's return by no more than `1 - ratio` of its magnitude, anywhere.
    ///
    /// For a positive return that is `program >= ratio * oracle`, and it stays meaningful for a negative one.
    pub fn meets_return_ratio(&self, ratio: f64) -> bool {
        self.program.mean_return >= self.oracle.mean_return - (1.0 - ratio) * self.oracle.mean_return.abs()
            && self.envs.iter().all(|env| env.meets_return_ratio(ratio))
    }
}

fn commonest(actions: &[String], sides: [&[Tally]; 2]) -> Vec<Disagreement> {
    let mut shares = BTreeMap::new();
    for &Swap { pair, share } in sides.into_iter().flatten().flat_map(|run| &run.disagreements) {
        *shares.entry(pair).or_insert(0.0) += share / (2 * sides[0].len()) as f64;
    }
    let name = |action: usize| actions.get(action).cloned().unwrap_or_else(|| action.to_string());
    let mut all: Vec<Disagreement> = shares
        .into_iter()
        .map(|((oracle, program), share)| Disagreement {
            oracle: name(oracle),
            program: name(program),
            share,
        })
        .collect();
    all.sort_by(|first, second| second.share.total_cmp(&first.share));
    all.truncate(LISTED_DISAGREEMENTS);
    all
}
