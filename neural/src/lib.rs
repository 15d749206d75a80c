//! Networks that guide Retort's synthesizers, once they are trained. They run through ONNX, and know tokens
//! and numbers but no programs.
//!
//! - A [`T5Model`] is a folder of ONNX graphs. Its [`Sampler`] draws sequences that obey a [`Constraint`].
//! - A [`Recognizer`] gives DreamCoder's weights for a task's productions.
//!
//! The crate `retort-train` makes both.

mod constraint;
mod decoding;
mod error;
mod model;
mod odds;
mod recognizer;
mod sampler;
mod shape;
mod tokenizer;

pub use constraint::{Constraint, UntilEnd};
pub use error::NeuralError;
pub use model::T5Model;
pub use recognizer::Recognizer;
pub use sampler::{Draw, Sample, Sampler};
pub use shape::{FeedForward, MAX_SEQUENCE, Shape};
pub use tokenizer::Tokenizer;

/// A place in a model's vocabulary.
pub type Token = u32;
