//! The library and the command, as their users call them.

mod check;
mod command;
mod distill;
mod hard;
mod rollout;
mod support;
