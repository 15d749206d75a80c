/// A part of the [`Distiller`](super::Distiller) that can be left out, to measure what it brings.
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
