"""An environment's spaces as the native half knows them, and as Gymnasium does."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from . import _native
from ._batch import Batch
from ._native import RetortError

# The name of the only field of an observation that is not a dictionary.
SINGLE = "obs"


class Field(NamedTuple):
    name: str
    # One of "box", "discrete", "text" and "view".
    kind: str
    dtype: str = "int64"
    shape: tuple[int, ...] = ()
    # A label for each value or, in a box, a name for each element.
    labels: tuple[str, ...] = ()
    bounds: tuple[tuple[float, float], ...] = ()

    def to_gymnasium(self) -> spaces.Space[Any]:
        if self.kind == "discrete":
            return spaces.Discrete(len(self.labels))
        if self.kind == "text":
            letters = "".join(sorted(set("".join(self.labels))))
            return spaces.Text(max(map(len, self.labels)), min_length=0, charset=letters)
        dtype = np.dtype(self.dtype).type
        if self.kind == "view":
            return spaces.Box(0, 255, self.shape, dtype)
        low, high = np.array(self.bounds, dtype).T.reshape(2, *self.shape)
        return spaces.Box(low, high, self.shape, dtype)


@dataclass(frozen=True)
class Layout:
    fields: tuple[Field, ...]
    is_dict: bool
    actions: tuple[str, ...]

    @classmethod
    def of(cls, native: _native.Spaces) -> Layout:
        fields, is_dict, actions = native.describe()
        frozen = (Field(*field[:3], tuple(field[3]), tuple(field[4]), tuple(field[5])) for field in fields)
        return cls(tuple(frozen), is_dict, tuple(actions))

    def to_native(self) -> _native.Spaces:
        return _native.Spaces(self.fields, self.is_dict, self.actions)

    def to_gymnasium(self) -> spaces.Space[Any]:
        parts = {field.name: field.to_gymnasium() for field in self.fields}
        return spaces.Dict(parts) if self.is_dict else parts[SINGLE]

    @property
    def view(self) -> Field | None:
        return next((field for field in self.fields if field.kind == "view"), None)

    def example(self) -> Batch:
        """A batch of one blank observation."""
        blank = {
            name: labels[:1] if kind == "text" else np.zeros((1, *shape), dtype)
            for name, kind, dtype, shape, labels, _ in self.fields
        }
        return blank if self.is_dict else blank[SINGLE]

    def pack(self, batch: Batch) -> list[bytes]:
        """The bytes of each field of a batch, or of one observation."""
        columns = batch if isinstance(batch, Mapping) else {SINGLE: batch}
        return [self._column(field, columns[field.name]).tobytes() for field in self.fields]

    def _column(self, field: Field, value: Any) -> np.ndarray[Any, Any]:
        if field.kind == "text":
            known = self._sentences[field.name]
            try:
                value = [known[value]] if isinstance(value, str) else [known[said] for said in value]
            except KeyError as said:
                raise RetortError(f"`{field.name}` is {said}, which its space does not hold") from None
        return np.asarray(value, field.dtype)

    @cached_property
    def _sentences(self) -> dict[str, dict[str, int]]:
        texts = (field for field in self.fields if field.kind == "text")
        return {field.name: {said: index for index, said in enumerate(field.labels)} for field in texts}


def numbered(count: int, first: int = 0) -> tuple[str, ...]:
    """Labels for values that have no names."""
    return tuple(map(str, range(first, first + count)))
