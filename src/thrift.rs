//! Being sparing with a slow environment, and counting what was spent.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

use retort_envs::{EnvSpec, Observations, Spaces};
use retort_oracles::{Actor, Choices, Oracle, OracleError, ScoreKind, Turn, Wiring};
use serde::Serialize;

/// The step budget at which every stage of a distillation has its usual size.
const AMPLE_STEPS: f64 = 8e6;

/// What a stage's usual number of steps or episodes shrinks to under the environment's step budget.
pub(crate) fn afford(env: &EnvSpec, usual: usize) -> usize {
    let share = env.step_budget().map_or(1.0, |budget| (budget as f64 / AMPLE_STEPS).min(1.0));
    (usual as f64 * share).ceil() as usize
}

/// What a distillation cost, its check included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Spent {
    /// Steps of the environment. Those played on level graphs are free, and are left out.
    pub env_steps: u64,
    /// Observations shown to the oracle.
    pub oracle_steps: u64,
}

impl fmt::Display for Spent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Spent {} steps of the environment and {} of the oracle", self.env_steps, self.oracle_steps)
    }
}

/// An oracle that counts its turns.
pub(crate) struct Metered<'a> {
    pub inner: &'a dyn Oracle,
    pub turns: &'a AtomicU64,
}

/// It adds to the total only when dropped, so that threads do not contend.
struct MeteredActor<'a> {
    inner: Box<dyn Actor + 'a>,
    turns: u64,
    total: &'a AtomicU64,
}

impl Oracle for Metered<'_> {
    fn name(&self) -> String {
        self.inner.name()
    }

    fn actor(&self, spaces: &Spaces, slots: usize) -> Result<Box<dyn Actor + '_>, OracleError> {
        Ok(Box::new(MeteredActor { inner: self.inner.actor(spaces, slots)?, turns: 0, total: self.turns }))
    }

    fn batch_size(&self) -> usize {
        self.inner.batch_size()
    }

    fn score_kind(&self) -> Option<ScoreKind> {
        self.inner.score_kind()
    }

    fn wiring(&self) -> Option<Wiring> {
        self.inner.wiring()
    }

    fn placement(&self) -> Option<String> {
        self.inner.placement()
    }
}

impl Drop for MeteredActor<'_> {
    fn drop(&mut self) {
        self.total.fetch_add(self.turns, Ordering::Relaxed);
    }
}

impl Actor for MeteredActor<'_> {
    fn act(&mut self, turns: &[Turn], seen: &Observations, choices: &mut Choices) -> Result<(), OracleError> {
        self.turns += turns.len() as u64;
        self.inner.act(turns, seen, choices)
    }
}
