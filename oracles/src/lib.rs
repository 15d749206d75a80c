//! Agents for Retort: the [`Oracle`] trait, and oracles made from closures and ONNX models.
//!
//! ONNX models need the `onnx` feature, which brings in a runtime.

mod closure;
mod error;
#[cfg(feature = "onnx")]
mod onnx;
mod oracle;
mod random;
mod scores;
mod slots;

pub use closure::{Reply, from_factory, from_fn, from_scores};
pub use error::OracleError;
// For `retort-train`, which writes models.
#[cfg(feature = "onnx")]
#[doc(hidden)]
pub use onnx::GraphEditor;
#[cfg(feature = "onnx")]
pub use onnx::{OnnxOracle, Runtime};
pub use oracle::{Actor, Choices, Cue, Oracle, ScoreKind, Turn, Wiring};
pub use random::Random;
