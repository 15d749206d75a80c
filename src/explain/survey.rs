//! Counting which rule acts, and what the oracle would do, over many episodes.

use std::collections::BTreeMap;

use super::Explain;
use super::source::{Source, Start};
use super::tracer::{Tracer, opinions};
use crate::check::Outcome;
use crate::{ActionMode, Dataset, Episode, Error, Player, Report, Rollout, Runner, Seeds, Side};

pub(super) struct Survey {
    pub cases: Vec<Case>,
    /// The check, if there is a live oracle.
    pub report: Option<Report>,
    /// How the oracle drove.
    pub mode: ActionMode,
}

/// The runs from one start.
pub(super) struct Case {
    pub start: Start,
    pub oracle: Option<Tally>,
    pub program: Option<Tally>,
}

/// One run: how it went, and how many of its steps were of each kind.
pub(super) struct Tally {
    pub outcome: Outcome,
    pub counts: BTreeMap<Verdict, usize>,
}

/// Which line acted, its action, and the oracle's if that is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Verdict {
    pub line: usize,
    pub program: usize,
    pub oracle: Option<usize>,
}

impl Verdict {
    pub fn differs(self) -> bool {
        self.oracle.is_some_and(|oracle| oracle != self.program)
    }
}

impl Tally {
    fn new(tracer: &Tracer<'_>, episode: &Episode, driver: Side, runner: &Runner) -> Result<Self, Error> {
        let (opinions, mut counts) = (opinions(episode, driver), BTreeMap::new());
        tracer.follow(episode, usize::MAX, runner, |step, decision, _| {
            let (line, oracle) =
                (tracer.listing.follow(&decision.trace).0, opinions.map(|known| known.best[step]));
            *counts.entry(Verdict { line, program: decision.choice, oracle }).or_default() += 1;
        })?;
        Ok(Self { outcome: Outcome::of(episode), counts })
    }

    /// The share of its steps that were of each kind.
    pub fn shares(&self) -> impl Iterator<Item = (Verdict, f64)> {
        self.counts.iter().map(|(&verdict, &count)| (verdict, count as f64 / self.outcome.steps as f64))
    }

    pub fn agreement(&self) -> f64 {
        1.0 - self.shares().filter(|(verdict, _)| verdict.differs()).map(|(_, share)| share).sum::<f64>()
    }
}

impl Case {
    pub fn of(&self, driver: Side) -> Option<&Tally> {
        if driver == Side::Oracle { self.oracle.as_ref() } else { self.program.as_ref() }
    }

    pub fn tallies(&self) -> impl Iterator<Item = &Tally> {
        self.program.iter().chain(&self.oracle)
    }

    pub fn is_failed_by(&self, driver: Side) -> bool {
        self.of(driver).is_some_and(|tally| tally.outcome.solved == Some(false))
    }
}

impl Survey {
    pub fn runs(&self, driver: Side) -> impl Iterator<Item = &Tally> {
        self.cases.iter().filter_map(move |case| case.of(driver))
    }

    /// The share of steps of each kind on these sides' runs. As in a check, every episode weighs the same.
    pub fn shares(&self, drivers: &[Side]) -> BTreeMap<Verdict, f64> {
        let (runs, mut shares) =
            (drivers.iter().flat_map(|&driver| self.runs(driver)).collect::<Vec<_>>(), BTreeMap::new());
        for (verdict, share) in runs.iter().flat_map(|run| run.shares()) {
            *shares.entry(verdict).or_default() += share / runs.len() as f64;
        }
        shares
    }
}

impl Explain<'_> {
    pub(super) fn survey(&self, tracers: &[Tracer<'_>], runner: &Runner) -> Result<Survey, Error> {
        let seeds = Seeds::new(self.seed, self.episodes)?;
        let start = |part, tally: &Tally| Start { part, seed: Some(tally.outcome.seed), recorded: None };
        let mut survey = Survey { cases: Vec::new(), report: None, mode: ActionMode::Greedy };
        match self.source {
            Source::Alone(_) => {
                for (part, tracer) in tracers.iter().enumerate() {
                    let runs = self.own_runs(part, tracer, seeds, runner)?.into_iter();
                    survey.cases.extend(runs.map(|run| Case {
                        start: start(part, &run),
                        oracle: None,
                        program: Some(run),
                    }));
                }
            }
            Source::Oracle(check) => {
                let check = check.seed(self.seed).episodes(self.episodes);
                let oracle = check.player(runner)?;
                let study = |part: usize, run: &Episode, side| {
                    Ok((part, Tally::new(&tracers[part], run, side, runner)?))
                };
                let (runs, pairs) = check.compare_and_study::<Result<_, Error>>(
                    self.policy.program(),
                    oracle,
                    runner,
                    Some(&study),
                )?;
                for (oracle, program) in pairs {
                    let ((part, oracle), (_, program)) = (oracle?, program?);
                    survey.cases.push(Case {
                        start: start(part, &oracle),
                        oracle: Some(oracle),
                        program: Some(program),
                    });
                }
                (survey.report, survey.mode) = (Some(runs.report()), oracle.mode);
            }
            Source::Data(data, _) => {
                survey.cases = self.recorded_cases(data, &tracers[0], runner)?;
                survey.mode = data.header().actions.unwrap_or(ActionMode::Greedy);
            }
        }
        Ok(survey)
    }

    fn own_runs(
        &self,
        part: usize,
        tracer: &Tracer<'_>,
        seeds: Seeds<'_>,
        runner: &Runner,
    ) -> Result<Vec<Tally>, Error> {
        let rollout = Rollout::new(&self.source.envs()[part], Player::greedy(self.policy.program()));
        rollout
            .keep_observations()
            .try_play(seeds, runner, |run| Tally::new(tracer, run, Side::Program, runner))
    }

    fn recorded_cases(
        &self,
        data: &Dataset,
        tracer: &Tracer<'_>,
        runner: &Runner,
    ) -> Result<Vec<Case>, Error> {
        let mut cases = Vec::new();
        let chosen =
            data.episodes().skip(self.first_recorded).zip(data.seeds().enumerate().skip(self.first_recorded));
        for (episode, (index, seed)) in chosen.take(self.episodes) {
            let (episode, start) = (episode?, Start { part: 0, seed, recorded: Some(index) });
            if episode.steps() > 0 {
                cases.push(Case {
                    start,
                    oracle: Some(Tally::new(tracer, &episode, Side::Oracle, runner)?),
                    program: None,
                });
            }
        }
        let seeds: Option<Vec<u64>> = cases.iter().map(|case| case.start.seed).collect();
        let Some((seeds, first)) = seeds.zip(cases.first()) else { return Ok(cases) };
        // The program's runs compare with the recorded ones only if seeds still give the recorded levels.
        let first = self.run(tracer, (first.start, Side::Oracle, ActionMode::Greedy), usize::MAX, runner)?;
        if first.scenery.is_some() {
            let runs = self.own_runs(0, tracer, Seeds::listed(&seeds), runner)?;
            cases.iter_mut().zip(runs).for_each(|(case, run)| case.program = Some(run));
        }
        Ok(cases)
    }
}
