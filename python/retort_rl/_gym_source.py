"""A Gymnasium environment that the native half steps through callbacks."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from typing import Any

import gymnasium

from ._batch import batch_of
from ._chains import undo_all
from ._native import RetortError
from ._survey import Spy, Survey, survey

# Where an episode is cut off if the environment has no time limit. A bad program may never reach an end.
LAST_RESORT = 10_000
FITTING_SEEDS = 1 << 63


class GymSource:
    """Lends out instances, and keeps them for the next rollout, as they may be slow to make."""

    def __init__(self, make: Callable[[], gymnasium.Env[Any, Any]], time_limit: int | None) -> None:
        self.make, self.time_limit = make, time_limit
        self.idle: list[Instance] = []
        self.made: list[Instance] = []
        env = make()
        try:
            self.survey: Survey = survey(env, Spy(env))
        finally:
            env.close()

    def borrow(self) -> Instance:
        try:
            return self.idle.pop()
        except IndexError:
            self.made.append(instance := Instance(self))
            return instance

    def close(self) -> None:
        self.idle.clear()
        while self.made:
            self.made.pop().env.close()


class Instance:
    def __init__(self, source: GymSource) -> None:
        self.source, self.env, self.steps = source, source.make(), 0
        found = source.survey
        self.first_action, self.limit = found.first_action, source.time_limit or LAST_RESORT
        self.pack = found.layout.pack
        if found.lenses:
            self.pack = lambda batch: found.layout.pack(undo_all(found.lenses, batch_of(batch)))
        # A grid world's success is told by its own reward, before any shaping.
        self.spy = Spy(self.env) if found.layout.view else None

    def reset(self, seed: int) -> list[bytes]:
        self.steps = 0
        # Many environments take only 32 bits of seed. Fitting then has the upper half of those.
        seen, _ = self.env.reset(seed=seed if seed < FITTING_SEEDS else 2**31 + seed % 2**31)
        return self.pack(seen)

    def step(self, action: int) -> tuple[list[bytes], float, bool, bool, bool | None]:
        seen, reward, terminated, truncated, info = self.env.step(action + self.first_action)
        self.steps += 1
        reward, success = float(reward), None
        if not math.isfinite(reward):
            raise RetortError(f"{self.env} gave a reward of {reward}")
        if self.steps >= self.limit:
            if self.source.time_limit is None and not (terminated or truncated):
                advice = f"episodes are cut off after {self.limit} steps; wrap the environment in a TimeLimit"
                warnings.warn(advice, stacklevel=1)
            truncated = True
        if terminated or truncated:
            told = self.spy.answer[1] > 0 if self.spy else info.get("is_success")
            success = None if told is None else bool(told)
        return self.pack(seen), reward, bool(terminated), bool(truncated), success

    def give_back(self) -> None:
        self.source.idle.append(self)
