"""Lenses one after another. A list of them starts with the innermost."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ._batch import Batch, Indices, Turns, length
from ._lenses import (
    CELL_VALUES,
    ChannelsFirst,
    Flat,
    ImageAndLetters,
    ImageOnly,
    Lens,
    Normalised,
    OneHotCells,
    OnField,
    on_field,
)


def bare(lens: Lens) -> Lens:
    return lens.lens if isinstance(lens, OnField) else lens


def normalises(lenses: Sequence[Lens]) -> bool:
    return any(isinstance(bare(lens), Normalised) for lens in lenses)


def start_all(lenses: Sequence[Lens], slots: int) -> Turns:
    stages = [lens.start(slots) for lens in lenses]

    def show(batch: Batch, slot: Indices, last: Indices) -> Batch:
        for stage in stages:
            batch = stage(batch, slot, last)
        return batch

    return show


def show_first(lenses: Sequence[Lens], batch: Batch) -> Batch:
    """The first observations of episodes, through the lenses."""
    count = length(batch)
    return start_all(lenses, count)(batch, np.arange(count), np.full(count, -1))


def undo_all(lenses: Sequence[Lens], batch: Batch) -> Batch:
    for lens in reversed(lenses):
        batch = lens.undo(batch)
    return batch


def is_from_live_wrappers(lenses: Sequence[Lens], batch: Batch) -> bool:
    """Whether every normaliser among the lenses has just given this batch. No shape could tell that."""
    for lens in reversed(lenses):
        inner, own = bare(lens), batch[lens.key] if isinstance(lens, OnField) else batch
        if isinstance(inner, Normalised) and inner.original(own) is None:
            return False
        batch = lens.undo(batch)
    return True


def usual_lenses(example: Batch) -> Iterator[list[Lens]]:
    """The ways in which an observation is commonly prepared, each of which leaves another shape."""
    chains: list[list[Lens]] = [[]]
    image = example.get("image") if isinstance(example, Mapping) else None
    if image is not None and image.ndim == 4 and image.shape[-1] == len(CELL_VALUES):
        shape, one_hot = image.shape[1:], OnField("image", OneHotCells())
        wide = (*shape[:2], sum(CELL_VALUES))
        chains += [[ImageOnly()], [one_hot], [one_hot, ImageOnly()]]
        chains += [[ImageOnly(), Flat(shape)], [one_hot, ImageOnly(), Flat(wide)]]
        if "mission" in example:
            chains += [[ImageAndLetters(shape)], [one_hot, ImageAndLetters(wide)]]
    for chain in chains:
        yield chain
        shown = show_first(chain, example)
        fields = shown.items() if isinstance(shown, Mapping) else [(None, shown)]
        images = [key for key, value in fields if np.ndim(value) == 4]
        if images:
            yield chain + [on_field(key, ChannelsFirst()) for key in images]
