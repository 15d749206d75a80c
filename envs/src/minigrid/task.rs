use super::action::Action;
use crate::Ending;
use crate::geometry::Point;
use crate::level::Cell;

/// How an episode terminates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Success,
    Failure,
    /// Walking into something, where obstacles move.
    Collision,
}

impl Outcome {
    pub const fn ending(self) -> Ending {
        match self {
            Self::Success => Ending { reward: 1.0, decay: 0.9, success: true },
            Self::Failure => Ending { reward: 0.0, decay: 0.0, success: false },
            Self::Collision => Ending { reward: -1.0, decay: 0.0, success: false },
        }
    }

    pub fn of(is_success: bool) -> Self {
        if is_success { Self::Success } else { Self::Failure }
    }
}

/// What ends an episode, besides a goal or lava underfoot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Task {
    /// Nothing else.
    Reach,
    /// Picking up this object succeeds.
    PickUp(Cell),
    /// Picking up this object succeeds, and any other fails.
    Fetch(Cell),
    /// Opening this door succeeds.
    Open(Point),
    /// Opening the second door succeeds if the first is open, and otherwise fails.
    OpenInOrder(Point, Point),
    /// `done` succeeds beside this object and fails elsewhere. `toggle` fails.
    GoTo(Cell),
    /// Dropping the object succeeds within one cell of `near`. Any other drop or pickup fails.
    PutNear { object: Cell, near: Point },
    /// Reaching `right` succeeds and reaching `wrong` fails. Nothing can be picked up.
    Choose { right: Point, wrong: Point },
}

impl Task {
    /// The set of actions that it must see even when the cell ahead does not react to them.
    pub fn watched(self) -> u8 {
        match self {
            Self::GoTo(_) => Action::Toggle.bit() | Action::Done.bit(),
            Self::Choose { .. } => Action::Forward.bit(),
            _ => 0,
        }
    }

    pub fn interpret(self, action: Action) -> Action {
        match (self, action) {
            (Self::Choose { .. }, Action::Pickup) => Action::Toggle,
            _ => action,
        }
    }
}
