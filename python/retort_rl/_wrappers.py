"""What known wrappers do to observations, and what is left without them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import gymnasium
from gymnasium import spaces

from ._copies import layers
from ._kinds import ONLOOKERS, POOLS, kind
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
