//! Running candidates on common levels, against what the oracle does there.

use std::ops::ControlFlow;

use retort_envs::EnvSpec;
use retort_policies::{Levels, RuleTable};

use super::catalogue::{Catalogue, Rules};
use super::scoring::{EarlyEnd, Race, Scorer, Standard, Trial};
use super::work;
use crate::check::Outcome;
use crate::thrift::afford;
use crate::{Error, Player, Rollout, Runner, Seeds};

/// Levels are compiled this many at a time. Those played in the environment are slow, so they go in fewer.
const BATCH: usize = 64;
const LIVE_BATCH: usize = 16;
/// How much fewer the levels are when they must be played in the environment.
const LIVE_SHARE: usize = 4;
const FEWEST_LIVE: usize = 2;
const MOST_STATES: usize = 60_000;
const MOST_BYTES: usize = 96 << 20;

pub(super) struct Trials<'a> {
    env: &'a EnvSpec,
    catalogue: &'a Catalogue<'a>,
    pub standard: Standard,
    /// The levels as state machines, if the environment offers them.
    compiled: Option<Levels>,
}

impl<'a> Trials<'a> {
    /// Trials on as many of the standard's levels as can be afforded.
    pub fn new(
        env: &'a EnvSpec,
        catalogue: &'a Catalogue<'a>,
        standard: Standard,
        runner: &Runner,
    ) -> Result<Self, Error> {
        let mut trials = Self { env, catalogue, standard, compiled: None };
        let seeds = trials.standard.seeds();
        if let Some(probe) = trials.compile(&seeds[..seeds.len().min(4 * env.parts().len())], runner)? {
            let affordable = (MOST_BYTES * probe.len() / probe.bytes()).clamp(1, seeds.len());
            let batches = runner.map(&seeds[..affordable].chunks(BATCH).collect::<Vec<_>>(), |seeds| {
                trials.compile(seeds, runner)
            })?;
            trials.compiled = batches.into_iter().collect::<Option<Vec<Levels>>>().and_then(Levels::joined);
        }

        let live =
            afford(env, seeds.len()).max(FEWEST_LIVE * LIVE_SHARE).min(seeds.len()).div_ceil(LIVE_SHARE);
        trials.standard.truncate(trials.compiled.as_ref().map_or(live, Levels::len));
        Ok(trials)
    }

    pub fn work_to_make(&self) -> u64 {
        self.compiled.as_ref().map_or(0, |levels| levels.bytes() as u64 * work::LEVEL_BYTE)
    }

    fn compile(&self, seeds: &[u64], runner: &Runner) -> Result<Option<Levels>, Error> {
        let Catalogue { sensor, actions, .. } = self.catalogue;
        let (mut env, mut levels) =
            (self.env.make()?, Levels::new(sensor, actions.last().map_or(0, |&last| usize::from(last) + 1)));
        for &seed in seeds {
            runner.go_on()?;
            env.reset(seed)?;
            if env.level_graph(MOST_STATES).and_then(|graph| levels.push(sensor, &graph)).is_none() {
                break;
            }
        }
        env.close();
        Ok((levels.len() == seeds.len()).then_some(levels))
    }

    /// Whether they cost too much to be run on every edit.
    pub fn are_dear(&self) -> bool {
        self.compiled.is_none() && self.env.step_budget().is_some()
    }

    /// Plays the rules on every level, unless a race is decided sooner.
    pub fn run(
        &self,
        rules: &Rules,
        race: Option<Race<'_>>,
        runner: &Runner,
        work: &mut u64,
    ) -> Result<ControlFlow<EarlyEnd, Trial>, Error> {
        let mut scorer = Scorer::new(&self.standard, race);
        *work += work::COMPILE;
        let compiled = self.compiled.as_ref().and_then(|levels| {
            let listed = rules.try_map(&mut |question| question.listed().ok_or(())).ok()?;
            let mut flow = ControlFlow::Continue(());
            let played =
                levels.play(&RuleTable::new(&listed, &self.catalogue.sensor)?, scorer.order(), |run| {
                    *work += work::COMPILED_EPISODE + u64::from(run.steps) * work::COMPILED_STEP;
                    flow = scorer.note(run.level, run.reward, run.solved);
                    flow.map_break(drop)
                });
            played.map(|_| flow)
        });
        let flow = match compiled {
            Some(flow) => flow,
            // A candidate too tangled to compile is not worth the far slower way.
            None if self.compiled.is_some() && race.is_some() => ControlFlow::Break(EarlyEnd::FellBehind),
            None => self.play_live(rules, &mut scorer, runner, work)?,
        };
        Ok(flow.map_continue(|()| scorer.finish()))
    }

    fn play_live(
        &self,
        rules: &Rules,
        scorer: &mut Scorer<'_>,
        runner: &Runner,
        work: &mut u64,
    ) -> Result<ControlFlow<EarlyEnd>, Error> {
        let (program, runner) = (self.catalogue.program(rules)?, runner.clone().threads(1));
        let (order, all_seeds): (Vec<usize>, _) = (scorer.order().collect(), self.standard.seeds());
        for levels in order.chunks(LIVE_BATCH) {
            let seeds: Vec<u64> = levels.iter().map(|&level| all_seeds[level]).collect();
            let runs = Rollout::new(self.env, Player::greedy(&program)).play(
                Seeds::listed(&seeds),
                &runner,
                Outcome::of,
            )?;
            *work += work::of_live_steps(self.env, runs.iter().map(|run| run.steps).sum());
            let mut results = runs.iter().zip(levels);
            let flow = results
                .try_for_each(|(run, &level)| scorer.note(level, run.reward, run.solved != Some(false)));
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
