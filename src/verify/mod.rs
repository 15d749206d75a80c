//! Proofs that a program always succeeds, by going through every case.

mod counterexample;
mod episodes;
mod equivalence;
mod maze;
mod schedule;
mod survey;

use std::path::Path;

use retort_envs::{EnvSpec, MiniGrid};
use retort_policies::{Interpreter, Notation, Program};

pub use equivalence::Equivalence;
pub(crate) use maze::LARGEST_SIZE as LARGEST_MAZE;
pub(crate) use schedule::Extent;
use schedule::{Schedule, WORK_PER_EFFORT};
use survey::Survey;

use crate::{Error, OutputFile, Runner, Verification};

/// Decides whether a program succeeds from every start that an environment can give.
///
/// It can prove that for perfect mazes of up to 11x11, and for grid worlds whose starts can be listed. Elsewhere
/// it looks for a counterexample, and is undecided if it finds none.
///
/// ```
/// use retort_rl::policies::{Notation, Program, Vocabulary};
/// use retort_rl::{Runner, Verdict, Verify, envs};
///
/// let maze = envs::make("MultiGrid-PerfectMazeSmall-v0", &[("size".into(), "7".into())])?;
/// let rules = "
///     if not wall right and not last action right -> right
///     if not wall ahead                           -> forward
///     otherwise                                   -> left";
/// let program = Program::parse(rules, Notation::Rules, &Vocabulary::of(maze.spaces())?)?;
/// let verification = Verify::new(&maze).run(&program, &Runner::new())?;
/// assert_eq!(verification.result, Verdict::Proved);
/// assert_eq!((verification.layouts, verification.solved), (Some(192), 192 * 12));
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Verify<'a> {
    env: &'a EnvSpec,
    effort: f64,
    anywhere: bool,
    extent: Extent,
}

impl<'a> Verify<'a> {
    /// The default for [`effort`](Self::effort).
    pub const EFFORT: f64 = 20.0;

    /// A verification in this environment or, for a mixture, in each of its parts.
    pub fn new(env: &'a EnvSpec) -> Self {
        Self { env, effort: Self::EFFORT, anywhere: false, extent: Extent::FirstFailure }
    }

    /// A file for a counterexample's level. It fails now, and not after the proof, if it could not be written.
    pub fn level_file(path: &Path) -> Result<OutputFile, Error> {
        match Notation::of(path) {
            Some(_) => Err(Error::Setting(format!(
                "a level file is wanted, but {} is named as a policy",
                path.display()
            ))),
            None => OutputFile::replacing(path),
        }
    }

    /// The most work to spend on each environment, where 1 is about a minute on two cores.
    pub fn effort(self, effort: f64) -> Self {
        Self { effort, ..self }
    }

    /// Starts the agent on every empty cell of each level, facing each way, and not only where a reset does.
    pub fn anywhere(self, anywhere: bool) -> Self {
        Self { anywhere, ..self }
    }

    /// Goes on after the first failure, to count them all.
    pub fn count_all(self, count_all: bool) -> Self {
        self.extent(if count_all { Extent::Everything } else { Extent::FirstFailure })
    }

    pub(crate) fn extent(self, extent: Extent) -> Self {
        Self { extent, ..self }
    }

    /// Verifies a program. The result does not depend on the number of threads.
    pub fn run(&self, program: &Program, runner: &Runner) -> Result<Verification, Error> {
        let parts =
            self.env.parts().iter().map(|env| Ok(Self { env, ..*self }.with_failures(program, runner)?.0));
        Ok(Verification::joined(self.env, parts.collect::<Result<_, Error>>()?))
    }

    /// The verification in an environment that is not a mixture, and the starts of the failures that it met.
    pub(crate) fn with_failures(
        &self,
        program: &Program,
        runner: &Runner,
    ) -> Result<(Verification, Vec<MiniGrid>), Error> {
        let survey = self.survey(program, runner)?;
        let first = survey.tally.failures.first();
        let counterexample = first.map(|failure| failure.explained(program, runner)).transpose()?;
        let verification = Verification::new(self.env, &survey, counterexample)?;
        Ok((verification, survey.tally.failures.into_iter().filter_map(|failure| failure.start).collect()))
    }

    /// Whether the starts of a grid world are few enough to be played one by one.
    pub(crate) fn can_list(grid: &MiniGrid) -> bool {
        episodes::list(grid, false).is_some()
    }

    fn survey(&self, program: &Program, runner: &Runner) -> Result<Survey, Error> {
        if !(self.effort > 0.0 && self.effort.is_finite()) {
            return Err(Error::Setting("the effort must be a number above 0".into()));
        }
        let (env, interpreter) = (self.env, Interpreter::new(program, self.env.spaces())?);
        let schedule =
            Schedule { budget: (self.effort * WORK_PER_EFFORT) as u64, extent: self.extent, runner };
        if let Some(grid) = grid_of(env)? {
            match grid.perfect_maze_size() {
                Some(size) if size <= LARGEST_MAZE && !self.anywhere => {
                    return maze::survey(&grid, env.spaces(), program, schedule);
                }
                Some(_) if !self.anywhere => {}
                _ => {
                    if let Some(cases) = episodes::list(&grid, self.anywhere) {
                        return episodes::survey(&grid, &cases, &interpreter, schedule);
                    }
                }
            }
        }
        match self.anywhere {
            true => Err(Error::Setting(format!("{env} has too many levels, or no grid, to start anywhere"))),
            false => episodes::sample(env, &interpreter, schedule),
        }
    }
}

/// The engine behind an environment, if it is a built-in grid world with nothing wrapped around it.
pub(crate) fn grid_of(env: &EnvSpec) -> Result<Option<MiniGrid>, Error> {
    let mut instance = env.make()?;
    let grid = MiniGrid::behind(&*instance).cloned();
    instance.close();
    Ok(grid)
}
