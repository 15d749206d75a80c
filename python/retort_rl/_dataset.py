"""Recorded episodes."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._report import Report, preformatted

# Episodes are decoded this many at a time.
CHUNK = 256


@dataclass(frozen=True, eq=False)
class Episode:
    """An episode of T steps."""

    # `None` for an imported episode whose seed is not known.
    seed: int | None
    # T + 1 of them, as a vector environment would batch them.
    observations: Any
    actions: NDArray[np.int64]
    rewards: NDArray[np.float64]
    terminated: bool
    truncated: bool
    solved: bool | None
    # The oracle's score for each action at each step, if they were stored.
    scores: NDArray[np.float32] | None

    def __len__(self) -> int:
        return len(self.actions)


class Dataset:
    """A file of episodes, read as they are asked for. It pickles as its path."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self._native = _native.Dataset(path)
        self.info = Report(self._native.summary())

    @property
    def steps(self) -> int:
        """The steps in all its episodes."""
        return int(self.info["steps"])

    @cached_property
    def seeds(self) -> list[int | None]:
        """The seed of each episode."""
        return self._native.seeds()

    def __len__(self) -> int:
        return int(self.info["episodes"])

    def __getitem__(self, index: int) -> Episode:
        return next(self._read(range(len(self))[index], 1))

    def __iter__(self) -> Iterator[Episode]:
        for first in range(0, len(self), CHUNK):
            yield from self._read(first, CHUNK)

    def _read(self, first: int, count: int) -> Iterator[Episode]:
        for index, fields in enumerate(self._native.episodes(first, count), first):
            scores = fields.pop("scores")
            scores = scores.reshape(len(fields["actions"]), -1) if scores.size else None
            yield Episode(seed=self.seeds[index], scores=scores, **fields)

    def __repr__(self) -> str:
        return str(self.info)

    def _repr_html_(self) -> str:
        return preformatted(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Dataset, (self.path,)


def load_dataset(path: str | os.PathLike[str]) -> Dataset:
    """Opens a file that `record` or the command wrote."""
    return Dataset(path)


def as_dataset(data: Dataset | str | os.PathLike[str]) -> Dataset:
    return data if isinstance(data, Dataset) else Dataset(data)
