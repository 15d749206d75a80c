"""Checking and recording, and merging what those give."""

from __future__ import annotations

from collections.abc import Iterable

from . import _native
from ._dataset import Dataset, as_dataset
from ._environment import EnvLike, opened
from ._native import RetortError
from ._oracle import OracleLike, bind
from ._play import Actions, PathLike, Play, as_program, env_for, fitted
from ._program import Program
from ._report import Report


def check(
    program: Program | PathLike,
    oracle: OracleLike,
    env: EnvLike = None,
    *,
    episodes: int | None = None,
    seed: int = 0,
    actions: Actions = "auto",
    expect_return: float | None = None,
    native: bool = True,
    threads: int | None = None,
) -> Report:
    """Plays a program and an oracle on the same seeds, each shadowed by the other. See `distill`."""
    with opened(env_for(oracle, env), native) as found:
        checked = as_program(program, found)
        found = fitted(found, checked)
        play = Play(found.episodes if episodes is None else episodes, seed, actions, expect_return)
        job = _native.Job(threads, None)
        return Report(*_native.check(job, checked._native, found.native, bind(oracle, found).native, play))


def record(
    oracle: OracleLike,
    env: EnvLike,
    out: PathLike,
    *,
    episodes: int = 1000,
    seed: int | None = None,
    append: bool = False,
    scores: bool = False,
    actions: Actions = "auto",
    expect_return: float | None = None,
    native: bool = True,
    threads: int | None = None,
) -> Dataset:
    """Plays an oracle, and stores its episodes with their plain observations. See `distill`.

    A file that exists is never replaced. With `append` and a `seed`, the episodes that it lacks are added,
    and with `append` alone, new ones after its highest seed. `scores` stores the oracle's too.
    """
    with opened(env_for(oracle, env), native) as found:
        found = fitted(found, oracle) if isinstance(oracle, Program) else found
        play, job = Play(episodes, seed or 0, actions, expect_return), _native.Job(threads, None)
        target = (out, scores, seed is not None if append else None)
        _native.record(job, found.native, bind(oracle, found).native, play, target)
    return Dataset(out)


def merge_reports(reports: Iterable[Report]) -> Report:
    """Joins what `check` gave for separate seeds into the report of one check on them all."""
    runs = [report._runs for report in reports]
    if None in runs:
        raise RetortError("only the reports that `check` returns can be merged")
    return Report(*_native.merge_checks([one for one in runs if one]))


def merge_datasets(parts: Iterable[Dataset | PathLike], out: PathLike) -> Dataset:
    """Joins recordings of separate seeds into the file that one recording of them all would be."""
    _native.Dataset.merge(_native.Job(None, None), [as_dataset(part).path for part in parts], out)
    return Dataset(out)
