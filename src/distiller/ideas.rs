//! The distiller's settings: which of its ideas it uses.

/// The synthesizer behind [`Distill`](crate::Distill).
///
/// It works from examples alone. With an environment it also runs its candidates, and with an oracle as
/// well it has their runs labelled. It gives the best program first, and then others of different sizes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Distiller {
    left_out: u32,
}

impl Distiller {
    /// The distiller with every one of its ideas.
    pub const FULL: Self = Self { left_out: 0 };

    /// The same distiller with one idea left out.
    #[must_use]
    pub fn without(self, idea: Idea) -> Self {
        Self { left_out: self.left_out | 1 << idea as u32 }
    }

    pub(super) fn uses(&self, idea: Idea) -> bool {
        self.left_out >> idea as u32 & 1 == 0
    }
}

/// A part of the [`Distiller`] that can be left out, to measure what it brings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Idea {
    /// Tests of rectangles, and not only of single cells.
    Regions,
    /// Visited cells, the step clock and `ever`.
    LongMemory,
    /// Recent actions and the previous view.
    ShortMemory,
    /// Modes that rules set, proposed where the oracle treats like steps differently.
    Modes,
    /// Starting chains from fitted trees, and not from nothing.
    FittedStarts,
    /// Choosing new atoms by the labels, and not at random.
    GuidedEdits,
    /// Guiding half of the edits by the last steps of failed episodes.
    AimedEdits,
    /// Giving up a trial once it falls behind the current program's.
    Racing,
    /// Trying candidates on many more levels, new in each round, while they fall short of the oracle.
    FreshLevels,
    /// Having the oracle label the program's own runs.
    Relabelling,
}
