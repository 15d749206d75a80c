"""What every job settles first: the environment, the program, and the episodes to play."""

from __future__ import annotations

import os
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from . import _native
from ._dataset import Dataset
from ._environment import Environment, EnvLike, opened
from ._layout import Layout
from ._native import RetortError
from ._oracle import OracleLike
from ._plugin import native_env
from ._program import Program

PathLike: TypeAlias = str | os.PathLike[str]
Actions: TypeAlias = Literal["auto", "greedy", "sampled"]


@dataclass(frozen=True)
class Play:
    episodes: int
    seed: int
    actions: str = "auto"
    expect_return: float | None = None

    def __post_init__(self) -> None:
        if self.actions not in get_args(Actions):
            raise RetortError(f"actions must be auto, greedy or sampled, not {self.actions!r}")
        if self.episodes < 1 or not 0 <= self.seed < 2**63:
            raise RetortError(
                f"episodes must be 1 or more and the seed from 0 to 2^63, not {self.episodes} and {self.seed}"
            )


class Voice:
    """Progress, on standard error."""

    def __init__(self, is_on: bool) -> None:
        self.is_on, self.began = is_on, time.monotonic()

    def say(self, line: object) -> None:
        if self.is_on:
            print(line, file=sys.stderr, flush=True)

    def job(self, threads: int | None) -> _native.Job:
        return _native.Job(threads, lambda line: self.say(f"{time.monotonic() - self.began:5.1f}s  {line}"))


def env_for(oracle: OracleLike, env: EnvLike) -> EnvLike:
    if env is None and getattr(oracle, "env", None) is None:
        raise RetortError("an environment is needed, since the oracle has none of its own")
    return oracle.env if env is None else env


def environment_for(
    stack: ExitStack,
    oracle: OracleLike,
    env: EnvLike,
    data: Dataset | None,
    voice: Voice,
    native: bool,
    step_budget: int | None = None,
) -> Environment | None:
    """The environment that is given, or else the oracle's own, or else the dataset's if it can be made."""
    if env is None and data is not None and getattr(oracle, "env", None) is None:
        return _env_of(data, voice)
    return stack.enter_context(opened(env_for(oracle, env), native, step_budget))


def as_program(program: Program | PathLike, env: Environment | None) -> Program:
    if isinstance(program, Program):
        return program
    return Program(_native.Program.load(program, env.native.spaces() if env else None))


def fitted(env: Environment, program: Program) -> Environment:
    """The environment under the program's `action_names`, which stand for its actions in their order."""
    own, theirs = program.action_names, env.layout.actions
    is_renamed = len(own) == len(theirs) and set(own) != set(theirs) and not own[0].isdigit()
    return env.with_action_names(own) if is_renamed and not env.layout.view else env


def _env_of(dataset: Dataset, voice: Voice) -> Environment | None:
    id, keywords = dataset._native.env()
    try:
        found = Environment(native_env(id, dict(keywords)))
    except RetortError:
        found = None
    if found is None or found.layout != Layout.of(dataset._native.spaces()):
        voice.say("Going on without an environment, since the dataset's is not a native one")
        return None
    return found
