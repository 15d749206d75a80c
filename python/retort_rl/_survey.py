"""A short trial of a Gymnasium environment: what its observations and actions mean, and how slow it is."""

from __future__ import annotations

import itertools
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from . import _native
from ._batch import Batch, are_equal, batch_of
from ._chains import show_first, undo_all
from ._copies import layers
from ._kinds import kind
from ._layout import SINGLE, Field, Layout, numbered
from ._lenses import Cast, Lens, Unlisted, on_field
from ._native import RetortError
from ._plugin import Env
from ._twins import original_id
from ._wrappers import lenses_of

STEPS = 32
# More values than this are a number, and not a category.
MOST_LABELS = 4096


@dataclass(frozen=True)
class Survey:
    layout: Layout
    # From the layout's form to the environment's own.
    lenses: tuple[Lens, ...]
    # Fields that programs are not to read.
    unreadable: frozenset[str]
    first_action: int
    seconds_a_step: float


class Spy:
    """Notes what an inner layer was last asked and what it answered, whatever the wrappers make of that."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        views = [layer for layer in layers(env) if kind(layer) == "minigrid.ViewSizeWrapper"]
        layer: Any = views[0] if views else env.unwrapped
        self.layer = layer
        self.action: Any = None
        self.answer: Any = None
        step = layer.step

        def noted(action: Any) -> Any:
            self.action, self.answer = action, step(action)
            return self.answer

        layer.step = noted


def survey(env: gymnasium.Env[Any, Any], spy: Spy) -> Survey:
    choices = env.action_space
    if not isinstance(choices, spaces.Discrete):
        raise RetortError(
            f"the action space is {choices}, but a program chooses among Discrete actions. "
            "Wrap the environment so that it offers a few, such as with Gymnasium's DiscretizeAction"
        )
    count, first = int(choices.n), int(choices.start)
    outer, inner, moves, seconds = _play(env, spy, count, first)
    known = _known_layout(spy.layer)
    lenses, space = _lenses_beneath(env, outer) if known else ([], env.observation_space)
    outer = [undo_all(lenses, seen) for seen in outer]

    is_dict = isinstance(space, spaces.Dict)
    parts: dict[str, Any] = dict(space.spaces) if isinstance(space, spaces.Dict) else {SINGLE: space}
    fields, unreadable = [], set()
    for name, part in parts.items():
        own, theirs = ([_fields(seen).get(name) for seen in run] for run in (outer, inner))
        field = next((field for field in (known.fields if known else ()) if field.name == name), None)
        if field is None or not are_equal(own, theirs) or not _holds(field, own):
            field, lens = _plain_field(name, part)
            lenses[:0] = [on_field(name if is_dict else None, lens)] if lens else []
            unreadable |= {name} if isinstance(lens, Unlisted) else set()
        fields.append(field)

    actions = numbered(count, first)
    # Names carry over only if each action always reaches the environment as one of its own.
    if known and len(moves) == len(dict(moves)) == len({taken for _, taken in moves} - {None}) == count:
        actions = tuple(known.actions[taken] for _, taken in sorted(moves))
    layout = Layout(tuple(fields), is_dict, actions)
    return Survey(layout, tuple(lenses), frozenset(unreadable), first, seconds)


def _play(env: Any, spy: Spy, count: int, first: int) -> tuple[list[Batch], list[Batch], set[Any], float]:
    outer, inner, moves, seconds, is_over = [], [], set(), [], True
    for number in range(max(STEPS, min(2 * count, 16 * STEPS))):
        if is_over:
            env.reset(seed=number)
        spy.action, began = None, time.perf_counter()
        seen, _, terminated, truncated, _ = env.step(first + number % count)
        seconds.append(time.perf_counter() - began)
        outer.append(batch_of(seen))
        inner.append(batch_of(spy.answer[0]) if spy.answer else {})
        moves.add(
            (
                number % count,
                int(spy.action) if np.shape(spy.action) == () and spy.action is not None else None,
            )
        )
        is_over = terminated or truncated
    # A low quantile, because a busy machine only ever adds time.
    return outer, inner, moves, float(np.quantile(seconds, 0.25))


def _fields(batch: Batch) -> Mapping[str, Any]:
    return batch if isinstance(batch, Mapping) else {SINGLE: batch}


def _holds(field: Field, values: list[Any]) -> bool:
    return field.kind != "text" or all(said in field.labels for (said,) in values)


def _known_layout(layer: Any) -> Layout | None:
    """The names of an environment that Retort knows, or that is built on MiniGrid."""
    base = layer.unwrapped
    if isinstance(base, Env):
        return base.layout
    if not hasattr(base, "gen_obs_grid"):
        name = original_id(base)
        return Layout.of(_native.Env(name, []).spaces()) if name else None
    grid = Layout.of(_native.Env("MiniGrid-Empty-5x5-v0", []).spaces())
    image, direction, mission = grid.fields
    missions = base.observation_space.spaces.get("mission")
    words = getattr(missions, "ordered_placeholders", None) or []
    is_listable = hasattr(missions, "mission_func") and math.prod(map(len, words)) <= MOST_LABELS
    said = {missions.mission_func(*chosen) for chosen in itertools.product(*words)} if is_listable else ()
    image = image._replace(shape=(layer.agent_view_size, layer.agent_view_size, 3))
    return Layout((image, direction, mission._replace(labels=tuple(sorted(said)))), True, grid.actions)


def _lenses_beneath(env: Any, seen: list[Batch]) -> tuple[list[Lens], spaces.Space[Any]]:
    """MiniGrid's own wrappers under unknown ones, if they can still be undone, and the space beneath them."""
    found = [layer for layer in layers(env) if kind(layer).startswith("minigrid.") and lenses_of(layer)]
    if found and found[0].observation_space == env.observation_space:
        lenses = [lens for layer in reversed(found) for lens in lenses_of(layer) or []]
        plain = [undo_all(lenses, one) for one in seen]
        if all(map(are_equal, (show_first(lenses, one) for one in plain), seen)):
            return lenses, spaces.Dict({name: found[-1].env.observation_space[name] for name in plain[0]})
    return [], env.observation_space


def _plain_field(name: str, space: Any) -> tuple[Field, Lens | None]:
    if isinstance(space, spaces.Discrete):
        if space.start == 0 and space.n <= MOST_LABELS:
            return Field(name, "discrete", labels=numbered(int(space.n))), None
        return Field(name, "box"), None
    if isinstance(space, spaces.Tuple) and all(isinstance(part, spaces.Discrete) for part in space):
        return Field(name, "box", shape=(len(space),)), Cast("tuple")
    if isinstance(space, spaces.Text) or kind(space).endswith("MissionSpace"):
        return Field(name, "box"), Unlisted()
    if not isinstance(space, spaces.Box | spaces.MultiDiscrete | spaces.MultiBinary):
        raise RetortError(
            f"the observation holds {space}, but Retort reads Box and Discrete spaces and a Dict of those. "
            "Gymnasium's FlattenObservation makes a Box of most others"
        )
    dtype = np.dtype(space.dtype)
    stored = dtype.name if dtype.name in ("uint8", "float64") else "float32" if dtype.kind == "f" else "int64"
    bounds: tuple[tuple[float, float], ...] = ()
    if isinstance(space, spaces.Box):
        bounds = tuple(zip(space.low.ravel().astype(float), space.high.ravel().astype(float), strict=True))
    return Field(name, "box", stored, space.shape, (), bounds), None if stored == dtype.name else Cast(
        dtype.name
    )
