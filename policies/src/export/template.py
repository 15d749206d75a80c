"""A policy distilled by Retort. It stands alone; only `Policy.predict` needs NumPy."""

from __future__ import annotations

import copy

# <target>
import re

# </target>
from typing import Any

# <generated>
SOURCE = ""
ACTIONS = {"left": 0, "right": 1, "forward": 2}
FIRST_FIELD: tuple[str | None, int] = ("image", 3)
VIEW = "image"
MISSION = "mission"
WORDS = {"wall": (0, 2)}
MOVES = ("left", "right", "forward")
PASSABLE = ["empty"]


def _read(observation: Any) -> dict[str, Any]:
    return {VIEW: _plain(observation[VIEW])}


def _decide(now: dict[str, Any], memory: _Memory) -> str:
    return "forward"


# </generated>
def _plain(value: Any) -> Any:
    """A copy in Python's own types, so that numbers compare as 64-bit floats."""
    return value.tolist() if hasattr(value, "tolist") else copy.deepcopy(value)


# <view>
def _cells(ahead: int | tuple[int, int], right: int | tuple[int, int]) -> list[tuple[int, int]]:
    near, far = ahead if isinstance(ahead, tuple) else (ahead, ahead)
    first, last = right if isinstance(right, tuple) else (right, right)
    return [(row, column) for row in range(near, far + 1) for column in range(first, last + 1)]


def _cell(seen: dict[str, Any], ahead: int, right: int) -> Any:
    view = seen[VIEW]
    return view[len(view) // 2 + right][len(view) - 1 - ahead]


def _sees(
    seen: dict[str, Any], thing: str, ahead: int | tuple[int, int], right: int | tuple[int, int]
) -> bool:
    """Whether a cell in these ranges holds the thing. Negative `right` is to the left."""
    wanted = [WORDS[word] for word in thing.split()]
    cells = (_cell(seen, *place) for place in _cells(ahead, right))
    return bool(wanted) and any(all(cell[channel] == value for channel, value in wanted) for cell in cells)


# </view>
# <target>
def _target(seen: dict[str, Any], index: int) -> str:
    """The words for an object that the mission names, or none."""
    things: list[str] = []
    words: dict[int, str] = {}
    for word in re.split("[^a-z0-9_]", str(seen[MISSION]).lower()):
        if word in WORDS:
            words[WORDS[word][0]] = word
        if 0 in words:
            things.append(" ".join(words.values()))
        if 0 in words or word not in WORDS:
            words = {}
    return things[index] if index < len(things) else ""


# </target>
class _Memory:
    """What the policy remembers of one episode."""

    def __init__(self) -> None:
        self.step = 0
        self.mode = "start"
        self.actions: tuple[str, ...] = ()
        self.previous: dict[str, Any] = {}
        # <ever>
        self.ever: dict[int, bool] = {}
        # </ever>
        # <trail>
        self.position, self.heading = 0j, 1 + 0j
        self.trail = frozenset([self.position])
        # </trail>

    def acted(self, ago: int, action: str) -> bool:
        return len(self.actions) >= ago and self.actions[-ago] == action

    # <trail>
    def visited(self, ahead: int | tuple[int, int], right: int | tuple[int, int]) -> bool:
        places = (self.position + self.heading * complex(*place) for place in _cells(ahead, right))
        return any(place in self.trail for place in places)

    # </trail>
    def act(self, observation: Any) -> int:
        now = _read(observation)
        if self.step == 0:
            self.previous = now
        action = _decide(now, self)
        self.step, self.previous, self.actions = self.step + 1, now, (*self.actions[-6:], action)
        # <trail>
        left, right, forward = MOVES
        if action in (left, right):
            self.heading *= -1j if action == left else 1j
        elif action == forward and any(_sees(now, thing, 1, 0) for thing in PASSABLE):
            self.position += self.heading
            if self.position not in self.trail:
                self.trail |= {self.position}
        # </trail>
        return ACTIONS[action]


class Policy:
    """Call `reset` at the start of each episode, then `act` on each observation."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forget the last episode."""
        self._memories = [_Memory()]

    def act(self, observation: Any) -> int:
        """The action for one of Gymnasium's observations."""
        return self._memories[0].act(observation)

    def predict(
        self, observation: Any, state: Any = None, episode_start: Any = None, deterministic: bool = True
    ) -> tuple[Any, Any]:
        """Stable-Baselines3's interface, for one observation or a batch.

        Without `state`, the policy goes on from its own last call.
        """
        import numpy as np

        key, dimensions = FIRST_FIELD
        first = observation if key is None else observation[key]
        is_batch = np.ndim(first) > dimensions
        batch = [observation]
        if is_batch and key is None:
            batch = list(observation)
        elif is_batch:
            batch = [{name: values[row] for name, values in observation.items()} for row in range(len(first))]
        if state is None:
            state = self._memories if len(self._memories) == len(batch) else [_Memory() for _ in batch]
        starts = np.broadcast_to(False if episode_start is None else episode_start, len(batch))
        self._memories = [_Memory() if start else copy.copy(state[row]) for row, start in enumerate(starts)]
        actions = np.array([self._memories[row].act(one) for row, one in enumerate(batch)])
        return (actions if is_batch else actions[0]), tuple(copy.copy(memory) for memory in self._memories)
