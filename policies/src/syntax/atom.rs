use super::{Region, limits};

/// The smallest question that a program can ask. Its indices refer to the program's vocabulary.
#[derive(Clone, Debug, PartialEq)]
pub enum Atom {
    /// A test of the current observation.
    Now(Test),
    /// A test of the observation one step earlier. On the first step, that is the current one.
    Previously(Test),
    /// Whether a test has held at any step so far, this one included: a mode that the test sets for good.
    Ever(Test),
    /// Whether this action was taken so many steps ago. False before that many steps have passed.
    Acted {
        /// 1 for the last action.
        ago: u8,
        /// The action.
        action: u8,
    },
    /// Whether the program is in this mode. Episodes start in mode 0.
    Mode(u8),
    /// Whether more than this many steps have been taken.
    StepAbove(u32),
    /// Whether the steps taken leave this remainder.
    StepMod {
        /// The divisor.
        period: u32,
        /// The remainder.
        phase: u32,
    },
    /// Whether the agent has stood on a cell of the region, by dead reckoning.
    Visited(Region),
}

/// A question about one observation.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// Whether a cell of the region holds the thing.
    Sees(Thing, Region),
    /// Whether two cells hold the same kind of object.
    SameKind(Region, Region),
    /// Whether a categorical feature has this value.
    Is {
        /// The feature.
        feature: usize,
        /// The index of its label.
        value: usize,
    },
    /// Whether a sum of numeric features passes a threshold. It is added up in `f64`, left to right.
    Above {
        /// The terms of the sum.
        terms: Vec<Weighted>,
        /// The threshold.
        threshold: f64,
        /// Whether the threshold itself counts.
        inclusive: bool,
    },
}

/// One term of a linear form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weighted {
    /// The coefficient.
    pub weight: f64,
    /// The feature that it multiplies.
    pub feature: usize,
}

/// What a cell may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Thing {
    /// For each channel of the view, the word that the cell must have, if any: `red key`.
    Described([Option<u8>; limits::CHANNELS]),
    /// An object that the mission names, counted from 0.
    Target(u8),
}

impl Thing {
    /// How rule text names each target.
    pub(crate) const TARGETS: [&str; 3] = ["target", "second target", "third target"];

    /// Any object of one kind.
    pub fn kind(word: u8) -> Self {
        Self::Described([Some(word), None, None, None])
    }
}

impl Atom {
    /// How many tests it counts for: one for each cell compared with another, and for each term of a sum.
    ///
    /// [`Ever`](Self::Ever) adds two, as setting a mode and reading it would.
    pub fn size(&self) -> usize {
        let asked = match self.test() {
            Some(Test::SameKind(..)) => 2,
            Some(Test::Above { terms, .. }) => terms.len(),
            _ => 1,
        };
        asked + if matches!(self, Self::Ever(_)) { 2 } else { 0 }
    }

    /// The parts of the view that it asks about.
    pub fn regions(&self) -> Vec<Region> {
        match (self, self.test()) {
            (Self::Visited(region), _) | (_, Some(Test::Sees(_, region))) => vec![*region],
            (_, Some(Test::SameKind(first, second))) => vec![*first, *second],
            _ => Vec::new(),
        }
    }

    /// What it asks of an observation, current or past.
    pub fn test(&self) -> Option<&Test> {
        match self {
            Self::Now(test) | Self::Previously(test) | Self::Ever(test) => Some(test),
            _ => None,
        }
    }
}
