use retort_policies::Program;

use crate::Error;

/// Named functions, learned from programs, in which other programs read more briefly.
pub trait Library: Sync {
    /// Adds functions for what these programs have in common.
    fn learn(&mut self, programs: &[Program]) -> Result<(), Error>;

    /// The program in terms of the library's functions. It takes the same actions and has the same size.
    fn rewrite(&self, program: &Program) -> Result<Program, Error>;
}
