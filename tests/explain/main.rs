//! Explanations, as the library and the command give them.

mod browser;
mod command;
mod overview;
mod pictures;
mod support;
mod walkthrough;
