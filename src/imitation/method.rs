use std::path::Path;

use retort_envs::EnvSpec;
use retort_policies::Expr;

use crate::seeds::fingerprint;
use crate::{Dreams, Error, Functions, Grammar, Runner, Task};

/// A way to find programs for many tasks at once.
pub trait Method {
    /// A short lower-case name, fit for a folder.
    fn name(&self) -> &str;

    /// Whatever else decides its results. A [`Curriculum`](crate::Curriculum) resumes only under the same text.
    fn settings(&self) -> String;

    /// Whether its programs may use memory, which the paper's language lacks.
    fn uses_memory(&self) -> bool {
        false
    }

    /// Whether a [`Curriculum`](crate::Curriculum) learns a library for it.
    fn uses_library(&self) -> bool {
        true
    }

    /// One attempt for each task, the same at any thread count. Programs that do not imitate are filtered out later.
    fn solve(&self, tasks: &[Task], grammar: &Grammar, runner: &Runner) -> Result<Vec<Attempt>, Error>;

    /// Prepares to solve under the lesson's grammar. A method that has no model does nothing.
    fn train(&mut self, _lesson: &Lesson<'_>, _runner: &Runner) -> Result<(), Error> {
        Ok(())
    }

    /// Writes what training gave into a folder of its own, which it makes if it needs one.
    fn save(&self, _folder: &Path) -> Result<(), Error> {
        Ok(())
    }

    /// Reads what [`save`](Self::save) wrote.
    fn load(&mut self, _folder: &Path) -> Result<(), Error> {
        Ok(())
    }

    /// Takes the model that is built in, if it has one. Those read a 5x5 view of a maze.
    fn load_shipped(&mut self) -> Result<(), Error> {
        Ok(())
    }
}

/// What a method offers for one task.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attempt {
    /// The bodies of its programs, best first.
    pub programs: Vec<Expr>,
    /// Whether no program with fewer tests than the first imitates the task.
    pub proved_smallest: bool,
}

/// What a [`Method`] may train on.
#[non_exhaustive]
pub struct Lesson<'a> {
    /// The round, from 0.
    pub round: usize,
    /// The grammar that it will solve under. A function may have come or gone since the last lesson.
    pub grammar: &'a Grammar,
    /// The library that made the grammar.
    pub library: &'a Functions,
    /// The tasks solved so far, each with its program in terms of the library.
    pub solved: &'a [(Task, Expr)],
    /// The paper's settings for random programs, with this round's seed. The method generates as many as it wants.
    pub dreams: Dreams,
    /// Where to run them.
    pub mazes: &'a EnvSpec,
    /// A file in which long training saves its state now and then, and from which it goes on.
    pub checkpoint: Option<&'a Path>,
}

impl<'a> Lesson<'a> {
    /// A first lesson, with no solved tasks and no checkpoint.
    pub fn new(grammar: &'a Grammar, library: &'a Functions, mazes: &'a EnvSpec, seed: u64) -> Self {
        Self::of_round(0, grammar, library, mazes, seed)
    }

    pub(crate) fn of_round(
        round: usize,
        grammar: &'a Grammar,
        library: &'a Functions,
        mazes: &'a EnvSpec,
        seed: u64,
    ) -> Self {
        let dreams = Dreams { seed: fingerprint((seed, round as u64)), ..Dreams::default() };
        Self { round, grammar, library, solved: &[], dreams, mazes, checkpoint: None }
    }
}
