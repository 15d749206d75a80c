//! What is to be explained, and the runs that this gives.

use retort_envs::EnvSpec;
use retort_policies::PolicyFile;

use super::run::Run;
use super::source::{Source, Start};
use super::tracer::Tracer;
use crate::{ActionMode, Check, Dataset, Error, Player, Rollout, Runner, Seeds, Side};

/// Traces a program's decisions: on its own, beside a live oracle, or on recorded episodes.
///
/// ```
/// use retort_rl::policies::{Notation, PolicyFile, Vocabulary};
/// use retort_rl::{Explain, Runner, envs};
///
/// let maze = envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?;
/// let rules = "if not wall ahead -> forward \n if wall left -> right \n otherwise -> left";
/// let policy = PolicyFile::parse(rules, Notation::Rules, &Vocabulary::of(maze.spaces())?)?;
/// let explain = Explain::new(&policy, &maze).episodes(10);
///
/// let walkthrough = explain.walkthrough(&Runner::new())?;
/// let forward = walkthrough.steps().find(|step| step.program == "forward").unwrap();
/// assert_eq!(forward.cells_read, [(1, 0)]);
///
/// let overview = explain.overview(&Runner::new())?;
/// assert_eq!(overview.rules.len(), 3);
/// assert!(overview.to_html().starts_with("<!doctype html>"));
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Explain<'a> {
    pub(super) policy: &'a PolicyFile,
    pub(super) source: Source<'a>,
    pub(super) name: &'a str,
    pub(super) seed: u64,
    pub(super) episodes: usize,
    pub(super) first_recorded: usize,
    pub(super) driver: Option<Side>,
    pub(super) first_step: usize,
    pub(super) steps: Option<usize>,
}

impl<'a> Explain<'a> {
    /// Explains the program's own episodes. A [`Program`](retort_policies::Program) converts into a policy.
    pub fn new(policy: &'a PolicyFile, env: &'a EnvSpec) -> Self {
        Self::of(policy, Source::Alone(env))
    }

    /// Sets it beside the oracle of a check, whose environment, seed and episodes it takes.
    pub fn checked_by(policy: &'a PolicyFile, check: Check<'a>) -> Self {
        Self::of(policy, Source::Oracle(check)).seed(check.seed).episodes(check.episodes)
    }

    /// Sets it beside recorded episodes. Given their environment, levels are drawn and the program plays them too.
    pub fn recorded(policy: &'a PolicyFile, data: &'a Dataset, env: Option<&'a EnvSpec>) -> Self {
        Self::of(policy, Source::Data(data, env))
    }

    fn of(policy: &'a PolicyFile, source: Source<'a>) -> Self {
        let (name, episodes) = ("A program", Check::EPISODES);
        Self {
            policy,
            source,
            name,
            seed: 0,
            episodes,
            first_recorded: 0,
            driver: None,
            first_step: 0,
            steps: None,
        }
    }

    /// What to call the program in titles.
    pub fn name(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    /// The seed of the first episode, which is the one that a walkthrough shows.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The index of the first episode in a dataset, where the seed does not apply.
    pub fn recorded_episode(self, index: usize) -> Self {
        Self { first_recorded: index, ..self }
    }

    /// How many episodes an overview measures.
    pub fn episodes(self, episodes: usize) -> Self {
        Self { episodes, ..self }
    }

    /// Whose run to show first. By default it is the program's, or for a dataset the recorded one.
    pub fn follow(self, driver: Option<Side>) -> Self {
        Self { driver, ..self }
    }

    /// Which steps a walkthrough shows. Without a count, each of its forms shows as many as suit it.
    pub fn steps(self, first: usize, count: Option<usize>) -> Self {
        Self { first_step: first, steps: count, ..self }
    }

    /// One for each of the source's environments, or one for its dataset.
    pub(super) fn tracers(&self) -> Result<Vec<Tracer<'a>>, Error> {
        match self.source {
            Source::Data(data, Some(env)) if *env.spaces() != data.header().spaces => {
                Err(Error::Setting(format!("{env} has other spaces than the dataset")))
            }
            Source::Data(data, _) => Ok(vec![Tracer::new(self.policy, &data.header().spaces)?]),
            source => source.envs().iter().map(|env| Tracer::new(self.policy, env.spaces())).collect(),
        }
    }

    pub(super) fn first_start(&self) -> Result<Start, Error> {
        let Source::Data(data, _) = self.source else {
            return Ok(Start { part: 0, seed: Seeds::new(self.seed, 1)?.get(0), recorded: None });
        };
        data.episode(self.first_recorded)?;
        Ok(Start {
            part: 0,
            seed: data.seeds().nth(self.first_recorded).flatten(),
            recorded: Some(self.first_recorded),
        })
    }

    pub(super) fn driver(&self) -> Result<Side, Error> {
        match (self.driver, self.source) {
            (Some(Side::Oracle), Source::Alone(_)) => {
                Err(Error::Setting("there is no oracle to follow".into()))
            }
            (Some(side), _) => Ok(side),
            (None, Source::Data(..)) => Ok(Side::Oracle),
            (None, _) => Ok(Side::Program),
        }
    }

    /// Plays or reads one episode, and traces at most `most` steps of it. `mode` is how a live oracle drives.
    pub(super) fn run(
        &self,
        tracer: &Tracer<'_>,
        (start, driver, mode): (Start, Side, ActionMode),
        most: usize,
        runner: &Runner,
    ) -> Result<Run, Error> {
        let (program, origin) = (self.policy.program(), self.source.envs().get(start.part).zip(start.seed));
        if let (Source::Data(data, _), Side::Oracle, Some(index)) = (self.source, driver, start.recorded) {
            return tracer.run(&data.episode(index)?, driver, origin, most, runner);
        }
        let unplayable = "the program can drive only if the episode's environment and seed are known";
        let (env, seed) = origin.ok_or_else(|| Error::Setting(unplayable.into()))?;
        let rollout = match (self.source, driver) {
            (Source::Oracle(Check { oracle, .. }), Side::Oracle) => {
                Rollout::new(env, Player { oracle, mode })
            }
            (Source::Oracle(check), _) => Rollout::new(env, Player::greedy(program)).shadow(check.oracle),
            _ => Rollout::new(env, Player::greedy(program)),
        };
        let trace = |episode: &_| tracer.run(episode, driver, origin, most, runner);
        Ok(rollout.keep_observations().try_play(Seeds::listed(&[seed]), runner, trace)?.remove(0))
    }
}
