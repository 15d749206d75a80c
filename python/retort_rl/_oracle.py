"""From whatever a user calls an agent to the native half's oracle for one environment."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _native, _sb3
from ._agents import Agent, ScoreKind, of_callable, of_predictor
from ._batch import Batch, Indices, Turns
from ._chains import bare, show_first, start_all
from ._environment import Environment
from ._layout import SINGLE, Field, Layout
from ._lenses import ChannelsFirst, Flat, ImageOnly, Lens
from ._native import RetortError
from ._program import Program
from ._runtime import find_runtime

# A function, a model with `predict`, a PyTorch module, a program, or the name or path of an oracle.
OracleLike: TypeAlias = Any

BUILT_IN = ("accel", "random")
MOVES = 3


@dataclass(frozen=True)
class OracleFile:
    """An oracle that is read from a file where it is used. It pickles as its path."""

    path: str
    device: str = "auto"


def load_oracle(path: str | os.PathLike[str], device: str = "auto") -> OracleFile:
    """An .onnx model, a .toml description of one, a policy, "accel" or "random", on a device."""
    if os.fspath(path).lower() in BUILT_IN:
        return OracleFile(os.fspath(path), device)
    if not Path(path).is_file():
        raise RetortError(
            f"there is no oracle file {os.fspath(path)!r}; the built-in ones are accel and random"
        )
    return OracleFile(os.path.abspath(path), device)


@dataclass(frozen=True)
class Bound:
    native: _native.Oracle
    # From the native form to what the oracle is shown.
    lenses: tuple[Lens, ...]

    def binding(self) -> str:
        shown = ", then ".join(map(repr, self.lenses))
        lines = [f"observations go through {shown}"] if shown else []
        return "".join(f"\n  {line}" for line in lines + self.native.wiring())


def bind(oracle: OracleLike, env: Environment) -> Bound:
    if isinstance(oracle, Program):
        return Bound(_native.Oracle.of_program(oracle._native), ())
    if isinstance(oracle, str | os.PathLike):
        oracle = load_oracle(oracle)
    if isinstance(oracle, OracleFile):
        return _bind_file(oracle, env)
    first, lenses, is_sure, agent = env.first_observation(), env.lenses, True, None
    if _sb3.policy_of(oracle) is not None:
        (lenses, is_sure), agent = _sb3.lenses_for(oracle, env, first), _sb3.scoring_agent(oracle)
    shown = show_first(lenses, first)
    agent = agent or _agent_of(oracle, shown)
    kind = agent.scores or _kind_of(agent, shown)
    return Bound(
        _native.Oracle.callback(agent.name, _Callback(agent, lenses, kind, env), kind, is_sure), lenses
    )


def _agent_of(oracle: OracleLike, shown: Batch) -> Agent:
    if isinstance(oracle, Agent):
        return oracle
    if hasattr(oracle, "predict"):
        return of_predictor(oracle, shown)
    if callable(oracle):
        return of_callable(oracle)
    raise RetortError(f"expected a function, a model with `predict`, or an oracle's path, but got {oracle!r}")


def _kind_of(agent: Agent, shown: Batch) -> ScoreKind | None:
    answer = np.asarray(agent.start(1)(shown, np.zeros(1, np.int64), np.full(1, -1))[0])
    if answer.size == 1 or answer.dtype.kind not in "iuf":
        return None
    return "probabilities" if (answer >= 0).all() and abs(answer.sum() - 1) < 1e-3 else "logits"


class _Callback:
    """What the native half calls. An agent is never asked two things at once."""

    def __init__(
        self, agent: Agent, lenses: tuple[Lens, ...], kind: ScoreKind | None, env: Environment
    ) -> None:
        self.agent, self.lenses, self.kind, self.first_action = agent, lenses, kind, env.first_action
        self.lock = threading.Lock()
        # An agent in a grid world may know only the three moves.
        self.unscored = len(env.layout.actions) - MOVES if env.layout.view else 0

    def __call__(self, slots: int) -> Turns:
        show, ask = start_all(self.lenses, slots), self.agent.start(slots)

        def answer(batch: Batch, slot: Indices, last: Indices) -> NDArray[Any]:
            with self.lock:
                answers = np.asarray(ask(show(batch, slot, last), slot, last)).reshape(len(slot), -1)
            return self._scores(answers) if self.kind else self._actions(answers)

        return answer

    def _actions(self, answers: NDArray[Any]) -> NDArray[np.int64]:
        if answers.shape[1] != 1 or answers.dtype.kind not in "iub":
            for answer in answers:
                if len(answer) != 1 or answer.dtype.kind != "f" or answer[0] % 1:
                    given = ", ".join(map(str, answer))
                    raise RetortError(
                        f"the oracle `{self.agent.name}` gave [{given}], which is not an action"
                    )
        return answers.astype(np.int64).ravel() - self.first_action

    def _scores(self, answers: NDArray[Any]) -> NDArray[np.float32]:
        if self.kind == "logits":
            with np.errstate(invalid="ignore"):
                answers = np.exp(answers - answers.max(1, keepdims=True))
            answers = answers / answers.sum(1, keepdims=True)
        if answers.shape[1] == MOVES and self.unscored > 0:
            never = -np.inf if self.kind == "q_values" else 0
            answers = np.pad(answers.astype(np.float32), ((0, 0), (0, self.unscored)), constant_values=never)
        return np.ascontiguousarray(answers, np.float32)


def _bind_file(file: OracleFile, env: Environment) -> Bound:
    find_runtime(file.device)
    wrappers = env.lenses[env.own_lenses :]
    # A model finds these layouts by their shapes, and a description starts from the plain observation.
    is_plain = all(isinstance(bare(lens), ImageOnly | ChannelsFirst | Flat) for lens in wrappers)
    if is_plain or not file.path.lower().endswith(".onnx"):
        return Bound(_native.Oracle(file.path, env.native.spaces(), file.device), ())
    layout = _layout_through(env)

    def start(slots: int) -> Turns:
        show = start_all(env.lenses, slots)
        return lambda *turns: layout.pack(show(*turns))

    spaces = layout.to_native()
    return Bound(_native.Oracle(file.path, spaces, file.device).behind(start, spaces), env.lenses)


def _layout_through(env: Environment) -> Layout:
    shown, plain = (
        show_first(env.lenses, env.layout.example()),
        {field.name: field for field in env.layout.fields},
    )
    fields = []
    for name, column in shown.items() if isinstance(shown, Mapping) else [(SINGLE, shown)]:
        if name in plain and plain[name].kind in ("discrete", "text"):
            fields.append(plain[name])
        elif name not in env.unreadable:
            fields.append(Field(name, "box", "float32", np.shape(column)[1:]))
    return Layout(tuple(fields), isinstance(shown, Mapping), env.layout.actions)
