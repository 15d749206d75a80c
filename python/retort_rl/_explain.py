"""Showing why a program acts."""

from __future__ import annotations

import html
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from . import _native
from ._dataset import Dataset, as_dataset
from ._environment import NATIVE_EPISODES, EnvLike
from ._native import RetortError
from ._oracle import OracleLike, bind
from ._play import Actions, PathLike, Play, Voice, as_program, environment_for, fitted
from ._program import Program
from ._report import Report


class Explanation(Report):
    """It prints as an episode's first decisions, and a notebook shows its `page`.

    Attributes:
        page: The self-contained HTML, unless a picture or text was asked for.
    """

    def __init__(self, page: str | None, text: str, figures: str) -> None:
        super().__init__((text, figures))
        self.page = page

    def _repr_html_(self) -> str:
        if self.page is None:
            return super()._repr_html_()
        style = "width:100%;height:720px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.page)}"></iframe>'


@dataclass(frozen=True)
class Focus:
    name: str
    out: PathLike | None
    episode: int
    follows_oracle: bool | None
    first: int
    steps: int | None


def explain(
    program: Program | PathLike,
    oracle: OracleLike = None,
    env: EnvLike = None,
    *,
    data: Dataset | PathLike | None = None,
    out: PathLike | None = None,
    follow: Literal["program", "oracle"] | None = None,
    first: int = 0,
    steps: int | None = None,
    episode: int = 0,
    episodes: int | None = None,
    seed: int = 0,
    actions: Actions = "auto",
    native: bool = True,
    threads: int | None = None,
) -> Explanation:
    """Traces a program's decisions: on its own, beside an oracle, or on recorded episodes. See `distill`.

    Args:
        out: An .html page, a .png strip, a .gif animation or a .txt file to write.
        follow: Whose run to show: by default the program's or, with `data`, the recorded one.
        first: The first step to show.
        steps: How many steps to show.
        episode: The index of the recorded episode to begin with.
    """
    if follow not in (None, "program", "oracle"):
        raise RetortError(f"follow must be program or oracle, not {follow!r}")
    dataset = None if data is None else as_dataset(data)
    name = "A program" if isinstance(program, Program) else Path(program).name
    focus = Focus(name, out, episode, None if follow is None else follow == "oracle", first, steps)
    with ExitStack() as stack:
        found = environment_for(stack, oracle, env, dataset, Voice(False), native)
        shown = as_program(program, found)
        found = found and fitted(found, shown)
        bound = None if oracle is None or found is None else bind(oracle, found).native
        usual = found.episodes if found else NATIVE_EPISODES
        play = Play(usual if episodes is None else episodes, seed, actions)
        sources = (found.native if found else None, bound, None if dataset is None else dataset._native)
        return Explanation(*_native.explain(_native.Job(threads, None), shown._native, sources, play, focus))
