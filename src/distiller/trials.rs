//! Running candidates on levels whose outcome for the oracle is known.

use std::ops::ControlFlow;

use retort_envs::EnvSpec;
use retort_policies::{Levels, RuleTable};

use super::catalogue::{Catalogue, Rules};
use super::work;
use crate::check::Outcome;
use crate::merit::loss_charge;
use crate::{Episode, Error, Estimate, Player, Rollout, Runner, Seeds};

const MOST_LEVELS: usize = 512;
const BATCH: usize = 128;
/// Levels that must be played in the environment are slow, so their batches are smaller.
const LIVE_BATCH: usize = 16;
const MOST_STATES: usize = 1 << 16;
const MOST_TABLE_BYTES: usize = 128 << 20;
/// The agreement given up for the whole of the oracle's best return.
const SHORTFALL_WEIGHT: f64 = 2.0;

pub(super) struct Trials<'a> {
    env: &'a EnvSpec,
    catalogue: &'a Catalogue<'a>,
    /// Levels that once beat a good candidate, then ordinary ones. The hard ones go first, to refuse early.
    hard: Batch,
    ordinary: Vec<Batch>,
    /// The largest magnitude of an oracle's return.
    scale: f64,
}

#[derive(Default)]
struct Batch {
    oracle: Vec<Outcome>,
    /// The levels as state machines, if the environment offers them.
    compiled: Option<Levels>,
}

/// How a candidate did on each level.
#[derive(Clone, Default)]
pub(super) struct Trial {
    levels: Vec<Played>,
    /// A cautious figure for its return less the oracle's.
    margin: f64,
    lost: usize,
    pub mean_return: f64,
    /// What its shortfall and its lost levels cost, in agreement.
    pub charge: f64,
}

#[derive(Clone, Copy, Default)]
struct Played {
    reward: f64,
    lost: bool,
}

/// When a trial can be given up.
#[derive(Clone, Copy)]
pub(super) struct Race<'a> {
    /// The most that the candidate may be charged.
    pub allowed: f64,
    /// A similar program's trial, from which the rest of this one is foreseen.
    pub rival: &'a Trial,
}

impl<'a> Trials<'a> {
    /// Trials on the levels of the first examples.
    pub fn new(
        env: &'a EnvSpec,
        catalogue: &'a Catalogue<'a>,
        examples: &[Episode],
        runner: &Runner,
    ) -> Result<Self, Error> {
        let outcomes: Vec<Outcome> = examples.iter().take(MOST_LEVELS).map(Outcome::of).collect();
        let scale = outcomes.iter().map(|outcome| outcome.reward.abs()).fold(0.0, f64::max);
        let mut trials = Self { env, catalogue, hard: Batch::default(), ordinary: Vec::new(), scale };
        let probe = trials.batch(&outcomes[..1], runner)?.compiled;
        let (count, size) =
            probe.map_or((MOST_LEVELS, LIVE_BATCH), |level| (MOST_TABLE_BYTES / level.bytes(), BATCH));
        let chunks: Vec<&[Outcome]> = outcomes[..count.clamp(1, outcomes.len())].chunks(size).collect();
        trials.ordinary = runner.map(&chunks, |chunk| trials.batch(chunk, runner))?;
        Ok(trials)
    }

    /// Adds levels that a candidate lost. Trials from before no longer compare with new ones.
    pub fn add_hard(&mut self, levels: &[Outcome], runner: &Runner) -> Result<(), Error> {
        if !levels.is_empty() {
            let newest: Vec<Outcome> = levels.iter().chain(&self.hard.oracle).take(BATCH).copied().collect();
            self.hard = self.batch(&newest, runner)?;
        }
        Ok(())
    }

    fn batch(&self, oracle: &[Outcome], runner: &Runner) -> Result<Batch, Error> {
        let (mut env, mut failure) = (self.env.make()?, None);
        let graphs = oracle.iter().map(|outcome| {
            failure = runner.go_on().and_then(|()| Ok(env.reset(outcome.seed)?)).err();
            failure.is_none().then(|| env.level_graph(MOST_STATES))?
        });
        let actions = self.catalogue.actions.last().map_or(0, |&last| usize::from(last) + 1);
        let compiled = Levels::new(&self.catalogue.sensor, actions, graphs);
        env.close();
        failure.map_or(Ok(Batch { oracle: oracle.to_vec(), compiled }), Err)
    }

    fn batches(&self) -> impl Iterator<Item = &Batch> {
        [&self.hard].into_iter().chain(&self.ordinary).filter(|batch| !batch.oracle.is_empty())
    }

    fn charge(&self, margin: f64, lost_share: f64) -> f64 {
        let shortfall = if self.scale > 0.0 { (-margin / self.scale).max(0.0) } else { 0.0 };
        SHORTFALL_WEIGHT * shortfall + loss_charge(lost_share)
    }

    /// Plays the rules on every level. `None` if they drop out of the race.
    pub fn run(
        &self,
        rules: &Rules,
        race: Option<Race<'_>>,
        runner: &Runner,
        work: &mut u64,
    ) -> Result<Option<Trial>, Error> {
        let total = self.batches().map(|batch| batch.oracle.len()).sum::<usize>();
        let table = RuleTable::new(&self.catalogue.spell_out(rules), &self.catalogue.sensor);
        *work += work::COMPILE;
        let mut trial = Trial::default();
        for batch in self.batches() {
            let first = trial.levels.len();
            trial.levels.resize(first + batch.oracle.len(), Played::default());
            let mut note = |level: usize, reward: f64, solved: bool, cost: u64| {
                let lost = !solved && batch.oracle[level].solved == Some(true);
                trial.levels[first + level] = Played { reward, lost };
                trial.lost += usize::from(lost);
                *work += cost;
                let hopeless = lost
                    && race.is_some_and(|race| loss_charge(trial.lost as f64 / total as f64) > race.allowed);
                if hopeless { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            };
            let compiled = batch.compiled.as_ref().zip(table.as_ref()).and_then(|(levels, table)| {
                levels.play(table, 0..levels.len(), |run| {
                    note(run.level, run.reward, run.solved, u64::from(run.steps) * work::COMPILED_STEP)
                })
            });
            let flow = match compiled {
                Some(flow) => flow,
                None => {
                    self.play_live(rules, batch, runner)?.iter().enumerate().try_for_each(|(level, run)| {
                        note(level, run.reward, run.solved == Some(true), run.steps as u64 * work::LIVE_STEP)
                    })
                }
            };
            if flow.is_break()
                || race.is_some_and(|race| self.hopeful_charge(&trial, race.rival) > race.allowed)
            {
                return Ok(None);
            }
        }
        let oracle = self.batches().flat_map(|batch| &batch.oracle);
        let lead: Estimate =
            trial.levels.iter().zip(oracle).map(|(own, oracle)| own.reward - oracle.reward).collect();
        trial.margin = lead.mean() - lead.standard_error();
        trial.mean_return = trial.levels.iter().map(|level| level.reward).sum::<f64>() / total as f64;
        trial.charge = self.charge(trial.margin, trial.lost as f64 / total as f64);
        Ok(Some(trial))
    }

    fn play_live(&self, rules: &Rules, batch: &Batch, runner: &Runner) -> Result<Vec<Outcome>, Error> {
        let seeds: Vec<u64> = batch.oracle.iter().map(|outcome| outcome.seed).collect();
        let program = self.catalogue.program(rules)?;
        Rollout::new(self.env, Player::greedy(&program)).play(
            Seeds::listed(&seeds),
            &runner.clone().threads(1),
            Outcome::of,
        )
    }

    /// The charge if the candidate's lead over its rival so far, plus a standard error, lasts.
    fn hopeful_charge(&self, partial: &Trial, rival: &Trial) -> f64 {
        let pairs = || partial.levels.iter().zip(&rival.levels).skip(self.hard.oracle.len());
        if pairs().len() == 0 || partial.levels.len() == rival.levels.len() {
            return 0.0;
        }
        let gain: Estimate = pairs().map(|(own, rival)| own.reward - rival.reward).collect();
        let saved: Estimate =
            pairs().map(|(own, rival)| f64::from(rival.lost) - f64::from(own.lost)).collect();
        let unplayed_losses =
            rival.levels[partial.levels.len()..].iter().filter(|level| level.lost).count().min(4);
        let lost_share = (rival.lost - unplayed_losses) as f64 / rival.levels.len() as f64;
        let hard_saved = rival.levels[..self.hard.oracle.len()].iter().filter(|level| level.lost).count()
            as f64
            / rival.levels.len() as f64;
        self.charge(
            rival.margin + gain.mean() + gain.standard_error() + hard_saved * self.scale,
            lost_share - hard_saved - saved.mean() - saved.standard_error(),
        )
    }
}
