//! Several rooms whose walls stay put from seed to seed.

use super::objects::{LOOSE, distinct_pairs, draw_object, object, pair_index};
use crate::geometry::{MAX_SIDE, Point, Rect};
use crate::keywords::Keywords;
use crate::level::{Cell, Colour, Kind};
use crate::minigrid::Blueprint;
use crate::minigrid::builder::Builder;
use crate::minigrid::task::Task;

/// The side of FourRooms and Playground.
const SIZE: i32 = 19;

pub(crate) fn four_rooms(keywords: &mut Keywords) -> Blueprint {
    const HALF: i32 = SIZE / 2;
    let floor = Rect::new(0, 0, SIZE, SIZE).inside();
    let (start, goal) = (keywords.point("agent_pos", None, floor), keywords.point("goal_pos", None, floor));
    let generate = move |level: &mut Builder| {
        open_doorways(level, 2, HALF - 1, |_| Cell::EMPTY);
        if let Some(start) = start {
            level.set(start, Cell::EMPTY);
            let direction = level.random.below(4) as u8;
            level.start_at(start, direction);
        } else {
            level.start_in(level.bounds())?;
        }
        match goal {
            Some(goal) => level.set(goal, Cell::GOAL),
            None => _ = level.scatter(Cell::GOAL, level.bounds())?,
        }
        Ok(())
    };
    Blueprint::new((SIZE, SIZE), 100, generate).backdrop(|grid| grid.lattice(HALF)).mission("reach the goal")
}

pub(crate) fn playground(_: &mut Keywords) -> Blueprint {
    const THIRD: i32 = SIZE / 3;
    let generate = |level: &mut Builder| {
        open_doorways(level, 3, THIRD - 2, |level| Cell::new(Kind::ClosedDoor, level.colour()));
        level.start_in(level.bounds())?;
        for _ in 0..12 {
            let index = draw_object(level, LOOSE.len());
            level.scatter(object(index), level.bounds())?;
        }
        Ok(())
    };
    Blueprint::new((SIZE, SIZE), 100, generate).backdrop(|grid| grid.lattice(THIRD)).mission("")
}

/// Puts a `doorway` in each inner wall of `rooms` x `rooms` rooms, on one of its first `span` cells.
fn open_doorways(level: &mut Builder, rooms: i32, span: i32, doorway: impl Fn(&mut Builder) -> Cell) {
    let pitch = SIZE / rooms;
    for (column, row) in Rect::new(0, 0, rooms, rooms).points() {
        let (x, y) = (column * pitch, row * pitch);
        for (is_inner, is_east) in [(column + 1 < rooms, true), (row + 1 < rooms, false)] {
            if is_inner {
                let along = level.random.between(1, 1 + span);
                let cell = doorway(level);
                level.set(if is_east { (x + pitch, y + along) } else { (x + along, y + pitch) }, cell);
            }
        }
    }
}

/// Six rooms along a hall. One is locked, with the goal in it, and another holds its key.
pub(crate) fn locked_room(keywords: &mut Keywords) -> Blueprint {
    const ROOMS: usize = Colour::ALL.len();
    let size = keywords.integer("size", 19, 13..=MAX_SIDE);
    let (west, east) = (size / 2 - 2, size / 2 + 2);
    let rooms: [(Rect, Point); ROOMS] = std::array::from_fn(|index| {
        let y = index as i32 / 2 * (size / 3);
        let (x, door) = if index % 2 == 0 { (0, west) } else { (east, east) };
        (Rect::new(x, y, west + 1, size / 3 + 1), (door, y + 3))
    });
    let generate = move |level: &mut Builder| {
        let locked = level.random.below(ROOMS);
        let goal = level.point_in(rooms[locked].0.inside());
        level.set(goal, Cell::GOAL);
        let colours = level.random.deal(Colour::BY_NAME);
        for (index, (_, door)) in rooms.into_iter().enumerate() {
            let kind = if index == locked { Kind::LockedDoor } else { Kind::ClosedDoor };
            level.set(door, Cell::new(kind, colours[index]));
        }
        let with_key = level.random.below_except(ROOMS, locked);
        let key = level.point_in(rooms[with_key].0.inside());
        level.set(key, Cell::new(Kind::Key, colours[locked]));
        level.start_in(Rect::new(west, 0, east - west, size))?;
        level.world.mission = pair_index(ROOMS, colours[locked] as usize, colours[with_key] as usize);
        Ok(())
    };
    let missions = distinct_pairs(ROOMS).map(|(door, room)| {
        let (door, room) = (Colour::ALL[door], Colour::ALL[room]);
        format!("get the {door} key from the {room} room, unlock the {door} door and go to the goal")
    });
    Blueprint::new((size, size), 10 * size, generate).missions(missions).backdrop(move |grid| {
        for x in [west, east] {
            grid.column((x, 0), size, Cell::WALL);
        }
        for (room, _) in rooms {
            grid.row((room.x, room.y), room.width.min(size - room.x), Cell::WALL);
        }
    })
}

/// A room that shows an object, and a hallway that forks to that object and to another.
pub(crate) fn memory(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.odd("size", 7, 7..=MAX_SIDE);
    let has_random_length = keywords.flag("random_length", false);
    let middle = size / 2;
    let generate = move |level: &mut Builder| {
        let end = if has_random_length { level.random.between(4, size - 2) } else { size - 3 };
        let grid = &mut level.world.grid;
        for side in [-1, 1] {
            grid.row((1, middle + 2 * side), 4, Cell::WALL);
            grid.row((4, middle + side), end - 3, Cell::WALL);
        }
        grid.column((end, 0), size, Cell::WALL);
        grid.column((end + 2, 0), size, Cell::WALL);
        grid.set((end, middle), Cell::EMPTY);
        let start = (level.random.between(1, end + 1), middle);
        level.start_at(start, 0);

        let [key, ball] = [Kind::Key, Kind::Ball].map(|kind| Cell::new(kind, Colour::Green));
        let shown = level.random.pick(&[key, ball]);
        let [upper, lower] = level.random.pick(&[[ball, key], [key, ball]]);
        level.set((1, middle - 1), shown);
        level.set((end + 1, middle - 2), upper);
        level.set((end + 1, middle + 2), lower);
        let side = if shown == upper { -1 } else { 1 };
        level
            .world
            .set_task(Task::Choose { right: (end + 1, middle + side), wrong: (end + 1, middle - side) });
        Ok(())
    };
    Blueprint::new((size, size), 5 * size * size, generate)
        .mission("go to the matching object at the end of the hallway")
}
