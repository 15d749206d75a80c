use std::time::Duration;

use retort_envs::{ActionSpace, EnvSpec, Spaces};
use retort_oracles::Oracle;
use retort_policies::{Program, Vocabulary};

use crate::critic::Critic;
use crate::{ActionMode, Episode, Error, Library, Player, Runner};

/// A way to find programs: a problem in, programs out.
///
/// ```
/// use retort_rl::policies::{Decision, Program};
/// use retort_rl::{Distill, Error, Problem, Runner, Synthesizer, envs, oracles};
///
/// /// Offers each program that always takes one action.
/// struct Constants;
///
/// impl Synthesizer for Constants {
///     fn synthesize(&self, problem: &Problem<'_>, _: &Runner) -> Result<Vec<Program>, Error> {
///         let always = |action| Ok(Program::new(problem.vocabulary.clone(), Decision::act(action), &[])?);
///         (0..problem.vocabulary.actions().len() as u8).map(always).collect()
///     }
/// }
///
/// let (pole, agent) = (envs::make("CartPole-v1", &[])?, oracles::from_fn("stubborn", |_| 1));
/// let distilled = Distill::new(&pole, &agent).synthesizer(&Constants).run(&Runner::new())?;
/// assert_eq!(distilled.program.to_string(), "otherwise -> push_right");
/// # Ok::<(), retort_rl::Error>(())
/// ```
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
    pub oracle: Option<&'a dyn Oracle>,
    /// How that oracle acts.
    pub mode: ActionMode,
    /// A program to refine, in the same vocabulary.
    pub start: Option<&'a Program>,
    /// A source of counterexamples, as seeds of `env`.
    pub(crate) critic: Option<&'a Critic>,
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
            mode: ActionMode::Greedy,
            start: None,
            critic: None,
        }
    }

    /// The oracle and how it acts, if it can be asked.
    pub fn player(&self) -> Option<Player<'a>> {
        Some(Player { oracle: self.oracle?, mode: self.mode })
    }

    /// The spaces that the examples, the vocabulary and the environment share, or why the problem is unsound.
    pub fn spaces(&self) -> Result<Spaces, Error> {
        let fault = |fault: &str| Err(Error::Setting(fault.into()));
        let Some(first) = self.examples.first() else { return fault("there are no examples to distil") };
        let actions = self.vocabulary.actions();
        let implied = || Spaces {
            observation: first.observations.space().clone(),
            action: ActionSpace::named(actions),
        };
        let spaces = self.env.map_or_else(implied, |env| env.spaces().clone());
        let is_whole = |episode: &Episode| {
            episode.observations.space() == &spaces.observation
                && (1..=episode.observations.len()).contains(&episode.steps())
                && episode.driver.best.len() == episode.steps()
                && episode.actions.iter().chain(&episode.driver.best).all(|&action| action < actions.len())
        };
        if spaces.action.count() != actions.len()
            || spaces.action.is_named() && spaces.action.labels() != actions
        {
            fault("the vocabulary's actions are not the environment's")
        } else if !self.examples.iter().all(is_whole) {
            fault(
                "every example needs an observation, an action and a label of the same spaces for each step",
            )
        } else if self.start.is_some_and(|start| start.vocabulary() != self.vocabulary) {
            fault("the program to start from has another vocabulary")
        } else if !(self.budget.effort > 0.0 && self.budget.effort.is_finite()) {
            fault("the effort must be a number above 0")
        } else {
            Ok(spaces)
        }
    }
}

/// The limits of one synthesis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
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
