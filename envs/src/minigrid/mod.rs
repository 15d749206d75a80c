//! One engine for every grid world: Farama's MiniGrid, the paper's mazes and level files.
//!
//! A [`Blueprint`] describes an id. At each reset its generator draws a [`World`](world::World) through a
//! [`Builder`](builder::Builder); [`MiniGrid`] then steps that world and shows it through a
//! [`Camera`](camera::Camera).

mod blueprint;
mod builder;
mod camera;
mod cell;
mod env;
mod explore;
pub(crate) mod families;
mod grid;
mod level;
mod level_file;
mod render;
mod settings;
mod starts;
mod task;
mod world;

pub(crate) use blueprint::Blueprint;
pub use cell::{Cell, Colour, Kind};
pub use env::MiniGrid;
pub(crate) use grid::{Point, Rect};
pub use level::Level;
pub use settings::Settings;
pub use starts::Start;
