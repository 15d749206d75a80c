use std::hint::select_unpredictable;

use super::action::Action;
use super::grid::Grid;
use super::task::{Outcome, Task};
use crate::geometry::{Point, is_near};
use crate::level::{Cell, Kind};

/// For each kind of cell ahead, the actions that may do more than turn or move an empty-handed agent.
const REACTIONS: [u8; 16] = {
    let mut table = [0; 16];
    let mut at = 0;
    while at < Kind::ALL.len() {
        table[Kind::ALL[at] as usize] = match Kind::ALL[at] {
            Kind::Empty | Kind::Wall | Kind::Floor => 0,
            Kind::Goal | Kind::Lava => Action::Forward.bit(),
            Kind::Key | Kind::Ball => Action::Pickup.bit(),
            Kind::Box | Kind::BoxedKey => Action::Pickup.bit() | Action::Toggle.bit(),
            Kind::OpenDoor | Kind::ClosedDoor | Kind::LockedDoor => Action::Toggle.bit(),
        };
        at += 1;
    }
    table
};

/// The state of an episode, and MiniGrid's rules of motion.
#[derive(Clone, Debug)]
pub(crate) struct World {
    pub grid: Grid,
    /// The agent's place in the grid.
    pub agent: usize,
    /// 0 is east, then south, west and north.
    pub direction: u8,
    /// [`Cell::EMPTY`] if nothing.
    pub carrying: Cell,
    /// The index of the mission's sentence.
    pub mission: usize,
    task: Task,
    /// The actions that the task watches.
    watched: u8,
}

impl World {
    pub fn new(grid: Grid) -> Self {
        let agent = grid.place((0, 0));
        Self { grid, agent, direction: 0, carrying: Cell::EMPTY, mission: 0, task: Task::Reach, watched: 0 }
    }

    pub fn task(&self) -> Task {
        self.task
    }

    pub fn set_task(&mut self, task: Task) {
        self.task = task;
        self.watched = task.watched();
    }

    /// The place in front of the agent.
    #[inline]
    pub fn ahead(&self) -> usize {
        self.grid.neighbour(self.agent, self.direction)
    }

    /// Where an action leaves the agent, as a place and a direction. It does not branch, because an
    /// agent's actions are hard to predict.
    #[inline]
    pub fn pose_after(&self, action: Action) -> (usize, u8) {
        const TURNS: [u8; 7] = [3, 1, 0, 0, 0, 0, 0];
        let moves = (action == Action::Forward) & self.grid.at(self.ahead()).is_passable();
        (select_unpredictable(moves, self.ahead(), self.agent), (self.direction + TURNS[action as usize]) & 3)
    }

    /// The set of actions that might change more than the pose, or end the episode.
    #[inline]
    pub fn eventful_actions(&self) -> u8 {
        let drops = u8::from(self.carrying != Cell::EMPTY) * Action::Drop.bit();
        REACTIONS[usize::from(self.grid.at(self.ahead()).bits() & 15)] | drops | self.watched
    }

    /// Takes an action. Of the grid, only the cell ahead can change.
    #[inline]
    pub fn act(&mut self, action: Action) -> Option<Outcome> {
        let is_eventful = self.eventful_actions() & action.bit() != 0;
        (self.agent, self.direction) = self.pose_after(action);
        if is_eventful { self.interact(action) } else { None }
    }

    #[inline(never)]
    fn interact(&mut self, action: Action) -> Option<Outcome> {
        let action = self.task.interpret(action);
        let (ahead, held) = (self.ahead(), self.carrying);
        let front = self.grid.at(ahead);
        let is_swap = match action {
            Action::Pickup => held == Cell::EMPTY && front.is_portable(),
            Action::Drop => front == Cell::EMPTY,
            _ => false,
        };
        if is_swap {
            self.grid.put(ahead, held);
            self.carrying = front;
        } else if action == Action::Toggle {
            self.grid.put(ahead, toggled(front, held));
        }
        self.judge(action, held)
    }

    /// What the task makes of the world after `action`, before which the agent was carrying `held`.
    fn judge(&self, action: Action, held: Cell) -> Option<Outcome> {
        let Self { grid, agent, carrying, .. } = self;
        let is_open = |door: Point| grid.get(door).kind() == Kind::OpenDoor;
        let is_at = |point: Point| *agent == grid.place(point);
        let is_carrying = *carrying != Cell::EMPTY;
        match (self.task, action) {
            (_, Action::Forward) if grid.at(*agent).kind() == Kind::Goal => Some(Outcome::Success),
            (_, Action::Forward) if grid.at(*agent) == Cell::LAVA => Some(Outcome::Failure),
            (Task::PickUp(object), Action::Pickup) if *carrying == object => Some(Outcome::Success),
            (Task::Fetch(object), _) if is_carrying => Some(Outcome::of(*carrying == object)),
            (Task::Open(door), Action::Toggle) if is_open(door) => Some(Outcome::Success),
            (Task::OpenInOrder(first, second), _) if is_open(second) => Some(Outcome::of(is_open(first))),
            (Task::GoTo(_), Action::Toggle) => Some(Outcome::Failure),
            (Task::GoTo(object), Action::Done) => {
                Some(Outcome::of((0..4).any(|side| grid.at(grid.neighbour(*agent, side)) == object)))
            }
            (Task::PutNear { object, .. }, Action::Pickup) if is_carrying && *carrying != object => {
                Some(Outcome::Failure)
            }
            (Task::PutNear { near, .. }, Action::Drop) if held != Cell::EMPTY => {
                Some(Outcome::of(!is_carrying && is_near(grid.point(self.ahead()), near)))
            }
            (Task::Choose { right, wrong }, _) if is_at(right) || is_at(wrong) => {
                Some(Outcome::of(is_at(right)))
            }
            _ => None,
        }
    }
}

fn toggled(cell: Cell, held: Cell) -> Cell {
    let kind = match cell.kind() {
        Kind::LockedDoor if held == Cell::new(Kind::Key, cell.colour()) => Kind::OpenDoor,
        Kind::ClosedDoor => Kind::OpenDoor,
        Kind::OpenDoor => Kind::ClosedDoor,
        Kind::Box => Kind::Empty,
        Kind::BoxedKey => Kind::Key,
        other => other,
    };
    Cell::new(kind, cell.colour())
}
