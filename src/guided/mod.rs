//! The paper's methods in which a network guides the way to a program: CodeT5, LibT5 and DreamCoder.

mod draft;
mod dreamcoder;
mod files;
mod phrasebook;
mod questionnaire;
mod recipe;
#[cfg(feature = "train")]
mod recognition;
#[cfg(feature = "train")]
mod rehearsal;
#[cfg(feature = "train")]
mod relabel;
mod t5;
#[cfg(feature = "train")]
mod training;

pub use dreamcoder::DreamCoder;
pub use recipe::Recipe;
use retort_policies::{Expr, Program};
pub use t5::{T5Method, T5Variant};

use crate::{Dsl, Error, Problem, Steps};

/// All the steps of a problem's examples, as one task.
fn steps_of(problem: &Problem<'_>, dsl: &Dsl) -> Steps {
    let mut steps = Steps::new(dsl.side(), 0);
    problem.examples.iter().for_each(|episode| dsl.steps(episode).iter().for_each(|step| steps.push(step)));
    steps
}

/// The programs with these bodies that fit the problem's budget.
fn within_budget(bodies: &[Expr], problem: &Problem<'_>) -> Vec<Program> {
    let programs = bodies.iter().filter_map(|body| body.to_program(problem.vocabulary).ok());
    programs.filter(|program| program.size() <= problem.budget.max_tests).collect()
}

fn no_model(method: &str) -> Error {
    Error::Setting(format!("`{method}` has no model yet: train it, or load one"))
}

fn other_language(difference: impl std::fmt::Display) -> Error {
    Error::Setting(format!(
        "the model was trained for another view, or other objects or actions ({difference}): \
         train one for this environment with `retort learn`"
    ))
}
