"""Return and agreement against size: Retort's programs beside scikit-learn DAgger and VIPER trees.

Each tree is written as rule text, so `retort` plays and measures both sides alike, on unseen seeds.
Retort distils once for each `--max-tests`. The trees' figures are cached, because fitting them takes minutes.
It needs h5py, matplotlib, onnxruntime and scikit-learn.

Usage: python benches/trees.py target/release/retort
"""

from __future__ import annotations

import argparse
import itertools
import json
import subprocess
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from matplotlib.figure import Figure
from maze_agent import ACTIONS, MEMORYLESS_TESTS, MODEL, NO_ACTION, TESTS, Agent, features
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

TASKS = {
    "cluttered": "--env Retort-Cluttered-v0",
    "four-rooms": "--env MiniGrid-FourRooms-v0 --env-arg agent_view_size=5 --env-arg see_through_walls=true",
}
SIZES = [2, 4, 8, 16, 32, 64, 128, 256]
# Retort's limits on size, each with its effort: small programs need little search.
EFFORTS = {1: 0.02, 2: 0.02, 3: 0.05, 4: 0.05, 6: 0.1, 8: 0.1, 16: 0.2, 48: 0.4}
# The first round learns from the agent's own runs, and each later one adds those of the last tree.
ROUNDS, FIRST_EPISODES, ROUND_EPISODES = 12, 1000, 200
# Checking, validating and fitting each have their own seeds.
CHECK_EPISODES, VALIDATION_SEED, FITTING_SEED = 1000, 1_000_000, 2_000_000
# How deep rule text may nest.
DEEPEST = 48


@dataclass(frozen=True)
class Method:
    """One way to fit trees. VIPER is DAgger with each step weighted by how much the agent cares."""

    is_viper: bool
    sees_last_action: bool

    def __str__(self) -> str:
        return ("VIPER" if self.is_viper else "DAgger") + (", last action" if self.sees_last_action else "")


METHODS = [Method(*choices) for choices in itertools.product([False, True], repeat=2)]


@dataclass
class Point:
    """What `retort check` says of one program. Agreement is on the agent's runs."""

    tests: int
    mean_return: float
    solved: float
    agreement: float
    oracle_return: float


@dataclass
class Steps:
    """Steps with the agent's choice, and the gap between its largest and smallest log-probability."""

    rows: NDArray[np.bool_]
    labels: NDArray[np.int64]
    stakes: NDArray[np.float32]


@dataclass
class Task:
    """The command, set to one environment."""

    retort: Path
    name: str

    def command(self, *arguments: object) -> Any:
        done = subprocess.run(
            [self.retort, *map(str, arguments), "--json"], check=False, capture_output=True, text=True
        )
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return json.loads(done.stdout)

    def play(self, *arguments: object, seed: int, episodes: int) -> Any:
        options = ["--seed", seed, "--episodes", episodes, "--actions", "greedy", *TASKS[self.name].split()]
        return self.command(*arguments, *options)

    def check(self, policy: Path) -> Point:
        report = self.play("check", policy, "--oracle", MODEL, seed=0, episodes=CHECK_EPISODES)
        own, agreement = report["program"], report["agreement"]["on_oracle_runs"]
        return Point(report["tests"], own["return"], own["solved"], agreement, report["oracle"]["return"])

    def distil(self, tests: int, effort: float) -> Point:
        with tempfile.TemporaryDirectory() as folder:
            policy = Path(folder, "distilled.policy")
            options = ["--oracle", MODEL, "--max-tests", tests, "--effort", effort, "--out", policy]
            self.play("distill", *options, seed=0, episodes=CHECK_EPISODES)
            return self.check(policy)

    def gather(self, agent: Agent, driver: Path, seed: int, episodes: int) -> Steps:
        """Plays `driver`, and asks the agent what it would have done at each step."""
        with tempfile.TemporaryDirectory() as folder:
            dataset, export = Path(folder, "runs.retort"), Path(folder, "runs-v0")
            self.play("record", "--oracle", driver, "--out", dataset, seed=seed, episodes=episodes)
            self.command("dataset", "export", dataset, "--to", "minari", "--out", export)
            with h5py.File(export / "data" / "main_data.hdf5") as file:
                names = ["observations/image", "observations/direction", "actions"]
                runs = [[episode[name][()] for name in names] for episode in file.values()]
        # An episode has one more observation than actions, and nobody acts on that last one.
        images = np.concatenate([image[:-1] for image, _, _ in runs])
        directions = np.concatenate([direction[:-1] for _, direction, _ in runs])
        last_actions = np.concatenate([[NO_ACTION, *actions[:-1]] for _, _, actions in runs])
        lengths = np.array([len(actions) for _, _, actions in runs])
        ends = lengths.cumsum()
        steps, logits = ends - lengths, np.zeros((ends[-1], len(ACTIONS)), np.float32)
        agent.reset(len(runs))
        while len(steps):
            logits[steps] = agent.logits(images[steps], directions[steps])
            going = steps + 1 < ends
            steps, ends = steps[going] + 1, ends[going]
            agent.keep(going)
        return Steps(features(images, directions, last_actions), logits.argmax(1), np.ptp(logits, axis=1))


def fit(method: Method, size: int, gathered: list[Steps]) -> Any:
    """A tree of at most `size` tests. Equal steps are merged into one of their total weight, which is faster."""
    columns = len(TESTS if method.sees_last_action else MEMORYLESS_TESTS)
    rows = np.vstack([steps.rows[:, :columns] for steps in gathered])
    labels = np.hstack([steps.labels for steps in gathered])
    # VIPER resamples in proportion to the stakes. Weighting is the same without the sampling noise.
    weights = np.hstack([steps.stakes for steps in gathered]) if method.is_viper else None
    bits = np.packbits(np.hstack([rows, labels[:, None] == np.arange(len(ACTIONS))]), axis=1)
    _, firsts, groups = np.unique(bits.view(np.uint64).ravel(), return_index=True, return_inverse=True)
    tree = DecisionTreeClassifier(max_leaf_nodes=size + 1, max_depth=DEEPEST, random_state=0)
    return tree.fit(rows[firsts], labels[firsts], sample_weight=np.bincount(groups, weights))


def rule_text(tree: Any, node: int = 0) -> str:
    """The tree as nested rules, without the splits that change no action."""
    nodes = tree.tree_
    if nodes.children_left[node] == nodes.children_right[node]:
        return f"otherwise -> {ACTIONS[tree.classes_[nodes.value[node].argmax()]]}\n"
    otherwise, then = rule_text(tree, nodes.children_left[node]), rule_text(tree, nodes.children_right[node])
    return then if then == otherwise else f"if {TESTS[nodes.feature[node]]}:\n{then}{otherwise}"


def best_tree(task: Task, agent: Agent, demonstrations: Steps, method: Method, size: int) -> Point:
    """Runs the rounds, and checks the tree of the one with the highest return on the validation seeds."""
    gathered, returns = [demonstrations], {}
    with tempfile.TemporaryDirectory() as folder:
        for number in range(1, ROUNDS + 1):
            policy = Path(folder, f"{number}.policy")
            policy.write_text(rule_text(fit(method, size, gathered)))
            returns[policy] = task.play("run", policy, seed=VALIDATION_SEED, episodes=CHECK_EPISODES)[
                "return"
            ]
            if number < ROUNDS:
                gathered.append(
                    task.gather(agent, policy, FITTING_SEED + number * FIRST_EPISODES, ROUND_EPISODES)
                )
        return task.check(max(returns, key=returns.__getitem__))


def tree_curves(task: Task, cache: Path) -> dict[str, list[Point]]:
    """Each method's figures at each size, fitting the trees that the cache lacks."""
    known = json.loads(cache.read_text()) if cache.exists() else {}
    agent, demonstrations = Agent(threads=1), None
    curves: dict[str, list[Point]] = {}
    for method, size in itertools.product(METHODS, SIZES):
        key = f"{task.name}, {method}, up to {size} tests, {ROUNDS} rounds of {ROUND_EPISODES} episodes"
        if key not in known:
            demonstrations = demonstrations or task.gather(agent, MODEL, FITTING_SEED, FIRST_EPISODES)
            known[key] = asdict(best_tree(task, agent, demonstrations, method, size))
            print(f"{key}: {known[key]}", flush=True)
            cache.parent.mkdir(parents=True, exist_ok=True)
            cache.write_text(json.dumps(known, indent=1))
        curves.setdefault(str(method), []).append(Point(**known[key]))
    return curves


def best_within(points: list[Point], tests: int) -> Point | None:
    return max((point for point in points if point.tests <= tests), key=lambda p: p.mean_return, default=None)


def compare(name: str, trees: list[Point], programs: list[Point]) -> None:
    """Prints, for each size, the best return that each side reaches with no more tests than that."""
    print(f"\n{name}: the agent's return is {trees[0].oracle_return:.3f}\n  tests  best tree  Retort")

    def within(points: list[Point], tests: int) -> float:
        best = best_within(points, tests)
        return best.mean_return if best else float("nan")

    for size in SIZES:
        print(f"  {size:5}  {within(trees, size):9.3f}  {within(programs, size):6.3f}")
    sizes = sorted({tree.tests for tree in trees if tree.tests >= SIZES[0]} | set(SIZES))
    behind = [size for size in sizes if not within(programs, size) > within(trees, size)]
    print(
        f"Retort's return is not higher at {behind} tests"
        if behind
        else "Retort's return is higher at every size"
    )
    best = max(trees, key=lambda tree: (tree.mean_return, -tree.tests))
    needed = min((own.tests for own in programs if own.mean_return >= best.mean_return), default=None)
    verdict = "never reaches it" if needed is None else f"reaches it with {needed}"
    print(f"The trees' best return is {best.mean_return:.3f}, with {best.tests} tests; Retort {verdict}")


def plot(results: dict[str, dict[str, list[Point]]], out: Path) -> None:
    figure = Figure(figsize=(10, 7), layout="constrained")
    columns = figure.subplots(2, len(results), sharex=True, squeeze=False).T
    styles: dict[str, dict[str, Any]] = {"Retort": {"color": "black", "linewidth": 2.5}}
    for method in METHODS:
        colour, dashes = (
            "tab:orange" if method.is_viper else "tab:blue",
            "-" if method.sees_last_action else ":",
        )
        styles[str(method)] = {"color": colour, "linestyle": dashes}
    for (top, bottom), (task, curves) in zip(columns, results.items(), strict=True):
        for name, points in curves.items():
            # A logarithmic axis has no place for a program without tests.
            points = sorted((point for point in points if point.tests > 0), key=lambda point: point.tests)
            sizes, style = [point.tests for point in points], {"marker": "o", "markersize": 4, **styles[name]}
            top.plot(sizes, [point.mean_return for point in points], label=name, **style)
            bottom.plot(sizes, [100 * point.agreement for point in points], **style)
        top.axhline(curves[str(METHODS[0])][0].oracle_return, color="grey", linestyle="--", label="the agent")
        top.set(title=TASKS[task].split()[1], ylabel="return", ylim=(0, None))
        bottom.set_xscale("log", base=2)
        bottom.set_xticks(SIZES, map(str, SIZES))
        bottom.set(xlabel="tests", ylabel="agreement on the agent's runs, %")
        for axes in (top, bottom):
            axes.grid(alpha=0.3)
    figure.legend(
        *columns[0][0].get_legend_handles_labels(), loc="outside upper center", ncols=6, frameon=False
    )
    out.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(out, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("retort", type=Path, help="the release build of the command")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / "retort" / "trees.json")
    parser.add_argument(
        "--out", type=Path, default=Path(__file__).parents[1] / "docs" / "images" / "trees.png"
    )
    arguments, results = parser.parse_args(), {}
    for name in TASKS:
        task = Task(arguments.retort.resolve(), name)
        curves = tree_curves(task, arguments.cache)
        programs = [task.distil(tests, effort) for tests, effort in EFFORTS.items()]
        compare(name, [point for points in curves.values() for point in points], programs)
        results[name] = {**curves, "Retort": programs}
    plot(results, arguments.out)


if __name__ == "__main__":
    main()
