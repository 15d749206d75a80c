use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Imitation, Solution};

/// The accuracy of the paper's section 6.1, beside what gives it meaning: the ceiling, and the programs' size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Score {
    /// How many tasks there are.
    pub tasks: usize,
    /// The share of them that any program could imitate.
    pub solvable: f64,
    /// The share of them that a program was found for: the paper's accuracy.
    pub solved: f64,
    /// How many are solvable.
    pub solvable_tasks: usize,
    /// How many were solved.
    pub solved_tasks: usize,
    /// How many have a program that is proved to have the fewest tests.
    pub proved_smallest_tasks: usize,
    /// The mean size of each solved task's smallest program.
    pub mean_tests: Option<f64>,
    /// The wall-clock time that the method took on all of them.
    pub seconds: f64,
}

impl Imitation<'_> {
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

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tasks, solvable_tasks, solved_tasks, proved_smallest_tasks: proved, seconds, .. } = self;
        let (solvable, solved) = (100.0 * self.solvable, 100.0 * self.solved);
        write!(
            f,
            "{tasks} tasks, {solvable_tasks} solvable ({solvable:.1}%), {solved_tasks} solved ({solved:.1}%)"
        )?;
        if let Some(mean) = self.mean_tests {
            write!(f, " with {mean:.2} tests on average, {} not proved smallest", solved_tasks - proved)?;
        }
        write!(f, ", in {seconds:.2} s")
    }
}
