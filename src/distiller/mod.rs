//! The default synthesizer: fitted rules, refined by annealing in closed loop, on labels gathered as it goes.

mod aim;
mod anneal;
mod atoms;
mod boundary;
mod catalogue;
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
pub use ideas::Idea;
use search::Search;

use crate::assess::is_memoryless;
use crate::merit::may_be_smooth;
use crate::{Error, Problem, Runner, Synthesizer};

/// The synthesizer behind [`Distill`](crate::Distill).
///
/// It works from examples alone. With an environment it also runs its candidates, and with an oracle as
/// well it has their runs labelled. It gives the best program first, and then others of different sizes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Distiller {
    left_out: u32,
}

impl Distiller {
    /// The distiller with every one of its ideas.
    pub const FULL: Self = Self { left_out: 0 };

    /// The same distiller with one idea left out.
    #[must_use]
    pub fn without(self, idea: Idea) -> Self {
        Self { left_out: self.left_out | 1 << idea as u32 }
    }

    fn uses(&self, idea: Idea) -> bool {
        self.left_out >> idea as u32 & 1 == 0
    }
}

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
        let catalogue = Catalogue::new(problem, &spaces, &distiller)?;
        let mut search = Search::new(&distiller, problem, &catalogue, runner);
        match search.run() {
            Ok(()) | Err(Error::Stopped) => search.programs(),
            Err(error) => Err(error),
        }
    }
}
