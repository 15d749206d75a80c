//! The paper's job: a program for each piece of an agent's episodes.

mod method;
mod problem;
mod questions;
mod save;
mod task;

use std::time::Instant;

use retort_policies::{Expr, Interpreter, Program};

pub use method::{Attempt, Lesson, Method};
pub(crate) use questions::{Example, Questions};
pub use task::{Cut, Task};

use crate::{Dsl, Error, Grammar, Runner, Score};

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

    /// The figures over all tasks.
    pub fn score(&self) -> Score {
        let count = |wanted: fn(&Solution) -> bool| self.solutions.iter().filter(|one| wanted(one)).count();
        let (solvable_tasks, solved_tasks) =
            (count(|one| one.solvable), count(|one| !one.programs.is_empty()));
        let tests: usize = self.solutions.iter().filter_map(|one| Some(one.programs.first()?.1.size())).sum();
        let share = |count: usize| count as f64 / self.tasks.len().max(1) as f64;
        Score {
            tasks: self.tasks.len(),
            solvable: share(solvable_tasks),
            solved: share(solved_tasks),
            solvable_tasks,
            solved_tasks,
            proved_smallest_tasks: count(|one| one.proved_smallest),
            mean_tests: (solved_tasks > 0).then(|| tests as f64 / solved_tasks as f64),
            seconds: self.seconds,
        }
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
