"""A player that sees the whole grid, to reach the successes that random play does not."""

import random
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from play import Play, make

LEFT, RIGHT, FORWARD, PICKUP, DROP, TOGGLE, DONE = range(7)
HEADINGS = [(1, 0), (0, 1), (-1, 0), (0, -1)]
NO_TASK = "MiniGrid-Playground-v0"

Point = tuple[int, int]
Wanted = Callable[[Point, Any], bool]


class EpisodeOver(Exception):
    pass


class Solver:
    def __init__(self, env: Any, seed: int) -> None:
        env.reset(seed=seed)
        self.env = env
        self.random = random.Random(seed)
        self.actions = ""
        self.reward = 0.0

    def act(self, action: int) -> None:
        self.actions += str(action)
        _, self.reward, terminated, truncated, _ = self.env.step(action)
        if terminated or truncated:
            raise EpisodeOver

    def route(self, wanted: Wanted) -> list[int] | None:
        """The fewest moves that face a wanted cell, through doors that are not locked."""
        start = (int(self.env.agent_pos[0]), int(self.env.agent_pos[1]), int(self.env.agent_dir))
        routes: dict[tuple[int, int, int], list[int]] = {start: []}
        queue = deque([start])
        while queue:
            x, y, direction = pose = queue.popleft()
            ahead = (x + HEADINGS[direction][0], y + HEADINGS[direction][1])
            if not (0 <= ahead[0] < self.env.width and 0 <= ahead[1] < self.env.height):
                continue
            cell = self.env.grid.get(*ahead)
            if wanted(ahead, cell):
                return routes[pose]
            moves = [((x, y, (direction + 3) % 4), [LEFT]), ((x, y, (direction + 1) % 4), [RIGHT])]
            if cell is None or (cell.type == "door" and not cell.is_locked):
                moves.append(
                    ((*ahead, direction), [FORWARD] if cell is None or cell.is_open else [TOGGLE, FORWARD])
                )
            for after, actions in moves:
                if after not in routes:
                    routes[after] = routes[pose] + actions
                    queue.append(after)
        return None

    def do(self, action: int, wanted: Wanted) -> bool:
        """Walks up to a wanted cell and acts on it, if there is a way."""
        if action == PICKUP and self.env.carrying and self.route(wanted) is not None:
            self.drop_aside()
        while route := self.route(wanted):
            # Obstacles move, so a route among them is good for one step.
            for move in route[:1] if hasattr(self.env, "obstacles") else route:
                self.act(move)
            if not hasattr(self.env, "obstacles"):
                break
        if route is not None:
            self.act(action)
        return route is not None

    def drop_aside(self) -> None:
        """Drops what is carried at random, away from doors if there is room."""

        def is_aside(point: Point, cell: Any) -> bool:
            return not cell and not self.is_by_door(point) and self.random.random() < 0.5

        if not self.do(DROP, is_aside):
            self.do(DROP, lambda _, cell: not cell and self.random.random() < 0.5)

    def is_by_door(self, point: Point) -> bool:
        return any(is_a(self.env.grid.get(point[0] + x, point[1] + y), "door") for x, y in HEADINGS)

    def clear_the_way(self) -> bool:
        """Does the first chore that can be done: unlocking, unblocking, fetching a key, opening a box."""
        held = self.env.carrying
        locked = {cell.color for cell in self.env.grid.grid if is_a(cell, "door") and cell.is_locked}
        key = held.color if is_a(held, "key") else None
        return (
            self.do(TOGGLE, lambda _, cell: is_a(cell, "door") and cell.is_locked and cell.color == key)
            or self.do(
                PICKUP, lambda point, cell: bool(cell and cell.can_pickup()) and self.is_by_door(point)
            )
            or self.do(PICKUP, lambda _, cell: is_a(cell, "key") and cell.color in locked)
            or self.do(TOGGLE, lambda _, cell: is_a(cell, "box") and cell.contains is not None)
        )

    def attempt_task(self) -> bool:
        env = self.env
        if hasattr(env, "move_pos"):
            self.do(PICKUP, lambda point, _: point == env.move_pos)
            x, y = env.target_pos
            return self.do(
                DROP, lambda point, cell: not cell and max(abs(point[0] - x), abs(point[1] - y)) == 1
            )
        if hasattr(env, "target_pos"):
            return self.do(DONE, lambda point, _: point == env.target_pos)
        if hasattr(env, "targetColor"):
            return self.do(
                PICKUP, lambda _, cell: is_a(cell, env.targetType) and cell.color == env.targetColor
            )
        if hasattr(env, "red_door"):
            return self.do(
                TOGGLE, lambda _, cell: cell is (env.blue_door if env.red_door.is_open else env.red_door)
            )
        if hasattr(env, "success_pos"):
            return self.do(FORWARD, lambda point, _: point == env.success_pos)
        if hasattr(env, "obj"):
            return self.do(PICKUP, lambda _, cell: cell is env.obj)
        return self.do(FORWARD, lambda _, cell: is_a(cell, "goal"))

    def solve(self) -> bool:
        try:
            while self.attempt_task() or self.clear_the_way():
                pass
        except EpisodeOver:
            pass
        return self.reward > 0


def is_a(cell: Any, kind: str) -> bool:
    return cell is not None and cell.type == kind


def successes(name: str, wanted: int) -> Iterator[Play]:
    """Plays that end with a positive reward, on the first seeds that allow one."""
    env = make(name, {})
    seeds = iter(range(10 * wanted))
    for _ in range(0 if name == NO_TASK else wanted):
        for seed in seeds:
            if (solver := Solver(env, seed)).solve():
                yield Play(name, range(seed, seed + 1), solver.actions)
                break
        else:
            raise RuntimeError(f"the solver fails too often on {name}")
