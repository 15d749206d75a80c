//! Gymnasium's spaces, with the names that let a program speak of them.

mod action;
mod boxed;
mod discrete;
mod dtype;
mod observation;
mod values;
mod view;

pub use action::ActionSpace;
pub use boxed::BoxSpace;
pub use discrete::Discrete;
pub use dtype::{DType, Element};
pub use observation::{Field, ObservationSpace};
pub use values::Space;
pub use view::{Channel, Motion, ViewSpace};

/// What an environment shows and what it accepts.
#[derive(Clone, Debug, PartialEq)]
pub struct Spaces {
    /// What it shows.
    pub observation: ObservationSpace,
    /// What it accepts.
    pub action: ActionSpace,
}
