//! Asking the oracle about the places where candidates go, and where they go wrong.

use std::sync::atomic::{AtomicUsize, Ordering};

use retort_envs::EnvSpec;
use retort_policies::Program;

use super::work;
use crate::check::Outcome;
use crate::merit::Losses;
use crate::seeds::Generator;
use crate::thrift::afford;
use crate::{Episode, Error, Player, Rollout, Runner, Seeds};

/// An episode that has seen nothing new for this many steps is looping, and has no more to teach.
const PATIENCE: usize = 32;
const LABELLED_EPISODES: usize = 1024;
const LABELLED_STEPS: usize = 50_000;
const AUDITED_EPISODES: usize = 16_384;
const AUDITED_STEPS: usize = 600_000;
/// An audit stops once it has this many episodes with a mistake.
const ENOUGH_MISTAKES: usize = 32;

/// Each method plays fresh fitting levels, and adds what it cost to `work`.
#[derive(Clone, Copy)]
pub(super) struct Teacher<'a> {
    pub env: &'a EnvSpec,
    pub oracle: Player<'a>,
    pub runner: &'a Runner,
}

impl Teacher<'_> {
    /// The program's own runs, labelled by the oracle as it shadows them. This is DAgger's step.
    pub fn label_runs(
        &self,
        program: &Program,
        rng: &mut Generator,
        work: &mut u64,
    ) -> Result<Vec<Episode>, Error> {
        let rollout = Rollout::new(self.env, Player::greedy(program))
            .shadow(self.oracle.oracle)
            .keep_observations()
            .patience(PATIENCE);
        let runs = rollout.play_about(
            LABELLED_STEPS,
            Seeds::for_fitting(rng, LABELLED_EPISODES),
            self.runner,
            Episode::clone,
        )?;
        *work += work::of_oracle_steps(self.env, runs.iter().map(Episode::steps).sum());
        Ok(runs)
    }

    /// Levels that the oracle solves and the program does not.
    pub fn lost_levels(
        &self,
        program: &Program,
        rng: &mut Generator,
        work: &mut u64,
    ) -> Result<Vec<Outcome>, Error> {
        let losses = Losses::find(
            self.env,
            self.oracle,
            program,
            Seeds::for_fitting(rng, Losses::LEVELS),
            self.runner,
        )?;
        *work += work::of_live_steps(self.env, losses.program_steps)
            + work::of_oracle_steps(self.env, losses.oracle_steps);
        Ok(losses.levels)
    }

    /// Runs of the oracle on which a nearly exact program makes a mistake.
    pub fn audit(
        &self,
        program: &Program,
        rng: &mut Generator,
        work: &mut u64,
    ) -> Result<Vec<Episode>, Error> {
        let rollout =
            Rollout::new(self.env, self.oracle).shadow(program).keep_observations().patience(PATIENCE);
        let (mut seeds, mut mistaken, steps) =
            (Seeds::for_fitting(rng, AUDITED_EPISODES), Vec::new(), AtomicUsize::new(0));
        while seeds.count() > 0
            && mistaken.len() < ENOUGH_MISTAKES
            && steps.load(Ordering::Relaxed) < afford(self.env, AUDITED_STEPS)
        {
            let batch;
            (batch, seeds) =
                seeds.split((AUDITED_EPISODES - seeds.count()).clamp(afford(self.env, 32), 1024));
            let kept = rollout.play(batch, self.runner, |run| {
                steps.fetch_add(run.steps(), Ordering::Relaxed);
                (run.agreement(0) < 1.0).then(|| run.clone())
            })?;
            mistaken.extend(kept.into_iter().flatten());
        }
        *work += work::of_oracle_steps(self.env, steps.into_inner());
        Ok(mistaken)
    }
}
