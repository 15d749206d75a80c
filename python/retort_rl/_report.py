"""Figures, for people and for code."""

from __future__ import annotations

import html
import json
from collections.abc import Iterator, Mapping
from typing import Any


def preformatted(text: str) -> str:
    return f'<pre style="line-height:1.35">{html.escape(text)}</pre>'


class Figures(Mapping[str, Any]):
    """The object that the command's `--json` prints. Keys are attributes too, with `return_` for `return`."""

    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values

    def __getitem__(self, key: str) -> Any:
        return _wrapped(self._values[key])

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name.removesuffix("_") not in self._values:
            raise AttributeError(f"there is no figure {name!r}")
        return self[name.removesuffix("_")]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._values]

    def __repr__(self) -> str:
        return repr(self._values)

    def to_dict(self) -> dict[str, Any]:
        """The same, in plain dictionaries and lists."""
        copied: dict[str, Any] = json.loads(json.dumps(self._values))
        return copied


def _wrapped(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_wrapped, value))
    return Figures(value) if isinstance(value, dict) else value


class Report(Figures):
    """Figures that print as the command's own text."""

    def __init__(self, figures: tuple[str, str], runs: str | None = None) -> None:
        super().__init__(json.loads(figures[1]))
        self._text, self._runs = figures[0], runs

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return preformatted(self._text)
