//! One or two rooms in which doors are the task.

use crate::geometry::{MAX_SIDE, Rect};
use crate::keywords::Keywords;
use crate::level::{Cell, Colour, Kind};
use crate::minigrid::Blueprint;
use crate::minigrid::builder::Builder;
use crate::minigrid::task::Task;

pub(crate) fn door_key(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.integer("size", 8, 5..=MAX_SIDE);
    let generate = move |level: &mut Builder| {
        let split = level.random.between(2, size - 2);
        level.world.grid.column((split, 0), size, Cell::WALL);
        let first_room = Rect::new(0, 0, split, size);
        level.start_in(first_room)?;
        let door = (split, level.random.between(1, size - 2));
        level.set(door, Cell::new(Kind::LockedDoor, Colour::Yellow));
        level.scatter(Cell::new(Kind::Key, Colour::Yellow), first_room)?;
        Ok(())
    };
    let blueprint = Blueprint::new((size, size), 10 * size * size, generate).corner_goal();
    blueprint.mission("use the key to open the door and then get to the goal")
}

pub(crate) fn go_to_door(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.integer("size", 5, 5..=MAX_SIDE);
    let generate = move |level: &mut Builder| {
        let random = &mut level.random;
        let room = Rect::new(0, 0, random.between(5, size + 1), random.between(5, size + 1));
        let doors = [
            (random.between(2, room.width - 2), 0),
            (random.between(2, room.width - 2), room.bottom()),
            (0, random.between(2, room.height - 2)),
            (room.right(), random.between(2, room.height - 2)),
        ];
        level.world.grid.enclose(room);
        let mut colours = [Colour::Red; 4];
        let mut placed = 0;
        while placed < doors.len() {
            colours[placed] = level.colour();
            level.set(doors[placed], Cell::new(Kind::ClosedDoor, colours[placed]));
            placed += usize::from(!colours[..placed].contains(&colours[placed]));
        }
        level.start_in(room)?;
        let target = level.random.pick(&colours);
        level.world.mission = target as usize;
        level.world.set_task(Task::GoTo(Cell::new(Kind::ClosedDoor, target)));
        Ok(())
    };
    let missions = Colour::ALL.map(|colour| format!("go to the {colour} door"));
    Blueprint::new((size, size), 4 * size * size, generate).borderless().see_through().missions(missions)
}

pub(crate) fn red_blue_doors(keywords: &mut Keywords) -> Blueprint {
    let size = keywords.integer("size", 8, 4..=MAX_SIDE / 2);
    let room = Rect::new(size / 2, 0, size, size);
    let generate = move |level: &mut Builder| {
        level.start_in(room)?;
        let [red, blue] = [(room.x, Colour::Red), (room.right(), Colour::Blue)].map(|(x, colour)| {
            let door = (x, level.random.between(1, size - 1));
            level.set(door, Cell::new(Kind::ClosedDoor, colour));
            door
        });
        level.world.set_task(Task::OpenInOrder(red, blue));
        Ok(())
    };
    let blueprint = Blueprint::new((2 * size, size), 20 * size * size, generate);
    blueprint.backdrop(move |grid| grid.enclose(room)).mission("open the red door then the blue door")
}
