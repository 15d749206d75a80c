//! A chain of rooms joined by doors.

use crate::geometry::{MAX_SIDE, Point, Rect};
use crate::keywords::Keywords;
use crate::level::{Cell, Colour, Kind};
use crate::minigrid::Blueprint;
use crate::minigrid::builder::{Builder, NoRoom, PATIENCE};
use crate::random::Random;

const MAX_ROOMS: usize = 16;
const MIN_SIDE: i32 = 4;

#[derive(Clone, Copy, Default)]
struct Room {
    area: Rect,
    door: Point,
    /// The side that the door is on, as a direction.
    door_side: usize,
}

/// The limits that rooms are drawn within.
#[derive(Clone, Copy)]
struct Site {
    width: i32,
    height: i32,
    max_side: i32,
}

pub(crate) fn multi_room(keywords: &mut Keywords) -> Blueprint {
    let fewest = keywords.integer("minNumRooms", 1, 1..=MAX_ROOMS as i32);
    let most = keywords.integer("maxNumRooms", fewest, fewest..=MAX_ROOMS as i32);
    let site = Site {
        max_side: keywords.integer("maxRoomSize", 10, MIN_SIDE..=MAX_SIDE),
        width: keywords.integer("width", 25, 5..=MAX_SIDE),
        height: keywords.integer("height", 25, 5..=MAX_SIDE),
    };
    let generate = move |level: &mut Builder| {
        let rooms = &mut [Room::default(); MAX_ROOMS][..level.random.between(fewest, most + 1) as usize];
        (0..PATIENCE).find_map(|_| site.plan(&mut level.random, rooms)).ok_or(NoRoom)?;
        let mut previous = None;
        for (index, room) in rooms.iter().enumerate() {
            level.world.grid.enclose(room.area);
            if index > 0 {
                let colour = level.random.below_skipping(Colour::ALL.len(), previous);
                level.set(room.door, Cell::new(Kind::ClosedDoor, Colour::BY_NAME[colour]));
                previous = Some(colour);
            }
        }
        level.start_in(rooms[0].area)?;
        level.scatter(Cell::GOAL, rooms[rooms.len() - 1].area)?;
        Ok(())
    };
    let blueprint = Blueprint::new((site.width, site.height), 20 * most, generate).borderless();
    blueprint.mission("traverse the rooms to get to the goal")
}

impl Site {
    /// One attempt to fill `rooms`. Each room after the first gets eight tries.
    fn plan(self, random: &mut Random, rooms: &mut [Room]) -> Option<()> {
        let corner = (random.between(0, self.width - 2), random.between(0, self.width - 2));
        let (width, height) = self.draw_size(random);
        rooms[0] = Room { area: Rect::new(corner.0, corner.1, width, height), door: corner, door_side: 2 };
        self.fits(rooms[0].area, &[]).then_some(())?;
        for count in 1..rooms.len() {
            let (earlier, last) = (&rooms[..count - 1], rooms[count - 1]);
            let mut tries = (0..8).map(|_| self.draw_next(random, last));
            rooms[count] = tries.find(|room| self.fits(room.area, earlier))?;
        }
        Some(())
    }

    fn draw_size(self, random: &mut Random) -> (i32, i32) {
        (random.between(MIN_SIDE, self.max_side + 1), random.between(MIN_SIDE, self.max_side + 1))
    }

    /// A room beyond one of the three free sides of `last`.
    fn draw_next(self, random: &mut Random, last: Room) -> Room {
        let exit = random.below_skipping(4, Some(last.door_side));
        let from = last.area;
        let is_sideways = exit.is_multiple_of(2);
        let along = random.between(1, if is_sideways { from.height } else { from.width } - 1);
        let (width, height) = self.draw_size(random);
        let shift = random.between(2 - if is_sideways { height } else { width }, 0);
        let (x, y) = (from.x + along, from.y + along);
        let (door, corner) = [
            ((from.right(), y), (from.right(), y + shift)),
            ((x, from.bottom()), (x + shift, from.bottom())),
            ((from.x, y), (from.x - width + 1, y + shift)),
            ((x, from.y), (x + shift, from.y - height + 1)),
        ][exit];
        Room { area: Rect::new(corner.0, corner.1, width, height), door, door_side: (exit + 2) % 4 }
    }

    /// The lopsided margins are Farama's.
    fn fits(self, area: Rect, others: &[Room]) -> bool {
        let is_clear_of = |other: Rect| {
            (area.right() + 1 < other.x)
                | (other.right() < area.x)
                | (area.bottom() + 1 < other.y)
                | (other.bottom() < area.y)
        };
        let is_inside =
            (area.x >= 0) & (area.y >= 0) & (area.right() < self.width) & (area.bottom() + 1 < self.height);
        others.iter().fold(is_inside, |fits, other| fits & is_clear_of(other.area))
    }
}
