//! Equal rooms in rows and columns, with a site for a door between each pair of neighbours.

use crate::geometry::{HEADINGS, Point, Rect};
use crate::level::{Cell, Colour, Kind};
use crate::minigrid::Blueprint;
use crate::minigrid::builder::{Builder, NoRoom};

pub(super) const MAX_ROOMS: usize = 32;

/// Farama gives up on placing something in a room after this many tries.
const TRIES: usize = 1001;

/// The shape of a grid of rooms.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub columns: i32,
    pub rows: i32,
    /// The side of a room, walls included.
    pub room_size: i32,
}

impl Plan {
    /// `furnish` finishes each level, whose rooms start with no way between them.
    pub fn blueprint(
        self,
        max_steps: i32,
        furnish: impl Fn(&mut RoomGrid<'_>) -> Result<(), NoRoom> + Send + Sync + 'static,
    ) -> Blueprint {
        let pitch = self.room_size - 1;
        let generate = move |level: &mut Builder| furnish(&mut RoomGrid::new(self, level));
        Blueprint::new((self.columns * pitch + 1, self.rows * pitch + 1), max_steps, generate)
            .backdrop(move |grid| grid.lattice(pitch))
    }

    fn index(self, (column, row): Point) -> usize {
        (row * self.columns + column) as usize
    }

    fn area(self, (column, row): Point) -> Rect {
        Rect::new(column * (self.room_size - 1), row * (self.room_size - 1), self.room_size, self.room_size)
    }

    fn rooms(self) -> Rect {
        Rect::new(0, 0, self.columns, self.rows)
    }
}

/// A level being furnished. Rooms are named by column and row, and their sides by direction.
pub(super) struct RoomGrid<'a> {
    pub level: &'a mut Builder,
    plan: Plan,
    /// How far along its east and its south wall each room's door would be.
    door_sites: [[u8; 2]; MAX_ROOMS],
    /// For each room, the set of sides that lead to another.
    passages: [u8; MAX_ROOMS],
    /// For each room, a label that it shares with the rooms that it connects to.
    regions: [u8; MAX_ROOMS],
    /// The number of different labels.
    region_count: usize,
    /// Objects keep away from the middle, where Farama's agent stands until it is placed.
    middle: Point,
}

fn beyond((x, y): Point, side: usize) -> Point {
    (x + HEADINGS[side].0, y + HEADINGS[side].1)
}

impl<'a> RoomGrid<'a> {
    fn new(plan: Plan, level: &'a mut Builder) -> Self {
        let mut door_sites = [[0; 2]; MAX_ROOMS];
        for room in plan.rooms().points() {
            for side in (0..2).filter(|&side| plan.rooms().contains(beyond(room, side))) {
                door_sites[plan.index(room)][side] = level.random.between(1, plan.room_size - 1) as u8;
            }
        }
        let central = plan.area((plan.columns / 2, plan.rows / 2));
        Self {
            level,
            plan,
            door_sites,
            passages: [0; MAX_ROOMS],
            regions: std::array::from_fn(|index| index as u8),
            region_count: (plan.columns * plan.rows) as usize,
            middle: (central.x + plan.room_size / 2, central.y + plan.room_size / 2),
        }
    }

    fn door_site(&self, room: Point, side: usize) -> Point {
        let owner = if side < 2 { room } else { beyond(room, side) };
        let along = i32::from(self.door_sites[self.plan.index(owner)][side % 2]);
        let area = self.plan.area(owner);
        [(area.right(), area.y + along), (area.x + along, area.bottom())][side % 2]
    }

    fn join(&mut self, room: Point, side: usize) {
        let (near, far) = (self.plan.index(room), self.plan.index(beyond(room, side)));
        self.passages[near] |= 1 << side;
        self.passages[far] |= 1 << (side ^ 2);
        let (kept, merged) = (self.regions[near], self.regions[far]);
        self.region_count -= usize::from(kept != merged);
        self.regions.iter_mut().for_each(|region| *region = if *region == merged { kept } else { *region });
    }

    pub fn add_door(&mut self, room: Point, side: usize, kind: Kind, colour: Colour) -> Point {
        let site = self.door_site(room, side);
        self.level.set(site, Cell::new(kind, colour));
        self.join(room, side);
        site
    }

    /// Puts a ball in front of the door on this side, over whatever is there.
    pub fn block_door(&mut self, room: Point, side: usize, colour: Colour) {
        self.level.set(beyond(self.door_site(room, side), side ^ 2), Cell::new(Kind::Ball, colour));
    }

    pub fn remove_north_wall(&mut self, room: Point) {
        let area = self.plan.area(room);
        self.level.world.grid.row((area.x + 1, area.y), area.width - 2, Cell::EMPTY);
        self.join(room, 3);
    }

    pub fn add_object(&mut self, room: Point, kind: Kind, colour: Colour) -> Result<Cell, NoRoom> {
        let is_apart = |(x, y): Point| (x - self.middle.0).abs() + (y - self.middle.1).abs() >= 2;
        let point = self.level.vacancy(self.plan.area(room), TRIES, is_apart)?;
        let object = Cell::new(kind, colour);
        self.level.set(point, object);
        Ok(object)
    }

    /// Starts the agent in this room, facing nothing but floor or wall.
    pub fn start_in(&mut self, room: Point) -> Result<(), NoRoom> {
        for _ in 0..TRIES {
            self.level.start_in(self.plan.area(room))?;
            let world = &self.level.world;
            if world.grid.at(world.ahead()).is_any(&[Kind::Empty, Kind::Wall]) {
                return Ok(());
            }
            self.level.random.reject();
        }
        Err(NoRoom)
    }

    /// Adds random doors, none of them to the `locked` room, until every room can be reached.
    pub fn connect_all(&mut self, locked: Point) -> Result<(), NoRoom> {
        for _ in 0..=5000 {
            if self.region_count == 1 {
                return Ok(());
            }
            let room = self.level.point_in(self.plan.rooms());
            let side = self.level.random.below(4);
            let other = beyond(room, side);
            let is_shut = self.passages[self.plan.index(room)] >> side & 1 == 0;
            if is_shut & self.plan.rooms().contains(other) & (room != locked) & (other != locked) {
                let colour = self.level.colour();
                self.add_door(room, side, Kind::ClosedDoor, colour);
            }
        }
        Err(NoRoom)
    }
}
