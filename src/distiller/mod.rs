//! The default synthesizer: fitted rules, refined by annealing in closed loop, on labels gathered as it goes.

mod anneal;
mod bits;
mod catalogue;
mod edits;
mod evidence;
mod frontier;
mod rewrite;
mod round;
mod sample;
mod search;
mod teacher;
mod thresholds;
mod tree;
mod trials;
mod work;

use retort_envs::{ActionSpace, Spaces};
use retort_policies::Program;

use catalogue::Catalogue;
use search::Search;

use crate::{Episode, Error, Problem, Runner, Synthesizer};

/// The synthesizer behind [`Distill`](crate::Distill).
///
/// It works from examples alone. With an environment it also runs its candidates, and with an oracle as
/// well it has their runs labelled. It gives the best program first, and then others of different sizes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Distiller;

impl Synthesizer for Distiller {
    fn synthesize(&self, problem: &Problem<'_>, runner: &Runner) -> Result<Vec<Program>, Error> {
        let spaces = spaces_of(problem)?;
        let catalogue = Catalogue::new(problem.vocabulary, &spaces, problem.examples)?;
        let mut search = Search::new(problem, &catalogue, runner);
        match search.run() {
            Ok(()) | Err(Error::Stopped) => search.finalists(),
            Err(error) => Err(error),
        }
    }
}

/// The spaces that the examples, the vocabulary and the environment share.
fn spaces_of(problem: &Problem<'_>) -> Result<Spaces, Error> {
    let fault = |fault: &str| Err(Error::Setting(fault.into()));
    let Some(first) = problem.examples.first() else { return fault("there are no examples to distil") };
    let actions = problem.vocabulary.actions();
    let implied =
        || Spaces { observation: first.observations.space().clone(), action: ActionSpace::named(actions) };
    let spaces = problem.env.map_or_else(implied, |env| env.spaces().clone());
    let is_whole = |episode: &Episode| {
        episode.observations.space() == &spaces.observation
            && (1..=episode.observations.len()).contains(&episode.steps())
            && episode.driver.best.len() == episode.steps()
            && episode.actions.iter().chain(&episode.driver.best).all(|&action| action < actions.len())
    };
    if spaces.action.count() != actions.len() || spaces.action.is_named() && spaces.action.labels() != actions
    {
        fault("the vocabulary's actions are not the environment's")
    } else if !problem.examples.iter().all(is_whole) {
        fault("every example needs an observation, an action and a label of the same spaces for each step")
    } else if !(problem.budget.effort > 0.0 && problem.budget.effort.is_finite()) {
        fault("the effort must be a number above 0")
    } else {
        Ok(spaces)
    }
}
