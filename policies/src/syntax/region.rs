use retort_envs::ViewSpace;

/// A rectangle of cells, measured from the agent. All four bounds are inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// Its nearest row, in cells ahead.
    pub near: i8,
    /// Its farthest row.
    pub far: i8,
    /// Its leftmost column, in cells to the right: negative on the agent's left.
    pub left: i8,
    /// Its rightmost column.
    pub right: i8,
}

impl Region {
    /// The agent's own cell, which shows what it carries.
    pub const HERE: Self = Self::cell(0, 0);
    /// The cell that the agent faces.
    pub const AHEAD: Self = Self::cell(1, 0);

    /// One cell.
    pub const fn cell(ahead: i8, right: i8) -> Self {
        Self { near: ahead, far: ahead, left: right, right }
    }

    /// The whole of a view with this side.
    pub fn view(size: usize) -> Self {
        let half = (size / 2) as i8;
        Self { near: 0, far: 2 * half, left: -half, right: half }
    }

    /// The parts of a view that have a name of their own.
    pub(crate) fn named(size: usize) -> [(&'static str, Self); 3] {
        let view = Self::view(size);
        [
            ("ahead", Self { near: 1, ..view }),
            ("left", Self { right: -1, ..view }),
            ("right", Self { left: 1, ..view }),
        ]
    }

    /// Its cells, each as distances ahead and to the right.
    pub fn cells(self) -> impl Iterator<Item = (i8, i8)> {
        (self.near..=self.far)
            .flat_map(move |ahead| (self.left..=self.right).map(move |right| (ahead, right)))
    }

    /// Where each of its cells begins among the bytes of a view that it fits.
    #[doc(hidden)]
    pub fn offsets(self, view: &ViewSpace) -> impl Iterator<Item = usize> {
        self.cells().map(|(ahead, right)| {
            let (x, y) = ((view.size / 2).wrapping_add_signed(right.into()), view.size - 1 - ahead as usize);
            (x * view.size + y) * view.channels.len()
        })
    }

    /// Whether it is one cell.
    pub fn is_cell(self) -> bool {
        self.near == self.far && self.left == self.right
    }

    /// Whether it has cells, and a view with this side holds them all.
    pub fn fits(self, size: usize) -> bool {
        let view = Self::view(size);
        [view.near, self.near, self.far, view.far].is_sorted()
            && [view.left, self.left, self.right, view.right].is_sorted()
    }
}
