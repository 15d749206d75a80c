//! What each kind of work costs, in rough nanoseconds on one core. Counting it keeps results reproducible.

use super::catalogue::{Question, Rules};

/// The work at an effort of 1.
pub(super) const BUDGET: f64 = 90e9;

pub(super) const EDIT: u64 = 2_000;
pub(super) const COMPILE: u64 = 5_000;
pub(super) const LEVEL_BYTE: u64 = 9;
pub(super) const COMPILED_EPISODE: u64 = 200;
pub(super) const COMPILED_STEP: u64 = 11;
pub(super) const LIVE_STEP: u64 = 160;
pub(super) const ORACLE_STEP: u64 = 2_000;

/// Running rules on a whole sample.
pub(super) fn on_sample(rules: &Rules) -> u64 {
    let of_question = |question: &Question| match question {
        Question::Sum(sum) => 6_000 + 3_000 * sum.terms().len() as u64,
        _ => 300,
    };
    500 + rules.atoms().into_iter().map(of_question).sum::<u64>()
}

/// Following rules with this many modes through a sample.
pub(super) fn of_course(rules: &Rules, modes: usize) -> u64 {
    (modes * (modes + 1)) as u64 * (on_sample(rules) + 2_500)
}

/// Weighing this many atoms for a hole.
pub(super) fn of_fill(atoms: usize) -> u64 {
    40 * atoms as u64
}
