//! The main job, from an oracle to a checked program.

mod choose;

use std::time::Duration;

use retort_envs::EnvSpec;
use retort_oracles::Oracle;
use retort_policies::{Program, Vocabulary};

pub use choose::Finalist;

use crate::assess::require_repeatable;
use crate::seeds::{Purpose, generator};
use crate::{
    Assessment, Budget, Check, Distiller, Episode, Error, Library, Player, Problem, Progress, Report,
    Rollout, Runner, Seeds, Synthesizer,
};

/// The oracle is recorded for about this many steps, and at most this many episodes.
const EXAMPLE_STEPS: usize = 250_000;
const EXAMPLE_EPISODES: usize = 2048;

/// Turns an oracle into a program: records it, synthesizes, chooses on validation levels, and checks.
#[derive(Clone)]
#[must_use]
pub struct Distill<'a> {
    check: Check<'a>,
    budget: Budget,
    vocabulary: Option<Vocabulary>,
    synthesizer: &'a dyn Synthesizer,
    library: Option<&'a dyn Library>,
}

/// What a distillation gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Distilled {
    /// The chosen program.
    pub program: Program,
    /// The programs that it was chosen from, smallest first.
    pub finalists: Vec<Finalist>,
    /// Its check, on seeds that fitting never saw. `None` if the run was stopped first.
    pub report: Option<Report>,
}

impl<'a> Distill<'a> {
    /// A distillation with the default budget, synthesizer and check.
    pub fn new(env: &'a EnvSpec, oracle: &'a dyn Oracle) -> Self {
        Self::checked_by(Check::new(env, oracle))
    }

    /// A distillation that ends with this check, and takes its environment, oracle and seed from it.
    pub fn checked_by(check: Check<'a>) -> Self {
        Self { check, budget: Budget::default(), vocabulary: None, synthesizer: &Distiller, library: None }
    }

    /// The seed of the fitting, and of the check's first episode.
    pub fn seed(self, seed: u64) -> Self {
        Self { check: self.check.seed(seed), ..self }
    }

    /// The most tests in the program.
    pub fn max_tests(self, max_tests: usize) -> Self {
        Self { budget: Budget { max_tests, ..self.budget }, ..self }
    }

    /// The most work to spend on search, where 1 is about a minute on two cores.
    pub fn effort(self, effort: f64) -> Self {
        Self { budget: Budget { effort, ..self.budget }, ..self }
    }

    /// A cap on the search's wall-clock time.
    pub fn time_limit(self, time_limit: Option<Duration>) -> Self {
        Self { budget: Budget { time_limit, ..self.budget }, ..self }
    }

    /// The tests that the program may make, in place of all that the spaces describe.
    pub fn vocabulary(self, vocabulary: Vocabulary) -> Self {
        Self { vocabulary: Some(vocabulary), ..self }
    }

    /// Another way to find programs.
    pub fn synthesizer(self, synthesizer: &'a dyn Synthesizer) -> Self {
        Self { synthesizer, ..self }
    }

    /// Functions for the program to be written in.
    pub fn library(self, library: &'a dyn Library) -> Self {
        Self { library: Some(library), ..self }
    }

    /// Does the whole job. If the runner is stopped once there is a program, that program is returned unchecked.
    pub fn run(&self, runner: &Runner) -> Result<Distilled, Error> {
        let Check { env, oracle, seed, .. } = self.check;
        let vocabulary = self.vocabulary.clone().map_or_else(|| Vocabulary::of(env.spaces()), Ok)?;
        let assessment = self.assess(runner)?;
        let oracle = Player { oracle, mode: assessment.mode };
        let examples = self.record(oracle, runner)?;
        let (budget, library) = (self.budget, self.library);
        let problem = Problem {
            budget,
            seed,
            library,
            env: Some(env),
            oracle: Some(oracle),
            ..Problem::new(&examples, &vocabulary)
        };
        let mut programs = self.synthesizer.synthesize(&problem, runner)?;
        programs.retain(|program| program.size() <= budget.max_tests);
        let finalists =
            unless_stopped(choose::validate(env, oracle, &programs, seed, runner))?.unwrap_or_default();
        let chosen = finalists
            .iter()
            .find(|finalist| finalist.chosen)
            .map(|finalist| &finalist.program)
            .or(programs.first());
        let program =
            self.finish(chosen.ok_or_else(|| runner.go_on().err().unwrap_or(Error::NoProgram))?, oracle)?;
        runner.report(Progress::Checking);
        let report = unless_stopped(self.check.compare(&program, &assessment, runner))?;
        Ok(Distilled { program, finalists, report })
    }

    fn assess(&self, runner: &Runner) -> Result<Assessment, Error> {
        let assessment = self.check.assess(runner)?;
        runner.report(Progress::Assessed(&assessment));
        assessment.require_skill().map(|()| assessment)
    }

    fn record(&self, oracle: Player<'_>, runner: &Runner) -> Result<Vec<Episode>, Error> {
        let seeds = Seeds::for_fitting(&mut generator(Purpose::Examples, self.check.seed), EXAMPLE_EPISODES);
        let rollout = Rollout::new(self.check.env, oracle).keep_observations();
        let examples = rollout.play_about(EXAMPLE_STEPS, seeds, runner, Episode::clone)?;
        require_repeatable(self.check.env, oracle.oracle, &examples).map(|()| examples)
    }

    fn finish(&self, program: &Program, oracle: Player<'_>) -> Result<Program, Error> {
        let program = self.library.map_or_else(|| Ok(program.clone()), |library| library.rewrite(program))?;
        let Check { env, seed, .. } = self.check;
        Ok(program.with_source(Some(format!(
            "{} ({}) on {env}, seed {seed}",
            oracle.oracle.name(),
            oracle.mode
        ))))
    }
}

fn unless_stopped<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Stopped) => Ok(None),
        other => other.map(Some),
    }
}
