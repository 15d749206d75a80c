use super::cell::{Cell, Kind};
use super::grid::{Point, is_near};
use super::world::{Action, World};
use crate::Ending;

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

    fn of(is_success: bool) -> Self {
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

    /// Judges the world after `action`, before which the agent was carrying `held`.
    pub fn judge(self, world: &World, action: Action, held: Cell) -> Option<Outcome> {
        let World { grid, agent, carrying, .. } = world;
        let is_open = |door: Point| grid.get(door).kind() == Kind::OpenDoor;
        let is_at = |point: Point| *agent == grid.place(point);
        let is_carrying = *carrying != Cell::EMPTY;
        match (self, action) {
            (_, Action::Forward) if grid.at(*agent).kind() == Kind::Goal => Some(Outcome::Success),
            (_, Action::Forward) if grid.at(*agent) == Cell::LAVA => Some(Outcome::Failure),
            (Self::PickUp(object), Action::Pickup) if *carrying == object => Some(Outcome::Success),
            (Self::Fetch(object), _) if is_carrying => Some(Outcome::of(*carrying == object)),
            (Self::Open(door), Action::Toggle) if is_open(door) => Some(Outcome::Success),
            (Self::OpenInOrder(first, second), _) if is_open(second) => Some(Outcome::of(is_open(first))),
            (Self::GoTo(_), Action::Toggle) => Some(Outcome::Failure),
            (Self::GoTo(object), Action::Done) => {
                Some(Outcome::of((0..4).any(|side| grid.at(grid.neighbour(*agent, side)) == object)))
            }
            (Self::PutNear { object, .. }, Action::Pickup) if is_carrying && *carrying != object => {
                Some(Outcome::Failure)
            }
            (Self::PutNear { near, .. }, Action::Drop) if held != Cell::EMPTY => {
                Some(Outcome::of(!is_carrying && is_near(grid.point(world.ahead()), near)))
            }
            (Self::Choose { right, wrong }, _) if is_at(right) || is_at(wrong) => {
                Some(Outcome::of(is_at(right)))
            }
            _ => None,
        }
    }
}
