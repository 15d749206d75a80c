//! T5 and the recognition network, as their users call them.

mod devices;
mod exactly;
mod learning;
#[cfg(feature = "pretrained")]
mod pretrained;
mod recognizer;
mod support;
