//! What a term is worth while the observation is unknown.

use super::{Constant, Primitive, Term};
use crate::{Condition, Outcome, Position, Region, Weighted};

/// Values live in one list and point at each other by index, so that no chain of them is dropped by recursion.
pub(super) type ValueId = usize;

#[derive(Clone, Debug)]
pub(super) enum Value<'t> {
    Closure(&'t Term, Option<ValueId>),
    /// An argument and the scope around it.
    Scope(ValueId, Option<ValueId>),
    Partial(Primitive, Vec<ValueId>, Position),
    /// One of two values, as the observation decides.
    Choice(Condition, ValueId, ValueId),
    Known(bool),
    Holds(Condition),
    Constant(Constant),
    Map,
    Facing,
    Cell(Region),
    Sum(Vec<Weighted>),
    Act(Outcome),
}
