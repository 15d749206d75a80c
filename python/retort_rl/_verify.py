"""Proving what can be proved of programs."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import dataclass

from . import _native
from ._environment import EnvLike, opened
from ._native import RetortError
from ._play import PathLike, as_program, fitted
from ._program import Program
from ._report import Report


@dataclass(frozen=True)
class Proof:
    effort: float | None
    anywhere: bool
    count_all: bool
    out: PathLike | None


def verify(
    program: Program | PathLike,
    env: EnvLike = None,
    *,
    same_as: Program | PathLike | None = None,
    anywhere: bool = False,
    count_all: bool = False,
    effort: float | None = None,
    out: PathLike | None = None,
    threads: int | None = None,
) -> Report:
    """Decides whether a program succeeds from every start. `result` is "proved", "refuted" or "undecided".

    Args:
        same_as: Decide instead whether it always acts as this program does.
        anywhere: Start on every empty cell of the level, facing each way.
        count_all: Go on after the first failure, to count them all.
        effort: The most work to spend, where 1 is about a minute on two cores.
        out: The level file for a counterexample.
    """
    job = _native.Job(threads, None)
    with nullcontext() if env is None else opened(env) as found:
        own = as_program(program, found)
        if same_as is not None:
            return Report(_native.compare(job, own._native, as_program(same_as, found)._native))
        if found is None:
            raise RetortError("verifying needs an environment, or another program as `same_as`")
        if found.is_in_python:
            raise RetortError("only a native environment's starts can be listed, and this one runs in Python")
        proof = Proof(effort, anywhere, count_all, out)
        return Report(_native.verify(job, own._native, fitted(found, own).native, proof))
