"""From whatever a user calls an environment to the native half's, and the lenses between the two."""

from __future__ import annotations

import difflib
import importlib.util
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, TypeAlias

import gymnasium

from . import _native
from ._batch import Batch
from ._copies import layers, single_copy
from ._gym_source import GymSource
from ._kinds import is_vec_env, kind
from ._layout import Layout
from ._lenses import Lens
from ._native import RetortError
from ._plugin import NAMESPACE, VectorEnv, native_env
from ._twins import twin_of
from ._wrappers import Peeled, peel

# An id or a level file, a list of native ones, an environment, a `VecEnv`, or a function that makes one.
EnvLike: TypeAlias = Any

NATIVE_EPISODES = 1000
# For a step that takes up to so many seconds: the steps for fitting, and the episodes of a check.
# The classes are wide, so that a timing seldom changes a result.
PACES = ((0.00025, 1_000_000, 200), (0.0025, 100_000, 50), (float("inf"), 20_000, 20))


@dataclass(frozen=True)
class Environment:
    native: _native.Env
    # From the native form to what the user's environment gives.
    lenses: tuple[Lens, ...] = ()
    # How many of those are not wrappers, but only restore Gymnasium's types.
    own_lenses: int = 0
    unreadable: frozenset[str] = frozenset()
    first_action: int = 0
    episodes: int = NATIVE_EPISODES
    # Whether it has wrappers that Retort does not know.
    is_wrapped: bool = False
    is_in_python: bool = False
    route: str = "a native environment"

    @cached_property
    def layout(self) -> Layout:
        return Layout.of(self.native.spaces())

    def first_observation(self) -> Batch:
        """A real one, in a batch, since an agent need not be able to answer a blank one."""
        return _native.VectorStepper(self.native, 1, "Disabled").reset([0])

    def with_action_names(self, names: Sequence[str] | None) -> Environment:
        if names is None or tuple(names) == self.layout.actions:
            return self
        if self.layout.view:
            raise RetortError(f"a grid world's actions keep their names: {', '.join(self.layout.actions)}")
        return replace(self, native=self.native.with_action_names(names))


@contextmanager
def opened(env: EnvLike, native: bool = True, step_budget: int | None = None) -> Iterator[Environment]:
    """The environment, with any copies of it closed afterwards."""
    if step_budget is not None and step_budget < 1:
        raise RetortError(f"step_budget must be 1 or more, not {step_budget}")
    if isinstance(env, VectorEnv):
        env = env.single()
    if isinstance(env, list | tuple):
        yield Environment(_native.Env.mixture([native_env(os.fspath(id), {}) for id in env]))
        return
    if isinstance(env, str | os.PathLike):
        id = os.fspath(env)
        if (native and id in _native.env_ids()) or not _is_for_gymnasium(id):
            yield Environment(native_env(id, {}))
            return
        env = partial(_make_in_gymnasium, id)
    with ExitStack() as stack:
        peeled, make = _peel_and_copy(env, stack)
        if native and (twin := twin_of(peeled)):
            yield Environment(twin, peeled.lenses, route="the environment's native twin")
            return
        source = GymSource(make, peeled.time_limit or _limit_within(peeled.core))
        stack.callback(source.close)
        yield _behind_callbacks(source, peeled, step_budget)


def _is_for_gymnasium(id: str) -> bool:
    if id.startswith(("MiniGrid-", "BabyAI-")) and importlib.util.find_spec("minigrid"):
        importlib.import_module("minigrid")
    is_ours = id in _native.env_ids() or os.path.exists(id) or id.endswith(".txt")
    return id in gymnasium.registry or not is_ours


def _make_in_gymnasium(id: str) -> gymnasium.Env[Any, Any]:
    try:
        return gymnasium.make(id)
    except gymnasium.error.UnregisteredEnv:
        known = [name for name in gymnasium.registry if not name.startswith(f"{NAMESPACE}/")]
        nearest = difflib.get_close_matches(id, {*known, *_native.env_ids()}, 1, 0)[0]
        raise RetortError(f"neither Retort nor Gymnasium has `{id}`; the nearest id is `{nearest}`") from None


def _peel_and_copy(env: EnvLike, stack: ExitStack) -> tuple[Peeled, Callable[[], gymnasium.Env[Any, Any]]]:
    factory = env if callable(env) and not isinstance(env, gymnasium.Env) else None
    made = factory() if factory else env
    if not (isinstance(made, gymnasium.Env) or is_vec_env(made) or kind(made) == "gymnasium.SyncVectorEnv"):
        raise RetortError(
            "expected an environment's id, a Gymnasium environment, a Stable-Baselines3 VecEnv, "
            f"or a function that makes one, but got {made!r}"
        )
    peeled = peel(made)
    # A function that keeps giving the same environment is no factory, and that one is its owner's to close.
    if factory and (another := factory()).unwrapped is not made.unwrapped:
        stack.callback(made.close)
        another.close()
        if isinstance(made, gymnasium.Env):
            return peeled, lambda: peel(factory()).core
    return peeled, partial(single_copy, peeled.core)


def _limit_within(core: Any) -> int | None:
    """A length that no episode passes, because an inner layer ends it first."""
    limits = (vars(layer).get("_max_episode_steps") or vars(layer).get("max_steps") for layer in layers(core))
    return 2**62 if any(limits) else None


def _behind_callbacks(source: GymSource, peeled: Peeled, step_budget: int | None) -> Environment:
    found = source.survey
    _, usual_budget, episodes = next(pace for pace in PACES if found.seconds_a_step <= pace[0])
    budget = step_budget or usual_budget
    *wrappers, base = layers(peeled.core)
    name = base.spec.id if getattr(base, "spec", None) else type(base).__name__
    unknown = [type(layer).__name__ for layer in wrappers if peel(layer).core is layer]
    native = _native.Env.callback(
        " in ".join([name, *reversed(unknown)]), found.layout.to_native(), source.borrow, budget
    )
    return Environment(
        native,
        found.lenses + peeled.lenses,
        len(found.lenses),
        found.unreadable,
        found.first_action,
        episodes,
        is_wrapped=bool(unknown),
        is_in_python=True,
        route=f"Python, at {found.seconds_a_step * 1000:.3f} ms a step, with step_budget={budget}",
    )
