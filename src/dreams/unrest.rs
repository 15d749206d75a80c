use crate::seeds::{Generator, fingerprint};
use crate::{Dsl, Step};
use foldhash::HashSet;
use rand::RngExt;
use rand::seq::IndexedRandom;

/// What overrules a restless dream's program.
pub(super) struct Unrest {
    /// The actions to draw from, in which `forward` stands as many times as there are actions.
    actions: Vec<u8>,
    /// The chance that it overrules on a new view.
    chance: f64,
    views: HashSet<u64>,
}

impl Unrest {
    pub fn new(dsl: &Dsl, rng: &mut Generator) -> Self {
        let is_forward = |action: &u8| dsl.vocabulary().actions()[usize::from(*action)] == "forward";
        let forward = dsl
            .actions()
            .iter()
            .copied()
            .filter(is_forward)
            .cycle()
            .take(dsl.actions().len().saturating_sub(1));
        let actions = dsl.actions().iter().copied().chain(forward).collect();
        Self { actions, chance: rng.random(), views: HashSet::default() }
    }

    pub fn action(&mut self, step: Step<'_>, rng: &mut Generator) -> Option<u8> {
        let is_new = self.views.insert(fingerprint((step.cells, step.direction)));
        self.actions.choose(rng).copied().filter(|_| !is_new || rng.random_bool(self.chance))
    }
}
