"""The LibT5 paper's imitation tasks."""

from __future__ import annotations

import os
from typing import Any, Literal

from . import _native
from ._dataset import Dataset, as_dataset
from ._play import PathLike
from ._report import Report
from ._runtime import find_runtime


def imitate(
    data: Dataset | PathLike,
    length: int | Literal["whole"],
    *,
    method: str = "exact",
    min_return: float | None = None,
    out: PathLike | None = None,
    threads: int | None = None,
    **options: Any,
) -> Report:
    """Finds a program for each piece of a dataset's episodes, and reports how many were found.

    Args:
        length: The steps in a task.
        method: One of those that `retort imitate --help` lists.
        min_return: Episodes with a lower return are left out.
        out: A new or empty folder for each task's steps and program.
        options: The command's other options, such as `memory=True`, `effort=2` or `library="maze.toml"`.
    """
    options |= {
        "data": as_dataset(data).path,
        "length": length,
        "method": method,
        "min_return": min_return,
        "out": out,
    }
    find_runtime(str(options.get("device", "cpu")))
    given = (
        (name.replace("_", "-"), value)
        for name, value in options.items()
        if value is not None and value is not False
    )
    words = [f"--{name}" if value is True else f"--{name}={_word(value)}" for name, value in given]
    return Report(_native.imitate(_native.Job(threads, None), words))


def _word(value: object) -> str:
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)
