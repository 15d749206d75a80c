"""Stable-Baselines3's own models, whose probabilities and values say more than `predict` does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from gymnasium import spaces

from ._agents import Agent, name_of, padded, to_array
from ._batch import Batch, Indices, Shapes, Turns, shapes
from ._chains import normalises, show_first, usual_lenses
from ._environment import Environment
from ._kinds import descends_from
from ._lenses import Lens
from ._native import RetortError
from ._wrappers import peel

LIBRARIES = ("stable_baselines3.", "sb3_contrib.")


def policy_of(model: Any) -> Any:
    """The policy of a model, or a policy itself. `None` for anything else."""
    if descends_from(model, "stable_baselines3.BaseAlgorithm"):
        return model.policy
    return model if descends_from(model, "stable_baselines3.BasePolicy") else None


def scoring_agent(model: Any) -> Agent | None:
    """`None` if its scores are out of reach, or if its owner has changed how it chooses."""
    policy = policy_of(model)
    if descends_from(policy, "sb3_contrib.MaskableActorCriticPolicy"):
        raise RetortError(
            "a maskable model needs its action masks, which a program does not get. "
            "Pass a function that works them out from the observation and calls the model"
        )
    methods = (model.predict, policy.predict, policy._predict)
    if not all(str(getattr(method, "__module__", "")).startswith(LIBRARIES) for method in methods):
        return None
    if descends_from(policy, "stable_baselines3.DQNPolicy"):
        return Agent(name_of(model), partial(_start, policy), "q_values")
    if descends_from(policy, "stable_baselines3.ActorCriticPolicy"):
        return Agent(name_of(model), partial(_start, policy), "probabilities")
    return None


def _start(policy: Any, slots: int) -> Turns:
    import torch

    policy.set_training_mode(False)
    lstm = getattr(policy, "lstm_actor", None)
    if lstm is not None:
        memory = torch.zeros(2, lstm.num_layers, slots, lstm.hidden_size, device=policy.device)

    def answer(batch: Batch, slot: Indices, last: Indices) -> Any:
        count = len(slot)
        seen, _ = policy.obs_to_tensor(padded(batch, count))
        if lstm is not None:
            memory[:, :, slot[last < 0]] = 0
            hidden, cell = memory[:, :, padded(slot, count)]
            starts = torch.zeros(hidden.shape[1], device=policy.device)
            chances, after = policy.get_distribution(seen, (hidden.contiguous(), cell.contiguous()), starts)
            memory[:, :, slot] = torch.stack(after)[:, :, :count]
            scores = chances.distribution.probs
        elif hasattr(policy, "q_net"):
            scores = policy.q_net(seen)
        else:
            scores = policy.get_distribution(seen).distribution.probs
        return to_array(scores)[:count]

    without_gradients: Turns = torch.no_grad()(answer)
    return without_gradients


def lenses_for(model: Any, env: Environment, first: Batch) -> tuple[tuple[Lens, ...], bool]:
    """How the model is to be shown the environment, and whether its own environment confirms that."""
    policy = policy_of(model)
    if not isinstance(policy.action_space, spaces.Discrete):
        raise RetortError(f"the model's action space is {policy.action_space}, but it must be Discrete")
    trained_in = getattr(model, "env", None)
    own = None if trained_in is None else peel(trained_in)
    is_known = own is not None and (own.is_bare or env.is_wrapped)
    wanted = _shapes_of(policy.observation_space)
    for lenses in _candidates(env, () if own is None else own.lenses, first):
        if _shapes_through(lenses, first) == wanted:
            return tuple(lenses), is_known
    raise RetortError(
        f"the model takes observations of shape {wanted}, but the environment's have "
        f"{_shapes_through(env.lenses, first)}. Pass it with the wrappers that the model was trained in"
    )


def _candidates(env: Environment, trained: Sequence[Lens], first: Batch) -> Iterator[Sequence[Lens]]:
    # Statistics that the given environment lacks would be left behind without a trace in any shape.
    with_trained = (*env.lenses[: env.own_lenses], *trained)
    if normalises(trained) and not normalises(env.lenses):
        yield with_trained
        return
    yield env.lenses
    yield with_trained
    for usual in usual_lenses(show_first(env.lenses, first)):
        yield (*env.lenses, *usual)


def _shapes_of(space: Any) -> Shapes:
    is_dict = isinstance(space, spaces.Dict)
    return {key: part.shape for key, part in space.spaces.items()} if is_dict else tuple(space.shape)


def _shapes_through(lenses: Sequence[Lens], first: Batch) -> Shapes | None:
    try:
        return shapes(show_first(lenses, first))
    # The lenses were made for another observation.
    except (LookupError, ValueError, TypeError, AttributeError):
        return None
