"""Plays in Farama's minigrid, written down byte by byte in the form that play.rs gives to Retort's."""

import struct
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import gymnasium
import minigrid  # noqa: F401 (registers the ids)

IDS = [name for name in gymnasium.registry if name.startswith("MiniGrid-") and "WFC" not in name]

# Keywords of Farama's constructors, at values that no id uses.
CONSTRUCTOR_KEYWORDS: dict[str, dict[str, Any]] = {
    "MiniGrid-Empty-8x8-v0": {"size": 11, "agent_start_pos": (3, 4), "agent_start_dir": 2},
    "MiniGrid-FourRooms-v0": {"agent_pos": (9, 3), "goal_pos": (8, 4)},
    "MiniGrid-DistShift1-v0": {"width": 12, "height": 9, "strip2_row": 4, "agent_start_pos": None},
    "MiniGrid-LavaGapS7-v0": {"size": 10},
    "MiniGrid-LavaCrossingS9N1-v0": {"size": 15, "num_crossings": 9, "obstacle_type": "wall"},
    "MiniGrid-MazeS9-v0": {"size": 21},
    "MiniGrid-Dynamic-Obstacles-8x8-v0": {"size": 7, "n_obstacles": 9},
    "MiniGrid-DoorKey-8x8-v0": {"size": 11},
    "MiniGrid-MultiRoom-N6-v0": {"minNumRooms": 2, "maxNumRooms": 5, "maxRoomSize": 7, "height": 19},
    "MiniGrid-LockedRoom-v0": {"size": 16},
    "MiniGrid-MemoryS7-v0": {"size": 9, "random_length": True},
    "MiniGrid-RedBlueDoors-8x8-v0": {"size": 5},
    "MiniGrid-GoToDoor-8x8-v0": {"size": 12},
    "MiniGrid-GoToObject-8x8-N2-v1": {"size": 7, "numObjs": 12},
    "MiniGrid-Fetch-8x8-N3-v0": {"size": 7, "numObjs": 12},
    "MiniGrid-PutNear-8x8-N3-v1": {"size": 11, "numObjs": 6},
    "MiniGrid-KeyCorridorS6R3-v0": {"room_size": 7, "num_rows": 5},
    "MiniGrid-ObstructedMaze-1Dlhb-v0": {"key_in_box": False},
    "MiniGrid-ObstructedMaze-Full-v1": {"agent_room": (1, 2), "num_quarters": 3, "blocked": False},
}


def make(name: str, keywords: dict[str, Any]) -> Any:
    """The bare environment. Most constructors refuse `see_through_walls`, so it is set afterwards."""
    keywords = dict(keywords)
    see_through_walls = keywords.pop("see_through_walls", None)
    with warnings.catch_warnings(action="ignore"):
        env: Any = gymnasium.make(name, **keywords).unwrapped
    if see_through_walls is not None:
        env.see_through_walls = see_through_walls
    return env


def view_keywords(name: str, size: int) -> dict[str, Any]:
    """Another view, the other sort of sight, and a short step limit."""
    sees_through = not make(name, {}).see_through_walls
    return {"agent_view_size": size, "see_through_walls": sees_through, "max_steps": 60}


def observation_bytes(observation: dict[str, Any]) -> bytes:
    return b"%b%c%b" % (
        observation["image"].tobytes(),
        observation["direction"],
        observation["mission"].encode(),
    )


@dataclass
class Play:
    """The same actions on each of a range of seeds, until the episode ends."""

    name: str
    seeds: range
    actions: str
    keywords: dict[str, Any] = field(default_factory=dict)
    tile_size: int = 8

    def __str__(self) -> str:
        env = ";".join([self.name, *(f"{name}={value}" for name, value in self.keywords.items())])
        return f"{env.replace(' ', '')} {self.seeds.start} {len(self.seeds)} {self.tile_size} {self.actions}"

    def transcript(self) -> Iterator[tuple[str, bytes]]:
        """The parts of the transcript, each after a note of what it is."""
        env = make(self.name, self.keywords)
        yield "the number of actions", bytes([env.action_space.n])
        for seed in self.seeds:
            observation, _ = env.reset(seed=seed)
            yield f"seed {seed}, the level", env.grid.encode().transpose(1, 0, 2).tobytes()
            yield f"seed {seed}, the first observation", observation_bytes(observation)
            for step, action in enumerate(self.actions, 1):
                observation, reward, terminated, truncated, _ = env.step(int(action))
                outcome = struct.pack("<d??", reward, terminated, truncated)
                yield f"seed {seed}, step {step}", observation_bytes(observation) + outcome
                if terminated or truncated:
                    break
        yield "the last picture", env.get_frame(tile_size=self.tile_size).tobytes()
