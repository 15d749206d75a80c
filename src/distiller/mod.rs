//! The default synthesizer: fitted rules, refined by annealing in closed loop, on labels gathered as it goes.

mod aim;
mod anneal;
mod atoms;
mod boundary;
mod catalogue;
mod columns;
mod edits;
mod evidence;
mod frontier;
mod ideas;
mod modes;
mod plans;
mod rewrite;
mod round;
mod sample;
mod scoring;
mod search;
mod sums;
mod teacher;
mod thresholds;
mod tournament;
mod tree;
mod trials;
mod work;

use retort_policies::Program;

pub(crate) use atoms::oddness;
use catalogue::Catalogue;
pub use ideas::{Distiller, Idea};
use search::Search;

use crate::assess::is_memoryless;
use crate::merit::may_be_smooth;
use crate::{Error, Problem, Runner, Synthesizer};

impl Synthesizer for Distiller {
    fn synthesize(&self, problem: &Problem<'_>, runner: &Runner) -> Result<Vec<Program>, Error> {
        let spaces = problem.spaces()?;
        let mut distiller = *self;
        // The last action foretells a smooth oracle's next one but is no reason for it. Only play shows that, so
        // where play is dear, an oracle without memory is imitated without it.
        if let Some(oracle) = problem.oracle
            && problem.env.is_some_and(|env| env.step_budget().is_some())
            && may_be_smooth(problem)
            && is_memoryless(oracle, &spaces, problem.examples)?
        {
            distiller = self.without(Idea::ShortMemory).without(Idea::LongMemory).without(Idea::Modes);
        }
        let catalogue = Catalogue::new(problem, &spaces, &distiller, runner)?;
        let mut search = Search::new(&distiller, problem, &catalogue, runner);
        match search.run() {
            Ok(()) | Err(Error::Stopped) => search.programs(),
            Err(error) => Err(error),
        }
    }
}
