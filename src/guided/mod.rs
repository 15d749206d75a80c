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
pub use t5::{T5Method, T5Variant};

use crate::Error;

fn no_model(method: &str) -> Error {
    Error::Setting(format!("`{method}` has no model yet: train it, or load one"))
}

fn other_language(difference: impl std::fmt::Display) -> Error {
    Error::Setting(format!(
        "the model was trained for another view, or other objects or actions ({difference}): \
         train one for this environment with `retort learn`"
    ))
}
