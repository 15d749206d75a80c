"""Retort's environments beside Farama minigrid, envpool, xminigrid and jaxued, on one core of Linux.

Usage: pip install -r benches/envs_peers_requirements.txt && python benches/envs_peers.py

Every figure is steps per second of processor time, under uniformly random actions, with each observation
written. Retort, Farama and envpool include their resets. The JAX peers are timed without any, which favours
them, and after compiling. A peer with a batch gets the best of several sizes. Exits 1 if a target is missed.
"""

import os
import subprocess
import sys
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

# Before JAX and envpool size their thread pools.
os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
os.environ["JAX_PLATFORMS"] = "cpu"

import envpool
import gymnasium
import jax
import minigrid  # noqa: F401 (registers the ids)
import numpy as np
import xminigrid
from jaxued.environments.maze import Maze, make_level_generator
from timing import rate

MAZE_TARGET = 3
FARAMA_TARGET = 10
JAX_STEPS = 100
PEERS = ["minigrid", "envpool", "xminigrid", "jaxued"]


def retort_rates() -> dict[str, float]:
    command = ["cargo", "bench", "--quiet", "--package", "retort-envs", "--bench", "steps"]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True, text=True).stdout.splitlines()
    return {name: float(steps) for name, steps, *_ in map(str.split, lines[1:])}


def farama_rate(name: str) -> float:
    with warnings.catch_warnings(action="ignore"):
        env = gymnasium.make(name).unwrapped
    env.reset(seed=0)

    def work() -> int:
        for _ in range(500):
            if any(env.step(env.action_space.sample())[2:4]):
                env.reset()
        return 500

    return rate(work)


def envpool_rate(name: str, batch: int) -> float:
    envs = envpool.make_gymnasium(name, num_envs=batch, num_threads=1)
    envs.reset()
    actions = np.random.default_rng(0).integers(envs.action_space.n, size=(10_000 // batch, batch))
    return rate(lambda: sum(len(envs.step(row)[1]) for row in actions))


def jax_rate(
    reset: Callable[[Any], Any], step: Callable[[Any, Any], Any], action_count: int, batch: int
) -> float:
    """What `step` returns holds the observation. The loop carries it, so it cannot be optimised away."""
    key = jax.random.key(0)
    start = jax.jit(jax.vmap(reset))(jax.random.split(key, batch))
    actions = jax.random.randint(key, (JAX_STEPS, batch), 0, action_count)
    run = jax.jit(partial(jax.lax.scan, lambda states, row: (jax.vmap(step)(states, row), None)))

    def work() -> int:
        jax.block_until_ready(run(start, actions))
        return JAX_STEPS * batch

    return rate(work)


def xminigrid_rate(name: str, batch: int) -> float:
    env, params = xminigrid.make(name)
    return jax_rate(partial(env.reset, params), partial(env.step, params), env.num_actions(params), batch)


def jaxued_rate(batch: int) -> float:
    """13x13 cells within the border, and a 5x5 view through walls."""
    env, draw_level, key = Maze(), make_level_generator(13, 13, 30), jax.random.key(0)
    return jax_rate(
        lambda key: env.reset_to_level(key, draw_level(key)),
        lambda last, action: env.step(key, last[1], action)[:2],
        7,
        batch,
    )


def farama_peers(name: str) -> dict[str, float]:
    rates = {"minigrid": farama_rate(name)}
    if name in envpool.list_all_envs():
        rates["envpool"] = max(envpool_rate(name, batch) for batch in (64, 1024))
    spelling = name.lower().replace("-", "").removesuffix("v0")
    for theirs in xminigrid.registered_environments():
        if theirs.lower().replace("-", "") == spelling:
            rates["xminigrid"] = max(xminigrid_rate(theirs, batch) for batch in (256, 1024))
    return rates


def main() -> int:
    ours = retort_rates()
    maze_peers = {"jaxued": max(jaxued_rate(batch) for batch in (256, 1024, 4096))}
    print(f"{'millions of steps a second':44}", *(f"{peer:>10}" for peer in ["retort", *PEERS, "ratio"]))
    missed = []
    for name, own in ours.items():
        if not name.startswith(("MiniGrid-", "MultiGrid-", "Retort-")):
            continue  # The peers are grid worlds.
        is_farama = name.startswith("MiniGrid-")
        peers = farama_peers(name) if is_farama else maze_peers
        ratio = own / max(peers.values())
        cells = (f"{peers[peer] / 1e6:10.3f}" if peer in peers else " " * 10 for peer in PEERS)
        print(f"{name:44} {own / 1e6:10.1f}", *cells, f"{ratio:10.1f}", flush=True)
        if ratio < (FARAMA_TARGET if is_farama else MAZE_TARGET):
            missed.append(name)
    print(f"Below {MAZE_TARGET}x on a maze or {FARAMA_TARGET}x on a Farama id:", ", ".join(missed) or "none")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
