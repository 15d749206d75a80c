//! A [`Problem`] as one task, so that the paper's methods can be synthesizers.

use retort_policies::{Expr, Program};

use crate::{Dsl, Error, Problem, Steps};

impl Problem<'_> {
    /// The paper's language for its spaces and its examples.
    pub(crate) fn dsl(&self) -> Result<Dsl, Error> {
        Dsl::with_vocabulary(&self.spaces()?, self.vocabulary.clone(), self.examples)
    }

    /// All the steps of its examples.
    pub(crate) fn steps(&self, dsl: &Dsl) -> Steps {
        let mut steps = Steps::new(dsl.side(), 0);
        self.examples.iter().for_each(|episode| dsl.steps(episode).iter().for_each(|step| steps.push(step)));
        steps
    }

    /// The programs with these bodies that fit its budget.
    pub(crate) fn within_budget(&self, bodies: &[Expr]) -> Vec<Program> {
        let programs = bodies.iter().filter_map(|body| body.to_program(self.vocabulary).ok());
        programs.filter(|program| program.size() <= self.budget.max_tests).collect()
    }
}
