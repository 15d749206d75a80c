"""Batches of observations: an array with a first axis, a sequence of strings, or a dictionary of those."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Batch: TypeAlias = Any
Indices: TypeAlias = NDArray[np.int64]
Shapes: TypeAlias = tuple[int, ...] | dict[str, tuple[int, ...]]

# A function of a batch, each row's slot, and the action taken before it, which is -1 at an episode's start.
# The memory of an episode belongs to its slot.
Turns: TypeAlias = Callable[[Batch, Indices, Indices], Any]


def each(batch: Batch, change: Callable[[Any], Any]) -> Batch:
    """Applies `change` to each field."""
    return (
        {key: change(value) for key, value in batch.items()} if isinstance(batch, Mapping) else change(batch)
    )


def batch_of(observation: Any) -> Batch:
    """A batch of one."""
    return each(observation, lambda value: (value,) if isinstance(value, str) else np.asarray(value)[None])


def length(batch: Batch) -> int:
    return len(next(iter(batch.values())) if isinstance(batch, Mapping) else batch)


def rows(batch: Batch) -> list[Any]:
    """Each observation on its own."""
    if isinstance(batch, Mapping):
        return [dict(zip(batch, values, strict=True)) for values in zip(*batch.values(), strict=True)]
    return list(batch)


def take(batch: Batch, indices: Indices) -> Batch:
    return each(
        batch, lambda value: value[indices] if isinstance(value, np.ndarray) else [value[i] for i in indices]
    )


def shapes(batch: Batch) -> Shapes:
    """The shape of one observation, field by field."""
    found: Shapes = each(batch, lambda value: np.shape(value[0]))
    return found


def are_equal(first: Any, second: Any) -> bool:
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return first.keys() == second.keys() and all(are_equal(first[key], second[key]) for key in first)
    return np.array_equal(first, second)
