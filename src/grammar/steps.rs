//! Steps as the paper's language sees them.

use foldhash::HashMap;

/// What the paper's language sees of one step, and the action then taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step<'a> {
    /// The kind in each cell. `(get map x y)` is at `side * x + y`.
    pub cells: &'a [u8],
    /// The way that the agent faces, from 0 to 3.
    pub direction: u8,
    /// The action.
    pub action: u8,
}

/// Steps in order.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Steps {
    /// For each step its cells, its direction and its action.
    pub(super) bytes: Vec<u8>,
    cells: usize,
}

impl Steps {
    pub(crate) fn new(side: usize, capacity: usize) -> Self {
        Self { bytes: Vec::with_capacity(capacity * (side * side + 2)), cells: side * side }
    }

    pub(crate) fn push(&mut self, step: Step<'_>) {
        self.bytes.extend(step.cells.iter().chain(&[step.direction, step.action]));
    }

    /// Each view once, with the last action taken on it, and whether no other was.
    pub(crate) fn distinct(&self) -> (Self, bool) {
        let (mut bytes, mut places, mut is_consistent) = (Vec::new(), HashMap::default(), true);
        for (&action, view) in self.bytes.chunks_exact(self.cells + 2).filter_map(<[u8]>::split_last) {
            let place = *places.entry(view).or_insert_with(|| {
                bytes.extend(view.iter().chain([&action]));
                bytes.len() - 1
            });
            is_consistent &= std::mem::replace(&mut bytes[place], action) == action;
        }
        (Self { bytes, cells: self.cells }, is_consistent)
    }

    /// Each step once, which is all that matters to a program. `None` if there are none, or no program could fit them.
    pub(crate) fn consistent(&self) -> Option<Self> {
        let (distinct, is_consistent) = self.distinct();
        (is_consistent && !self.is_empty()).then_some(distinct)
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.bytes.len() / (self.cells + 2)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Each step.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Step<'_>> + Clone {
        let step = |bytes| {
            let (cells, rest) = <[u8]>::split_at(bytes, self.cells);
            Step { cells, direction: rest[0], action: rest[1] }
        };
        self.bytes.chunks_exact(self.cells + 2).map(step)
    }
}
