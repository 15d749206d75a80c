use std::ops::Deref;

use super::Discrete;

/// The actions of an environment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ActionSpace {
    actions: Discrete,
    basic: usize,
}

impl ActionSpace {
    /// `count` unnamed actions.
    pub fn new(count: usize) -> Self {
        Self { actions: Discrete::new(count), basic: count }
    }

    /// One action for each name.
    pub fn named(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let actions = Discrete::named(names);
        Self { basic: actions.count(), actions }
    }

    /// Declares that agents are commonly trained on the first `count` actions alone.
    pub fn with_basic(self, count: usize) -> Self {
        Self { basic: count.min(self.actions.count()), ..self }
    }

    /// How many leading actions an agent may be limited to: MiniGrid's three moves, otherwise all of them.
    pub fn basic(&self) -> usize {
        self.basic
    }
}

impl Deref for ActionSpace {
    type Target = Discrete;

    fn deref(&self) -> &Discrete {
        &self.actions
    }
}
