//! Agents for Retort: the [`Oracle`] trait, and oracles made from closures and ONNX models.
//!
//! ONNX models need the `onnx` feature, which brings in a runtime.

mod closure;
mod error;
// For the crates that export models.
#[doc(hidden)]
pub mod graph_writer;
#[cfg(feature = "onnx")]
mod onnx;
mod oracle;
mod random;
mod scores;
mod slots;
mod words;

pub use closure::{Reply, from_factory, from_fn, from_scores};
pub use error::OracleError;
#[cfg(feature = "onnx")]
pub use onnx::{Device, OnnxOracle, Runtime};
// For the crates that run graphs of their own.
#[cfg(feature = "onnx")]
#[doc(hidden)]
pub use onnx::{Engine, Feed, Held};
pub use oracle::{Actor, Choices, Cue, Oracle, ScoreKind, Turn, Wiring};
pub use random::Random;
// For programs, which are oracles too.
#[doc(hidden)]
pub use {
    slots::check_turns,
    words::{find_name, words_of},
};
