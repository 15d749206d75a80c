//! The main job, from an oracle to a checked program.

mod choose;
mod offline;
mod spread;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use retort_envs::EnvSpec;
use retort_oracles::Oracle;
use retort_policies::{Program, Vocabulary};

pub use choose::Finalist;
pub use offline::Recorded;

use crate::assess::require_repeatable;
use crate::critic::Critic;
use crate::seeds::{Purpose, generator};
use crate::thrift::Metered;
use crate::{
    Assessment, Budget, Check, Dataset, Distiller, Episode, Error, Library, Player, Problem, Progress,
    Report, Rollout, Runner, Seeds, Spent, Synthesizer, Verdict, Verification,
};

/// For fitting and for validation, the oracle is recorded for about so many steps and at most so many episodes.
const EXAMPLES: (Purpose, usize, usize) = (Purpose::Examples, 250_000, 4096);
const VALIDATION: (Purpose, usize, usize) = (Purpose::Validation, 100_000, 3000);

/// How often the search goes on from a chosen program that is refuted.
const REPAIRS: usize = 3;

/// Turns an oracle into a program: records it, synthesizes, chooses on validation levels, and checks.
///
/// With [`offline`](Distill::offline), it works from a dataset and has no oracle to ask.
#[derive(Clone)]
#[must_use]
pub struct Distill<'a, Source = Check<'a>> {
    source: Source,
    seed: u64,
    budget: Budget,
    data: Option<&'a Dataset>,
    start: Option<&'a Program>,
    vocabulary: Option<Vocabulary>,
    synthesizer: &'a dyn Synthesizer,
    library: Option<&'a dyn Library>,
    verifies: bool,
}

/// What a distillation gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Distilled<R = Report> {
    /// The chosen program.
    pub program: Program,
    /// The programs that it was chosen from, smallest first: the frontier of size against fidelity.
    pub finalists: Vec<Finalist>,
    /// Its check, on seeds that fitting never saw. `None` if the run was stopped first.
    pub report: Option<R>,
    /// The steps that it took.
    pub spent: Spent,
    /// With [`verify`](Distill::verify), its verification in each environment.
    pub verifications: Vec<Verification>,
}

impl<'a> Distill<'a> {
    /// A distillation with the default budget, synthesizer and check.
    pub fn new(env: &'a EnvSpec, oracle: &'a dyn Oracle) -> Self {
        Self::checked_by(Check::new(env, oracle))
    }

    /// A distillation that ends with this check, and takes its environment, oracle and seed from it.
    pub fn checked_by(check: Check<'a>) -> Self {
        Self::of(check).seed(check.seed)
    }

    /// Takes the first examples from a recording of the oracle. The check then avoids its seeds.
    pub fn examples(self, data: &'a Dataset) -> Self {
        Self { data: Some(data), ..self }
    }

    /// Feeds the counterexamples of proofs back into the search, and prefers a program that is proved.
    ///
    /// For perfect mazes, the search uses the 9x9 ones, and the chosen program is then tried on the 11x11 ones. Where
    /// no proof is possible, the run is an error.
    pub fn verify(self, verifies: bool) -> Self {
        Self { verifies, ..self }
    }

    /// Does the whole job. If the runner is stopped once there is a program, that program is returned unchecked.
    pub fn run(&self, runner: &Runner) -> Result<Distilled, Error> {
        let (runner, turns) = (runner.counting_afresh(), AtomicU64::new(0));
        let oracle = Metered { inner: self.source.oracle, turns: &turns };
        let mut job = self.clone();
        job.source.oracle = &oracle;
        let distilled = job.stages(&runner)?;
        let [env_steps, oracle_steps] = [&runner.steps, &turns].map(|count| count.load(Ordering::Relaxed));
        Ok(Distilled { spent: Spent { env_steps, oracle_steps }, ..distilled })
    }

    fn stages(&self, runner: &Runner) -> Result<Distilled, Error> {
        let critic = self.verifies.then(|| Critic::new(self.source.env)).transpose()?;
        let (Check { env, oracle, .. }, assessment) = (self.source, self.assess(runner)?);
        let player = Player { oracle, mode: assessment.mode };
        let examples = match self.data {
            Some(data) => spread::read_spread(data, self.seed)?,
            None => self.record(player, EXAMPLES, runner)?,
        };
        let held_out = self.record(player, VALIDATION, runner)?;
        require_repeatable(env.spaces(), oracle, &held_out, runner)?;
        let vocabulary = self.vocabulary_for(env.spaces())?;
        let problem = Problem {
            env: Some(critic.as_ref().map_or(env, |critic| &critic.env)),
            critic: critic.as_ref(),
            oracle: Some(oracle),
            mode: player.mode,
            ..Problem::new(&examples, &vocabulary)
        };
        let source = format!("{} ({}) on {env}", oracle.name(), player.mode);
        let Distilled { program, finalists, verifications, .. } =
            self.fit_and_prove(problem, &held_out, &source, runner)?;
        let check = self.source.seed(self.first_unseen_seed(self.source.episodes));
        Ok(Distilled {
            report: unless_stopped(check.compare(&program, player, runner))?.map(|runs| runs.report()),
            program,
            finalists,
            spent: Spent::default(),
            verifications,
        })
    }

    /// Fits a program. While a critic's slow proof refutes it, the search goes on from there.
    fn fit_and_prove(
        &self,
        problem: Problem<'_>,
        held_out: &[Episode],
        source: &str,
        runner: &Runner,
    ) -> Result<Distilled, Error> {
        let ((mut program, mut finalists), mut verifications) =
            (self.fit(problem, held_out, source, runner)?, Vec::new());
        for (critic, repairs) in problem.critic.into_iter().flat_map(|critic| [critic; REPAIRS + 1]).zip(0..)
        {
            verifications = unless_stopped(critic.prove(&program, runner))?.unwrap_or_default();
            verifications.iter().for_each(|verification| runner.report(Progress::Verified(verification)));
            if repairs == REPAIRS
                || verifications.iter().all(|verification| verification.result != Verdict::Refuted)
            {
                break;
            }
            let repair =
                Distill { start: Some(&program), ..self.clone() }.fit(problem, held_out, source, runner);
            let Some(repaired) = unless_stopped(repair)? else { break };
            (program, finalists) = repaired;
        }
        announce_check(runner);
        Ok(Distilled { program, finalists, verifications, report: None, spent: Spent::default() })
    }

    fn assess(&self, runner: &Runner) -> Result<Assessment, Error> {
        let assessment = self.source.seed(self.seed).assess(runner)?;
        runner.report(Progress::Assessed(&assessment));
        assessment.require_skill().map(|()| assessment)
    }

    fn record(
        &self,
        oracle: Player<'_>,
        (purpose, steps, episodes): (Purpose, usize, usize),
        runner: &Runner,
    ) -> Result<Vec<Episode>, Error> {
        let seeds = Seeds::for_fitting(&mut generator(purpose, self.seed), episodes);
        Rollout::new(self.source.env, oracle).keep_observations().play_about(
            steps,
            seeds,
            runner,
            Episode::clone,
        )
    }
}

impl<'a, Source> Distill<'a, Source> {
    fn of(source: Source) -> Self {
        let (budget, synthesizer) = (Budget::default(), &Distiller::FULL);
        Self {
            source,
            seed: 0,
            budget,
            data: None,
            start: None,
            vocabulary: None,
            synthesizer,
            library: None,
            verifies: false,
        }
    }

    /// The seed of the fitting, and of the check's first episode.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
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

    /// A program to refine, in place of starting afresh. Its vocabulary is used.
    pub fn start_from(self, start: Option<&'a Program>) -> Self {
        Self { start, ..self }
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

    fn vocabulary_for(&self, spaces: &retort_envs::Spaces) -> Result<Vocabulary, Error> {
        let given = self.vocabulary.as_ref().or(self.start.map(Program::vocabulary));
        Ok(given.cloned().map_or_else(|| Vocabulary::of(spaces), Ok)?)
    }

    /// Synthesizes programs, and chooses one on the held-out episodes.
    fn fit(
        &self,
        problem: Problem<'_>,
        held_out: &[Episode],
        source: &str,
        runner: &Runner,
    ) -> Result<(Program, Vec<Finalist>), Error> {
        let Self { seed, budget, start, library, .. } = *self;
        let problem = Problem { seed, budget, start, library, ..problem };
        let finish = |program: Program| {
            let program = library.map_or_else(|| Ok(program.clone()), |library| library.rewrite(&program))?;
            Ok(program.with_source(Some(format!("{source}, seed {seed}"))))
        };
        let found = self
            .synthesizer
            .synthesize(&problem, runner)?
            .into_iter()
            .filter(|program| program.size() <= budget.max_tests);
        let programs = found.map(finish).collect::<Result<Vec<Program>, Error>>()?;
        let finalists =
            unless_stopped(choose::validate(&problem, held_out, &programs, runner))?.unwrap_or_default();
        let chosen = finalists
            .iter()
            .find(|finalist| finalist.chosen)
            .map(|finalist| &finalist.program)
            .or(programs.first());
        let chosen = chosen.ok_or_else(|| runner.go_on().err().unwrap_or(Error::NoProgram))?.clone();
        Ok((chosen, finalists))
    }

    /// The first seed, from the one given, that starts a run of `count` outside the dataset.
    fn first_unseen_seed(&self, count: usize) -> u64 {
        self.data.iter().flat_map(|data| data.seed_ranges()).fold(self.seed, |first, taken| {
            let overlaps = *taken.start() < first.saturating_add(count as u64) && first <= *taken.end();
            if overlaps { taken.end().saturating_add(1) } else { first }
        })
    }
}

fn announce_check(runner: &Runner) {
    if runner.go_on().is_ok() {
        runner.report(Progress::Checking);
    }
}

fn unless_stopped<T>(result: Result<T, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Stopped) => Ok(None),
        other => other.map(Some),
    }
}
