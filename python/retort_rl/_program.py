"""A distilled program."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._batch import Batch, length
from ._environment import Environment, EnvLike, opened
from ._layout import Layout
from ._lenses import Lens
from ._native import RetortError
from ._reader import Reader, is_plain, read, usual_readers
from ._report import Report, preformatted

LANGUAGES = {".py": "python", ".rs": "rust", ".onnx": "onnx", ".lisp": "lisp", ".policy": "rules"}
# Missions past this many are forgotten, and read again when they return.
MOST_MISSIONS = 1024


class Program:
    """A policy that a person can read, and that runs in an agent's place. It prints as its rules.

    Attributes:
        report: Its check, if `distill` has just made it.
        spent: The `env_steps` and `oracle_steps` that `distill` took.
        frontier: The programs that it was chosen from, smallest first.
        verifications: Its proof in each environment, if `distill` was asked for one.
    """

    def __init__(
        self, native: _native.Program, readers: Sequence[Reader] = (), first_action: int = 0
    ) -> None:
        """Programs come from `distill`, `load` and `parse`."""
        self.report: Report | None = None
        self.spent: Report | None = None
        self.frontier: list[Program] = []
        self.verifications: list[Report] = []
        self._readers, self._first_action = tuple(readers), first_action
        self._adopt(native)

    def _adopt(self, native: _native.Program) -> None:
        self._native = native
        self._layout = Layout.of(native.spaces([""]))
        self._usual = list(usual_readers(self._layout))
        self._bound: tuple[frozenset[str], frozenset[str], Layout, _native.Predictor] | None = None
        # The keys of an observation that was found to need no lens, and what can act on the like directly.
        self._shortcut: tuple[object, _native.Predictor] | None = None
        self._memories: _native.Memories | None = None

    @classmethod
    def load(cls, path: str | os.PathLike[str], env: EnvLike = None) -> Program:
        """Reads a .policy or .lisp file. `env` is as in `for_env`, and a file without a vocabulary needs it."""
        if env is None:
            return cls(_native.Program.load(path, None))
        with opened(env) as found:
            return cls._within(_native.Program.load(path, found.native.spaces()), found)

    @classmethod
    def parse(cls, text: str, env: EnvLike = None, *, lisp: bool = False) -> Program:
        """Reads rules, or the text of a file. `env` is as in `load`."""
        if env is None:
            return cls(_native.Program(text, lisp, None))
        with opened(env) as found:
            return cls._within(_native.Program(text, lisp, found.native.spaces()), found)

    @classmethod
    def _within(cls, native: _native.Program, env: Environment, oracles: tuple[Lens, ...] = ()) -> Program:
        readers = [Reader.through(env.lenses, env.layout)]
        if oracles and oracles != env.lenses:
            readers.insert(0, Reader.through(oracles, env.layout, is_wary=True))
        return cls(native, readers, env.first_action)

    def for_env(self, env: EnvLike) -> Program:
        """The same rules, with a `predict` that reads this environment's observations, wrappers and all."""
        with opened(env) as found:
            return self._within(self._native, found)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a .policy or .lisp file, which reads the plain observation in its own units."""
        self._native.save(path, None)

    def export(self, path: str | os.PathLike[str], to: str | None = None) -> None:
        """Writes it as "python", "rust", "onnx", "lisp" or "rules": by default, what the extension names."""
        language = to or LANGUAGES.get(Path(path).suffix.lower())
        if language is None:
            raise RetortError(f"{os.fspath(path)!r} does not end in one of {', '.join(LANGUAGES)}; give `to`")
        if self._first_action and language.lower() not in ("lisp", "rules"):
            raise RetortError(f"exports count actions from 0, and this environment from {self._first_action}")
        self._native.save(path, language)

    @property
    def size(self) -> int:
        """Its number of tests."""
        return self._native.size()

    @property
    def action_names(self) -> tuple[str, ...]:
        """The name of each action."""
        return self._layout.actions

    @property
    def source(self) -> str | None:
        """What it was distilled from."""
        return self._native.source()

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: ArrayLike | None = None,
        deterministic: bool = True,
    ) -> tuple[NDArray[np.int64], Any]:
        """Stable-Baselines3's interface, for one observation or a batch. A program is always deterministic.

        Without `state`, it goes on from its own last call. `episode_start` or `reset` wipes its memory.
        """
        plain, is_batch = read([*self._readers, *self._usual], observation)
        (layout, predictor), count = self._bind(plain), length(plain)
        if state is None and self._memories is not None and len(self._memories) == count:
            state = self._memories
        if state is not None and len(state) != count:
            raise RetortError(f"the state is of {len(state)} episodes, and the observation of {count}")
        starts = np.broadcast_to(np.asarray(episode_start, bool).ravel(), count).tolist()
        actions, self._memories = predictor.act(layout.pack(plain), starts, state)
        actions += self._first_action
        return (actions if is_batch else actions[0]), self._memories

    def act(self, observation: Any) -> int:
        """The action for one observation. Call `reset` between episodes."""
        keys = observation.keys() if isinstance(observation, dict) else None
        known, predictor = self._shortcut or (None, None)
        if predictor and known == keys and (answer := predictor.act_exact(observation, self._memories)):
            action, self._memories = answer
            return action + self._first_action
        action = int(self.predict(observation)[0])
        if self._bound and is_plain([*self._readers, *self._usual], observation):
            self._shortcut = (keys and frozenset(keys), self._bound[3])
        return action

    def reset(self) -> None:
        """Forgets the last episode."""
        self._memories = None

    def _bind(self, plain: Mapping[str, Batch]) -> tuple[Layout, _native.Predictor]:
        """Ties it to the fields that are there. Any mission can be read, so the list of them grows."""
        names, said = frozenset(plain), frozenset(map(str, set(plain.get(self._native.mission() or "", ()))))
        known = self._bound[1] if self._bound and len(self._bound[1]) < MOST_MISSIONS else frozenset()
        if self._bound is None or self._bound[0] != names or not said <= self._bound[1]:
            missions, self._shortcut = sorted(said | known) or [""], None
            whole = Layout.of(self._native.spaces(missions))
            layout = Layout(
                tuple(field for field in whole.fields if field.name in names), True, whole.actions
            )
            self._bound = (
                names,
                frozenset(missions),
                layout,
                _native.Predictor(self._native, missions, list(names)),
            )
        return self._bound[2:]

    def __repr__(self) -> str:
        return self._native.rules()

    def _repr_html_(self) -> str:
        return preformatted(f"{self}\n\n{self.report}" if self.report else str(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and (str(self), self._layout) == (str(other), other._layout)

    def __hash__(self) -> int:
        return hash(str(self))

    def __getstate__(self) -> dict[str, Any]:
        kept = ("report", "spent", "frontier", "verifications", "_readers", "_first_action")
        return {"text": self._native.file_text(), **{name: vars(self)[name] for name in kept}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._adopt(_native.Program(vars(self).pop("text"), False, None))
