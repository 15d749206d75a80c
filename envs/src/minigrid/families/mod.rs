//! The generators. Each function reads a family's keywords and gives its [`Blueprint`](super::Blueprint).
//!
//! For Farama's ids the order of the draws is part of the contract: `tests/farama` holds it.

pub(crate) mod crossings;
pub(crate) mod doors;
pub(crate) mod grown_maze;
pub(crate) mod locks;
pub(crate) mod multi_room;
pub(crate) mod objects;
pub(crate) mod open_rooms;
pub(crate) mod perfect_maze;
mod room_grid;
pub(crate) mod walled_rooms;

use crate::keywords::Keywords;
use crate::level::Cell;

/// What bars the way in a crossing, a gap or a maze, and the mission that goes with it.
fn obstacle(keywords: &mut Keywords) -> (Cell, &'static str) {
    const LAVA: (Cell, &str) = (Cell::LAVA, "avoid the lava and get to the green goal square");
    keywords.read("obstacle_type", LAVA, "lava or wall", |text| match text {
        "lava" => Some(LAVA),
        "wall" => Some((Cell::WALL, "find the opening and get to the green goal square")),
        _ => None,
    })
}
