//! Proving what can be proved of programs.

use std::path::PathBuf;

use pyo3::prelude::*;
use retort_rl::{Equivalence, Verify};

use crate::env::Env;
use crate::error::Result;
use crate::figures::{Figures, figures};
use crate::job::Job;
use crate::program::Program;

#[derive(FromPyObject)]
pub struct Proof {
    effort: Option<f64>,
    anywhere: bool,
    count_all: bool,
    /// Where a counterexample's level goes.
    out: Option<PathBuf>,
}

#[pyfunction]
pub fn verify(py: Python<'_>, job: &Job, program: &Program, env: &Env, proof: Proof) -> Result<Figures> {
    let out = proof.out.as_deref().map(Verify::level_file).transpose()?;
    job.run(py, |runner| {
        let verify = Verify::new(&env.0).anywhere(proof.anywhere).count_all(proof.count_all);
        let verification =
            verify.effort(proof.effort.unwrap_or(Verify::EFFORT)).run(program.get(), runner)?;
        let level = verification.counterexample.as_ref().and_then(|found| found.level.as_ref());
        out.zip(level).map(|(out, level)| out.write(level.to_string().as_bytes())).transpose()?;
        Ok(figures(&verification))
    })
}

#[pyfunction]
pub fn compare(py: Python<'_>, job: &Job, first: &Program, second: &Program) -> Result<Figures> {
    job.run(py, |runner| Ok(figures(&Equivalence::of(first.get(), second.get(), runner)?)))
}
