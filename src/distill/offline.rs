//! Distilling from a dataset, with no oracle to ask.

use std::sync::atomic::Ordering;

use retort_envs::EnvSpec;

use super::spread::read_spread;
use super::{Distill, Distilled, announce_check, unless_stopped};

use crate::{ActionMode, Check, Dataset, Episode, Error, OfflineReport, Problem, Runner, Seeds, Spent};

/// Of every so many episodes, one is kept for validation and one for the check.
const HELD_OUT_EVERY: usize = 8;

/// What an offline distillation works from.
#[derive(Clone, Copy)]
pub struct Recorded<'a> {
    data: &'a Dataset,
    env: Option<&'a EnvSpec>,
    episodes: usize,
}

impl<'a> Distill<'a, Recorded<'a>> {
    /// A distillation of a dataset. Given its environment, programs are still refined and checked by running them.
    pub fn offline(data: &'a Dataset, env: Option<&'a EnvSpec>) -> Self {
        Self { data: Some(data), ..Self::of(Recorded { data, env, episodes: Check::EPISODES }) }
    }

    /// How many episodes the check plays, if there is an environment.
    pub fn episodes(self, episodes: usize) -> Self {
        Self { source: Recorded { episodes, ..self.source }, ..self }
    }

    /// Does the whole job. If the runner is stopped once there is a program, that program is returned unchecked.
    pub fn run(&self, runner: &Runner) -> Result<Distilled<OfflineReport>, Error> {
        let (Recorded { data, env, episodes }, header) = (self.source, self.source.data.header());
        let (seeds, runner) =
            (Seeds::new(self.first_unseen_seed(episodes), episodes)?, &runner.counting_afresh());
        let mut splits: [Vec<Episode>; 3] = Default::default();
        for (index, episode) in read_spread(data, self.seed)?.into_iter().enumerate() {
            splits[(index % HELD_OUT_EVERY).saturating_sub(HELD_OUT_EVERY - 3)].push(episode);
        }
        let ([examples, held_out, unseen], vocabulary) = (splits, self.vocabulary_for(&header.spaces)?);
        let mode = header.actions.unwrap_or(ActionMode::Greedy);
        let problem = Problem { env, mode, ..Problem::new(&examples, &vocabulary) };
        let name = data.path().file_name().unwrap_or_default().display();
        let (program, finalists) =
            self.fit(problem, &held_out, &format!("the dataset {name} of {}", header.oracle), runner)?;
        announce_check(runner);
        let report = unless_stopped(OfflineReport::new(
            &program,
            header,
            &unseen,
            env.map(|env| (env, seeds)),
            runner,
        ))?;
        let spent = Spent { env_steps: runner.steps.load(Ordering::Relaxed), oracle_steps: 0 };
        Ok(Distilled { program, finalists, report, spent, verifications: Vec::new() })
    }
}
