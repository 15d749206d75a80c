//! The calls that reducing a term makes, each with the circumstances under which it counts.

use std::collections::HashMap;

use super::Primitive;
use super::value::ValueId;
use crate::Position;

#[derive(Default)]
pub(super) struct CallLog {
    /// In the order in which they begin.
    pub calls: Vec<Logged>,
    pub guards: Vec<Guard>,
    /// The values that are library functions, with the arguments that they have been given so far.
    pub functions: HashMap<ValueId, (Position, Vec<ValueId>)>,
    /// The stretch and the depth at which the next call is made.
    pub guard: Option<usize>,
    pub depth: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Logged {
    pub callee: Callee,
    pub arguments: Vec<ValueId>,
    pub result: ValueId,
    /// How many library functions it is inside.
    pub depth: usize,
    pub guard: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Callee {
    Primitive(Primitive),
    /// The library function written at this place.
    Function(Position),
}

/// A stretch of calls that counts only if a value is true, or false. Without one, it never does.
#[derive(Clone, Copy, Debug)]
pub(super) struct Guard {
    pub outer: Option<usize>,
    pub needs: Option<(ValueId, bool)>,
}

impl Primitive {
    /// What its first argument must be for the one at `place` to matter, if that depends on it.
    pub(super) fn needs(self, place: usize) -> Option<bool> {
        match (self, place) {
            (Self::If | Self::And, 1) => Some(true),
            (Self::If, 2) | (Self::Or, 1) => Some(false),
            _ => None,
        }
    }
}
