//! Agents for Retort: the [`Oracle`] trait, and oracles made from closures and ONNX models.

mod error;
mod oracle;

pub use error::OracleError;
pub use oracle::{Actor, Choices, Cue, Oracle, ScoreKind, Turn, Wiring};
