//! The language as its users meet it: files, errors, meaning and exports.

mod agreement;
mod compare;
mod errors;
mod export_cases;
mod files;
mod meaning;
mod paper;
mod python;
mod rust;
mod samples;
mod simplify;
mod support;
mod trace;
