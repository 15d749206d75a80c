"""What a user would write today, timed beside `retort distill` on the same agent and the same task.

The baseline is DAgger on Farama's MiniGrid, with batched onnxruntime and a scikit-learn tree that sees its
last action. Usage: python benches/dagger_baseline.py target/release/retort
"""

from __future__ import annotations

import argparse
import json
import statistics
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from maze_agent import MODEL, NO_ACTION, Agent, features
from minigrid.core.grid import Grid
from minigrid.core.mission import MissionSpace
from minigrid.core.world_object import Goal
from minigrid.minigrid_env import MiniGridEnv
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier
from timing import run

ROUNDS, EPISODES, SIZE, MOST_TESTS = 10, 200, 21, 16
SEEDS = range(0, 5000, 1000)


class PerfectMaze(MiniGridEnv):
    """A spanning tree by Kruskal's algorithm, with the start and the goal in two corners."""

    def __init__(self) -> None:
        missions = MissionSpace(mission_func=lambda: "get to the goal")
        super().__init__(missions, SIZE, max_steps=2 * SIZE**2, see_through_walls=True, agent_view_size=5)

    def _gen_grid(self, width: int, height: int) -> None:
        self.grid = Grid(width, height)
        for y in range(height):
            self.grid.horz_wall(0, y)
        cells = [(x, y) for x in range(1, width, 2) for y in range(1, height, 2)]
        group = {cell: {cell} for cell in cells}
        edges = [((x, y), other) for x, y in cells for other in [(x + 2, y), (x, y + 2)] if other in group]
        for index in self.np_random.permutation(len(edges)):
            first, second = edges[index]
            if group[first] is not group[second]:
                joined = group[first] | group[second]
                group.update(dict.fromkeys(joined, joined))
                for x, y in [first, second, ((first[0] + second[0]) // 2, (first[1] + second[1]) // 2)]:
                    self.grid.set(x, y, None)
        corners = [(x, y) for x in (1, width - 2) for y in (1, height - 2)]
        start, goal = self.np_random.choice(4, 2, replace=False)
        self.agent_pos, self.agent_dir = corners[start], 0
        self.put_obj(Goal(), *corners[goal])


@dataclass
class Runs:
    """Episodes played by one side and labelled by the agent."""

    features: NDArray[np.bool_]
    labels: NDArray[np.int64]
    episodes: NDArray[np.int64]
    returns: NDArray[np.float64]

    def agreement(self, tree: DecisionTreeClassifier) -> float:
        agreed = np.bincount(self.episodes, tree.predict(self.features) == self.labels)
        return float(np.mean(agreed / np.bincount(self.episodes)))


def play(agent: Agent, envs: list[PerfectMaze], first_seed: int, tree: DecisionTreeClassifier | None) -> Runs:
    """Steps all episodes together, so that the agent and the tree each run once a step."""
    seen = [env.reset(seed=first_seed + index)[0] for index, env in enumerate(envs)]
    live, last = np.arange(len(envs)), np.full(len(envs), NO_ACTION)
    agent.reset(len(envs))
    returns, steps = np.zeros(len(envs)), []
    while len(live):
        image = np.stack([one["image"] for one in seen])
        direction = np.array([one["direction"] for one in seen], np.int64)
        rows, labels = features(image, direction, last), agent.logits(image, direction).argmax(1)
        steps.append((rows, labels, live))
        actions = labels if tree is None else tree.predict(rows)
        results = [envs[index].step(action) for index, action in zip(live, actions, strict=True)]
        returns[live] += [float(result[1]) for result in results]
        going = np.array([not (result[2] or result[3]) for result in results])
        seen = [result[0] for result, goes in zip(results, going, strict=True) if goes]
        live, last = live[going], actions[going]
        agent.keep(going)
    rows, labels, episodes = map(np.concatenate, zip(*steps, strict=True))
    return Runs(rows, labels, episodes, returns)


@dataclass
class Figures:
    """One program's figures on unseen mazes."""

    tests: int
    solved: float
    mean_return: float
    oracle_return: float
    agreements: tuple[float, float]

    def meets_targets(self) -> bool:
        plays_well = self.solved >= 0.99 and self.mean_return >= self.oracle_return
        return self.tests <= MOST_TESTS and plays_well and min(self.agreements) >= 0.95

    def __str__(self) -> str:
        returns = f"return {self.mean_return:.3f} (oracle {self.oracle_return:.3f})"
        agreements = " and ".join(f"{share:.2%}" for share in self.agreements)
        return f"{self.tests} tests, solved {self.solved:.1%}, {returns}, agreement {agreements}"


def dagger() -> tuple[float, float | None]:
    """Returns the seconds taken in all, and those until the targets were first met."""
    agent = Agent()
    started, met = time.perf_counter(), None
    envs = [PerfectMaze() for _ in range(EPISODES)]
    oracle_runs, gathered, tree = play(agent, envs, 0, None), [], None
    for number in range(1, ROUNDS + 1):
        gathered.append(play(agent, envs, number * EPISODES, tree))
        tree = DecisionTreeClassifier(max_leaf_nodes=MOST_TESTS + 1, random_state=0)
        tree.fit(
            np.vstack([runs.features for runs in gathered]), np.hstack([runs.labels for runs in gathered])
        )
        own = play(agent, envs, 0, tree)
        solved, agreements = (
            float(np.mean(own.returns > 0)),
            (oracle_runs.agreement(tree), own.agreement(tree)),
        )
        figures = Figures(
            tree.get_n_leaves() - 1, solved, own.returns.mean(), oracle_runs.returns.mean(), agreements
        )
        seconds = time.perf_counter() - started
        met = met or (seconds if figures.meets_targets() else None)
        print(f"baseline round {number}, {seconds:.0f} s: {figures}", flush=True)
    return seconds, met


def distill(retort: Path, *options: str) -> tuple[float, float, Figures]:
    """Returns the seconds and the peak megabytes of the whole command, its final check included."""
    with tempfile.TemporaryDirectory() as folder:
        cost, _, output = run(
            [retort.resolve(), "distill", "--oracle", MODEL.resolve(), "--json", *options], Path(folder)
        )
    report = json.loads(next(line for line in output.splitlines() if line.startswith("{")))
    program, agreement = report["program"], report["agreement"]
    agreements = (agreement["on_oracle_runs"], agreement["on_program_runs"])
    figures = Figures(
        report["tests"], program["solved"], program["return"], report["oracle"]["return"], agreements
    )
    return cost.wall, cost.megabytes, figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("retort", type=Path, help="the release build of the command")
    retort = parser.parse_args().retort

    # A search takes two rounds or three, as its seed has it.
    runs = [distill(retort, "--seed", str(seed)) for seed in SEEDS]
    for seed, (seconds, megabytes, figures) in zip(SEEDS, runs, strict=True):
        print(f"retort, seed {seed}, {seconds:.2f} s, {megabytes:.0f} MB: {figures}", flush=True)
    fastest, *_, slowest = times = sorted(seconds for seconds, _, _ in runs)
    capped = (distill(retort, "--time-limit", str(2**power / 4)) for power in range(6))
    retort_met = next((seconds for seconds, _, figures in capped if figures.meets_targets()), None)
    baseline_seconds, baseline_met = dagger()
    usual, least, most = (baseline_seconds / own for own in (statistics.median(times), slowest, fastest))
    print(f"retort is {usual:.1f} times as fast at the median, and {least:.1f} to {most:.1f} times by seed")
    for name, met in [("retort", retort_met), ("the baseline", baseline_met)]:
        print(
            f"{name} first meets the targets after {met:.1f} s" if met else f"{name} never meets the targets"
        )


if __name__ == "__main__":
    main()
