//! Playing episodes in parallel, in batches.

mod episode;
mod pace;
mod worker;

use retort_envs::EnvSpec;
use retort_oracles::Oracle;

pub(crate) use episode::share_equal;
pub use episode::{Episode, Opinions};

use crate::thrift::afford;
use crate::{Error, Player, Runner, Seeds};

/// Episodes of one oracle in one environment. Each runs to its end, and depends on its seed alone.
///
/// ```
/// use retort_rl::oracles::Random;
/// use retort_rl::{Player, Rollout, Runner, Seeds, envs};
///
/// let maze = envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?;
/// let rollout = Rollout::new(&maze, Player::greedy(&Random)).keep_observations();
/// let episodes = rollout.play(Seeds::new(0, 10)?, &Runner::new(), Clone::clone)?;
/// assert_eq!(episodes[3].seed, 3);
/// assert_eq!(episodes[3].observations.len(), episodes[3].steps() + 1);
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Rollout<'a> {
    env: &'a EnvSpec,
    driver: Player<'a>,
    shadows: Vec<&'a dyn Oracle>,
    keeps_observations: bool,
    keeps_scores: bool,
    patience: Option<usize>,
    /// Episodes are abandoned at this length.
    horizon: usize,
}

impl<'a> Rollout<'a> {
    /// An episode longer than this is an error, as its environment seems to have no time limit.
    pub const MAX_STEPS: usize = 10_000_000;

    /// Episodes in which `driver` acts.
    pub fn new(env: &'a EnvSpec, driver: Player<'a>) -> Self {
        Self {
            env,
            driver,
            shadows: Vec::new(),
            keeps_observations: false,
            keeps_scores: true,
            patience: None,
            horizon: usize::MAX,
        }
    }

    /// Adds an oracle that says what it would do, while its memory follows the actions really taken.
    pub fn shadow(mut self, oracle: &'a dyn Oracle) -> Self {
        self.shadows.push(oracle);
        self
    }

    /// Keeps each episode's observations.
    pub fn keep_observations(self) -> Self {
        Self { keeps_observations: true, ..self }
    }

    /// Whether episodes hold the oracles' scores, as they do by default. Working them out takes time.
    pub(crate) fn scores(self, keeps_scores: bool) -> Self {
        Self { keeps_scores, ..self }
    }

    /// Abandons an episode after this many steps without a new observation. Only fitting may do so.
    pub(crate) fn patience(self, steps: usize) -> Self {
        Self { patience: Some(steps), ..self }
    }

    /// Plays only the first steps of each episode.
    pub(crate) fn horizon(self, steps: usize) -> Self {
        Self { horizon: steps, ..self }
    }

    /// Plays an episode for each seed, and returns what `summarize` makes of each, in the seeds' order.
    pub fn play<T: Send>(
        &self,
        seeds: Seeds<'_>,
        runner: &Runner,
        summarize: impl Fn(&Episode) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        self.try_play(seeds, runner, |episode| Ok(summarize(episode)))
    }

    /// Plays the first of the seeds, as many as take about `steps` steps, judging by a pilot run.
    ///
    /// A slow environment plays fewer.
    pub(crate) fn play_about<T: Send>(
        &self,
        steps: usize,
        seeds: Seeds<'_>,
        runner: &Runner,
        summarize: impl Fn(&Episode) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let (steps, piloted) = (afford(self.env, steps), afford(self.env, 64).clamp(3, 32));
        let (pilot, rest) = seeds.split(piloted);
        let pilot = self.play(pilot, runner, |episode| (episode.steps(), summarize(episode)))?;
        let (lengths, mut summaries): (Vec<usize>, Vec<T>) = pilot.into_iter().unzip();
        let affordable = steps.saturating_mul(piloted) / lengths.iter().sum::<usize>().max(1);
        if affordable > piloted && rest.count() > 0 {
            summaries.extend(self.play(rest.split(affordable - piloted).0, runner, summarize)?);
        }
        Ok(summaries)
    }
}
