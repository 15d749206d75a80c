use std::fmt;

use serde::{Deserialize, Serialize};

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

/// One turn of Algorithm 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Round {
    /// The length of its tasks, or `None` for whole episodes.
    pub length: Option<usize>,
    /// The score on them.
    pub score: Score,
    /// The functions that it added.
    pub new_functions: usize,
    /// The functions in the library after it.
    pub functions: usize,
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
