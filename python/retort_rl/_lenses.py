"""Changes to an observation that can be undone.

An oracle is shown an observation through its lenses, while a program reads the plain one.
"""

from __future__ import annotations

import weakref
import zlib
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch, Indices, Turns

# The values of a MiniGrid cell's kind, colour and state.
CELL_VALUES = (11, 6, 3)
# `FlatObsWrapper`'s alphabet.
LETTERS = "abcdefghijklmnopqrstuvwxyz ,"


class Lens:
    def show(self, batch: Batch) -> Batch:
        raise NotImplementedError

    def undo(self, batch: Batch) -> Batch:
        """The observation as it was, less any fields that were dropped."""
        raise NotImplementedError

    def start(self, slots: int) -> Turns:
        """`show`, with memory for this many episodes."""
        return lambda batch, _slots, _last: self.show(batch)


@dataclass(frozen=True)
class OnField(Lens):
    """A lens on one field of a dictionary."""

    key: str
    lens: Lens

    def undo(self, batch: Batch) -> Batch:
        return {**batch, self.key: self.lens.undo(batch[self.key])}

    def start(self, slots: int) -> Turns:
        show = self.lens.start(slots)
        return lambda batch, *turns: {**batch, self.key: show(batch[self.key], *turns)}


def on_field(key: str | None, lens: Lens) -> Lens:
    return lens if key is None else OnField(key, lens)


@dataclass(frozen=True)
class Cast(Lens):
    """To a type that the native half does not store."""

    dtype: str

    def show(self, batch: Batch) -> Batch:
        return list(map(tuple, batch.tolist())) if self.dtype == "tuple" else batch.astype(self.dtype)

    def undo(self, batch: Batch) -> Batch:
        return np.asarray(batch)


@dataclass(frozen=True)
class Unlisted(Lens):
    """Text whose sentences are not known beforehand. It is stored as a checksum, which programs do not read."""

    sentences: dict[int, str] = field(default_factory=lambda: {0: ""}, repr=False)

    def show(self, batch: Batch) -> Batch:
        return tuple(self.sentences[checksum] for checksum in batch.tolist())

    def undo(self, batch: Batch) -> Batch:
        checksums = [zlib.crc32(text := said.encode()) << 16 | zlib.adler32(text) >> 16 for said in batch]
        self.sentences.update(zip(checksums, batch, strict=True))
        return np.array(checksums)


@dataclass(frozen=True)
class ImageOnly(Lens):
    """MiniGrid's `ImgObsWrapper`."""

    def show(self, batch: Batch) -> Batch:
        return batch["image"]

    def undo(self, batch: Batch) -> Batch:
        return {"image": batch}


@dataclass(frozen=True)
class OneHotCells(Lens):
    """What MiniGrid's `OneHotPartialObsWrapper` does to the image."""

    def show(self, batch: Batch) -> Batch:
        bits = [
            np.eye(count, dtype=np.uint8)[batch[..., channel]] for channel, count in enumerate(CELL_VALUES)
        ]
        return np.concatenate(bits, axis=-1)

    def undo(self, batch: Batch) -> Batch:
        groups = np.split(batch, np.cumsum(CELL_VALUES)[:-1], axis=-1)
        return np.stack([bits.argmax(-1) for bits in groups], axis=-1).astype(np.uint8)


@dataclass(frozen=True)
class ImageAndLetters(Lens):
    """MiniGrid's `FlatObsWrapper`: the image, and then the mission's letters, one-hot."""

    shape: tuple[int, ...]
    letters: int = 96

    def show(self, batch: Batch) -> Batch:
        spelled = np.stack([_spell(mission, self.letters) for mission in batch["mission"]])
        return np.concatenate([batch["image"].reshape(len(spelled), -1), spelled], axis=1)

    def undo(self, batch: Batch) -> Batch:
        image, bits = np.split(batch, [np.prod(self.shape)], axis=1)
        spelled = bits.reshape(len(batch), self.letters, len(LETTERS))
        missions = tuple("".join(LETTERS[code] for code in row.nonzero()[1]) for row in spelled)
        return {"image": image.reshape(-1, *self.shape), "mission": missions}


@lru_cache(maxsize=4096)
def _spell(mission: str, letters: int) -> NDArray[np.uint8]:
    bits = np.zeros((letters, len(LETTERS)), np.uint8)
    bits[np.arange(len(mission)), [LETTERS.index(letter) for letter in mission.lower()]] = 1
    return bits.ravel()


@dataclass(frozen=True)
class Flat(Lens):
    """Gymnasium's `FlattenObservation`, of a box."""

    shape: tuple[int, ...]

    def show(self, batch: Batch) -> Batch:
        return batch.reshape(len(batch), -1)

    def undo(self, batch: Batch) -> Batch:
        return batch.reshape(-1, *self.shape)


@dataclass(frozen=True)
class ChannelsFirst(Lens):
    """Stable-Baselines3's `VecTransposeImage`."""

    def show(self, batch: Batch) -> Batch:
        return np.moveaxis(batch, -1, 1)

    def undo(self, batch: Batch) -> Batch:
        return np.moveaxis(batch, 1, -1)


@dataclass(frozen=True)
class Stacked(Lens):
    """The latest frames, oldest first.

    Stable-Baselines3 joins them along their "first" or "last" axis, and pads with zeros. Gymnasium gives them
    a "new" axis, and by default pads with the first frame.
    """

    depth: int
    axis: str
    repeats_first: bool = False

    def undo(self, batch: Batch) -> Batch:
        if self.axis == "new":
            return batch[:, -1]
        return np.split(batch, self.depth, axis=1 if self.axis == "first" else -1)[-1]

    def start(self, slots: int) -> Turns:
        kept: NDArray[Any] | None = None

        def show(batch: Batch, slot: Indices, last: Indices) -> Batch:
            nonlocal kept
            if kept is None:
                kept = np.zeros((self.depth, slots, *batch.shape[1:]), batch.dtype)
            frames = np.concatenate([kept[1:, slot], batch[None]])
            frames[:-1, last < 0] = batch[last < 0] if self.repeats_first else 0
            kept[:, slot] = frames
            if self.axis == "new":
                return frames.swapaxes(0, 1)
            return np.concatenate(list(frames), axis=1 if self.axis == "first" else -1)

        return show


class Normalised(Lens):
    """`VecNormalize` or Gymnasium's `NormalizeObservation`. The oracle gets its statistics frozen.

    While the wrapper lives, its statistics may move on, so undoing follows the wrapper itself.
    """

    def __init__(self, wrapper: Any, key: str | None, dtype: np.dtype[Any]) -> None:
        self._wrapper: weakref.ref[Any] | None = weakref.ref(wrapper)
        self._key, self._dtype, self._clip = key, dtype, vars(wrapper).get("clip_obs", np.inf)
        self._frozen = self._statistics(wrapper)

    def __repr__(self) -> str:
        return "Normalised()"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_wrapper": None, "_frozen": self._current()}

    def show(self, batch: Batch) -> Batch:
        return self._normalise(batch, *self._frozen)

    def undo(self, batch: Batch) -> Batch:
        if (original := self.original(batch)) is not None:
            return original
        mean, deviation = self._current()
        plain = batch * deviation + mean
        return (plain.round() if self._dtype.kind in "iub" else plain).astype(self._dtype)

    def original(self, batch: Batch) -> Batch | None:
        """What the live wrapper made this batch from, if it did. Arithmetic cannot undo clipping."""
        wrapper = self._wrapper and self._wrapper()
        latest = None if wrapper is None else vars(wrapper).get("old_obs")
        if latest is None:
            return None
        latest = self._own(latest)
        return latest if np.array_equal(self._normalise(latest, *self._current()), batch) else None

    def _normalise(self, batch: Batch, mean: NDArray[Any], deviation: NDArray[Any]) -> Batch:
        return np.clip((batch - mean) / deviation, -self._clip, self._clip).astype(np.float32)

    def _own(self, value: Any) -> Any:
        return value if self._key is None else value[self._key]

    def _current(self) -> tuple[NDArray[Any], NDArray[Any]]:
        wrapper = self._wrapper and self._wrapper()
        return self._frozen if wrapper is None else self._statistics(wrapper)

    def _statistics(self, wrapper: Any) -> tuple[NDArray[Any], NDArray[Any]]:
        moments = self._own(wrapper.obs_rms)
        return moments.mean.copy(), np.sqrt(moments.var + wrapper.epsilon)
