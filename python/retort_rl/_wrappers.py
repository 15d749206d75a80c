"""Recognising the wrappers of Gymnasium, MiniGrid and Stable-Baselines3, without importing the last two.

A wrapper is known by its exact class, since a subclass may do anything.
"""

from __future__ import annotations

import pickle
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cloudpickle
import gymnasium
from gymnasium import spaces

from ._lenses import (
    ChannelsFirst,
    Flat,
    ImageAndLetters,
    ImageOnly,
    Lens,
    Normalised,
    OneHotCells,
    OnField,
    Stacked,
    on_field,
)
from ._native import RetortError

# These only watch, or rescale rewards for a learner. Returns are kept in raw units.
ONLOOKERS = {
    "gymnasium.PassiveEnvChecker",
    "gymnasium.OrderEnforcing",
    "gymnasium.RecordEpisodeStatistics",
    "gymnasium.RecordVideo",
    "gymnasium.RenderCollection",
    "gymnasium.HumanRendering",
    "gymnasium.NormalizeReward",
    "stable_baselines3.Monitor",
    "stable_baselines3.VecMonitor",
    "stable_baselines3.VecCheckNan",
    "stable_baselines3.VecVideoRecorder",
}
# These run copies of one environment side by side.
POOLS = {"stable_baselines3.DummyVecEnv", "stable_baselines3.SubprocVecEnv", "gymnasium.SyncVectorEnv"}


def _name(cls: type) -> str:
    return f"{cls.__module__.partition('.')[0]}.{cls.__name__}"


def kind(thing: object) -> str:
    """Its class, as `package.Name`."""
    return _name(type(thing))


def descends_from(thing: object, name: str) -> bool:
    return any(_name(cls) == name for cls in type(thing).__mro__)


def is_vec_env(thing: object) -> bool:
    return descends_from(thing, "stable_baselines3.VecEnv")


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


def lenses_of(layer: Any) -> list[Lens] | None:
    """What a known wrapper does to observations, or `None` if it is not known."""
    name = kind(layer)
    if name in ONLOOKERS or name in POOLS:
        return []
    if isinstance(layer, gymnasium.Wrapper):
        return _gymnasium_lenses(name, layer, layer.env.observation_space)
    match name:
        case "stable_baselines3.VecNormalize":
            space = layer.venv.observation_space
            keys = (
                []
                if not layer.norm_obs
                else layer.norm_obs_keys
                if isinstance(space, spaces.Dict)
                else [None]
            )
            dtypes = [(space if key is None else space[key]).dtype for key in keys]
            return [
                on_field(key, Normalised(layer, key, dtype)) for key, dtype in zip(keys, dtypes, strict=True)
            ]
        case "stable_baselines3.VecFrameStack":
            stacks = getattr(layer.stacked_obs, "sub_stacked_observations", {None: layer.stacked_obs})
            return [
                on_field(key, Stacked(stack.n_stack, "first" if stack.channels_first else "last"))
                for key, stack in stacks.items()
            ]
        case "stable_baselines3.VecTransposeImage":
            keys = [] if layer.skip else vars(layer).get("image_space_keys", [None])
            return [on_field(key, ChannelsFirst()) for key in keys]
    return None


def _gymnasium_lenses(name: str, layer: Any, space: Any) -> list[Lens] | None:
    is_box = isinstance(space, spaces.Box)
    match name:
        case "minigrid.ImgObsWrapper":
            return [ImageOnly()]
        case "minigrid.OneHotPartialObsWrapper":
            return [OnField("image", OneHotCells())]
        case "minigrid.FlatObsWrapper":
            return [ImageAndLetters(space["image"].shape, layer.maxStrLen)]
        case "gymnasium.FlattenObservation" if is_box:
            return [Flat(space.shape)]
        case "gymnasium.NormalizeObservation" if is_box:
            return [Normalised(layer, None, space.dtype)]
        case "gymnasium.FrameStackObservation" if is_box and layer.padding_type in ("reset", "zero"):
            return [Stacked(layer.stack_size, "new", layer.padding_type == "reset")]
    return None


@dataclass(frozen=True)
class Peeled:
    """An environment with its known outer wrappers taken off."""

    # The environment itself, or else the outermost wrapper that is not known.
    core: Any
    lenses: tuple[Lens, ...]
    time_limit: int | None

    @property
    def is_bare(self) -> bool:
        return isinstance(self.core, gymnasium.Env) and not isinstance(self.core, gymnasium.Wrapper)


def peel(env: Any) -> Peeled:
    found: list[Lens] = []
    limits = []
    for layer in layers(env):
        if kind(layer) == "gymnasium.TimeLimit":
            limits.append(layer._max_episode_steps)
        elif (lenses := lenses_of(layer)) is not None:
            found[:0] = lenses
        else:
            break
    return Peeled(layer, tuple(found), min(limits, default=None))


class _Packer:
    """Runs in a `SubprocVecEnv`'s worker, and leaves a pickle of its environment there.

    Asking for the environment itself would kill the worker if it held a lambda or a log file, and
    `env_is_wrapped` is the one call that hands it to the asker's code.
    """

    def __instancecheck__(self, env: Any) -> bool:
        from ._copies import copy_of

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
