//! Grids of rooms with locked doors between the agent and its task.

use super::room_grid::{MAX_ROOMS, Plan, RoomGrid};
use crate::geometry::{Point, Rect};
use crate::keywords::Keywords;
use crate::level::{Colour, Kind};
use crate::minigrid::Blueprint;
use crate::minigrid::builder::NoRoom;
use crate::minigrid::task::Task;

const TWO_ROOMS: Plan = Plan { columns: 2, rows: 1, room_size: 6 };
const ROOM_CELLS: i32 = 36;
const FIRST: Point = (0, 0);
const SECOND: Point = (1, 0);
const EAST: usize = 0;
const WEST: usize = 2;

/// The missions that [`add_target`] indexes.
fn pick_up_missions(kind: Kind) -> [String; 6] {
    Colour::ALL.map(|colour| format!("pick up the {colour} {kind}"))
}

/// Adds the object to be picked up, in a random colour.
fn add_target(rooms: &mut RoomGrid<'_>, room: Point, kind: Kind) -> Result<(), NoRoom> {
    let colour = rooms.level.colour();
    let target = rooms.add_object(room, kind, colour)?;
    rooms.level.world.set_task(Task::PickUp(target));
    rooms.level.world.mission = colour as usize;
    Ok(())
}

/// Locks the agent into the first of two rooms, with the key. Gives the door.
fn lock_in(rooms: &mut RoomGrid<'_>, is_blocked: bool) -> Result<Point, NoRoom> {
    let colour = rooms.level.colour();
    let door = rooms.add_door(FIRST, EAST, Kind::LockedDoor, colour);
    if is_blocked {
        let ball_colour = rooms.level.colour();
        rooms.block_door(FIRST, EAST, ball_colour);
    }
    rooms.add_object(FIRST, Kind::Key, colour)?;
    rooms.start_in(FIRST)?;
    Ok(door)
}

pub(crate) fn unlock(_: &mut Keywords) -> Blueprint {
    let blueprint = TWO_ROOMS.blueprint(8 * ROOM_CELLS, |rooms| {
        let door = lock_in(rooms, false)?;
        rooms.level.world.set_task(Task::Open(door));
        Ok(())
    });
    blueprint.mission("open the door")
}

pub(crate) fn unlock_pickup<const IS_BLOCKED: bool>(_: &mut Keywords) -> Blueprint {
    let blueprint = TWO_ROOMS.blueprint(if IS_BLOCKED { 16 } else { 8 } * ROOM_CELLS, |rooms| {
        add_target(rooms, SECOND, Kind::Box)?;
        lock_in(rooms, IS_BLOCKED).map(drop)
    });
    blueprint.missions(pick_up_missions(Kind::Box))
}

pub(crate) fn key_corridor(keywords: &mut Keywords) -> Blueprint {
    let room_size = keywords.integer("room_size", 6, 3..=25);
    let rows = keywords.integer("num_rows", 3, 1..=MAX_ROOMS as i32 / 3);
    let blueprint =
        Plan { columns: 3, rows, room_size }.blueprint(30 * room_size * room_size, move |rooms| {
            (1..rows).for_each(|row| rooms.remove_north_wall((1, row)));
            let locked = (2, rooms.level.random.between(0, rows));
            let colour = rooms.level.colour();
            rooms.add_door(locked, WEST, Kind::LockedDoor, colour);
            add_target(rooms, locked, Kind::Ball)?;
            let with_key = (0, rooms.level.random.between(0, rows));
            rooms.add_object(with_key, Kind::Key, colour)?;
            rooms.start_in((1, rows / 2))?;
            rooms.connect_all(locked)
        });
    blueprint.missions(pick_up_missions(Kind::Ball))
}

/// What stands between the agent and each locked door of an obstructed maze.
#[derive(Clone, Copy)]
struct Obstructions {
    key: Kind,
    is_blocked: bool,
}

impl Obstructions {
    const MISSION: &str = "pick up the blue ball";

    fn read(keywords: &mut Keywords) -> Self {
        let key = if keywords.flag("key_in_box", true) { Kind::BoxedKey } else { Kind::Key };
        Self { key, is_blocked: keywords.flag("blocked", true) }
    }

    fn add_door(self, rooms: &mut RoomGrid<'_>, room: Point, side: usize, colour: Colour) {
        rooms.add_door(room, side, Kind::LockedDoor, colour);
        if self.is_blocked {
            rooms.block_door(room, side, Colour::Green);
        }
    }
}

fn add_ball_and_agent(rooms: &mut RoomGrid<'_>, ball_room: Point, agent_room: Point) -> Result<(), NoRoom> {
    let ball = rooms.add_object(ball_room, Kind::Ball, Colour::Blue)?;
    rooms.level.world.set_task(Task::PickUp(ball));
    rooms.start_in(agent_room)
}

pub(crate) fn obstructed_door(keywords: &mut Keywords) -> Blueprint {
    let obstructions = Obstructions::read(keywords);
    let blueprint = TWO_ROOMS.blueprint(8 * ROOM_CELLS, move |rooms| {
        let [colour, ..] = rooms.level.random.deal(Colour::BY_NAME);
        obstructions.add_door(rooms, FIRST, EAST, colour);
        rooms.add_object(FIRST, obstructions.key, colour)?;
        add_ball_and_agent(rooms, SECOND, FIRST)
    });
    blueprint.mission(Obstructions::MISSION)
}

/// Nine rooms, with the ball in a corner. Unless `KEYS_LAST`, a room's first key is placed before its
/// second blocking ball, which can bury it: that is Farama's version 0.
pub(crate) fn obstructed_maze<const KEYS_LAST: bool>(keywords: &mut Keywords) -> Blueprint {
    const MIDDLE: Point = (1, 1);
    const SIDE_ROOMS: [Point; 4] = [(2, 1), (1, 2), (0, 1), (1, 0)];
    const CORNERS: [Point; 4] = [(2, 0), (2, 2), (0, 2), (0, 0)];
    let obstructions = Obstructions::read(keywords);
    let agent_room = keywords.point("agent_room", None, Rect::new(0, 0, 3, 3)).unwrap_or(MIDDLE);
    let quarters = keywords.integer("num_quarters", 4, 1..=4) as usize;
    let max_steps = 4 * ROOM_CELLS * keywords.integer("num_rooms_visited", 25, 1..=1000);
    let blueprint = Plan { columns: 3, rows: 3, ..TWO_ROOMS }.blueprint(max_steps, move |rooms| {
        let colours = rooms.level.random.deal(Colour::BY_NAME);
        for (side, room) in SIDE_ROOMS.into_iter().enumerate().take(quarters) {
            rooms.add_door(MIDDLE, side, Kind::ClosedDoor, colours[side]);
            let doors = [((side + 3) % 4, colours[(side + 5) % 6]), ((side + 1) % 4, colours[side + 1])];
            for batch in doors.chunks(if KEYS_LAST { 2 } else { 1 }) {
                batch.iter().for_each(|&(side, colour)| obstructions.add_door(rooms, room, side, colour));
                for &(_, colour) in batch {
                    rooms.add_object(room, obstructions.key, colour)?;
                }
            }
        }
        let ball_room = rooms.level.random.pick(&CORNERS[..quarters]);
        add_ball_and_agent(rooms, ball_room, agent_room)
    });
    blueprint.mission(Obstructions::MISSION)
}
