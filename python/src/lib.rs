//! `retort_rl._native`: the library's objects and jobs, as the Python half of the package uses them.
//!
//! `retort_rl/_native.pyi` has their signatures.

mod arrays;
mod dataset;
mod env;
mod error;
mod explain;
mod figures;
mod job;
mod jobs;
mod oracle;
mod program;
mod proofs;
mod spaces;
mod stepper;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        dataset::Dataset,
        env::{Env, env_ids},
        error::RetortError,
        explain::explain,
        job::Job,
        jobs::{check, distill, imitate, merge_checks, record},
        oracle::{Oracle, runtime},
        program::{Memories, Predictor, Program},
        proofs::{compare, verify},
        spaces::Spaces,
        stepper::{Stepper, VectorStepper},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `retort` command, and returns its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, args: Vec<OsString>) -> u8 {
        py.detach(|| retort_rl::cli::run(args))
    }
}
