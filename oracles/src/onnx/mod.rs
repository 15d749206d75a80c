//! ONNX agents.
//!
//! Loading goes `description` and `graph` -> `binding` (what each tensor means) -> `ladder` (the batch sizes
//! that give the same answers) -> `trace`. Inside, a fault is a `String` until it is known which file
//! it is about.

mod actor;
mod binding;
mod call;
mod description;
mod device;
mod engine;
mod graph;
mod ladder;
mod model;
mod oracle;
mod placement;
mod probe;
mod rung;
mod runtime;
mod session;
mod tensor;
mod trace;
mod tract;

pub use call::Held;
pub use device::Device;
pub use engine::{Engine, Feed};
pub use oracle::OnnxOracle;
pub use runtime::Runtime;
