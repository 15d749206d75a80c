//! What each kind of work costs, in rough nanoseconds on one core. Counting it keeps results reproducible.

use retort_envs::EnvSpec;

use super::catalogue::Rules;
use super::sums::Sum;

/// The work at an effort of 1.
pub(super) const BUDGET: f64 = 90e9;

pub(super) const EDIT: u64 = 2_000;
pub(super) const COMPILE: u64 = 5_000;
pub(super) const LEVEL_BYTE: u64 = 9;
pub(super) const COMPILED_EPISODE: u64 = 200;
pub(super) const COMPILED_STEP: u64 = 11;
const LIVE_STEP: u64 = 160;
const ORACLE_STEP: u64 = 2_000;
/// The share of a slow environment's step budget that the search may spend.
const SEARCH_SHARE: f64 = 0.65;

/// Playing this many steps in the environment itself.
pub(super) fn of_live_steps(env: &EnvSpec, steps: usize) -> u64 {
    let slow = env.step_budget().map_or(0, |budget| (BUDGET / (SEARCH_SHARE * budget as f64)) as u64);
    steps as u64 * slow.max(LIVE_STEP)
}

/// The same, with the oracle driving or shadowing.
pub(super) fn of_oracle_steps(env: &EnvSpec, steps: usize) -> u64 {
    of_live_steps(env, steps).max(steps as u64 * ORACLE_STEP)
}

/// Running rules on a whole sample.
pub(super) fn on_sample(rules: &Rules) -> u64 {
    500 + 300 * rules.atoms().len() as u64
}

/// Finding the steps of a sample on which a new sum holds.
pub(super) fn of_sum(sum: Sum) -> u64 {
    4_000 + 3_000 * sum.terms().len() as u64
}

/// Following rules with this many modes through a sample.
pub(super) fn of_course(rules: &Rules, modes: usize) -> u64 {
    (modes * (modes + 1)) as u64 * (on_sample(rules) + 2_500)
}

/// Weighing this many atoms for a hole.
pub(super) fn of_fill(atoms: usize) -> u64 {
    40 * atoms as u64
}

/// Fitting a plane to so many features.
pub(super) fn of_plane(features: usize) -> u64 {
    (20_000 + 2_000 * features + 100 * features * features) as u64
}
