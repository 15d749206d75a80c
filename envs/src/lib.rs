//! Environments for Retort: the [`Env`] trait, its spaces, and the built-in environments.

mod env;
mod error;
mod graph;
mod minigrid;
mod observation;
mod registry;
mod space;
mod spec;

pub use env::{Env, Step};
pub use error::EnvError;
pub use graph::{Ending, LevelGraph};
pub use observation::{Observation, ObservationMut, Observations};
pub use registry::{Registered, make, registered};
pub use space::{
    ActionSpace, BoxSpace, Channel, DType, Discrete, Element, Field, Motion, ObservationSpace, Space, Spaces,
    ViewSpace,
};
pub use spec::EnvSpec;
