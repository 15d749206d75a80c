"""The Gymnasium plugin beside envpool and Farama's minigrid, all stepped from Python, on one core of Linux.

Usage: pip install . envpool==1.2.5 minigrid==3.4.0 && python benches/python_envs.py

Figures are steps a second of processor time, under random actions, with resets. Exits 1 if a target is missed.
"""

import os
import sys
from typing import Any

# Before envpool sizes its thread pool.
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

import envpool
import gymnasium
import minigrid  # noqa: F401 (registers the ids)
import numpy as np
from timing import rate

IDS = [
    "MiniGrid-Empty-8x8-v0",
    "MiniGrid-DoorKey-8x8-v0",
    "MiniGrid-FourRooms-v0",
    "MiniGrid-Dynamic-Obstacles-16x16-v0",
    "CartPole-v1",
]
NUM_ENVS, VECTOR_TARGET, SINGLE_TARGET = 1024, 20, 10
SECONDS = 0.5


def single_rate(env: Any) -> float:
    actions = np.random.default_rng(0).integers(env.action_space.n, size=1000).tolist()
    env.reset(seed=0)

    def work() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return len(actions)

    return rate(work, SECONDS)


def vector_rate(envs: Any, choices: int) -> float:
    actions = np.random.default_rng(0).integers(choices, size=(20, NUM_ENVS))
    envs.reset()
    return rate(lambda: sum(len(envs.step(row)[1]) for row in actions), SECONDS)


def main() -> int:
    heads = ["make_vec", "envpool", "ratio", "make", "Farama", "ratio"]
    print(f"{'thousands of steps a second':38}", *(f"{head:>9}" for head in heads))
    missed = []
    for id in IDS:
        ours = gymnasium.make_vec(f"retort_rl:Retort/{id}", NUM_ENVS)
        pool = envpool.make_gymnasium(id, num_envs=NUM_ENVS, num_threads=1)
        vectors = [vector_rate(envs, pool.action_space.n) for envs in (ours, pool)]
        singles = [single_rate(gymnasium.make(name)) for name in (f"retort_rl:Retort/{id}", id)]
        cells = (
            f"{own / 1000:9.0f} {peer / 1000:9.1f} {own / peer:9.1f}" for own, peer in (vectors, singles)
        )
        print(f"{id:38}", *cells, flush=True)
        if vectors[0] < VECTOR_TARGET * vectors[1] or singles[0] < SINGLE_TARGET * singles[1]:
            missed.append(id)
    print(f"Below {VECTOR_TARGET}x envpool or {SINGLE_TARGET}x Farama:", ", ".join(missed) or "none")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
