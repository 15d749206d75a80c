"""A user's environment layer by layer, and copies of it, so that theirs is never stepped and many episodes can be in flight."""

from __future__ import annotations

import copy
import pickle
import warnings
from collections.abc import Iterator
from typing import Any

import cloudpickle
import gymnasium
import numpy as np

from ._batch import each
from ._kinds import ONLOOKERS, POOLS, descends_from, is_vec_env, kind
from ._native import RetortError

# Where environments commonly keep what they draw on, which can be neither copied nor shared.
DISPLAYS = ("screen", "window", "window_surface", "clock", "surf", "viewer")


def copy_of(env: Any) -> Any:
    """A deep copy that draws nothing, logs nothing and learns no statistics."""
    try:
        return _copy_layers(env)
    except RetortError:
        raise
    except Exception as error:
        raise RetortError(
            f"{env} cannot be copied ({error}). Pass a function that makes the environment in its place"
        ) from error


def settings(env: Any) -> dict[str, Any]:
    """Its attributes that are plain numbers or strings."""
    return {name: value for name, value in vars(env).items() if isinstance(value, int | float | str)}


def _copy_layers(env: Any) -> Any:
    *wrappers, base = layers(env)
    if not isinstance(base, gymnasium.Env):
        raise RetortError(f"Retort cannot see into {kind(base)}. Pass one of its environments in its place")
    displays = [vars(base).get(name) for name in DISPLAYS]
    memo: dict[int, Any] = {
        id(shown): None for shown in displays if type(shown).__module__.startswith("pygame")
    }
    made = copy.deepcopy(base, memo)
    # An `EzPickle` is made again from its arguments, which would lose what was set since.
    vars(made).update(settings(base), spec=base.spec, render_mode=None)
    for layer in reversed(wrappers):
        if kind(layer) in POOLS:
            made = _pool_of(made, layer.num_envs)
        elif kind(layer) not in ONLOOKERS:
            made = _rewrapped(layer, made, memo)
        memo[id(layer)] = made
    return made


def _pool_of(env: gymnasium.Env[Any, Any], count: int) -> Any:
    from stable_baselines3.common.vec_env import DummyVecEnv

    return DummyVecEnv([lambda: copy_of(env)] * count)


def _rewrapped(layer: Any, inner: Any, memo: dict[int, Any]) -> Any:
    # Its own pickling is passed by, as `VecNormalize`'s drops the environment.
    made = memo[id(layer)] = object.__new__(type(layer))
    memo[id(inside(layer))] = inner
    # A `VecEnvWrapper` lists the members of its class there.
    members = vars(layer).get("class_attributes")
    memo[id(members)] = members
    vars(made).update(copy.deepcopy(vars(layer), memo))
    if kind(layer) == "stable_baselines3.VecNormalize":
        made.training = made.norm_reward = False
    if kind(layer) == "gymnasium.NormalizeObservation":
        made.update_running_mean = False
    return made


class FirstOf(gymnasium.Env[Any, Any]):
    """A `VecEnv` as one environment. Its wrappers are sized for them all, so all take its actions."""

    def __init__(self, envs: Any) -> None:
        self.envs = envs
        self.observation_space, self.action_space = envs.observation_space, envs.action_space

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        self.envs.seed(seed)
        return each(self.envs.reset(), lambda column: column[0]), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        seen, rewards, ended, (info, *_) = self.envs.step(np.full(self.envs.num_envs, action))
        seen = each(seen, lambda column: column[0])
        truncated = bool(ended[0] and info.get("TimeLimit.truncated"))
        last = info.get("terminal_observation", seen) if ended[0] else seen
        return last, float(rewards[0]), bool(ended[0]) and not truncated, truncated, info

    def close(self) -> None:
        self.envs.close()


def single_copy(env: Any) -> gymnasium.Env[Any, Any]:
    made: gymnasium.Env[Any, Any] = copy_of(env)
    return FirstOf(made) if is_vec_env(made) else made


def inside(layer: Any) -> Any:
    """What a wrapper wraps, the first environment of a pool, or `None`."""
    if isinstance(layer, gymnasium.Wrapper):
        return layer.env
    if descends_from(layer, "stable_baselines3.VecEnvWrapper"):
        return layer.venv
    if kind(layer) not in POOLS:
        return None
    if kind(layer) == "stable_baselines3.SubprocVecEnv":
        return _fetch_first(layer)
    if len({(str(env), str(getattr(env.unwrapped.spec, "kwargs", ""))) for env in layer.envs}) > 1:
        warnings.warn(
            "the vector environment mixes different environments; Retort uses its first", stacklevel=1
        )
    return layer.envs[0]


def layers(layer: Any) -> Iterator[Any]:
    """From the outside in."""
    while layer is not None:
        yield layer
        layer = inside(layer)


class _Packer:
    """Runs in a `SubprocVecEnv`'s worker, and leaves a pickle of its environment there.

    Asking for the environment itself would kill the worker if it held a lambda or a log file, and
    `env_is_wrapped` is the one call that hands it to the asker's code.
    """

    def __instancecheck__(self, env: Any) -> bool:
        try:
            env.retort_pickle = cloudpickle.dumps(copy_of(env))
        except Exception as error:  # noqa: BLE001
            env.retort_pickle = str(error)
        return True


def _fetch_first(pool: Any) -> Any:
    if not pool.env_is_wrapped(_Packer(), indices=0)[0]:
        return pool.get_attr("unwrapped", indices=0)[0]
    packed = pool.get_attr("retort_pickle", indices=0)[0]
    pool.env_method("__delattr__", "retort_pickle", indices=0)
    if isinstance(packed, str):
        raise RetortError(packed)
    return pickle.loads(packed)
