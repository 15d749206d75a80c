"""Finding the native environment that plays exactly as a Python one does."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np

from . import _native
from ._batch import are_equal
from ._copies import copy_of, settings
from ._kinds import kind
from ._plugin import Env, native_env
from ._wrappers import Peeled, peel

HOMES = ("minigrid.envs.", "gymnasium.envs.classic_control.")
# Keywords that change only what is drawn.
LOOKS = {"render_mode", "screen_size", "highlight", "tile_size", "agent_pov"}
EPISODES, STEPS = 3, 30


def original_id(base: Any) -> str | None:
    """The native id of an environment that is its library's own class."""
    spec = getattr(base, "spec", None)
    is_original = spec is not None and type(base).__module__.startswith(HOMES)
    return spec.id if spec and is_original and spec.id in _native.env_ids() else None


def twin_of(peeled: Peeled) -> _native.Env | None:
    """The twin, if there is one, no wrapper is unknown, and nothing was changed after the environment was made."""
    keywords: dict[str, Any] = {}
    outer, limits = peeled.core, [peeled.time_limit]
    if kind(outer) == "minigrid.ViewSizeWrapper":
        keywords["agent_view_size"], peeled = outer.agent_view_size, peel(outer.env)
        limits.append(peeled.time_limit)
        if peeled.lenses:
            return None
    base, limit = peeled.core, min(filter(None, limits), default=None)
    if type(base) is Env:
        id, keywords = base.id, base.keywords | keywords
    elif peeled.is_bare and (found := original_id(base)) and _is_as_made(base):
        presets = gymnasium.spec(found).kwargs
        changed = {name: value for name, value in base.spec.kwargs.items() if presets.get(name, ...) != value}
        id, keywords = found, {name: changed[name] for name in changed.keys() - LOOKS} | keywords
        if not hasattr(base, "max_steps") and limit == gymnasium.spec(id).max_episode_steps:
            limit = None
        elif not hasattr(base, "max_steps") and limit is None:
            return None
    else:
        return None
    # A grid world's own limit also sets its reward, so only the others can take this keyword.
    if limit is not None and limit < getattr(base, "max_steps", np.inf):
        keywords["max_episode_steps"] = limit
    try:
        twin = native_env(id, keywords)
    except _native.RetortError:
        return None
    return twin if type(base) is Env or _plays_alike(copy_of(outer), twin) else None


def _is_as_made(base: Any) -> bool:
    own, fresh = copy_of(base), type(base)(**base.spec.kwargs | {"render_mode": None})
    for env in (own, fresh):
        env.reset(seed=0)
    is_patched = any(callable(value) and hasattr(type(base), name) for name, value in vars(base).items())
    found = settings(own)
    return not is_patched and all(found.get(name) == value for name, value in settings(fresh).items())


def _plays_alike(env: Any, twin: _native.Env) -> bool:
    """Guards against another release of its library, which may draw its levels differently."""
    stepper, chance = _native.Stepper(twin), np.random.default_rng(0)
    for seed in range(EPISODES):
        if not are_equal(env.reset(seed=seed)[0], stepper.reset(seed)):
            return False
        for action in chance.integers(env.action_space.n, size=STEPS).tolist():
            theirs, ours = env.step(action), stepper.step(action)
            if not all(map(are_equal, theirs[:3], ours[:3])):
                return False
            if theirs[2] or theirs[3] or ours[3]:
                break
    return True
