//! Cutting episodes into tasks.

use std::num::NonZeroUsize;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Dsl, Episode, Steps};

/// Consecutive steps of one episode, to be imitated by one program.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Task {
    /// The place of its episode among those that were cut.
    pub episode: usize,
    /// Its first step in that episode.
    pub start: usize,
    /// Its steps as an episode of their own, so a program's memory starts with them.
    pub steps: Episode,
}

/// How episodes become tasks. The paper's authors used a least return of 0.85, and grew uniform tasks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cut {
    /// The steps in a task, or `None` for whole episodes. What is left at an episode's end is dropped.
    pub length: Option<NonZeroUsize>,
    /// Episodes with a lower return are left out.
    pub min_return: Option<f64>,
    /// Whether a task whose actions are all equal grows until one differs.
    pub grows_uniform: bool,
}

impl Cut {
    /// The authors' protocol at one length. Length 0 stands for whole episodes.
    pub fn paper(length: usize) -> Self {
        Self { length: NonZeroUsize::new(length), min_return: Some(0.85), grows_uniform: true }
    }

    /// The tasks of episodes that kept their observations.
    pub fn tasks(&self, episodes: &[Episode]) -> Vec<Task> {
        let is_kept = |episode: &Episode| {
            episode.observations.len() > episode.steps()
                && self.min_return.is_none_or(|least| episode.total_reward() >= least)
        };
        let kept = episodes.iter().enumerate().filter(|(_, episode)| is_kept(episode));
        kept.flat_map(|(index, episode)| {
            let ranges = std::iter::successors(self.range(episode, 0), |last| self.range(episode, last.end));
            ranges.map(move |range| Task::new(index, episode, range))
        })
        .collect()
    }

    fn range(&self, episode: &Episode, start: usize) -> Option<Range<usize>> {
        let rest = &episode.actions[start..];
        let first = rest.first()?;
        let length = match self.length {
            None => rest.len(),
            Some(length) if self.grows_uniform => {
                length.get().max(rest.iter().position(|next| next != first)? + 1)
            }
            Some(length) => length.get(),
        };
        (length <= rest.len()).then(|| start..start + length)
    }
}

impl Task {
    /// Each task as the paper's language sees it.
    pub(crate) fn all_steps(tasks: &[Self], dsl: &Dsl) -> Vec<Steps> {
        tasks.iter().map(|task| dsl.steps(&task.steps)).collect()
    }

    pub(crate) fn new(index: usize, episode: &Episode, range: Range<usize>) -> Self {
        let mut steps = Episode::new(episode.observations.space(), episode.seed);
        (range.start..=range.end).for_each(|step| steps.observations.push(episode.observations.at(step)));
        steps.actions = episode.actions[range.clone()].to_vec();
        steps.driver.best.clone_from(&steps.actions);
        steps.rewards = range.clone().map(|step| episode.rewards.get(step).copied().unwrap_or(0.0)).collect();
        let is_last = range.end == episode.steps();
        (steps.terminated, steps.truncated) = (is_last && episode.terminated, !is_last || episode.truncated);
        steps.solved = episode.solved.filter(|_| is_last);
        Self { episode: index, start: range.start, steps }
    }
}
