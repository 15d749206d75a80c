//! Environments for Retort: the [`Env`] trait, its spaces, and the built-in environments.

mod classic;
mod conformance;
mod env;
mod error;
mod geometry;
mod graph;
mod instances;
mod keywords;
mod level;
// For the crates that read files.
#[doc(hidden)]
pub mod input;
mod minigrid;
mod mixture;
mod observation;
mod random;
mod registry;
mod space;
mod spec;
mod vector;

pub use conformance::check_env;
pub use env::{Env, Step};
pub use error::EnvError;
pub use graph::{Ending, LevelGraph};
pub use image::RgbImage;
pub use instances::{Autoreset, Buffers};
pub use level::{Cell, Colour, Kind, Level, Settings};
pub use minigrid::MiniGrid;
// For proofs.
#[doc(hidden)]
pub use minigrid::Start;
pub use observation::{Observation, ObservationMut, Observations};
pub use registry::{Registered, make, registered};
pub use space::{
    ActionSpace, BoxSpace, Channel, DType, Discrete, Element, Field, Motion, ObservationSpace, Space, Spaces,
    ViewSpace,
};
pub use spec::EnvSpec;
pub use vector::VectorEnv;
