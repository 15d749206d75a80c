"""Distilling."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TypeAlias

from . import _native
from ._dataset import Dataset, as_dataset
from ._environment import NATIVE_EPISODES, Environment, EnvLike
from ._layout import Layout
from ._lenses import Lens
from ._native import RetortError
from ._oracle import OracleLike, bind
from ._play import Actions, PathLike, Play, Voice, as_program, environment_for, fitted
from ._program import Program
from ._reader import surviving_fields
from ._report import Report

FeatureNames: TypeAlias = Sequence[str] | Mapping[str, Sequence[str]]
MOST_FEATURES = 1024


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped `distill`. `program` is the best one so far."""

    def __init__(self, program: Program) -> None:
        super().__init__(f"the best program so far is this exception's `program`:\n{program}")
        self.program = program


@dataclass(frozen=True)
class Search:
    max_tests: int
    effort: float
    time_limit: float | None
    start: _native.Program | None
    fields: list[tuple[str, list[str]]]
    action_names: Sequence[str] | None
    verify: bool

    def __post_init__(self) -> None:
        if self.max_tests < 0:
            raise RetortError(f"max_tests must be 0 or more, not {self.max_tests}")


def distill(
    oracle: OracleLike = None,
    env: EnvLike = None,
    *,
    data: Dataset | PathLike | None = None,
    max_tests: int = 48,
    effort: float = 1.0,
    time_limit: float | None = None,
    start_from: Program | PathLike | None = None,
    verify: bool = False,
    feature_names: FeatureNames | None = None,
    action_names: Sequence[str] | None = None,
    episodes: int | None = None,
    seed: int = 0,
    actions: Actions = "auto",
    expect_return: float | None = None,
    native: bool = True,
    step_budget: int | None = None,
    threads: int | None = None,
    verbose: bool = True,
) -> Program:
    """Turns an agent into a program, and checks it on seeds that fitting never saw: see `Program.report`.

    Args:
        oracle: A function, a model with `predict`, an .onnx or .toml path, "accel", or a `Dataset`.
        env: An id, an environment, a `VecEnv`, or a function that makes one. By default the model's own.
        data: Recorded episodes, for the first examples or in place of an oracle.
        max_tests: The most tests in the program.
        effort: The most work to spend, where 1 is about a minute on two cores.
        time_limit: A cap on the search's seconds. A search that is cut short is not reproducible.
        start_from: A program to refine.
        verify: Whether to feed the counterexamples of proofs into the search: see `Program.verifications`.
        feature_names: A name for each component of a vector, or such names for fields of a dictionary.
        action_names: A name for each action.
        episodes: The episodes of the check: 1,000 in a native environment, and fewer in a slow one.
        seed: The seed of the fitting, and of the check's first episode.
        actions: Whether the oracle acts greedily or is sampled. "auto" samples it only if that is better.
        expect_return: The oracle's return in your own code, which confirms that it is fed rightly here.
        native: Whether an environment may be replaced by a native one that plays the same.
        step_budget: About how many steps of a Python environment to spend before the check.
        threads: One for each core by default. The result does not depend on it.
        verbose: Whether to show progress on standard error.

    Raises:
        Interrupted: After Ctrl-C, with the best program so far.
    """
    if isinstance(oracle, Dataset):
        oracle, data = None, oracle
    if oracle is None and data is None:
        raise RetortError("distilling needs an oracle or a dataset")
    voice, dataset = Voice(verbose), None if data is None else as_dataset(data)
    with ExitStack() as stack:
        found = environment_for(stack, oracle, env, dataset, voice, native, step_budget)
        start = None if start_from is None else as_program(start_from, found)
        if found and oracle is not None:
            found = (fitted(found, start) if start else found).with_action_names(action_names)
        if oracle is not None and found is None:
            raise RetortError("an oracle needs an environment, and the dataset's is not a native one")
        bound = None if oracle is None or found is None else bind(oracle, found)
        if bound and found:
            voice.say(f"Distilling {bound.native.name()} in {found.route}{bound.binding()}")
        seen_by_oracle = bound.lenses if bound else ()
        fields = _fields(found, dataset, seen_by_oracle, feature_names)
        search = Search(
            max_tests, effort, time_limit, start._native if start else None, fields, action_names, verify
        )
        usual = found.episodes if found else NATIVE_EPISODES
        play, job = (
            Play(usual if episodes is None else episodes, seed, actions, expect_return),
            voice.job(threads),
        )
        recorded = None if dataset is None else dataset._native
        chosen, report, spent, frontier, proofs = _native.distill(
            job, found.native if found else None, bound.native if bound else None, recorded, play, search
        )
        program, *rivals = (
            Program._within(one, found, seen_by_oracle) if found else Program(one)
            for one in [chosen, *frontier]
        )
    program.report, program.spent, program.frontier = report and Report(report), Report(spent), rivals
    program.verifications = list(map(Report, proofs))
    voice.say(program.spent)
    try:
        job.go_on()
    except KeyboardInterrupt:
        raise Interrupted(program) from None
    return program


def _fields(
    env: Environment | None, data: Dataset | None, oracles: Sequence[Lens], names: FeatureNames | None
) -> list[tuple[str, list[str]]]:
    """The fields that a program may read, which are those that reach the oracle, and names for their parts."""
    layout = (
        env.layout if env else Layout.of(data._native.spaces()) if data is not None else Layout((), False, ())
    )
    readable = surviving_fields(oracles, layout)
    if env:
        readable &= surviving_fields(env.lenses, layout) - env.unreadable
    fields = [field for field in layout.fields if field.name in readable]
    boxes = {field.name: math.prod(field.shape) for field in fields if field.kind == "box"}
    if sum(boxes.values()) > MOST_FEATURES:
        raise RetortError(
            f"the observation has {sum(boxes.values())} numbers, and a program reads at most {MOST_FEATURES}. "
            "Pixels are not read: give the environment and the agent features instead"
        )
    if names is not None and not isinstance(names, Mapping):
        if len(boxes) != 1 or isinstance(names, str):
            raise RetortError(
                f"feature_names must give a list of names for each of some of the fields {list(boxes)}"
            )
        names = dict.fromkeys(boxes, names)
    for name, given in (names or {}).items():
        if boxes.get(name) != len(given):
            raise RetortError(
                f"feature_names has {len(given)} names for `{name}`, but the vectors' sizes are {boxes}"
            )
    return [(field.name, list((names or {}).get(field.name, []))) for field in fields]
