/// One atom that an [`Interpreter`](crate::Interpreter) asked while deciding, and what it found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Answer {
    /// Its index among [`Decision::atoms`](crate::Decision::atoms).
    pub atom: usize,
    /// Whether it held.
    pub holds: bool,
    /// What was looked at.
    pub basis: Basis,
}

/// What an answer rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Basis {
    /// This step's observation. That includes `previously` on the first step, and `ever` until it has held.
    Current,
    /// The observation before.
    Previous,
    /// No observation.
    Memory,
}
