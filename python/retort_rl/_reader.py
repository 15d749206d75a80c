"""Reading a deployed observation back into the plain one that a program tests."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._batch import Batch, Shapes, batch_of, each, shapes
from ._chains import is_from_live_wrappers, show_first, undo_all, usual_lenses
from ._layout import SINGLE, Layout
from ._lenses import Lens
from ._native import RetortError


@dataclass(frozen=True)
class Reader:
    lenses: tuple[Lens, ...]
    # Those of one observation after the lenses.
    shapes: Shapes
    # Whether it takes only what a live `VecNormalize` has just given, since plain numbers look the same.
    is_wary: bool = False

    @classmethod
    def through(cls, lenses: Sequence[Lens], layout: Layout, is_wary: bool = False) -> Reader:
        return cls(tuple(lenses), shapes(show_first(lenses, layout.example())), is_wary)

    def holds_batch(self, found: Shapes) -> bool | None:
        """Whether these are the shapes of a batch or of one observation. `None` if they are of neither."""
        if isinstance(found, dict) and isinstance(self.shapes, dict):
            pairs = [(found[key], own) for key, own in self.shapes.items() if key in found]
        elif isinstance(found, tuple) and isinstance(self.shapes, tuple):
            pairs = [(found, self.shapes)]
        else:
            return None
        if pairs and all(given == own for given, own in pairs):
            return False
        return True if pairs and all(given and given[1:] == own for given, own in pairs) else None


def usual_readers(layout: Layout) -> Iterator[Reader]:
    return (Reader.through(lenses, layout) for lenses in usual_lenses(layout.example()))


def read(readers: Sequence[Reader], observation: Any) -> tuple[Mapping[str, Batch], bool]:
    """The plain fields, as a batch, and whether the observation was one."""
    if isinstance(observation, tuple) and len(observation) == 2 and isinstance(observation[1], dict):
        raise RetortError("this is the (observation, info) that `reset` returns; pass the observation alone")
    found = each(observation, _shape)
    for reader in readers:
        if (is_batch := reader.holds_batch(found)) is None:
            continue
        batch = each(observation, _column) if is_batch else batch_of(observation)
        if not reader.is_wary or is_from_live_wrappers(reader.lenses, batch):
            plain = undo_all(reader.lenses, batch)
            return (plain if isinstance(plain, Mapping) else {SINGLE: plain}), is_batch
    expected = next(reader.shapes for reader in readers if not reader.is_wary)
    raise RetortError(
        f"the observation has shape {found}, but the program reads {expected}, alone or in a batch. "
        "If its environment has wrappers, use `program.for_env(env)`"
    )


def is_plain(readers: Sequence[Reader], observation: Any) -> bool:
    """Whether `read` takes every observation of these shapes as one, and as it is."""
    found = each(observation, _shape)
    first = next(reader for reader in readers if reader.holds_batch(found) is not None)
    return not first.lenses and not first.holds_batch(found)


def _is_sentences(value: Any) -> bool:
    """A vector environment's missions, which NumPy is slow to take in."""
    return isinstance(value, tuple) and bool(value) and isinstance(value[0], str)


def _shape(value: Any) -> tuple[int, ...]:
    if isinstance(value, str):
        return ()
    return (len(value),) if _is_sentences(value) else np.shape(value)


def _column(value: Any) -> Any:
    return value if _is_sentences(value) else np.asarray(value)


def surviving_fields(lenses: Sequence[Lens], layout: Layout) -> set[str]:
    """The fields that an observation still holds after the lenses."""
    plain = undo_all(lenses, show_first(lenses, layout.example()))
    return set(plain) if layout.is_dict else {SINGLE}
