//! Running a program on an environment's observations.

mod binding;
mod gauge;
mod interpreter;
mod oracle;
mod probe;
mod trail;

pub(crate) use binding::Binding;
pub use gauge::Gauge;
pub use interpreter::{Interpreter, Memory};
pub(crate) use probe::{Look, Probe};
pub(crate) use trail::{Moves, Pose, Trail};

use crate::Atom;

/// The actions last taken, a byte each with the newest lowest, and the mode in the top byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Recent(pub u64);

impl Recent {
    pub const MODE_BYTE: usize = 7;
    const ACTIONS: u64 = u64::MAX >> 8;
    /// Mode 0, and in place of each action a byte that is none.
    pub const START: Self = Self(Self::ACTIONS);

    #[inline]
    pub fn byte(self, index: usize) -> u8 {
        (self.0 >> (8 * index)) as u8
    }

    #[inline]
    pub fn after_action(self, action: u8) -> Self {
        Self(self.0 & !Self::ACTIONS | (self.0 << 8 | u64::from(action)) & Self::ACTIONS)
    }

    #[inline]
    pub fn in_mode(self, mode: Option<u8>) -> Self {
        mode.map_or(self, |mode| Self(self.0 & Self::ACTIONS | u64::from(mode) << 56))
    }
}

/// Answers an atom about the step clock. Any other atom is false here.
pub(crate) fn clock_holds(atom: &Atom, steps: u32) -> bool {
    match *atom {
        Atom::StepAbove(count) => steps > count,
        Atom::StepMod { period, phase } => steps % period == phase,
        _ => false,
    }
}
