//! The library and the command, as their users call them.

mod check;
mod command;
mod distill;
mod rollout;
mod support;
