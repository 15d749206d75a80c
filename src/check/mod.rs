//! Comparing a program with its oracle.

mod display;
mod offline;
mod report;
mod runs;
mod subject;
mod tally;

use retort_envs::EnvSpec;
use retort_oracles::Oracle;
use retort_policies::{Interpreter, Program};

pub(crate) use display::percent;
pub use offline::{OfflineAgreement, OfflineReport};
pub use report::{Agreement, Disagreement, Performance, Report, Sampling};
pub use runs::CheckRuns;
use runs::Part;
use subject::Subject;
pub(crate) use tally::Outcome;
pub use tally::Side;
use tally::Tally;

use crate::{ActionMode, Actions, Assessment, Episode, Error, Player, Rollout, Runner, Seeds};

/// Plays a program and an oracle on the same seeds, each shadowed by the other.
///
/// ```
/// use retort_rl::policies::{Notation, Program, Vocabulary};
/// use retort_rl::{Check, Runner, envs};
///
/// let (maze, runner) = (envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?, Runner::new());
/// let rules = "if wall ahead -> left \n otherwise -> forward";
/// let agent = Program::parse(rules, Notation::Rules, &Vocabulary::of(maze.spaces())?)?;
/// let other = Program::parse("if wall ahead -> right \n otherwise -> forward", Notation::Rules, agent.vocabulary())?;
///
/// let check = Check::new(&maze, &agent).episodes(20);
/// assert_eq!(check.run(&agent, &runner)?.least_agreement(), 1.0);
/// assert!(check.run(&other, &runner)?.least_agreement() < 1.0);
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Check<'a> {
    pub(crate) env: &'a EnvSpec,
    pub(crate) oracle: &'a dyn Oracle,
    pub(crate) seed: u64,
    pub(crate) episodes: usize,
    actions: Actions,
    pub(crate) expected_return: Option<f64>,
}

impl<'a> Check<'a> {
    /// The episodes of a check, unless told otherwise.
    pub const EPISODES: usize = 1000;

    /// A check on seeds 0 to 999.
    pub fn new(env: &'a EnvSpec, oracle: &'a dyn Oracle) -> Self {
        Self { env, oracle, seed: 0, episodes: Self::EPISODES, actions: Actions::Auto, expected_return: None }
    }

    /// The seed of the first episode.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many episodes each side plays.
    pub fn episodes(self, episodes: usize) -> Self {
        Self { episodes, ..self }
    }

    /// How the oracle acts.
    pub fn actions(self, actions: Actions) -> Self {
        Self { actions, ..self }
    }

    /// The oracle's return in its owner's code. Matching it confirms the wiring; missing it is an error.
    pub fn expect_return(self, expected_return: Option<f64>) -> Self {
        Self { expected_return, ..self }
    }

    /// Compares the program with the oracle.
    pub fn run(&self, program: &Program, runner: &Runner) -> Result<Report, Error> {
        Ok(self.play(program, runner)?.report())
    }

    /// Plays the episodes of [`run`](Self::run), to be merged with those of other seeds.
    pub fn play(&self, program: &Program, runner: &Runner) -> Result<CheckRuns, Error> {
        Interpreter::new(program, self.env.spaces())?;
        self.compare(program, self.player(runner)?, runner)
    }

    /// Settles how the oracle acts, and holds it to the expected return if one is given.
    pub fn player(&self, runner: &Runner) -> Result<Player<'a>, Error> {
        Seeds::new(self.seed, self.episodes)?;
        match self.expected_return {
            None => self.actions.player(self.env, self.oracle, runner),
            Some(_) => Ok(Player { oracle: self.oracle, mode: self.assess(runner)?.mode }),
        }
    }

    pub(crate) fn assess(&self, runner: &Runner) -> Result<Assessment, Error> {
        Seeds::new(self.seed, self.episodes)?;
        Assessment::new(self.env, self.oracle, self.actions, runner)?.expecting(self.expected_return)
    }

    pub(crate) fn compare(
        &self,
        program: &Program,
        oracle: Player<'_>,
        runner: &Runner,
    ) -> Result<CheckRuns, Error> {
        Ok(self.compare_and_study(program, oracle, runner, None::<&Study<'_, ()>>)?.0)
    }

    /// Also gives what `study` makes of the oracle's and the program's run of each seed, observations included.
    pub(crate) fn compare_and_study<T: Send>(
        &self,
        program: &Program,
        oracle: Player<'_>,
        runner: &Runner,
        study: Option<&Study<'_, T>>,
    ) -> Result<(CheckRuns, Vec<(T, T)>), Error> {
        let seeds = Seeds::new(self.seed, self.episodes)?;
        let (mut parts, mut studies) = (Vec::new(), Vec::new());
        for (part, env) in self.env.parts().iter().enumerate() {
            let play = |rollout: Rollout<'_>, side| {
                let rollout = match study {
                    Some(_) => rollout.keep_observations(),
                    None => rollout.scores(oracle.mode == ActionMode::Sampled),
                };
                let summarize =
                    |run: &Episode| (Tally::new(run, side), study.map(|study| study(part, run, side)));
                Ok::<(Vec<_>, Vec<_>), Error>(rollout.play(seeds, runner, summarize)?.into_iter().unzip())
            };
            let (oracles, first) = play(Rollout::new(env, oracle).shadow(program), Side::Oracle)?;
            let (programs, second) =
                play(Rollout::new(env, Player::greedy(program)).shadow(self.oracle), Side::Program)?;
            parts.push(Part { env: env.to_string(), pairs: oracles.into_iter().zip(programs).collect() });
            studies.extend(first.into_iter().flatten().zip(second.into_iter().flatten()));
        }
        // An oracle that missed its expected return never got this far.
        let confirmed = self.oracle.wiring().map(|wiring| wiring.confirmed || self.expected_return.is_some());
        Ok((CheckRuns { subject: Subject::new(self.env, program, oracle, confirmed), parts }, studies))
    }
}

/// A function of an episode, given the index of its environment in a mixture and who drove.
type Study<'a, T> = dyn Fn(usize, &Episode, Side) -> T + Sync + 'a;

impl Performance {
    /// Plays an oracle, or a program, on its own. Each environment of a mixture plays every seed.
    pub fn measure(
        env: &EnvSpec,
        player: Player<'_>,
        seeds: Seeds<'_>,
        runner: &Runner,
    ) -> Result<Self, Error> {
        let outcomes = env
            .parts()
            .iter()
            .map(|env| Rollout::new(env, player).scores(false).play(seeds, runner, Outcome::of));
        Ok(Self::new(
            player.oracle.name(),
            player.mode,
            outcomes.collect::<Result<Vec<_>, _>>()?.concat().iter(),
        ))
    }
}
