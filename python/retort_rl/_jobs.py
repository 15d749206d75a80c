"""Distilling, checking and recording."""

from __future__ import annotations

import math
import os
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from . import _native
from ._dataset import Dataset, as_dataset
from ._environment import NATIVE_EPISODES, Environment, EnvLike, opened
from ._layout import Layout
from ._lenses import Lens
from ._native import RetortError
from ._oracle import OracleLike, bind
from ._plugin import native_env
from ._program import Program
from ._reader import surviving_fields
from ._report import Report

PathLike: TypeAlias = str | os.PathLike[str]
Actions: TypeAlias = Literal["auto", "greedy", "sampled"]
FeatureNames: TypeAlias = Sequence[str] | Mapping[str, Sequence[str]]

MOST_FEATURES = 1024


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped `distill`. `program` is the best one so far."""

    def __init__(self, program: Program) -> None:
        super().__init__(f"the best program so far is this exception's `program`:\n{program}")
        self.program = program


@dataclass(frozen=True)
class Play:
    episodes: int
    seed: int
    actions: str = "auto"
    expect_return: float | None = None

    def __post_init__(self) -> None:
        if self.actions not in get_args(Actions):
            raise RetortError(f"actions must be auto, greedy or sampled, not {self.actions!r}")
        if self.episodes < 1 or not 0 <= self.seed < 2**63:
            raise RetortError(
                f"episodes must be 1 or more and the seed from 0 to 2^63, not {self.episodes} and {self.seed}"
            )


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


class Voice:
    """Progress, on standard error."""

    def __init__(self, is_on: bool) -> None:
        self.is_on, self.began = is_on, time.monotonic()

    def say(self, line: object) -> None:
        if self.is_on:
            print(line, file=sys.stderr, flush=True)

    def job(self, threads: int | None) -> _native.Job:
        return _native.Job(threads, lambda line: self.say(f"{time.monotonic() - self.began:5.1f}s  {line}"))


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


def check(
    program: Program | PathLike,
    oracle: OracleLike,
    env: EnvLike = None,
    *,
    episodes: int | None = None,
    seed: int = 0,
    actions: Actions = "auto",
    expect_return: float | None = None,
    native: bool = True,
    threads: int | None = None,
) -> Report:
    """Plays a program and an oracle on the same seeds, each shadowed by the other. See `distill`."""
    with opened(env_for(oracle, env), native) as found:
        checked = as_program(program, found)
        found = fitted(found, checked)
        play = Play(found.episodes if episodes is None else episodes, seed, actions, expect_return)
        job = _native.Job(threads, None)
        return Report(*_native.check(job, checked._native, found.native, bind(oracle, found).native, play))


def record(
    oracle: OracleLike,
    env: EnvLike,
    out: PathLike,
    *,
    episodes: int = 1000,
    seed: int | None = None,
    append: bool = False,
    scores: bool = False,
    actions: Actions = "auto",
    expect_return: float | None = None,
    native: bool = True,
    threads: int | None = None,
) -> Dataset:
    """Plays an oracle, and stores its episodes with their plain observations. See `distill`.

    A file that exists is never replaced. With `append` and a `seed`, the episodes that it lacks are added,
    and with `append` alone, new ones after its highest seed. `scores` stores the oracle's too.
    """
    with opened(env_for(oracle, env), native) as found:
        found = fitted(found, oracle) if isinstance(oracle, Program) else found
        play, job = Play(episodes, seed or 0, actions, expect_return), _native.Job(threads, None)
        target = (out, scores, seed is not None if append else None)
        _native.record(job, found.native, bind(oracle, found).native, play, target)
    return Dataset(out)


def merge_reports(reports: Iterable[Report]) -> Report:
    """Joins what `check` gave for separate seeds into the report of one check on them all."""
    runs = [report._runs for report in reports]
    if None in runs:
        raise RetortError("only the reports that `check` returns can be merged")
    return Report(*_native.merge_checks([one for one in runs if one]))


def merge_datasets(parts: Iterable[Dataset | PathLike], out: PathLike) -> Dataset:
    """Joins recordings of separate seeds into the file that one recording of them all would be."""
    _native.Dataset.merge(_native.Job(None, None), [as_dataset(part).path for part in parts], out)
    return Dataset(out)


def env_for(oracle: OracleLike, env: EnvLike) -> EnvLike:
    if env is None and getattr(oracle, "env", None) is None:
        raise RetortError("an environment is needed, since the oracle has none of its own")
    return oracle.env if env is None else env


def environment_for(
    stack: ExitStack,
    oracle: OracleLike,
    env: EnvLike,
    data: Dataset | None,
    voice: Voice,
    native: bool,
    step_budget: int | None = None,
) -> Environment | None:
    """The environment that is given, or else the oracle's own, or else the dataset's if it can be made."""
    if env is None and data is not None and getattr(oracle, "env", None) is None:
        return _env_of(data, voice)
    return stack.enter_context(opened(env_for(oracle, env), native, step_budget))


def as_program(program: Program | PathLike, env: Environment | None) -> Program:
    if isinstance(program, Program):
        return program
    return Program(_native.Program.load(program, env.native.spaces() if env else None))


def fitted(env: Environment, program: Program) -> Environment:
    """The environment under the program's `action_names`, which stand for its actions in their order."""
    own, theirs = program.action_names, env.layout.actions
    is_renamed = len(own) == len(theirs) and set(own) != set(theirs) and not own[0].isdigit()
    return env.with_action_names(own) if is_renamed and not env.layout.view else env


def _env_of(dataset: Dataset, voice: Voice) -> Environment | None:
    id, keywords = dataset._native.env()
    try:
        found = Environment(native_env(id, dict(keywords)))
    except RetortError:
        found = None
    if found is None or found.layout != Layout.of(dataset._native.spaces()):
        voice.say("Going on without an environment, since the dataset's is not a native one")
        return None
    return found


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
