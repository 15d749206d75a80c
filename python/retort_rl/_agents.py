"""Python's agents, each as a function of a batch of turns."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ._batch import Batch, Indices, Turns, each, rows, take
from ._kinds import descends_from
from ._native import Oracle, RetortError

ScoreKind = Literal["probabilities", "logits", "q_values"]
SCORE_KINDS = ("probabilities", "logits", "q_values")


@dataclass(frozen=True)
class Agent:
    """An agent, with what is known of its answers."""

    name: str
    # Gives a function of turns with memory for so many slots.
    start: Callable[[int], Turns]
    # `None` if its first answer is to tell.
    scores: ScoreKind | None = None


def name_of(agent: object) -> str:
    return str(getattr(agent, "__name__", type(agent).__name__))


def from_scores(function: Callable[[Any], Any], kind: ScoreKind) -> Agent:
    """An oracle without memory whose function gives a score for each action, of a stated kind."""
    if kind not in SCORE_KINDS:
        raise RetortError(f"kind must be one of {', '.join(SCORE_KINDS)}, not {kind!r}")
    return Agent(name_of(function), of_callable(function).start, kind)


def from_factory(factory: Callable[[], Callable[..., Any]], kind: ScoreKind | None = None) -> Agent:
    """An oracle with memory: `factory` makes a fresh function of observations for each episode.

    If that function has a parameter `last_action`, it is told the action really taken, which differs from its
    own while it shadows a program. That is `None` on the first step.
    """
    return Agent(name_of(factory), _EachEpisode(factory), kind)


def of_callable(function: Callable[..., Any]) -> Agent:
    if descends_from(function, "torch.Module"):
        return Agent(name_of(function), _Network(function))
    return Agent(name_of(function), _EachStep(function))


def of_predictor(model: Any, first: Batch) -> Agent:
    """Anything with Stable-Baselines3's `predict`. It is given batches if it can answer one."""
    batched = Agent(name_of(model), _Predictor(model))
    try:
        answers = batched.start(1)(first, np.zeros(1, np.int64), np.full(1, -1))
    # If its fault is not the batch, it fails again below, where the user sees it.
    except Exception:  # noqa: BLE001
        answers = None
    return batched if answers is not None else from_factory(_OneByOne(model))


def to_array(answer: Any) -> NDArray[Any]:
    """An answer as NumPy's. Of a tuple such as `(action, state)`, only the first part is the answer."""
    if isinstance(answer, tuple) and not all(isinstance(part, float | np.floating) for part in answer):
        answer = answer[0]
    return np.asarray(answer.detach().cpu() if hasattr(answer, "detach") else answer)


def padded(batch: Batch, count: int) -> Batch:
    """A full batch. Networks round differently at each size, and an episode must not depend on its company."""
    return take(batch, np.arange(max(count, Oracle.BATCH)) % count)


def _keywords_of(function: Callable[..., Any]) -> Callable[[str], bool]:
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:
        return lambda _: False
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return lambda name: name in parameters or (takes_any and name != "last_action")


@dataclass(frozen=True)
class _EachStep:
    function: Callable[..., Any]

    def __call__(self, slots: int) -> Turns:
        return lambda batch, _slots, _last: [to_array(self.function(seen)) for seen in rows(batch)]


@dataclass(frozen=True)
class _EachEpisode:
    factory: Callable[[], Callable[..., Any]]

    def __call__(self, slots: int) -> Turns:
        agents: dict[int, tuple[Callable[..., Any], bool]] = {}

        def answer(seen: Any, slot: int, last: int) -> NDArray[Any]:
            if last < 0:
                agent = self.factory()
                agents[slot] = agent, _keywords_of(agent)("last_action")
            agent, is_told = agents[slot]
            return to_array(agent(seen, last_action=None if last < 0 else last) if is_told else agent(seen))

        return lambda batch, slot, last: list(map(answer, rows(batch), slot.tolist(), last.tolist()))


@dataclass(frozen=True)
class _Network:
    module: Any

    def __call__(self, slots: int) -> Turns:
        import torch

        device = next((weights.device for weights in self.module.parameters()), None)

        def answer(batch: Batch, slot: Indices, _last: Indices) -> NDArray[Any]:
            tensors = each(
                padded(batch, len(slot)), lambda values: torch.as_tensor(values, device=device).float()
            )
            with torch.no_grad():
                return to_array(self.module(tensors))[: len(slot)]

        return answer


def _predict(model: Any) -> Callable[[Any, Any, Any], tuple[NDArray[Any], Any]]:
    takes = _keywords_of(model.predict)

    def predict(seen: Any, state: Any, starts: Any) -> tuple[NDArray[Any], Any]:
        offered = {"state": state, "episode_start": starts, "deterministic": True}
        answer = model.predict(seen, **{name: value for name, value in offered.items() if takes(name)})
        return to_array(answer), answer[1] if isinstance(answer, tuple) else None

    return predict


@dataclass(frozen=True)
class _Predictor:
    """The layout of its state is not known, so each slot keeps its own row of a full batch."""

    model: Any

    def __call__(self, slots: int) -> Turns:
        predict, size, state = _predict(self.model), max(slots, Oracle.BATCH), None
        is_running = np.zeros(size, bool)

        def answer(batch: Batch, slot: Indices, last: Indices) -> NDArray[Any]:
            nonlocal state
            if state is not None and not is_running[slot[last >= 0]].all():
                raise RetortError("an episode sat out a step, which a recurrent `predict` cannot follow")
            row, starts = np.zeros(size, np.int64), np.ones(size, bool)
            row[slot], starts[slot] = np.arange(len(slot)), last < 0
            is_running[:], is_running[slot] = False, True
            answers, state = predict(take(batch, row), state, starts)
            if answers.shape[:1] != (size,):
                raise RetortError(f"`predict` answered {size} observations with shape {answers.shape}")
            return answers[slot]

        return answer


@dataclass(frozen=True)
class _OneByOne:
    model: Any

    @property
    def __name__(self) -> str:
        return name_of(self.model)

    def __call__(self) -> Callable[[Any], Any]:
        predict, state, starts = _predict(self.model), None, np.ones(1, bool)

        def answer(seen: Any) -> NDArray[Any]:
            nonlocal state, starts
            (action, state), starts = predict(seen, state, starts), np.zeros(1, bool)
            return action

        return answer
