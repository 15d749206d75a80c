"""A policy distilled by Retort. It stands alone; only `Policy.predict` needs NumPy."""

from __future__ import annotations

import copy

# <view>
import functools

# </view>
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
@functools.cache
def _cells(ahead: int | tuple[int, int], right: int | tuple[int, int]) -> list[tuple[int, int]]:
    near, far = ahead if isinstance(ahead, tuple) else (ahead, ahead)
    first, last = right if isinstance(right, tuple) else (right, right)
    return [(row, column) for row in range(near, far + 1) for column in range(first, last + 1)]


@functools.cache
def _words(thing: str) -> list[tuple[int, int]]:
    return [WORDS[word] for word in thing.split()]


def _cell(seen: dict[str, Any], ahead: int, right: int) -> Any:
    view = seen[VIEW]
    return view[len(view) // 2 + right][len(view) - 1 - ahead]


def _sees(
    seen: dict[str, Any], thing: str, ahead: int | tuple[int, int], right: int | tuple[int, int]
) -> bool:
    """Whether a cell in these ranges holds the thing. Negative `right` is to the left."""
    view, wanted = seen[VIEW], _words(thing)
    middle, last = len(view) // 2, len(view) - 1
    for row, column in _cells(ahead, right):
        cell = view[middle + column][last - row]
        for channel, value in wanted:
            if cell[channel] != value:
                break
        else:
            return bool(wanted)
    return False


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

    def copied(self) -> _Memory:
        twin = object.__new__(_Memory)
        twin.__dict__ = self.__dict__.copy()
        return twin

    def acted(self, ago: int, action: str) -> bool:
        return len(self.actions) >= ago and self.actions[-ago] == action

    # <trail>
    def visited(self, ahead: int | tuple[int, int], right: int | tuple[int, int]) -> bool:
        for row, column in _cells(ahead, right):
            if self.position + self.heading * complex(row, column) in self.trail:
                return True
        return False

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
        self._memories = [_Memory() if start else state[row].copied() for row, start in enumerate(starts)]
        actions = np.array([self._memories[row].act(one) for row, one in enumerate(batch)])
        return (actions if is_batch else actions[0]), tuple(memory.copied() for memory in self._memories)
