"""Distils three agents through Python callbacks, beside the smallest scikit-learn DAgger tree that does as well.

Usage: pip install . onnxruntime scikit-learn && python benches/classic_control.py FOLDER
where FOLDER holds RL Baselines3 Zoo's agents as ONNX files, with an input `obs` and scores as the first output.

Each agent is a Python function of one observation. Each environment is distilled twice: as `distill` does by
default, in its native twin, and with every step taken in Gymnasium's own. Every return is measured in
Gymnasium's own environment, on 200 seeds that nothing was fitted to. Exits 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import onnxruntime
import retort_rl
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier

Policy = Callable[[NDArray[np.float32]], NDArray[Any]]


@dataclass(frozen=True)
class Task:
    id: str
    file: str
    least_return: float
    most_tests: int


TASKS = [
    Task("CartPole-v1", "sb3_ppo_cartpole.onnx", 500, 3),
    Task("Acrobot-v1", "sb3_ppo_acrobot.onnx", -78, 4),
    Task("MountainCar-v0", "sb3_dqn_mountaincar.onnx", -103, 6),
]
MOST_SECONDS = 60
EPISODES, TEST_SEED, VALIDATION_SEED, FITTING_SEED = 200, 1_000_000, 2_000_000, 3_000_000
TREE_SIZES = [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 48, 64]
ROUNDS, ROUND_EPISODES = 10, 20


def scorer(path: Path) -> Policy:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    output = [session.get_outputs()[0].name]
    return lambda batch: np.asarray(session.run(output, {"obs": batch})[0])


def play(envs: Any, policy: Policy, seed: int) -> tuple[float, NDArray[np.float32]]:
    """The mean return of one episode in each environment, and what was seen in them."""
    latest, _ = envs.reset(seed=seed)
    is_running, returns, seen = np.ones(envs.num_envs, bool), np.zeros(envs.num_envs), []
    while is_running.any():
        seen.append(latest[is_running])
        latest, rewards, terminated, truncated, _ = envs.step(policy(latest))
        returns += rewards * is_running
        is_running &= ~(terminated | truncated)
    return float(returns.mean()), np.concatenate(seen)


def dagger(id: str, teacher: Policy, tests: int) -> Any:
    """The round's tree that does best on validation seeds. It is fitted in the native twin, which is quicker."""
    fitting, validation = retort_rl.make_vec(id, ROUND_EPISODES), retort_rl.make_vec(id, EPISODES)
    gathered, driver, trees = [], teacher, []
    for number in range(ROUNDS):
        gathered.append(play(fitting, driver, FITTING_SEED + number * ROUND_EPISODES)[1])
        seen = np.concatenate(gathered)
        trees.append(
            DecisionTreeClassifier(max_leaf_nodes=tests + 1, random_state=0).fit(seen, teacher(seen))
        )
        driver = trees[-1].predict
    return max(trees, key=lambda tree: play(validation, tree.predict, VALIDATION_SEED)[0])


def measure(task: Task, folder: Path, seed: int) -> bool:
    scores, envs = scorer(folder / task.file), gymnasium.make_vec(task.id, EPISODES, "sync")

    def teacher(batch: NDArray[np.float32]) -> NDArray[Any]:
        return np.asarray(scores(batch).argmax(1))

    print(f"{task.id}: the agent's return is {play(envs, teacher, TEST_SEED)[0]:.1f}", flush=True)
    smallest = None
    for tests in TREE_SIZES:
        if (mean := play(envs, dagger(task.id, teacher, tests).predict, TEST_SEED)[0]) >= task.least_return:
            smallest = tests
            break
    print(f"  DAgger tree: {smallest or f'misses it with {tests}'} tests, return {mean:.1f}", flush=True)

    is_met = True
    for native in (True, False):
        began, processor = time.perf_counter(), time.process_time()
        env = gymnasium.make(task.id)
        program = retort_rl.distill(
            lambda seen: scores(seen[None])[0], env, native=native, seed=seed, verbose=False
        )
        seconds, processor = time.perf_counter() - began, time.process_time() - processor
        mean = play(envs, lambda batch, act=program.predict: act(batch)[0], TEST_SEED)[0]  # type: ignore[misc]
        meets = mean >= task.least_return and program.size <= min(task.most_tests, smallest or tests)
        is_met &= meets and seconds < MOST_SECONDS
        print(
            f"  native={native}: {program.size} tests, return {mean:.1f}, {seconds:.0f} s ({processor:.0f} s of "
            f"processor time){'' if meets else ', MISSED'}. {program.spent}",
            *(f"      {line}" for line in str(program).splitlines()),
            sep="\n",
            flush=True,
        )
    return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0, help="of the distillations")
    parser.add_argument("--only", default="", help="part of an id")
    arguments = parser.parse_args()
    met = [measure(task, arguments.folder, arguments.seed) for task in TASKS if arguments.only in task.id]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
