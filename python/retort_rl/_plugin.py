"""The native environments as Gymnasium's."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._layout import Layout
from ._native import RetortError

NAMESPACE = "Retort"
SEEDS = 1 << 63


def native_env(id: str, keywords: Mapping[str, Any]) -> _native.Env:
    return _native.Env(id, [(name, str(value)) for name, value in sorted(keywords.items())])


class _Native:
    """What one environment and a vector of them have in common."""

    def _make(
        self, id: str | os.PathLike[str], render_mode: str | None, keywords: dict[str, Any]
    ) -> _native.Env:
        self.id, self.keywords = os.fspath(id).removeprefix(f"{NAMESPACE}/"), keywords
        native = native_env(self.id, keywords)
        self.layout = Layout.of(native.spaces())
        modes = ["rgb_array"] if self.layout.view else []
        if render_mode not in (None, *modes):
            raise RetortError(f"{self.id} has the render modes {modes}, and not {render_mode!r}")
        self.metadata: dict[str, Any] = {"render_modes": modes, "render_fps": 10}
        self.render_mode = render_mode
        return native

    @property
    def action_names(self) -> tuple[str, ...]:
        """The name of each action."""
        return self.layout.actions


class Env(_Native, gymnasium.Env[Any, Any]):
    """A native environment, by its id or level file. A copy or a pickle goes on from the same state."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, id: str | os.PathLike[str], render_mode: str | None = None, **keywords: Any) -> None:
        self._stepper = _native.Stepper(self._make(id, render_mode, keywords))
        self.observation_space = self.layout.to_gymnasium()
        self.action_space = gymnasium.spaces.Discrete(len(self.layout.actions))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts the episode of `seed` or, without one, of a seed that `np_random` draws."""
        if options:
            raise RetortError(f"{self.id} takes no options, but got {options}")
        super().reset(seed=seed)
        return self._stepper.reset(int(self.np_random.random() * SEEDS) if seed is None else seed), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Takes the action with this index."""
        return self._stepper.step(action)

    def render(self) -> Any:
        """A picture as an array, under the render mode "rgb_array"."""
        return self._stepper.render() if self.render_mode else None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_stepper": self._stepper.history}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _stepper=_native.Stepper(native_env(state["id"], state["keywords"])))
        if history := state["_stepper"]:
            self._stepper.reset(history[0])
            for action in history[1]:
                self._stepper.step(action)


class VectorEnv(_Native, gymnasium.vector.VectorEnv[Any, Any, Any]):
    """Many native environments, stepped in one call. A copy or a pickle must be reset.

    After `reset(seed=s)`, episode `k` of environment `i` has the seed `s + i + k * num_envs`.
    """

    def __init__(
        self,
        id: str | os.PathLike[str],
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **keywords: Any,
    ) -> None:
        if num_envs < 1:
            raise RetortError(f"num_envs must be 1 or more, not {num_envs}")
        mode, self.num_envs = AutoresetMode(autoreset_mode), num_envs
        self._stepper = _native.VectorStepper(self._make(id, render_mode, keywords), num_envs, mode.value)
        self.metadata["autoreset_mode"] = mode
        self._keeps_finals = mode is AutoresetMode.SAME_STEP
        self._is_seeded = False
        self.single_observation_space = self.layout.to_gymnasium()
        self.single_action_space = gymnasium.spaces.Discrete(len(self.layout.actions))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def single(self) -> Env:
        """One environment of its kind."""
        return Env(self.id, self.render_mode, **self.keywords)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts an episode in each environment, or only where the option `reset_mask` is set."""
        count, options = self.num_envs, dict(options or {})
        mask = options.pop("reset_mask", [True] * count)
        if options:
            raise RetortError(f"{self.id} takes no option but reset_mask, and got {options}")
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + count)
        given = [None] * count if seed is None else seed
        if not len(given) == len(mask) == count:
            raise RetortError(f"{count} environments need as many seeds, and as many entries in a reset_mask")
        if self._is_seeded:
            following = [(latest + count) % 2**64 for latest in self._stepper.seeds()]
        else:
            following = self.np_random.integers(SEEDS, size=count).tolist()
        chosen = (usual if own is None else own for own, usual in zip(given, following, strict=True))
        self._is_seeded = True
        return self._stepper.reset(
            [own if is_due else None for own, is_due in zip(chosen, mask, strict=True)]
        ), {}

    def step(
        self, actions: ArrayLike
    ) -> tuple[Any, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        """Takes one action in each environment."""
        chosen = np.asarray(actions).astype(np.int64, casting="same_kind", copy=False).reshape(-1)
        seen, rewards, terminated, truncated = self._stepper.step(chosen)
        info: dict[str, Any] = {}
        if self._keeps_finals and (ended := terminated | truncated).any():
            finals = np.full(self.num_envs, None, object)
            for index in ended.nonzero()[0].tolist():
                finals[index] = self._stepper.final_observation(index)
            info = {"final_obs": finals, "_final_obs": ended, "final_info": {}, "_final_info": ended.copy()}
        return seen, rewards, terminated, truncated, info

    def render(self) -> Any:
        """A picture of each environment, under the render mode "rgb_array"."""
        return tuple(self._stepper.render()) if self.render_mode else None

    def __reduce__(self) -> tuple[Any, ...]:
        arguments = (self.id, self.num_envs, self.render_mode, self.metadata["autoreset_mode"])
        return partial(VectorEnv, **self.keywords), arguments, {"spec": self.spec}


def make(id: str | os.PathLike[str], **keywords: Any) -> Env:
    """A native environment, by its id or level file, with Gymnasium's keywords."""
    return Env(id, **keywords)


def make_vec(id: str | os.PathLike[str], num_envs: int = 1, **keywords: Any) -> VectorEnv:
    """`num_envs` native environments in one Gymnasium vector environment."""
    return VectorEnv(id, num_envs, **keywords)


def register() -> None:
    """Gives Gymnasium each native id under `Retort/`. They keep their own time and order, so need no wrappers."""
    for id in _native.env_ids():
        gymnasium.register(
            f"{NAMESPACE}/{id}",
            entry_point="retort_rl:Env",
            vector_entry_point="retort_rl:VectorEnv",
            kwargs={"id": id},
            order_enforce=False,
            disable_env_checker=True,
        )
