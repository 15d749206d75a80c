//! One engine for every grid world: Farama's MiniGrid, the paper's mazes and level files.
//!
//! A [`Blueprint`] describes an id. At each reset its generator draws a [`World`](world::World) through a
//! [`Builder`](builder::Builder); [`MiniGrid`] then steps that world and shows it through a
//! [`Camera`](camera::Camera).

// The families that use the rest of the engine's parts are not registered yet.
#![allow(dead_code)]

mod blueprint;
mod builder;
mod camera;
mod cell;
mod env;
mod explore;
pub(crate) mod families;
mod grid;
mod random;
mod task;
mod world;

pub(crate) use blueprint::Blueprint;
pub use env::MiniGrid;
