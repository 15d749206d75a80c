//! The table of built-in ids.

use crate::keywords::Keywords;
use crate::minigrid::Blueprint;
use crate::minigrid::families::{
    crossings, doors, grown_maze, locks, multi_room, objects, open_rooms, perfect_maze, walled_rooms,
};

/// Ids that share a source of levels.
pub(super) struct Family {
    pub summary: &'static str,
    pub source: Source,
    /// Each id, with the keywords that set it apart.
    ids: &'static [(&'static str, &'static str)],
}

pub(super) enum Source {
    Generator(fn(&mut Keywords) -> Blueprint),
    LevelFile(&'static str),
}

/// Each id between its family and its preset keywords.
pub(super) fn entries() -> impl Iterator<Item = (&'static Family, &'static str, &'static str)> {
    let families = MAZES.iter().chain(FARAMA);
    families.flat_map(|family| family.ids.iter().map(move |&(id, presets)| (family, id, presets)))
}

macro_rules! fixed {
    ($id:literal, $file:literal, $summary:literal) => {
        Family {
            summary: $summary,
            source: Source::LevelFile(include_str!(concat!("../../levels/", $file))),
            ids: &[($id, "")],
        }
    };
}

const MAZES: &[Family] = &[
    Family {
        summary: "reach the goal in another corner of a maze with no loops",
        source: Source::Generator(perfect_maze::perfect_maze),
        ids: &[
            ("MultiGrid-PerfectMazeSmall-v0", "size=11"),
            ("MultiGrid-PerfectMazeMedium-v0", "size=21"),
            ("MultiGrid-PerfectMazeLarge-v0", "size=51"),
            ("MultiGrid-PerfectMazeXL-v0", "size=101"),
        ],
    },
    fixed!("MultiGrid-SixteenRooms-v0", "sixteen-rooms.txt", "reach the goal across sixteen small rooms"),
    fixed!(
        "MultiGrid-SixteenRoomsFewerDoors-v0",
        "sixteen-rooms-fewer-doors.txt",
        "reach the goal across sixteen small rooms with few doorways"
    ),
    fixed!("MultiGrid-NineRooms-v0", "nine-rooms.txt", "reach the goal across nine rooms"),
    fixed!(
        "MultiGrid-NineRoomsFewerDoors-v0",
        "nine-rooms-fewer-doors.txt",
        "reach the goal across nine rooms with few doorways"
    ),
    fixed!("MultiGrid-Labyrinth-v0", "labyrinth.txt", "follow a winding corridor to the centre"),
    fixed!("MultiGrid-Labyrinth2-v0", "labyrinth-2.txt", "follow a spiral corridor to the centre"),
    fixed!("MultiGrid-Maze-v0", "maze.txt", "cross a fixed maze from north to south"),
    fixed!("MultiGrid-Maze2-v0", "maze-2.txt", "cross a fixed maze from west to east"),
    fixed!("MultiGrid-Maze3-v0", "maze-3.txt", "cross a fixed maze from north to east"),
    fixed!(
        "MultiGrid-SmallCorridor-v0",
        "small-corridor.txt",
        "find the goal at the end of one of 10 corridors"
    ),
    fixed!(
        "MultiGrid-LargeCorridor-v0",
        "large-corridor.txt",
        "find the goal at the end of one of 16 corridors"
    ),
    Family {
        summary: "reach a random goal among up to 60 random blocks",
        source: Source::Generator(open_rooms::cluttered),
        ids: &[("Retort-Cluttered-v0", "")],
    },
];

const FARAMA: &[Family] = &[
    Family {
        summary: "cross an empty room to the goal",
        source: Source::Generator(open_rooms::empty),
        ids: &[
            ("MiniGrid-Empty-5x5-v0", "size=5"),
            ("MiniGrid-Empty-Random-5x5-v0", "size=5 agent_start_pos=none"),
            ("MiniGrid-Empty-6x6-v0", "size=6"),
            ("MiniGrid-Empty-Random-6x6-v0", "size=6 agent_start_pos=none"),
            ("MiniGrid-Empty-8x8-v0", ""),
            ("MiniGrid-Empty-16x16-v0", "size=16"),
        ],
    },
    Family {
        summary: "find the goal in four joined rooms",
        source: Source::Generator(walled_rooms::four_rooms),
        ids: &[("MiniGrid-FourRooms-v0", "")],
    },
    Family {
        summary: "pass two strips of lava to the goal",
        source: Source::Generator(open_rooms::dist_shift),
        ids: &[("MiniGrid-DistShift1-v0", "strip2_row=2"), ("MiniGrid-DistShift2-v0", "strip2_row=5")],
    },
    Family {
        summary: "pass through the gap in a line of lava",
        source: Source::Generator(crossings::gap),
        ids: &[
            ("MiniGrid-LavaGapS5-v0", "size=5"),
            ("MiniGrid-LavaGapS6-v0", "size=6"),
            ("MiniGrid-LavaGapS7-v0", "size=7"),
        ],
    },
    Family {
        summary: "cross rivers of lava or wall by their openings",
        source: Source::Generator(crossings::crossing),
        ids: &[
            ("MiniGrid-LavaCrossingS9N1-v0", "size=9 num_crossings=1"),
            ("MiniGrid-LavaCrossingS9N2-v0", "size=9 num_crossings=2"),
            ("MiniGrid-LavaCrossingS9N3-v0", "size=9 num_crossings=3"),
            ("MiniGrid-LavaCrossingS11N5-v0", "size=11 num_crossings=5"),
            ("MiniGrid-SimpleCrossingS9N1-v0", "size=9 num_crossings=1 obstacle_type=wall"),
            ("MiniGrid-SimpleCrossingS9N2-v0", "size=9 num_crossings=2 obstacle_type=wall"),
            ("MiniGrid-SimpleCrossingS9N3-v0", "size=9 num_crossings=3 obstacle_type=wall"),
            ("MiniGrid-SimpleCrossingS11N5-v0", "size=11 num_crossings=5 obstacle_type=wall"),
        ],
    },
    Family {
        summary: "cross a random maze of wall or lava",
        source: Source::Generator(grown_maze::grown_maze),
        ids: &[
            ("MiniGrid-MazeS9-v0", "size=9 obstacle_type=wall"),
            ("MiniGrid-MazeLavaS9-v0", "size=9 obstacle_type=lava"),
            ("MiniGrid-MazeS11-v0", "size=11 obstacle_type=wall"),
            ("MiniGrid-MazeLavaS11-v0", "size=11 obstacle_type=lava"),
            ("MiniGrid-MazeS15-v0", "size=15 obstacle_type=wall"),
            ("MiniGrid-MazeLavaS15-v0", "size=15 obstacle_type=lava"),
        ],
    },
    Family {
        summary: "reach the goal without hitting a moving ball or a wall",
        source: Source::Generator(open_rooms::dynamic_obstacles),
        ids: &[
            ("MiniGrid-Dynamic-Obstacles-5x5-v0", "size=5 n_obstacles=2"),
            ("MiniGrid-Dynamic-Obstacles-Random-5x5-v0", "size=5 agent_start_pos=none n_obstacles=2"),
            ("MiniGrid-Dynamic-Obstacles-6x6-v0", "size=6 n_obstacles=3"),
            ("MiniGrid-Dynamic-Obstacles-Random-6x6-v0", "size=6 agent_start_pos=none n_obstacles=3"),
            ("MiniGrid-Dynamic-Obstacles-8x8-v0", ""),
            ("MiniGrid-Dynamic-Obstacles-16x16-v0", "size=16 n_obstacles=8"),
        ],
    },
    Family {
        summary: "take the key, unlock the door and reach the goal",
        source: Source::Generator(doors::door_key),
        ids: &[
            ("MiniGrid-DoorKey-5x5-v0", "size=5"),
            ("MiniGrid-DoorKey-6x6-v0", "size=6"),
            ("MiniGrid-DoorKey-8x8-v0", "size=8"),
            ("MiniGrid-DoorKey-16x16-v0", "size=16"),
        ],
    },
    Family {
        summary: "open the doors of a chain of rooms to reach the goal",
        source: Source::Generator(multi_room::multi_room),
        ids: &[
            ("MiniGrid-MultiRoom-N2-S4-v0", "minNumRooms=2 maxNumRooms=2 maxRoomSize=4"),
            ("MiniGrid-MultiRoom-N4-S5-v0", "minNumRooms=6 maxNumRooms=6 maxRoomSize=5"),
            ("MiniGrid-MultiRoom-N4-S5-v1", "minNumRooms=4 maxNumRooms=4 maxRoomSize=5"),
            ("MiniGrid-MultiRoom-N6-v0", "minNumRooms=6 maxNumRooms=6"),
        ],
    },
    Family {
        summary: "find the key to the locked room that holds the goal",
        source: Source::Generator(walled_rooms::locked_room),
        ids: &[("MiniGrid-LockedRoom-v0", "")],
    },
    Family {
        summary: "remember an object, and go to its match at the end of a hallway",
        source: Source::Generator(walled_rooms::memory),
        ids: &[
            ("MiniGrid-MemoryS17Random-v0", "size=17 random_length=true"),
            ("MiniGrid-MemoryS13Random-v0", "size=13 random_length=true"),
            ("MiniGrid-MemoryS13-v0", "size=13"),
            ("MiniGrid-MemoryS11-v0", "size=11"),
            ("MiniGrid-MemoryS9-v0", "size=9"),
            ("MiniGrid-MemoryS7-v0", "size=7"),
        ],
    },
    Family {
        summary: "open the red door and then the blue one",
        source: Source::Generator(doors::red_blue_doors),
        ids: &[("MiniGrid-RedBlueDoors-6x6-v0", "size=6"), ("MiniGrid-RedBlueDoors-8x8-v0", "")],
    },
    Family {
        summary: "stand beside the named door and act `done`",
        source: Source::Generator(doors::go_to_door),
        ids: &[
            ("MiniGrid-GoToDoor-5x5-v0", ""),
            ("MiniGrid-GoToDoor-6x6-v0", "size=6"),
            ("MiniGrid-GoToDoor-8x8-v0", "size=8"),
        ],
    },
    Family {
        summary: "stand beside the named object and act `done`",
        source: Source::Generator(objects::go_to_object),
        ids: &[("MiniGrid-GoToObject-6x6-N2-v1", ""), ("MiniGrid-GoToObject-8x8-N2-v1", "size=8 numObjs=2")],
    },
    Family {
        summary: "pick up the named object and no other",
        source: Source::Generator(objects::fetch),
        ids: &[
            ("MiniGrid-Fetch-5x5-N2-v0", "size=5 numObjs=2"),
            ("MiniGrid-Fetch-6x6-N2-v0", "size=6 numObjs=2"),
            ("MiniGrid-Fetch-8x8-N3-v0", ""),
        ],
    },
    Family {
        summary: "carry one named object next to another",
        source: Source::Generator(objects::put_near),
        ids: &[("MiniGrid-PutNear-6x6-N2-v1", ""), ("MiniGrid-PutNear-8x8-N3-v1", "size=8 numObjs=3")],
    },
    Family {
        summary: "take the key and unlock the door",
        source: Source::Generator(locks::unlock),
        ids: &[("MiniGrid-Unlock-v0", "")],
    },
    Family {
        summary: "pick up the box behind a locked door",
        source: Source::Generator(locks::unlock_pickup::<false>),
        ids: &[("MiniGrid-UnlockPickup-v0", "")],
    },
    Family {
        summary: "pick up the box behind a locked door that a ball blocks",
        source: Source::Generator(locks::unlock_pickup::<true>),
        ids: &[("MiniGrid-BlockedUnlockPickup-v0", "")],
    },
    Family {
        summary: "search the rooms off a corridor for the key to the ball",
        source: Source::Generator(locks::key_corridor),
        ids: &[
            ("MiniGrid-KeyCorridorS3R1-v0", "room_size=3 num_rows=1"),
            ("MiniGrid-KeyCorridorS3R2-v0", "room_size=3 num_rows=2"),
            ("MiniGrid-KeyCorridorS3R3-v0", "room_size=3 num_rows=3"),
            ("MiniGrid-KeyCorridorS4R3-v0", "room_size=4 num_rows=3"),
            ("MiniGrid-KeyCorridorS5R3-v0", "room_size=5 num_rows=3"),
            ("MiniGrid-KeyCorridorS6R3-v0", "room_size=6 num_rows=3"),
        ],
    },
    Family {
        summary: "pick up the blue ball behind one obstructed door",
        source: Source::Generator(locks::obstructed_door),
        ids: &[
            ("MiniGrid-ObstructedMaze-1Dl-v0", "key_in_box=false blocked=false"),
            ("MiniGrid-ObstructedMaze-1Dlh-v0", "blocked=false"),
            ("MiniGrid-ObstructedMaze-1Dlhb-v0", ""),
        ],
    },
    Family {
        summary: "pick up the blue ball in nine locked rooms; a blocking ball can bury a key",
        source: Source::Generator(locks::obstructed_maze::<false>),
        ids: &[
            (
                "MiniGrid-ObstructedMaze-2Dl-v0",
                "agent_room=2,1 key_in_box=false blocked=false num_quarters=1 num_rooms_visited=4",
            ),
            (
                "MiniGrid-ObstructedMaze-2Dlh-v0",
                "agent_room=2,1 blocked=false num_quarters=1 num_rooms_visited=4",
            ),
            ("MiniGrid-ObstructedMaze-2Dlhb-v0", "agent_room=2,1 num_quarters=1 num_rooms_visited=4"),
            ("MiniGrid-ObstructedMaze-1Q-v0", "num_quarters=1 num_rooms_visited=5"),
            ("MiniGrid-ObstructedMaze-2Q-v0", "agent_room=2,1 num_quarters=2 num_rooms_visited=11"),
            ("MiniGrid-ObstructedMaze-Full-v0", ""),
        ],
    },
    Family {
        summary: "pick up the blue ball in nine locked rooms",
        source: Source::Generator(locks::obstructed_maze::<true>),
        ids: &[
            ("MiniGrid-ObstructedMaze-2Dlhb-v1", "agent_room=2,1 num_quarters=1 num_rooms_visited=4"),
            ("MiniGrid-ObstructedMaze-1Q-v1", "num_quarters=1 num_rooms_visited=5"),
            ("MiniGrid-ObstructedMaze-2Q-v1", "agent_room=2,1 num_quarters=2 num_rooms_visited=11"),
            ("MiniGrid-ObstructedMaze-2Q-v2", "num_quarters=2 num_rooms_visited=11"),
            ("MiniGrid-ObstructedMaze-Full-v1", ""),
        ],
    },
    Family {
        summary: "nine rooms of objects, with no task",
        source: Source::Generator(walled_rooms::playground),
        ids: &[("MiniGrid-Playground-v0", "")],
    },
];
