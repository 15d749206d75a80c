use std::time::Duration;

use retort_envs::EnvSpec;
use retort_policies::{Program, Vocabulary};

use crate::{Episode, Error, Library, Player, Runner};

/// A way to find programs: a problem in, programs out.
pub trait Synthesizer {
    /// Programs for the problem, the best first, none past the budget's size.
    ///
    /// The same problem gives the same programs at any thread count. Once the runner is told to stop, it
    /// returns at once with what it has.
    fn synthesize(&self, problem: &Problem<'_>, runner: &Runner) -> Result<Vec<Program>, Error>;
}

/// Behaviour to be reproduced, and the means at hand.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Problem<'a> {
    /// Whole episodes, with their observations.
    pub examples: &'a [Episode],
    /// The tests and actions that programs may use.
    pub vocabulary: &'a Vocabulary,
    /// How large a program may be, and how long to look.
    pub budget: Budget,
    /// The source of every random choice.
    pub seed: u64,
    /// Functions learned earlier.
    pub library: Option<&'a dyn Library>,
    /// The environment of the examples, in which candidates can be run.
    pub env: Option<&'a EnvSpec>,
    /// The oracle of the examples, which can label new states.
    pub oracle: Option<Player<'a>>,
}

impl<'a> Problem<'a> {
    /// A problem with examples alone, and the default budget.
    pub fn new(examples: &'a [Episode], vocabulary: &'a Vocabulary) -> Self {
        Self {
            examples,
            vocabulary,
            budget: Budget::default(),
            seed: 0,
            library: None,
            env: None,
            oracle: None,
        }
    }
}

/// The limits of one synthesis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    /// The most tests in a program.
    pub max_tests: usize,
    /// The most work to do, where 1 is about a minute on two cores. Work is counted, not timed.
    pub effort: f64,
    /// A cap on the search's wall-clock time. A search that reaches it is not reproducible.
    pub time_limit: Option<Duration>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { max_tests: 48, effort: 1.0, time_limit: None }
    }
}
