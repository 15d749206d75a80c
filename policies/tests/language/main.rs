//! The language as its users meet it: files, errors, meaning and exports.

mod agreement;
mod errors;
mod files;
mod meaning;
mod paper;
mod python;
mod simplify;
mod support;
