//! One engine for every grid world: Farama's MiniGrid, the paper's mazes and level files.
//!
//! A [`Blueprint`] describes an id. At each reset its generator draws a [`World`](world::World) through a
//! [`Builder`](builder::Builder); [`MiniGrid`] then steps that world and shows it through a
//! [`Camera`](camera::Camera).

mod action;
mod blueprint;
mod builder;
mod camera;
mod env;
mod explore;
pub(crate) mod families;
mod grid;
mod levels;
mod starts;
mod task;
mod world;

pub(crate) use blueprint::Blueprint;
pub use env::MiniGrid;
pub use starts::Start;
