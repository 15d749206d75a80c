//! Training, as its users call it.

mod export;
mod learning;
mod refusals;
mod repeating;
mod samples;
mod support;
