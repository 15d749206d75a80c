//! The paper's job: a program for each piece of an agent's episodes.

mod save;
mod score;
mod task;

use std::path::Path;
use std::time::Instant;

use retort_policies::{Expr, Interpreter, Program};

pub use score::Score;
pub use task::{Cut, Task};

use crate::exact::Questions;
use crate::{Dsl, Error, Grammar, Lesson, Runner};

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

/// What became of one task.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// Whether any program could imitate it: no two of its steps look alike and differ in their action.
    pub solvable: bool,
    /// The programs that imitate it, as the method wrote them and as rules, those with the fewest tests first.
    pub programs: Vec<(Expr, Program)>,
    /// Whether the first is proved to have the fewest tests.
    pub proved_smallest: bool,
}

/// A method's results on a list of tasks.
///
/// ```
/// use retort_rl::policies::{Notation, Program, Vocabulary};
/// use retort_rl::{Cut, Dsl, Exact, Grammar, Imitation, Player, Rollout, Runner, Seeds, envs};
///
/// let (maze, runner) = (envs::make("MultiGrid-PerfectMazeSmall-v0", &[])?, Runner::new());
/// let rules = "if wall ahead -> left \n otherwise -> forward";
/// let agent = Program::parse(rules, Notation::Rules, &Vocabulary::of(maze.spaces())?)?;
/// let rollout = Rollout::new(&maze, Player::greedy(&agent)).keep_observations();
/// let episodes = rollout.play(Seeds::new(0, 2)?, &runner, Clone::clone)?;
///
/// let tasks = Cut { min_return: None, ..Cut::paper(10) }.tasks(&episodes);
/// let grammar = Grammar::new(Dsl::new(maze.spaces(), &episodes)?);
/// let score = Imitation::run(&Exact::default(), &tasks, &grammar, &runner)?.score();
/// assert_eq!((score.solved, score.mean_tests), (1.0, Some(1.0)));
/// # Ok::<(), retort_rl::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imitation<'a> {
    /// The tasks.
    pub tasks: &'a [Task],
    /// What became of each.
    pub solutions: Vec<Solution>,
    /// The wall-clock time that the method took.
    pub seconds: f64,
}

impl<'a> Imitation<'a> {
    /// Asks the method, and keeps the programs that the interpreter finds to take every action of their task.
    pub fn run(
        method: &dyn Method,
        tasks: &'a [Task],
        grammar: &Grammar,
        runner: &Runner,
    ) -> Result<Self, Error> {
        let dsl = grammar.dsl();
        if tasks.iter().any(|task| task.steps.observations.space() != &dsl.spaces().observation) {
            return Err(Error::Setting("the tasks are of other spaces than the grammar".into()));
        }
        let started = Instant::now();
        let attempts = method.solve(tasks, grammar, runner)?;
        let seconds = started.elapsed().as_secs_f64();
        if attempts.len() != tasks.len() {
            return Err(Error::Setting(format!("`{}` did not answer once for each task", method.name())));
        }
        let questions = Questions::new(dsl, method.uses_memory())?;
        let pairs: Vec<(&Task, Attempt)> = tasks.iter().zip(attempts).collect();
        let solutions = runner.map(&pairs, |(task, attempt)| {
            runner.go_on()?;
            let imitating = |body: &Expr| Some((body.clone(), imitating(body, task, dsl)?));
            let mut programs: Vec<_> = attempt.programs.iter().filter_map(imitating).collect();
            programs.sort_by_key(|(_, program)| program.size());
            Ok(Solution {
                solvable: questions.answers(std::slice::from_ref(&task.steps)).is_some(),
                proved_smallest: attempt.proved_smallest && !programs.is_empty(),
                programs,
            })
        })?;
        Ok(Self { tasks, solutions, seconds })
    }
}

/// The program with this body, if it takes every action of the task.
fn imitating(body: &Expr, task: &Task, dsl: &Dsl) -> Option<Program> {
    let program = body.to_program(dsl.vocabulary()).ok()?;
    let interpreter = Interpreter::new(&program, dsl.spaces()).ok()?;
    let mut memory = interpreter.memory();
    let agrees = task.steps.observations.iter().zip(&task.steps.actions).all(|(observation, &action)| {
        let chosen = interpreter.decide(observation, &mut memory);
        interpreter.record(action, &mut memory);
        chosen == action
    });
    agrees.then_some(program)
}
